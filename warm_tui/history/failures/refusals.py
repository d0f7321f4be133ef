"""Calls that never ran because a person or a guard said no. They tell nothing of the program that they name."""

import re

from warm_tui.core.display import one_line
from warm_tui.history.failures.particulars import without_label, without_particulars
from warm_tui.history.failures.records import DECLINED, NAME_CHARS, REFUSED, Cause
from warm_tui.history.wording import holds

# As in "BLOCKED: User denied this command". Hermes treats a prompt that nobody answered alike.
_DECLINED = re.compile(
    r"\b(?:user|operator) (?:has )?(?:denied|declined|rejected|cancell?ed|doesn't want|did not (?:approve|consent))"
    r"|(?:denied|declined|rejected|cancell?ed) by (?:the )?(?:user|operator)|without user response|^Sibling tool call",
    re.IGNORECASE,
)
_WHO_DECLINES = ("user", "operator", "sibling")
# As in "BLOCKED: this command matches the deny rule" and "Write denied: … is a protected file".
_REFUSED = re.compile(
    r"(?:BLOCKED|Blocked)\b|(?:Write|Read|Delete|Move|Command) denied\b|Refusing to (?:write|run|execute)"
    r"|Access denied: .*(?:protected|blocked|Hermes)"
    r"|.{0,80}\b(?:deny rule|blocked by (?:a |the )?(?:\w+ )?(?:policy|hook))"
)


def cause_of(first_line: str, program: str) -> Cause | None:
    said = without_label(first_line)[:300]
    if holds(said.lower(), _WHO_DECLINES) and _DECLINED.search(said):
        return Cause("declined", DECLINED, "a call that was declined or called off", first_line, program)
    if _REFUSED.match(said):
        gist = without_particulars(said)
        return Cause(f"{program} {gist}", REFUSED, one_line(f"{program}: {gist}", NAME_CHARS), first_line, program)
    return None
