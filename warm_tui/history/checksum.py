"""What is cached holds for the code that made it."""

import zlib
from functools import cache
from pathlib import Path


@cache
def code_checksum(*rooms: str) -> int:
    package = Path(__file__).parents[1]
    files = (path for room in rooms for path in sorted((package / room).rglob("*.py")))
    return zlib.crc32(b"".join(path.read_bytes() for path in files))
