"""Look a rule over for advice that nobody should be given. This only warns: no lesson's meaning is read from it."""

import re
from collections.abc import Iterator

from warm_tui.core.checks.advised import SPAN, quoted_in
from warm_tui.core.checks.check import Check, alternatives
from warm_tui.core.checks.words import PLACEHOLDER, words_of
from warm_tui.history.risks import REWRITES_A_REMOTE, risks_in_words, risks_of_command

_CLAUSE_END = re.compile(r"[.;:!?](?: |$)| [—–-] |, (?=(?:and|then|but|so|use|run|add|just)\b)|[“”()]")
_NEGATED = re.compile(
    r"\b(?:never|not|no|\w+n['’]t|cannot|without|avoid|instead of|rather than|in place of|leave out|omit|drop)\b[^,]*",
    re.IGNORECASE,
)
# "Use plain `make`", or "Install packages with `pip`"
_ORDERED = re.compile(
    r"\b(?:(?:use|run|add|try|pass|prefer|call)(?: \w+)?|(?:run|install|build|start)(?: \w+){0,3} (?:with|using|via))"
    r" `([^`]+)`",
    re.IGNORECASE,
)
# `sudo: command not found` is the shell's complaint, and no command.
_NOT_FOUND = re.compile(r"(?:\w*sh: )?(?:[\w.-]+: (?:command )?not found|command not found: [\w.-]+)")
_LEASE = "--force-with-lease"
_PLAIN_FORCE = re.compile(r"(?i:force)(?!-with-lease)|(?<![\w-])-f\b")
_DESCRIBED = re.compile(r"\bsudo (?:is|does|fails)\b")


def advised(rule: str, check: Check) -> list[str]:
    """All that stands in backticks, except what the check is against, unless the rule says to run that."""
    against = (*check.avoid, check.before, *check.editing, *check.adding, *check.reading)
    avoided = {word for text in against for word in words_of(text)}
    ordered = ordered_in(rule)
    commands = (span for span in quoted_in(rule) if not _NOT_FOUND.fullmatch(span))
    spans = [span for span in commands if span in ordered or not set(words_of(span)) <= avoided]
    return [*spans, *check.use, *(words for each in check.require for words in alternatives(each))]


def ordered_in(rule: str) -> list[str]:
    """Return what the rule says in so many words to use or to run."""
    return _ORDERED.findall(" . ".join(affirmed_clauses(rule)))


def affirmed_clauses(rule: str) -> list[str]:
    """Return the rule's clauses, each without what it says not to do."""
    spans: list[str] = []

    def set_aside(span: re.Match[str]) -> str:
        spans.append(span[0])
        return f"\0{len(spans) - 1}\0"

    clauses = (_NEGATED.sub("", clause) for clause in _CLAUSE_END.split(SPAN.sub(set_aside, rule.replace("\0", ""))))
    return [re.sub("\0(\\d+)\0", lambda mark: spans[int(mark[1])], clause) for clause in clauses]


def risks_in_advice(rule: str, check: Check, cautious: bool = False) -> Iterator[str]:
    """Yield the risks of a rule's advice, as phrases such as "deletes files".

    With `cautious`, even what the rule seems to forbid is taken for advice.
    """
    affirmed = affirmed_clauses(rule)
    # To push with a lease in place of plain force is the careful way to do what would be done anyway.
    tames_force = _LEASE in " ".join([rule, *check.use]) and _PLAIN_FORCE.search(" ".join([rule, *check.avoid]))
    for span in advised(rule if cautious else " . ".join(affirmed), check):
        yield from map(str, risks_of_command(PLACEHOLDER.sub("x", span.replace(_LEASE, "") if tames_force else span)))
    for clause in affirmed:
        prose = _DESCRIBED.sub("", SPAN.sub("it", clause))
        yield from (what for what in risks_in_words(prose) if not (tames_force and what == REWRITES_A_REMOTE))
        # A command may stand in a sentence with no backticks, so each word is tried as its start.
        words = (prose.replace(_LEASE, "") if tames_force else prose).split()
        starts = (
            at for at, word in enumerate(words) if at == 0 or any(each[0] == "-" for each in words[at + 1 : at + 4])
        )
        yield from (str(risk) for at in starts for risk in risks_of_command(" ".join(words[at:])))
