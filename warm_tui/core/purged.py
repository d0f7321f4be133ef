"""warm/purged.json: enough to know each purged value where it turns up, without holding it. It outlives the ledger."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from .errors import WarmError

STAND_IN = "${SECRET}"
START_BYTES = 2


class Trace(NamedTuple):
    """`start` is the value's first bytes, in hex."""

    start: str
    length: int
    digest: str

    @classmethod
    def of(cls, value: str) -> "Trace":
        stored = value.encode(errors="replace")
        return cls(stored[:START_BYTES].hex(), len(stored), hashlib.sha256(stored).hexdigest())

    def out_of(self, text: bytes) -> bytes:
        start, at = bytes.fromhex(self.start), -1
        while (at := text.find(start, at + 1)) >= 0:
            if hashlib.sha256(found := text[at : at + self.length]).hexdigest() == self.digest:
                return text.replace(found, STAND_IN.encode())
        return text


def path(home: Path) -> Path:
    return home / "warm" / "purged.json"


def read(home: Path) -> list[Trace]:
    """A damaged file is an error, since going on without it would send what was purged."""
    try:
        stored = json.loads(path(home).read_bytes())
        return [Trace(bytes.fromhex(start).hex(), int(length), str(digest)) for start, length, digest in stored]
    except (FileNotFoundError, NotADirectoryError):
        return []
    except (OSError, ValueError, TypeError) as error:
        raise WarmError(
            f"Cannot read {path(home)}, which keeps purged values out. Move it aside: the ledger has a copy."
        ) from error


def without(text: str, traces: Iterable[Trace]) -> str:
    for trace in traces:
        text = trace.out_of(text.encode(errors="surrogatepass")).decode(errors="surrogatepass")
    return text
