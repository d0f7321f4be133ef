"""What audits have found, and what the operator made of it, in warm/audit.json. Counts are never stored."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from warm_tui.core.errors import WarmError
from warm_tui.hermes.files import reading, stamp_of, write_atomically
from warm_tui.hermes.prompts import Kind
from warm_tui.templates.locking import locked

FORMAT = 1

# A check as its JSON has it, or None if there is none.
CheckData = dict[str, Any] | None


class Source(Struct, frozen=True):
    """A file of instructions. `folder` is where they apply, and is "" for everywhere, or if no session says where.

    The operator named one that is `given`.
    """

    path: str
    kind: Kind = Kind.PROJECT
    folder: str = ""
    given: bool = False

    @property
    def folders(self) -> tuple[str, ...]:
        return (self.folder,) if self.folder else ()


class Answer(Struct, frozen=True):
    """An instruction that a model found in the passage with the key `passage`, in the file at `path`.

    `key` is that of the quote when it was found, so a purge does not change it.
    """

    path: str
    passage: str
    key: str
    quote: str
    check: CheckData


class Record(Struct):
    """`files` were on disk at an audit. `asked` has the keys of passages. The last two go by an instruction's id."""

    format: int = FORMAT
    files: list[Source] = []
    asked: list[str] = []
    answers: list[Answer] = []
    corrected: dict[str, CheckData] = {}
    dismissed: list[str] = []

    def add_files(self, new: Sequence[Source]) -> None:
        self.files = [*(each for each in self.files if all(each.path != other.path for other in new)), *new]


def path_of(home: Path) -> Path:
    return home / "warm" / "audit.json"


def stamp(home: Path) -> tuple[int, ...]:
    """Return what changes whenever the record does, or nothing before the first audit."""
    return stamp_of(path_of(home))


def load(home: Path) -> Record:
    if not os.path.lexists(path := path_of(home)):
        return Record()
    try:
        with reading(path):
            stored = msgspec.json.decode(path.read_text("utf-8-sig"), type=dict[str, Any])
        if stored.get("format", FORMAT) != FORMAT:
            raise WarmError(f"{path} is from a newer warm-tui. Upgrade warm-tui to open it.")
        return msgspec.convert(stored, Record)
    except (msgspec.MsgspecError, UnicodeError, RecursionError) as error:
        raise WarmError(f"{path} is damaged ({error}). Mend it, or move it away to audit afresh.") from error


@contextmanager
def changing(home: Path) -> Iterator[Record]:
    """Give the record as it is now, and save it if the block ends well."""
    with locked(home):
        record = load(home)
        yield record
        write_atomically(path_of(home), msgspec.json.format(msgspec.json.encode(record)) + b"\n")
