"""What the index keeps of a failed call."""

from msgspec import Struct

from warm_tui.history.failures.changes import Change

# What is missing or wrong: a program, its interpreter, a module, a flag, a subcommand or target, a path, a permission.
PROGRAM, BROKEN, MODULE, OPTION, WORD, PATH, PERMISSION = (
    "program", "broken", "module", "option", "word", "path", "permission",
)  # fmt: skip
# A deny rule or a guard kept the call from running, or a person did.
REFUSED, DECLINED = "refused", "declined"
# A test or the agent's own code failing, the network or the clock, and all else.
WORK, BLIP, OTHER = "work", "blip", "other"
# A call that fails in one of these ways never began its work.
MISSPELLED = (PROGRAM, BROKEN, MODULE, OPTION, WORD)

NAME_CHARS = 100


class Cause(Struct, frozen=True, array_like=True, gc=False):
    """Failures with one `key` are one mistake. `line` is the error as it was, and `culprit` the word that it blames.

    `program` is what ran, or the tool. `instruction` is the error's next line, if that says what to do.
    """

    key: str
    kind: str
    name: str
    line: str
    program: str
    culprit: str = ""
    instruction: str = ""


class Fix(Struct, frozen=True, array_like=True, gc=False):
    """`position` is the call that worked, or with `went_on_to_fail` the one that got past the obstacle.

    `risk` says why it must not be taught, in words that follow "it".
    """

    position: int
    change: Change
    risk: str = ""
    went_on_to_fail: bool = False


class Failure(Struct, frozen=True, array_like=True, gc=False):
    """`position` counts the session's pairs from 0. With `outside`, somebody else may have written the error.

    `loose_gist` is the error without the words of the call itself, if it has any. With `advice_failed`, the session
    did what the error said, and that failed too.
    """

    position: int
    tool: str
    cause: Cause
    fix: Fix | None = None
    loose_gist: str = ""
    outside: bool = False
    advice_failed: bool = False

    @property
    def was_tried_in_vain(self) -> bool:
        """True if the fix only brought another error, which shows nothing unless the first call could not start."""
        return bool(self.fix and self.fix.went_on_to_fail) and self.cause.kind not in MISSPELLED

    @property
    def was_put_right(self) -> bool:
        return bool(self.fix and not self.fix.went_on_to_fail)
