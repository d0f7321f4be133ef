"""Know a plain success by the two ends of its result, as Hermes lays it out.

Decoding the text between them is a tenth of the time that an index takes. Whatever is laid out otherwise is decoded.
"""

import re
from typing import Any

from warm_tui.history.verdicts.outcome import OK, Judgement
from warm_tui.history.verdicts.terminal import EXIT_ZERO, TRACEBACK, may_mask

TEXT_RETURNED: Judgement = (OK, "returned the text")

# Text that is shorter than this as stored may be a blank line, which a read past the end gives.
_SURELY_TEXT_BYTES = 250
_FIELD_ENDS = b'", "'
_TRACEBACK = TRACEBACK.encode()
# {"total_count": 2, "matches": [...]}
_COUNT = re.compile(rb'\{"total_count": ([1-9]\d{0,8}), "(?:matches|files)')


def _terminal(arguments: dict[str, Any], result: bytes) -> Judgement | None:
    if not (result.endswith(b'", "exit_code": 0, "error": null}') and result.startswith(b'{"output": "')):
        return None
    command = arguments.get("command")
    return EXIT_ZERO if type(command) is str and not may_mask(command) and _TRACEBACK not in result else None


def _read_file(_: dict[str, Any], result: bytes) -> Judgement | None:
    if not (result.endswith(b', "is_binary": false, "is_image": false}') and result.startswith(b'{"content": "')):
        return None
    return TEXT_RETURNED if result.find(_FIELD_ENDS, 0, _SURELY_TEXT_BYTES) < 0 else None


def _search_files(_: dict[str, Any], result: bytes) -> Judgement | None:
    counted = _COUNT.match(result)
    return (OK, f"{int(counted[1])} found") if counted and result.endswith(b"}") and b'"error"' not in result else None


GLANCES = {"terminal": _terminal, "read_file": _read_file, "search_files": _search_files}
