"""What a fix did differently."""

import re
from collections import Counter
from functools import lru_cache

from msgspec import Struct

# Another way to call it; other words after it; another folder; other arguments of the tool; a step taken first;
# another tool; and new code or content.
PROGRAM, WORDS, FOLDER, ARGUMENTS, STEP, TOOL, REWRITTEN = (
    "program", "words", "folder", "arguments", "step", "tool", "rewritten",
)  # fmt: skip
COMPARED_CHARS = 4000
_WORD = re.compile(r"\w+")


class Change(Struct, frozen=True, array_like=True, gc=False):
    """`old` gave way to `new`; either may be empty. `within` is the command or the tool that they belong to."""

    kind: str
    old: str = ""
    new: str = ""
    within: str = ""

    def __str__(self) -> str:
        if self.kind == FOLDER:
            return f"in {self.new}"
        if self.kind == STEP:
            return f"first {self.new}"
        if self.kind == REWRITTEN:
            return f"new {self.new}" if self.new else "written anew"
        before = f"{self.within} " if self.kind == WORDS else ""
        return f"{before}{self.new}" if self.new else f"{before}without {self.old}"


@lru_cache(maxsize=256)
def _words(text: str) -> Counter[str]:
    return Counter(_WORD.findall(text[:COMPARED_CHARS]))


def _shared(mine: Counter[str], theirs: Counter[str]) -> int:
    return sum([min(mine[word], theirs[word]) for word in mine.keys() & theirs.keys()])


def kept_share(before: str, after: str) -> float:
    """How much of the first text's words the second has too."""
    mine = _words(before)
    return _shared(mine, _words(after)) / mine.total() if mine else float(before == after)


def likeness(one: str, other: str) -> float:
    mine, theirs = _words(one), _words(other)
    return _shared(mine, theirs) / max(mine.total(), theirs.total()) if mine or theirs else float(one == other)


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
