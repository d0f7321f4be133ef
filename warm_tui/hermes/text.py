"""Text as Hermes and people store it: JSON that strict parsers refuse, other encodings, control characters."""

import codecs
import json
from typing import Any

import msgspec

MAX_NESTING = 100

_fast_json = msgspec.json.Decoder().decode


def parse_json(data: bytes | str) -> Any:
    """Parse anything that Python's json.dumps writes, lone surrogates and NaN included. Raises ValueError."""
    try:
        try:
            return _fast_json(data)
        except (msgspec.DecodeError, UnicodeError):
            return json.loads(data if isinstance(data, str) else decode(data), strict=False)
    except RecursionError as error:
        raise ValueError("it is nested too deeply") from error


def too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_NESTING):
        level = [
            item
            for held in level
            if isinstance(held, (dict, list))
            for item in (held.values() if isinstance(held, dict) else held)
        ]
        if not level:
            return False
    return True


def decode(data: bytes) -> str:
    return data.decode("utf-8", "replace")


def wide_encoding(start: bytes) -> str | None:
    """The name of a file's encoding, if its first bytes show UTF-16 or UTF-32."""
    found = json.detect_encoding(start[:4])
    return None if found.startswith("utf-8") else found


def decode_file(data: bytes) -> str:
    """A text file, however it was saved: with a BOM, as UTF-16, in the Windows code page, with any line ends."""
    if encoding := wide_encoding(data):
        text = data.decode(encoding, "replace")
    else:
        data = data.removeprefix(codecs.BOM_UTF8)
        try:
            text = data.decode()
        except UnicodeDecodeError:
            text = data.decode("cp1252", "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def shared_start(one: str, other: str) -> int:
    """How many characters the two begin with."""
    differing = (at for at, (mine, theirs) in enumerate(zip(one, other, strict=False)) if mine != theirs)
    return next(differing, min(len(one), len(other)))
