"""Template files, as we write them and as people edit them."""

import errno
import json
import os
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import samples
from tests.support.samples import seed_of
from tests.support.strategies import json_values
from warm_tui.core.errors import WarmError
from warm_tui.curating import tray
from warm_tui.templates import collection, fileformat, older, reviewing


@pytest.fixture
def store(workspace):
    collection.save(workspace, samples.template(description="Café"))
    return collection.store(workspace)


def edit_by_hand(store, encoding="utf-8", **changes):
    path = store.path("basics")
    text = json.dumps(json.loads(path.read_bytes()) | changes, indent=1, ensure_ascii=False)
    path.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    return path


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_hand_edit_loads_as_a_new_revision_and_keeps_its_unknown_keys(workspace, store, encoding):
    edit_by_hand(store, encoding, category="coding", tags=["a", "b"], mine={"x": [1]})
    loaded = store.load("BASICS")
    assert (loaded.category, loaded.tags, loaded.description, loaded.revision) == ("coding", ("a", "b"), "Café", 2)
    assert reviewing.edit(workspace, "basics", guidance="Hi").revision == 3
    assert json.loads(store.path("basics").read_bytes())["mine"] == {"x": [1]}


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"category": "cooking"}, "category"),
        ({"examples": [{"tool": "t", "arguments": 3}]}, r"examples\[0\].*arguments"),
        ({"examples": [{}]}, r"examples\[0\].*tool"),
        ({"format_version": 5}, "format 5, from a newer"),
        ({"encoding": "cp1252"}, "Save it as UTF-8"),
        ({"tags": "a, b"}, "array.*tags"),
        ({"lessons": [{"rule": "Ask first.", "Stop": True}]}, 'must be written "stop"'),
        ({"lessons": [{"rule": "Ask first.", "check": {"words": "rm"}}]}, "A check has no key 'words'"),
    ],
)
def test_a_broken_file_is_reported_by_file_and_field_and_never_overwritten(workspace, store, changes, named):
    before = (path := edit_by_hand(store, **changes)).read_bytes()
    collection.save(workspace, samples.template("other"))
    with pytest.raises(WarmError, match=f"basics.json.*{named}"):
        collection.save(workspace, samples.template())
    listed, broken = collection.listing(workspace)
    assert ([item.name for item in listed], [b.name for b in broken], path.read_bytes()) == (
        ["other"],
        ["basics"],
        before,
    )


@pytest.mark.parametrize("content", [b"[" * 1_000_000, b" " * (9 * 2**20), b"1" * 99_999, b"", b"[]"], ids=len)
def test_input_past_the_limits_is_refused(store, content):
    store.path("basics").write_bytes(content)
    with pytest.raises(WarmError, match=r"basics\.json"):
        store.load("basics")


@pytest.mark.parametrize("name", ["../x", "a/b", "a\\b", ".hidden", "nul", "x" * 61, "[/tmp/x]", "a\n"])
def test_a_name_that_is_no_safe_file_name_is_refused(workspace, name):
    with pytest.raises(WarmError, match="cannot name a template"):
        collection.save(workspace, samples.template(name))


def test_a_taken_name_and_an_outdated_edit_are_refused(workspace, store):
    first = store.load("basics")
    with pytest.raises(WarmError, match="already exists"):
        collection.save(workspace, samples.template("Basics", created_at="later"))
    collection.save(workspace, replace(first, description="one"))
    with pytest.raises(WarmError, match="made on revision 1"):
        collection.save(workspace, replace(first, description="two"))
    assert store.load("basics").description == "one"


def test_processes_that_save_at_once_lose_nothing(store):
    code = (
        "import sys, dataclasses, warm_tui\n"
        "for n in range(10):\n"
        "    while f'{sys.argv[1]}{n}' not in (t := warm_tui.load_template('basics')).tags:\n"
        "        try: warm_tui.save_template(dataclasses.replace(t, tags=(*t.tags, f'{sys.argv[1]}{n}')))\n"
        "        except warm_tui.WarmError as error: assert 'revision' in str(error)\n"
    )
    savers = [subprocess.Popen([sys.executable, "-c", code, letter]) for letter in "abc"]
    assert [saver.wait() for saver in savers] == [0, 0, 0]
    assert (len(store.load("basics").tags), store.load("basics").revision) == (30, 31)


def test_a_full_disk_leaves_the_old_file_whole(workspace, store, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(WarmError, match="No space left"):
        reviewing.edit(workspace, "basics", description="new")
    assert store.load("basics").description == "Café" and os.listdir(store.folder) == ["basics.json"]


@pytest.mark.parametrize("write", [1, 2])
def test_a_kill_in_the_middle_of_saving_leaves_the_old_or_the_new(workspace, store, write):
    code = (
        "import os, dataclasses, warm_tui\n"
        f"left = iter(range({write - 1}))\n"
        "os.fsync = lambda _: next(left, None) is None and os._exit(9)\n"
        "warm_tui.save_template(dataclasses.replace(warm_tui.load_template('basics'), description='new'))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 9
    assert store.load("basics").description == ("Café", "new")[write - 1]
    assert reviewing.edit(workspace, "basics", description="after").revision == write + 1


def test_files_are_private_and_hold_nothing_that_cleaning_replaced(workspace, store):
    secret = samples.GITHUB_TOKEN
    collection.save(
        workspace, samples.template("leaky", samples.example(f"echo {secret}", secret, secret), guidance=secret)
    )
    tray.change(workspace.home, lambda now: now.holding(store.load("leaky").examples))
    by_hand = edit_by_hand(store, guidance=secret)
    collection.publish(workspace)
    files = [path for path in (workspace.home / "warm").rglob("*") if path.is_file()]
    assert [path for path in files if secret.encode() in path.read_bytes()] == [by_hand]
    assert {path.stat().st_mode & 0o777 for path in files} == {0o600}


KEYS = [
    "format_version",
    "examples",
    "tags",
    "revision",
    "score",
    "status",
    "name",
    "created_at",
    "seed_messages",
    "score_info",
]
EXAMPLE_KEYS = st.sampled_from(["tool", "tool_name", "arguments", "result", "verdict", "replaced", "source", "success"])
EXAMPLES = st.lists(
    st.dictionaries(EXAMPLE_KEYS, json_values).map(lambda d: {"tool": "t", "result": "r"} | d), max_size=2
)


@given(st.dictionaries(st.sampled_from(KEYS), st.just(1) | json_values, max_size=3), EXAMPLES)
def test_any_file_is_read_or_refused(tmp_path, changes, examples):
    (path := tmp_path / "any.json").write_text(text := json.dumps({"examples": examples} | changes))
    for read in (lambda: fileformat.loads(text, path, "any"), lambda: older.read(path, 500).template):
        with suppress(WarmError):
            template = read()
            assert fileformat.dumps(template).encode() and seed_of(template).dumps()
