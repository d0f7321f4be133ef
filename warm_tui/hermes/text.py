"""Text as Hermes and people store it: JSON that strict parsers refuse, other encodings, control characters."""

import codecs
import json
from typing import Any

MAX_NESTING = 100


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
