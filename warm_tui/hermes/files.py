"""Name a file that cannot be read or written, and write one so that a crash or a full disk leaves the old one whole."""

import errno
import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from warm_tui.core.errors import WarmError
from warm_tui.core.folders import absolute
from warm_tui.core.ownership import hand_over, make_folder


def stamp_of(path: str | os.PathLike[str]) -> tuple[int, ...]:
    """Return what changes whenever the file does, or nothing if there is none."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


@contextmanager
def reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WarmError(f"Cannot read {path}: {error.strerror}. Check its permissions.") from error


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = error.strerror or error
        raise WarmError(f"Cannot write {path}: {cause}. Check the folder's permissions and free space.") from error


def write_atomically(path: Path, content: str | bytes) -> None:
    """A file that exists keeps its owner, group and mode. A new one is private."""
    data = content.encode() if isinstance(content, str) else content
    with writing(path):
        path = path.resolve()
        make_folder(path.parent)
        handle, temporary = tempfile.mkstemp(prefix=".", suffix=".tmp", dir=path.parent)
        try:
            with open(handle, "wb") as file:
                file.write(data)
                file.flush()
                os.fsync(handle)
            if not _replaced(path, Path(temporary)):
                _overwrite(path, data)
        finally:
            with suppress(FileNotFoundError):
                os.unlink(temporary)


def _replaced(path: Path, new: Path) -> bool:
    """False if the file cannot be swapped for another: it is a mount point, or its owner could not be kept."""
    if not path.exists():
        hand_over(new)
    else:
        old, made = path.stat(), new.stat()
        try:
            if (old.st_uid, old.st_gid) != (made.st_uid, made.st_gid):
                os.chown(new, old.st_uid, old.st_gid)
        except PermissionError:
            return False
        os.chmod(new, stat.S_IMODE(old.st_mode))
    try:
        os.replace(new, path)
    except OSError as error:
        if error.errno not in (errno.EBUSY, errno.EXDEV):
            raise
        return False
    return True


def _overwrite(path: Path, data: bytes) -> None:
    """The file grows first, so that a full disk fails before any of its content is touched."""
    with path.open("r+b", buffering=0) as file:
        size = file.seek(0, os.SEEK_END)
        try:
            if file.write(b"\n" * max(0, len(data) - size)) < len(data) - size:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        except OSError:
            file.truncate(size)
            raise
        file.seek(0)
        file.write(data)
        file.truncate(len(data))
        os.fsync(file.fileno())


def write_new(typed_path: str, content: str) -> Path:
    """For a path that a person typed into the app, where a slip must not replace a file."""
    path = Path(absolute(typed_path))
    if os.path.lexists(path):
        raise WarmError(f"{path} already exists. Give another name.")
    write_atomically(path, content)
    return path
