"""Files in the cache folder. What is cached holds only for the code that made it."""

import hashlib
import os
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from warm_tui.core.errors import WarmError
from warm_tui.hermes.files import write_atomically

T = TypeVar("T")


@cache
def code_checksum(*rooms: str) -> int:
    package = Path(__file__).parents[1]
    files = (path for room in rooms for path in sorted((package / room).rglob("*.py")))
    return zlib.crc32(b"".join(path.read_bytes() for path in files))


class CacheFile(Generic[T]):
    """One value that is kept for a home. `version` names all that it rests on, and any fault only loses the value."""

    def __init__(self, folder: Path, home: Path, name: str, kind: type[T], version: str) -> None:
        self._path, self._kind, self._version = folder / f"{name}-{_ending(home)}", kind, version

    def read(self) -> T | None:
        with suppress(OSError, ValueError, msgspec.MsgspecError):
            version, value = msgspec.msgpack.decode(self._path.read_bytes(), type=tuple[str, msgspec.Raw])
            return msgspec.msgpack.decode(value, type=self._kind) if version == self._version else None
        return None

    def write(self, value: T) -> None:
        with suppress(WarmError, UnicodeError):
            write_atomically(self._path, msgspec.msgpack.encode((self._version, value)))


def discard_files(folder: Path, home: Path) -> None:
    """Remove each `CacheFile` of a home, and any copy that a killed write left."""
    for path in (*folder.glob(f"*-{_ending(home)}"), *folder.glob(".*.tmp")):
        path.unlink(missing_ok=True)


def _ending(home: Path) -> str:
    return f"{hashlib.sha256(os.fsencode(home)).hexdigest()[:20]}.bin"
