"""What is cached never outlasts what it rests on, nor a purge."""

import sqlite3
from contextlib import closing

from warm_tui.history.caches import CacheFile
from warm_tui.workspace import Workspace

RULE = "Feed the zebrafish first."


def holders(folder):
    return [path.name for path in folder.iterdir() if b"zebrafish" in path.read_bytes()]


def leave_a_table_of_mistakes(cache):
    """As an earlier release kept it: in the index, where the table before it lies in free pages."""
    (path,) = cache.glob("*.db")
    with closing(sqlite3.connect(path, isolation_level=None)) as index:
        index.execute("PRAGMA secure_delete = OFF")
        for copies in (50_000, 1):
            index.execute("INSERT OR REPLACE INTO meta VALUES ('cached mistakes', ?)", [RULE * copies])
        index.execute("PRAGMA user_version = 1")
    assert holders(cache)


def test_a_value_is_kept_for_one_home_and_one_version(tmp_path):
    def file(home="a", version="1"):
        return CacheFile(tmp_path, tmp_path / home, "numbers", list[int], version)

    file().write([1, 2])
    assert (file().read(), file(home="b").read(), file(version="2").read()) == ([1, 2], None, None)
    next(tmp_path.glob("*.bin")).write_bytes(b"\x92\xa11")
    assert file().read() is None


def test_the_rules_in_an_older_index_go_when_it_is_opened(history, warm):
    warm("mistakes", "list")
    leave_a_table_of_mistakes(Workspace.open().cache)
    warm("mistakes", "list")
    assert holders(Workspace.open().cache) == []


def test_and_with_a_purge_that_comes_first(history, warm):
    warm("lessons", "add", RULE)
    warm("mistakes", "list")
    warm("templates", "delete", "lessons")
    leave_a_table_of_mistakes(Workspace.open().cache)
    (Workspace.open().cache / ".killed.tmp").write_text(RULE)
    warm("templates", "purge", "lessons", "--yes")
    assert holders(Workspace.open().cache) == []
