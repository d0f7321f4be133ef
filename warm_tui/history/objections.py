"""The calls that the user's next words objected to."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from warm_tui.history.effects import work_in

# An objection comes early in what is typed. Further on, these words belong to a pasted log or a plan.
OPENING_CHARS = 240

# No, open it as a draft.
_OPENS_WITH_NO = re.compile(
    r"\W*(?:(?:oh|hey|hmm+|please|actually|ugh)\W+)*"
    r"(?:no+(?! (?:problem|worries|need|idea|rush|more))|nope|nah|stop|wait|wrong|undo|revert|nein|non|não|нет)\b"
    r"|不要|不对|别|いや|違う|\[Request interrupted",
    re.IGNORECASE,
)
# Please don't push to main. Use pnpm, not npm.
_FORBIDS = re.compile(
    r"(?<!\bI )(?<!\bthey )\b(?:don'?t|do not|never(?! ?mind))\b(?! (?:worry|forget))"
    r"|\b(?:you|we) (?:should|must)(?: not|n'?t)\b|\bwhy (?:did|would|are) you\b|\bI (?:said|told you|didn'?t ask)\b"
    r"|\b(?:that|this)(?:'s| is| was) (?:wrong|not (?:what|how|right))|\b(?:undo|revert) (?:that|this|it)\b"
    r"|\binstead\b|\buse [^\n.]{1,40}\bnot\b",
    re.IGNORECASE,
)
_WORD = re.compile(r"[\w-]+")


class Made(NamedTuple):
    """A call, in the turn with that number."""

    turn: int
    tool: str
    subject: str


def is_an_objection(typed: str) -> bool:
    opening = typed[:OPENING_CHARS].replace("’", "'")
    return bool(_OPENS_WITH_NO.match(opening) or _FORBIDS.search(opening))


def objected_to(calls: Sequence[Made], requests: Sequence[str]) -> set[int]:
    """The positions of the last call that did any work before an objection, and of those that it names.

    `requests[n]` is what was typed after turn `n`.
    """
    found: set[int] = set()
    for turn, positions in groupby(range(len(calls)), key=lambda at: calls[at].turn):
        if turn < len(requests) and is_an_objection(requests[turn]):
            named = set(_WORD.findall(requests[turn][:OPENING_CHARS].casefold()))
            own = list(positions)
            found.add(next((at for at in reversed(own) if work_in(calls[at].tool, calls[at].subject)), own[-1]))
            found.update(at for at in own if named & _names_of(calls[at]))
    return found


def _names_of(call: Made) -> set[str]:
    """Its programs, their subcommands and its options."""
    words = _WORD.findall(call.subject) if call.tool == "terminal" else [call.tool]
    names = [*" ".join(work_in(call.tool, call.subject)).split(), *words[:1], *(w for w in words if w[0] == "-")]
    return {name.casefold() for name in names} - {"run", "cd", "-"}
