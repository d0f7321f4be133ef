"""Tasks files, and what a trial does around Hermes. Whole trials are in tests/real_hermes."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.strategies import texts
from warm_tui.core.errors import WarmError
from warm_tui.evidence.trials.tasks import read_tasks

TASK = '[[task]]\nprompt = "Café"\ncheck = "true"\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_a_tasks_file_opens_however_it_was_saved(tmp_path, encoding, line_end):
    (path := tmp_path / "t.toml").write_bytes(
        (TASK.replace("prompt", "Prompt") + 'folder = "."').replace("\n", line_end).encode(encoding)
    )
    assert read_tasks(path) == [("task-1", "Café", tmp_path, "true")]


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_tasks_file_in_another_encoding_is_refused_with_the_cause(tmp_path, encoding):
    (path := tmp_path / "t.toml").write_bytes(TASK.encode(encoding))
    with pytest.raises(WarmError, match="not saved as UTF-8"):
        read_tasks(path)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("", "no tasks"),
        (TASK + "folder = ", "line 4|end of document"),
        (TASK + "[[task]]\nprompt = 'x'", "task 2: check is missing"),
        (TASK + "foldr = 'x'", "Did you mean folder"),
        (TASK + "folder = 'nowhere'", "folder 'nowhere' does not exist"),
        (TASK + "name = 3", "name must be text"),
        ((TASK + "name = 'a'\n") * 2, "used twice"),
        (TASK + "x = " + "[" * 9999, "not valid TOML"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_faulty_tasks_file_is_refused_by_line_or_field_before_anything_runs(tmp_path, warm, home, text, named):
    (tmp_path / "t.toml").write_text(text, "utf-8")
    with pytest.raises(WarmError, match=named):
        read_tasks(tmp_path / "t.toml")
    assert len(warm("trial", "t.toml", code=1).stderr.splitlines()) == 1 and not home.exists()


@given(
    st.lists(
        st.sampled_from(["[[task]]\n", "prompt='a'\n", "check='b'\n", "folder='", "name='", "'\n", "task=[1]"]) | texts
    )
)
def test_any_tasks_file_is_read_or_refused(tmp_path, parts):
    (path := tmp_path / "t.toml").write_bytes((TASK + "".join(parts)).encode(errors="surrogatepass"))
    with suppress(WarmError):
        assert all(task.prompt and task.check for task in read_tasks(path))
