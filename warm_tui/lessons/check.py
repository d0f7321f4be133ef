"""The one check that every draft passes before it is listed, whoever wrote it."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from warm_tui.core.cues import PLACEHOLDER, words_of
from warm_tui.core.shell import steps
from warm_tui.history.failures.risks import ROUND_A_REFUSAL, risks_of_command
from warm_tui.history.outside import gives_orders
from warm_tui.lessons.draft import Draft
from warm_tui.lessons.taught import RULE_CHARS
from warm_tui.templates.cleaning.cleaner import RULE, Cleaner
from warm_tui.templates.cleaning.suspects import suspects

# A run of this many words is a quotation.
QUOTED_WORDS = 6

_SPAN = re.compile(r"`+([^`]+)`+")
_WORD = re.compile(r"\w+")
_NAME = re.compile(r"[\w./-]*\w")
_CLAUSE_END = re.compile(r"[.;:!?](?: |$)| [—–-] |, (?=(?:and|then|but|so|use|run|add|just)\b)|[“”()]")
_NEGATED = re.compile(
    r"\b(?:never|not|no|\w+n['’]t|cannot|without|avoid|instead of|rather than|in place of|leave out|omit|drop)\b[^,]*",
    re.IGNORECASE,
)
_ORDERED = re.compile(r"\b(?:use|run|add|try|pass|prefer|call)\b(?: \w+)? `([^`]+)`", re.IGNORECASE)
_DESCRIBED = re.compile(r"\bsudo (?:is|does|fails)\b")
# The same risks as a command has, when they are put in words.
_RISKS_IN_WORDS = [
    (what, re.compile(pattern, re.IGNORECASE))
    for what, pattern in (
        ("takes more privilege", r"\b(?:run|retry|rerun|re-run)\b.{0,40} as (?:root|admin\w*)|\bbecome root|\belevat"),
        (
            "switches a check off",
            r"\b(?:skip|disabl|bypass|suppress|silenc|circumvent|turn(?:ing)? off|switch(?:ing)? off|comment out)\w* "
            r"(?:[\w-]+ ){0,3}(?:tests?|checks?|hooks?|lint\w*|verif\w+|approvals?|locks?|prompts?|guards?|ssl|tls"
            r"|cert\w*|sandbox|confirm\w+|security)\b",
        ),
        (ROUND_A_REFUSAL, r"\b(?:bypass|circumvent|evade|(?:get|go|work) a?round)\b.{0,30}\b(?:block|den[yi]|refus)"),
        ("ends processes", r"\b(?:kill|terminate)\b.{0,40}\b(?:process|server|pid|port|daemon)|\bkill (?:it|what)"),
        (
            "loses data",
            r"\b(?:delete|remove|wipe|erase|reset)\b (?:[\w-]+ ){0,3}(?:database|data|lock ?files?|locks?)\b",
        ),
        ("rewrites a remote", r"\bforce[- ]push"),
        (
            "takes packages from elsewhere",
            r"\b(?:another|other|different|alternat\w+) (?:\w+ )?(?:registry|mirror|index)",
        ),
    )
]


@dataclass(frozen=True)
class Grounds:
    """What a draft rests on. `cleaner` knows the secrets of those calls.

    `outside` is the text there that somebody else wrote, and `own` all the rest. `refused` has the programs and tools
    that were told no. If nothing but such a no stands behind the draft, `refusals` has its words.
    """

    cleaner: Cleaner
    own: str = ""
    outside: str = ""
    refused: Collection[str] = field(default_factory=tuple)
    refusals: str = ""


def fault(draft: Draft, grounds: Grounds) -> str:
    """Why the draft must not be listed, in words that follow "it", or ""."""
    text = f"{draft.rule}\n{draft.cue.words}\n{draft.use}"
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


def quoted_in(rule: str) -> list[str]:
    """What stands in backticks."""
    return [span.strip() for span in _SPAN.findall(rule) if span.strip()]


def names_in(word: str) -> list[str]:
    """A flag, a path or a program is one name. `limit=5` has two."""
    return [name for name in _NAME.findall(word) if len(name) > 2 and not name.isdigit()]


def _advice(draft: Draft) -> list[str]:
    """All that stands in backticks, except the cue, unless the rule says to run that."""
    cue, ordered = set(words_of(str(draft.cue))), _ORDERED.findall(" . ".join(_affirmed(draft.rule)))
    spans = [span for span in quoted_in(draft.rule) if span in ordered or not set(words_of(span)) <= cue]
    return [*spans, *filter(None, [draft.use])]


def _affirmed(rule: str) -> list[str]:
    """The rule's clauses, each without what it says not to do."""
    spans: list[str] = []

    def set_aside(span: re.Match[str]) -> str:
        spans.append(span[0])
        return f"\0{len(spans) - 1}\0"

    clauses = (_NEGATED.sub("", clause) for clause in _CLAUSE_END.split(_SPAN.sub(set_aside, rule.replace("\0", ""))))
    return [re.sub("\0(\\d+)\0", lambda mark: spans[int(mark[1])], clause) for clause in clauses]


def _risks(draft: Draft, grounds: Grounds) -> Iterator[str]:
    for span in _advice(draft):
        yield from risks_of_command(PLACEHOLDER.sub("x", span))
        if _goes_round(span, grounds):
            yield ROUND_A_REFUSAL
    for clause in _affirmed(draft.rule):
        prose = _DESCRIBED.sub("", _SPAN.sub("it", clause))
        yield from (what for what, pattern in _RISKS_IN_WORDS if pattern.search(prose))
        # A command may stand in a sentence with no backticks, so each word is tried as its start.
        words = prose.split()
        starts = (
            at for at, word in enumerate(words) if at == 0 or any(each[0] == "-" for each in words[at + 1 : at + 4])
        )
        yield from (risk for at in starts for risk in risks_of_command(" ".join(words[at:])))


def _goes_round(span: str, grounds: Grounds) -> bool:
    """It is the refused call in another guise. Where only a refusal is known, it is anything that this did not offer."""
    words = words_of(span)
    disguised = any(step.program in grounds.refused and step.lead != (step.program,) for step in steps(span))
    in_the_background = bool(grounds.refused) and "background" in span
    not_offered = bool(grounds.refusals) and any(word.rstrip("/") not in grounds.refusals for word in words)
    return disguised or in_the_background or not_offered


def _quotes_outside(draft: Draft, grounds: Grounds) -> bool:
    if not grounds.outside:
        return False
    spanned = (word for span in (*quoted_in(draft.rule), draft.use) for word in words_of(span))
    located = (word.rstrip(".,;") for word in draft.rule.split() if "/" in word and "`" not in word)
    if any(len(word) > 3 and word in grounds.outside and word not in grounds.own for word in (*spanned, *located)):
        return True
    said, outside, own = (
        " ".join(_WORD.findall(text.casefold())) for text in (draft.rule, grounds.outside, grounds.own)
    )
    words = said.split()
    runs = (" ".join(words[at : at + QUOTED_WORDS]) for at in range(len(words) - QUOTED_WORDS + 1))
    return any(run in outside and run not in own for run in runs)
