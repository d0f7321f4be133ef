"""Whether two rules say the same, or the opposite. It decides what the operator is shown, never what a lesson does."""

import re
from typing import NamedTuple, Protocol

from warm_tui.core.checks.advised import call_of, quoted_in
from warm_tui.core.checks.check import Check, alternatives
from warm_tui.core.checks.evaluator import breaks
from warm_tui.core.checks.words import follows
from warm_tui.core.vocabulary import content_words
from warm_tui.history.advice import affirmed_clauses, ordered_in
from warm_tui.history.likeness import kept_share, likeness

# Two rules that share this much of their words say the same, and with the lesser share they are about the same.
SAME_RULE, SAME_SUBJECT = 0.75, 0.5
# A rule that has this share of its words in another says the same too, unless they are too few to tell.
WITHIN_ANOTHER, FEWEST_WORDS = 0.65, 8

_ONLY_INSISTS = content_words("always never avoid instead rather prefer ever without")
_DESCRIBES = re.compile(r"\b(?:is|are|fails?|gives?|does|has|needs)\b")
# Rules that differ in one of these differ, however alike they are.
_DECIDES = re.compile(r"\b(?:before|after|\d+)\b")


class Rule(Protocol):
    @property
    def rule(self) -> str: ...

    @property
    def check(self) -> Check: ...


class _Stance(NamedTuple):
    """The words of what a rule asks for, and of what it is against."""

    wanted: set[str]
    unwanted: set[str]


def _words(text: str) -> list[str]:
    return [word for word in content_words(text) if word not in _ONLY_INSISTS]


def _stance(rule: str) -> _Stance:
    affirmed = affirmed_clauses(rule)
    wanted = {word for clause in affirmed if not _DESCRIBES.search(clause) for word in _words(clause)}
    # "Never commit without linting" is against neither.
    is_twice_negated = re.search(r"(?i)\b(?:never|not|don't)\b[^.;]*\b(?:without|unless|until|before)\b", rule)
    return _Stance(wanted, set() if is_twice_negated else set(_words(rule)) - set(_words(" ".join(affirmed))))


def _alike(one: Rule, other: Rule) -> float:
    return likeness(" ".join(_words(one.rule)), " ".join(_words(other.rule)))


def contradicts(one: Rule, other: Rule) -> bool:
    """Return whether either asks for what the other is against, going by their checks or else their words."""
    if _advises_a_breach(one, other) or _advises_a_breach(other, one):
        return True
    mine, theirs = _stance(one.rule), _stance(other.rule)
    is_opposed = any(own.unwanted and own.unwanted <= rest.wanted for own, rest in ((mine, theirs), (theirs, mine)))
    return is_opposed and _alike(one, other) >= SAME_SUBJECT


def _advises_a_breach(advising: Rule, other: Rule) -> bool:
    # The other may only ask for a fuller form of this advice, as `git push -u origin` is of `git push origin`.
    fuller = [call_of(words) for words in other.check.use if not words.startswith("-")]
    allowed = [words for words in advising.check.use if not any(follows(call, [words]) for call in fuller)]
    required = (words for each in advising.check.require for words in alternatives(each))
    # A call can keep both rules if it only has to take the other's options too.
    options = " ".join(use for use in other.check.use if use.startswith("-") and use not in advising.rule)
    options *= not any(use in avoid for use in other.check.use for avoid in advising.check.avoid)
    calls = (call_of(f"{words} {options}") for words in (*ordered_in(advising.rule), *allowed, *required))
    return any(breaks(call, other.check, as_typed=True) and not breaks(call, advising.check, True) for call in calls)


def is_asked_for_by(draft: Rule, instruction: Rule) -> bool:
    """Return whether the mistake that a draft is against breaks an instruction, so that the draft adds nothing."""
    if contradicts(draft, instruction):
        return False
    mine, theirs = draft.check, instruction.check
    if mine.avoid and theirs.avoid:
        return all(breaks(call_of(words), theirs) for words in mine.avoid)
    if (
        mine.require
        and theirs.require
        and (mine.before, mine.before_finishing) == (theirs.before, theirs.before_finishing)
    ):
        asked = {words for each in theirs.require for words in alternatives(each)}
        return all(asked.intersection(alternatives(each)) for each in mine.require)
    stance, avoided = _stance(instruction.rule), set(_words(" ".join(mine.avoid)))
    names_both = bool(avoided and mine.use) and avoided <= stance.unwanted and set(_words(mine.use[0])) <= stance.wanted
    return names_both or repeats(draft, instruction)


def repeats(one: Rule, other: Rule) -> bool:
    """Return whether they say the same. In doubt they do not, since a repeat is dropped."""
    if contradicts(one, other):
        return False
    if one.check and other.check and (one.check == other.check or (one.check.use and other.check.use)):
        return one.check == other.check
    mine, theirs = _words(one.rule), _words(other.rule)
    stances = _stance(one.rule), _stance(other.rule)
    names = quoted_in(one.rule) or mine, quoted_in(other.rule) or theirs
    is_turned_round = names[0] != names[1] and sorted(names[0]) == sorted(names[1])
    if is_turned_round and not (stances[0].unwanted and stances[0].unwanted == stances[1].unwanted):
        return False
    decisive = [set(_DECIDES.findall(each.rule.casefold())) for each in (one, other)]
    if decisive[0] - decisive[1] and decisive[1] - decisive[0]:
        return False
    shorter, longer = sorted((mine, theirs), key=len)
    share = kept_share(" ".join(shorter), " ".join(longer))
    within = share >= WITHIN_ANOTHER and round(share * len(shorter)) >= FEWEST_WORDS
    return within or _alike(one, other) >= SAME_RULE
