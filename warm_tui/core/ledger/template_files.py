"""Whether the ledger's seeds are still those of the template files, which can be edited or deleted by hand."""

import zlib
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from ..display import encodable
from .database import Ledger

_PUBLISHED = "published_files"


@lru_cache(maxsize=1024)
def _checksum(path: Path, _stamp: tuple[int, ...]) -> int:
    return zlib.crc32(path.read_bytes())


def checksums(home: Path) -> dict[str, int]:
    """By template. A file is read again only once it has changed."""
    found = {}
    for path in (home / "warm" / "templates").glob("[!.]*.[jJ][sS][oO][nN]"):
        with suppress(OSError):
            file = path.stat()
            found[encodable(path.stem)] = _checksum(path, (file.st_size, file.st_mtime_ns, file.st_ctime_ns))
    return found


def changed(ledger: Ledger, now: dict[str, int]) -> set[str]:
    """The templates whose files are not as they were last published."""
    published = ledger.setting(_PUBLISHED)
    if not isinstance(published, dict):
        return set()
    return {name for name in {*published, *now} if published.get(name) != now.get(name)}


def are_published(ledger: Ledger, now: dict[str, int]) -> bool:
    return bool(ledger.setting(_PUBLISHED) == now)


def mark_published(ledger: Ledger, now: dict[str, int]) -> None:
    ledger.set(_PUBLISHED, now)
