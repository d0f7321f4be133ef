"""Work in a task's copy never reaches the original."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support.repositories import git, repository
from warm_tui.core.errors import WarmError
from warm_tui.evidence.trials import copying


@pytest.fixture
def real(tmp_path):
    (folder := tmp_path / "real").mkdir()
    return folder


@pytest.fixture
def copy_of(tmp_path):
    def copy(source):
        (scratch := tmp_path / "scratch").mkdir()
        copying.fresh_copy(source, scratch / "work", scratch)
        return scratch / "work"

    return copy


def content(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def worktree(real):
    git(repository(real / "main"), "worktree", "add", "-q", real / "tree")
    return real / "tree", "."


def worktree_inside(real):
    git(main := repository(real / "main"), "worktree", "add", "-q", "trees/one")
    return main, "trees/one"


def worktree_of_a_bare_clone(real):
    git(real, "clone", "-q", "--bare", repository(real / "main"), "bare.git")
    git(real / "bare.git", "worktree", "add", "-q", real / "tree")
    return real / "tree", "."


def submodule(real):
    git(main := repository(real / "main"), "submodule", "-q", "add", repository(real / "part"))
    git(main, "commit", "-qm", "Add a part")
    return main, "part"


def submodule_alone(real):
    return submodule(real)[0] / "part", "."


def submodule_of_a_worktree(real):
    git(submodule(real)[0], "worktree", "add", "-q", real / "tree")
    git(real / "tree", "submodule", "-q", "update", "--init")
    return real / "tree", "part"


def repository_kept_apart(real):
    git(real, "clone", "-q", "--separate-git-dir", real / "apart", repository(real / "main"), "tree")
    return real / "tree", "."


def work_tree_set_by_path(real):
    git(main := repository(real / "main"), "config", "core.worktree", main)
    return main, "."


def borrowed_objects(real):
    git(real, "clone", "-q", "--shared", repository(real / "main"), "tree")
    return real / "tree", "."


def linked_repository(real):
    (repository(real / "main") / ".git").rename(real / "apart")
    (real / "main" / ".git").symlink_to(real / "apart")
    return real / "main", "."


LAYOUTS = [
    *(worktree, worktree_inside, worktree_of_a_bare_clone, submodule, submodule_alone, submodule_of_a_worktree),
    *(repository_kept_apart, work_tree_set_by_path, borrowed_objects, linked_repository),
]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_copied_repository_is_in_the_same_state_and_stands_alone(real, copy_of, layout):
    source, inside = layout(real)
    (source / inside / "staged").touch()
    git(source / inside, "add", "staged")
    state = [git(folder, "status", "--short", "--branch") for folder in (source, source / inside)]
    copy, before = copy_of(source), content(real)
    assert [git(folder, "status", "--short", "--branch") for folder in (copy, copy / inside)] == state
    (copy / inside / "file").write_text("new")
    git(copy / inside, "commit", "-qam", "New")
    git(copy, "worktree", "repair")
    assert content(real) == before
    shutil.rmtree(real)
    assert git(copy / inside, "show", "HEAD:file", "HEAD~:file") == "newold"


def test_no_link_leads_back(real, copy_of):
    (source := real / "task" / "sub").mkdir(parents=True)
    source = source.parent
    (real / "shared").mkdir()
    for path in (source / "own", real / "notes", real / "shared" / "data"):
        path.write_text("old")
    links = {
        "absolute": source / "own",
        "sub/relative": "../own",
        "out-and-in": "../task/own",
        "escaping": "../notes",
        "again": real / "notes",
        "folder": real / "shared",
        "../shared/back": source,
        "dangling": real / "not-yet",
        "loop": "loop",
    }
    for name, target in links.items():
        (source / name).symlink_to(target)
    os.mkfifo(source / "pipe")
    copy, before = copy_of(source), content(real)
    assert os.readlink(copy / "sub/relative") == "../own"
    for written, read in [("absolute", "own"), ("out-and-in", "folder/back/own"), ("escaping", "again")]:
        (copy / written).write_text(written)
        assert (copy / read).read_text() == written
    assert (copy / "folder/data").read_text() == "old"
    for name in ("folder/data", "dangling"):
        (copy / name).write_text("new")
    assert content(real) == before


def test_a_copied_venv_still_runs(real, copy_of):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", real / "venv"], check=True)
    copy = copy_of(real)
    prefix = subprocess.check_output([copy / "venv/bin/python", "-c", "import sys; print(sys.prefix)"], text=True)
    assert prefix.strip() == str(copy / "venv")


def test_a_folder_that_holds_the_scratch_is_copied_without_it(tmp_path, real, copy_of):
    assert [path.name for path in copy_of(tmp_path).iterdir()] == ["real"]


@pytest.mark.parametrize(("target", "cause"), [("..", "holds the task's folder"), ("../large", "over 0 GB")])
def test_a_link_to_too_much_is_refused(real, copy_of, monkeypatch, target, cause):
    monkeypatch.setattr(copying, "MAX_LINKED_GB", 0)
    (real.parent / "large").write_text("x")
    (real / "link").symlink_to(target)
    with pytest.raises(WarmError, match=cause):
        copy_of(real)
