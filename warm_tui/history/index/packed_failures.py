"""A session's failures as the index stores them.

Mistakes recur, so each cause and fix is packed on its own, and unpacked once for all the failures that share it.
"""

from collections.abc import Callable, Iterable
from functools import cache

from msgspec.msgpack import Decoder, encode

from warm_tui.history.failures.records import Cause, Failure, Fix

_decode_rows = Decoder(list[tuple[int, str, bytes, bytes, str, bool]]).decode
_decode_cause, _decode_fix = Decoder(Cause).decode, Decoder(Fix | None).decode


def pack(failures: Iterable[Failure]) -> bytes:
    return encode([(f.position, f.tool, encode(f.cause), encode(f.fix), f.loose_gist, f.outside) for f in failures])


def unpacker() -> Callable[[bytes], list[Failure]]:
    """For one reading of many sessions."""
    cause_in, fix_in = cache(_decode_cause), cache(_decode_fix)

    def unpack(packed: bytes) -> list[Failure]:
        return [
            Failure(position, tool, cause_in(cause), fix_in(fix), loose_gist, outside)
            for position, tool, cause, fix, loose_gist, outside in _decode_rows(packed)
        ]

    return unpack
