"""What is written into another account's home must stay that account's, or its Hermes can no longer read it."""

import os
import stat
from contextlib import suppress
from pathlib import Path


def hand_over(path: Path) -> None:
    """Give a new file or folder to the owner of the folder that holds it, or failing that share it with its group."""
    if not hasattr(os, "geteuid"):
        return
    above = path.parent.stat()
    if os.geteuid() == 0 and above.st_uid != 0:
        os.chown(path, above.st_uid, above.st_gid, follow_symlinks=False)
    shared = above.st_mode & stat.S_IWGRP and not above.st_mode & stat.S_ISVTX
    if shared and (above.st_mode & stat.S_ISGID or os.geteuid() not in (0, above.st_uid)):
        with suppress(PermissionError):
            os.chown(path, -1, above.st_gid)
        own = stat.S_IMODE(path.stat().st_mode)
        os.chmod(path, own | (own & stat.S_IRWXU) >> 3 | (stat.S_ISGID if path.is_dir() else 0))


def make_folder(path: Path) -> None:
    """Private, with any folders above it."""
    if not path.is_dir():
        if not path.parent.exists():
            make_folder(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)
        hand_over(path)


def make_file(path: Path) -> None:
    """Empty and private, unless it exists."""
    if not path.exists():
        make_folder(path.parent)
        with suppress(FileExistsError):
            os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))
            hand_over(path)
