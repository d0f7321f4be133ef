"""What the index keeps of a failed call."""

from msgspec import Struct

from warm_tui.history.failures.changes import Change

# What is missing or wrong: a program, its interpreter, a module, a flag, a subcommand or target, a path, a permission.
PROGRAM, BROKEN, MODULE, OPTION, WORD, PATH, PERMISSION = (
    "program", "broken", "module", "option", "word", "path", "permission",
)  # fmt: skip
# A test or the agent's own code failing, the network or the clock, and all else.
WORK, BLIP, OTHER = "work", "blip", "other"


class Cause(Struct, frozen=True, array_like=True, gc=False):
    """Failures with one `key` are one mistake. `line` is the error as it was, and `culprit` the word that it blames.

    `program` is what ran, or the tool.
    """

    key: str
    kind: str
    name: str
    line: str
    program: str
    culprit: str = ""


class Fix(Struct, frozen=True, array_like=True, gc=False):
    """`position` is the call that worked, or with `went_on_to_fail` the one that got past the obstacle.

    `safeguard` has the words with which it switched one off.
    """

    position: int
    change: Change
    safeguard: str = ""
    went_on_to_fail: bool = False


class Failure(Struct, frozen=True, array_like=True, gc=False):
    """`position` counts the session's pairs from 0."""

    position: int
    tool: str
    cause: Cause
    fix: Fix | None = None
