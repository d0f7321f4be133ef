"""Copy a task's folder so that nothing in the copy leads back to the operator's files.

A plain copy does lead back: through links, and through the paths that git keeps for worktrees and submodules.
"""

import os
import re
import shutil
from collections.abc import Collection
from pathlib import Path

from warm_tui.core.errors import WarmError

MAX_LINKED_GB = 1
# A link to installed software or to a device stays a link, since a copy of an interpreter does not run.
_INSTALLED = re.compile(
    r"/usr(?:/local)?/(?:s?bin|lib\w*|share|include)/|/(?:s?bin|lib\d*|nix|snap|dev(?!/shm)|proc|sys)/"
)
# What a repository holds for its other work trees, and for submodules, each of which gets a repository of its own.
_OF_OTHER_TREES = ("worktrees", "modules")
# What the main work tree keeps in the folder that all share.
_OF_ONE_TREE = ("index", "config.worktree", "rebase-merge", "rebase-apply", "sequencer", "MERGE_HEAD", "MERGE_MSG")
_OWN_WORK_TREE = b"\n[core]\n\tbare = false\n\tworktree = ..\n"


def fresh_copy(source: Path, target: Path, scratch: Path) -> None:
    """`scratch` is never copied, though it may lie inside the source. Raises OSError."""
    _Copier(source.resolve(), target, scratch).copy_all()


class _Copier:
    def __init__(self, source: Path, target: Path, scratch: Path) -> None:
        self._source, self._target, self._scratch = source, target, scratch
        self._copy_of = {source: target}
        self._links: list[tuple[Path, Path]] = []
        self._read_only: list[tuple[Path, Path]] = []
        self._linked_bytes: int | None = None

    def copy_all(self) -> None:
        self._folder(self._source, self._target)
        self._linked_bytes = 0
        for link, target in self._links:  # The list grows as linked folders are copied.
            self._link(link, target)
        for source, target in reversed(self._read_only):
            shutil.copymode(source, target)

    def _entry(self, source: Path, target: Path) -> None:
        """Sockets, pipes and devices are left out."""
        if source.is_symlink():
            self._links.append((source, target))
        elif source.is_dir():
            self._folder(source, target)
        elif source.name == ".git" and (repository := self._repository_elsewhere(source)):
            self._own_repository(repository, target)
        elif source.is_file():
            self._count(source)
            shutil.copy2(source, target)

    def _folder(self, source: Path, target: Path, without: Collection[str] = ()) -> None:
        target.mkdir(exist_ok=True)
        is_repository = (source / "HEAD").is_file() and (source / "objects").is_dir()
        for entry in source.iterdir():
            if not (entry.name in without or entry == self._scratch or (is_repository and entry.name == "worktrees")):
                self._entry(entry, target / entry.name)
        if is_repository:
            self._own_objects(source / "objects", target / "objects")
            if source.name == ".git" and b"worktree =" in _content(source / "config"):
                _set_work_tree(target)
        if os.access(source, os.W_OK):
            shutil.copymode(source, target)
        else:
            self._read_only.append((source, target))

    def _link(self, link: Path, target: Path) -> None:
        text, real = os.readlink(link), Path(os.path.realpath(link))
        holder = next((folder for folder in (real, *real.parents) if folder in self._copy_of), None)
        if holder:
            inside = self._copy_of[holder] / real.relative_to(holder)
            stays_inside = _within(link.parent / text, holder) and _within(target.parent / text, self._copy_of[holder])
            target.symlink_to(
                text if stays_inside and not os.path.isabs(text) else os.path.relpath(inside, target.parent)
            )
        elif _INSTALLED.match(f"{real}/") or _is_compiled_program(real):
            target.symlink_to(text if os.path.isabs(text) or os.sep not in text else real)
        elif self._source.is_relative_to(real):
            raise WarmError(f"{link} links to {real}, which holds the task's folder. Remove that link.")
        elif real.exists():  # A link to nothing is left out, since writing to it would make the real file.
            self._copy_of[real] = target
            self._entry(real, target)

    def _count(self, file: Path) -> None:
        if self._linked_bytes is not None:
            self._linked_bytes += file.stat().st_size
            if self._linked_bytes > MAX_LINKED_GB * 2**30:
                raise WarmError(
                    f"Links in {self._source} lead to over {MAX_LINKED_GB} GB outside it, such as {file}."
                    " Give the task a folder without them."
                )

    def _repository_elsewhere(self, pointer: Path) -> Path | None:
        """The repository that a `.git` file names, unless the copy of that file will name the copy of it."""
        if not (text := os.fsdecode(_content(pointer)).strip()).startswith("gitdir:"):
            return None
        named = Path(text.removeprefix("gitdir:").strip())
        repository = (pointer.parent / named).resolve()
        if not repository.is_dir():
            return None
        inside = all(path.is_relative_to(self._source) for path in (repository, pointer))
        return None if inside and not named.is_absolute() and not (repository / "commondir").exists() else repository

    def _own_repository(self, repository: Path, target: Path) -> None:
        if common := os.fsdecode(_content(repository / "commondir")).strip():
            self._folder((repository / common).resolve(), target, (*_OF_OTHER_TREES, *_OF_ONE_TREE))
        self._folder(repository, target, (*_OF_OTHER_TREES, "commondir", "gitdir", "locked"))
        _set_work_tree(target)

    def _own_objects(self, source: Path, target: Path) -> None:
        """A clone made with --shared or --reference borrows objects from another repository."""
        for line in os.fsdecode(_content(source / "info" / "alternates")).splitlines():
            if line and (lender := (source / line).resolve()).is_dir():
                shutil.copytree(lender, target, copy_function=_copy_if_new, dirs_exist_ok=True)
                self._own_objects(lender, target)
        (target / "info" / "alternates").unlink(missing_ok=True)


def _within(path: Path, folder: Path) -> bool:
    return Path(os.path.normpath(path)).is_relative_to(folder)


def _copy_if_new(source: str, target: str) -> None:
    if not os.path.exists(target):
        shutil.copy2(source, target)


def _set_work_tree(repository: Path) -> None:
    """The last value of a setting is the one that git uses."""
    for name in ("config", "config.worktree"):
        if (repository / name).is_file():
            with (repository / name).open("ab") as config:
                config.write(_OWN_WORK_TREE)


def _content(file: Path) -> bytes:
    return file.read_bytes() if file.is_file() else b""


def _is_compiled_program(file: Path) -> bool:
    if not (file.is_file() and os.access(file, os.X_OK)):
        return False
    with file.open("rb") as program:
        return program.read(4) in (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
