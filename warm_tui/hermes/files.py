"""Write a file so that a crash or a full disk leaves the old one whole."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from warm_tui.core.errors import WarmError


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = error.strerror or error
        raise WarmError(f"Cannot write {path}: {cause}. Check the folder's permissions and free space.") from error


def make_private_folder(path: Path) -> None:
    if not path.is_dir():
        if not path.parent.exists():
            make_private_folder(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)


def write_atomically(path: Path, content: str | bytes, mode: int = 0o600) -> None:
    with writing(path):
        path = path.resolve()
        make_private_folder(path.parent)
        handle, temporary = tempfile.mkstemp(prefix=".", suffix=".tmp", dir=path.parent)
        try:
            with open(handle, "wb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(handle)
            os.chmod(temporary, mode)
            os.replace(temporary, path)
        finally:
            with suppress(FileNotFoundError):
                os.unlink(temporary)


def write_new(typed_path: str, content: str) -> Path:
    """For a path that a person typed into the app, where a slip must not replace a file."""
    path = Path(os.path.abspath(os.path.expanduser(typed_path)))
    if os.path.lexists(path):
        raise WarmError(f"{path} already exists. Give another name.")
    write_atomically(path, content)
    return path
