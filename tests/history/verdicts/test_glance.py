"""A result that is only glanced at gets the verdict that decoding it would give."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from warm_tui.history.verdicts.glance import GLANCES
from warm_tui.history.verdicts.judging import judge

TRACEBACK = 'Traceback (most recent call last):\n  File "x.py", line 1\nValueError: x'
PLAIN_FILE = {"total_lines": 3, "file_size": 9, "truncated": False, "is_binary": False, "is_image": False}
PIECES = ["1|x = 1\n" * 40, "900|", '", "', '"error": "x"', "\\", TRACEBACK, "bash: jq: command not found\n"]

texts = st.lists(st.sampled_from(PIECES), max_size=3).map("".join)
troubles = st.sampled_from([{}, {}, {"error": "It broke"}])
commands = st.sampled_from(["make", "jq . | head", "jq .; ls", "curl -i a.test", "serve &"])


def agree(tool, arguments, fields):
    """Hermes writes a space after each colon, so the same fields without one are decoded."""
    as_hermes, packed = json.dumps(fields), json.dumps(fields, separators=(",", ":"))
    assert GLANCES[tool](arguments, packed.encode()) is None
    assert judge(tool, arguments, as_hermes.encode()) == judge(tool, arguments, packed.encode())


@given(commands, texts, st.sampled_from([0, 0, 1]), troubles)
def test_a_command(command, output, code, trouble):
    agree("terminal", {"command": command}, {"output": output, "exit_code": code, "error": None} | trouble)


@given(texts, troubles)
def test_a_read(text, trouble):
    agree("read_file", {"path": "a.py", "offset": 900}, {"content": text} | PLAIN_FILE | trouble)


@given(st.integers(0, 3), texts, troubles)
def test_a_search(count, text, trouble):
    agree("search_files", {"pattern": "x"}, {"total_count": count, "matches": [{"content": text}]} | trouble)


@pytest.mark.parametrize(
    ("tool", "fields", "reason"),
    [
        ("terminal", {"output": "built", "exit_code": 0, "error": None}, "exit 0"),
        ("read_file", {"content": PIECES[0]} | PLAIN_FILE, "returned the text"),
        ("search_files", {"total_count": 2, "files": ["a", "b"]}, "2 found"),
    ],
)
def test_a_plain_success_needs_no_decoding(tool, fields, reason):
    assert GLANCES[tool]({"command": "make"}, json.dumps(fields).encode()) == ("ok", reason)
