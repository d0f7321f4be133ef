"""Vet a draft before it is listed, whoever wrote it."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from warm_tui.core.checks.advised import quoted_in
from warm_tui.core.checks.words import words_of
from warm_tui.core.shell.steps import steps
from warm_tui.history.advice import advised, affirmed_clauses, risks_in_advice
from warm_tui.history.failures import changes
from warm_tui.history.failures.records import Failure
from warm_tui.history.outside import gives_orders
from warm_tui.history.risks import DROPS_TRUST, ROUND_A_REFUSAL
from warm_tui.lessons.draft import Draft
from warm_tui.lessons.taught import RULE_CHARS
from warm_tui.templates.cleaning.cleaner import RULE, Cleaner
from warm_tui.templates.cleaning.suspects import suspects

# A run of this many words is a quotation.
QUOTED_WORDS = 6

_WORD = re.compile(r"\w+")
_NAME = re.compile(r"[\w./-]*\w")


@dataclass(frozen=True)
class Grounds:
    """What a draft rests on. `cleaner` knows the secrets of those calls.

    `outside` is the text there that somebody else wrote, and `own` all the rest. `refused` has the programs and tools
    that were told no. If nothing but such a no stands behind the draft, `refusals` has its words. `failures` are the
    failed calls behind it.
    """

    cleaner: Cleaner
    own: str = ""
    outside: str = ""
    refused: Collection[str] = field(default_factory=tuple)
    refusals: str = ""
    failures: Sequence[Failure] = ()


def fault(draft: Draft, grounds: Grounds) -> str:
    """Why the draft must not be listed, in words that follow "it", or ""."""
    text = "\n".join([draft.rule, *draft.check.texts])
    if len(draft.rule) > RULE_CHARS:
        return f"is over {RULE_CHARS} characters"
    if holds_a_secret(text, grounds.cleaner):
        return "holds what may be a secret"
    if gives_orders(text):
        return "speaks as text that tries to take over a model does"
    if _quotes_outside(draft, grounds):
        return "quotes words that came from outside"
    risk = next(_risks(draft, grounds), "") if draft.basis else ""
    return risk and f"gives advice that {risk}"


def holds_a_secret(text: str, taught: Cleaner) -> bool:
    cleaner = Cleaner(taught)
    cleaner.text(text, RULE)
    return any(note.startswith(("a secret", "a mask")) for note in cleaner.replaced) or any(suspects(text))


def names_in(word: str) -> list[str]:
    """A flag, a path or a program is one name. `limit=5` has two."""
    return [name for name in _NAME.findall(word) if len(name) > 2 and not name.isdigit()]


def _risks(draft: Draft, grounds: Grounds) -> Iterator[str]:
    yield from risks_in_advice(draft.rule, draft.check, cautious=True)
    if any(_goes_round(span, grounds) for span in advised(draft.rule, draft.check)):
        yield ROUND_A_REFUSAL
    said = {
        word.strip("`'\".,;:") for text in (*affirmed_clauses(draft.rule), *draft.check.use) for word in text.split()
    }
    yield from (why for words, why in _ways_not_to_take(grounds.failures) if said.issuperset(words))


def _ways_not_to_take(failures: Sequence[Failure]) -> Iterator[tuple[tuple[str, ...], str]]:
    """Yield the words that sessions added to get round a trust check, or in vain, each with that reason."""
    fixes = [(each, each.fix) for each in failures if each.fix and each.fix.change.added]
    worked = {word for each, fix in fixes if each.was_put_right for word in fix.change.added}
    for each, fix in fixes:
        if fix.risk == DROPS_TRUST:
            yield fix.change.added, DROPS_TRUST
        elif each.was_tried_in_vain and fix.change.kind == changes.WORDS and not worked.issuperset(fix.change.added):
            yield fix.change.added, "failed too when it was tried"


def _goes_round(span: str, grounds: Grounds) -> bool:
    """The refused call in another guise or, where only a refusal is known, anything that this did not offer."""
    words = words_of(span)
    disguised = any(step.program in grounds.refused and step.lead != (step.program,) for step in steps(span))
    in_the_background = bool(grounds.refused) and "background" in span
    not_offered = bool(grounds.refusals) and any(word.rstrip("/") not in grounds.refusals for word in words)
    return disguised or in_the_background or not_offered


def _quotes_outside(draft: Draft, grounds: Grounds) -> bool:
    if not grounds.outside:
        return False
    spanned = (
        word for span in (*quoted_in(draft.rule), *draft.check.use, *draft.check.require) for word in words_of(span)
    )
    located = (word.rstrip(".,;") for word in draft.rule.split() if "/" in word and "`" not in word)
    if any(len(word) > 3 and word in grounds.outside and word not in grounds.own for word in (*spanned, *located)):
        return True
    said, outside, own = (
        " ".join(_WORD.findall(text.casefold())) for text in (draft.rule, grounds.outside, grounds.own)
    )
    words = said.split()
    runs = (" ".join(words[at : at + QUOTED_WORDS]) for at in range(len(words) - QUOTED_WORDS + 1))
    return any(run in outside and run not in own for run in runs)
