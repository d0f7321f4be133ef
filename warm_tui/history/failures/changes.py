"""What a fix did differently."""

import re

from msgspec import Struct

# Other words in the command; another folder; other arguments of the tool; a step taken first; another tool; and new
# code or content.
WORDS, FOLDER, ARGUMENTS, STEP, TOOL, REWRITTEN = "words", "folder", "arguments", "step", "tool", "rewritten"


class Change(Struct, frozen=True, array_like=True, gc=False):
    """The words `old` gave way to `new`; either may be empty. An argument is one word, as in name=value."""

    kind: str
    old: tuple[str, ...] = ()
    new: tuple[str, ...] = ()

    @property
    def added(self) -> tuple[str, ...]:
        return tuple(word for word in self.new if word not in self.old)

    @property
    def left_out(self) -> tuple[str, ...]:
        """The words that went, if none came."""
        return () if self.added else tuple(word for word in self.old if word not in self.new)

    def __str__(self) -> str:
        new = " ".join(self.new)
        if self.kind == FOLDER:
            return f"in {new}"
        if self.kind == STEP:
            return f"first {new}"
        if self.kind == REWRITTEN:
            return f"new {new}" if new else "written anew"
        return f"without {' '.join(self.left_out)}" if self.left_out else new


def file_name(path: object) -> str:
    return str(path).strip("'\"").replace("\\", "/").rstrip("/").rpartition("/")[2].casefold()


def names_alike(one: str, other: str) -> bool:
    """One thing under two spellings, as with erfa and pyerfa, or config.yml and config.yaml."""
    mine, theirs = (re.sub(r"[-_]", "", name.rpartition(".")[0] or name) for name in map(file_name, (one, other)))
    shorter, longer = sorted((mine, theirs), key=len)
    if mine == theirs or len(shorter) < 3:
        return mine == theirs
    return (
        longer.startswith(shorter) != longer.endswith(shorter)
        and len(longer) - len(shorter) <= 2
        and not longer[-1].isdigit()
    )
