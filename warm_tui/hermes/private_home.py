"""What Hermes needs of its home, so that it can run on a throwaway one that stands at the same path."""

import shutil
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from warm_tui.hermes.homes import root_of

# Programs and extensions. Every other folder holds the operator's data, and starts empty.
_READ_FOLDERS = "plugins skills hooks agent-hooks bin node hermes-agent installs tools".split()
# Files that belong to the conversations, or to a Hermes that is running. The others are settings.
_STATE = ("*.db", "*.db[-.]*", "*.pid", "*.lock", "*history*", "gateway*", "processes.json", "active_profile")
# Hermes rewrites these as it starts.
_REWRITTEN = ("*.json", "*cache*", ".update_check")
_LOGINS = ("auth.json", ".anthropic_oauth.json", "shared/nous_auth.json")


class Shared(NamedTuple):
    """The real files and folders that must show through the throwaway home."""

    readable: list[Path]
    writable: list[Path]


def furnish(private_root: Path, home: Path) -> Shared:
    """Fill `private_root`, which is to take the place of the home's root. Raises OSError."""
    root, shared = root_of(home), Shared([], [])
    for folder in dict.fromkeys((root, home)):
        shared.readable.extend(folder / name for name in _READ_FOLDERS)
        # A renewed login ends the old one, so one that was renewed only in a copy would log the operator out.
        for login in (folder / name for name in _LOGINS if _renews_itself(folder / name)):
            shared.writable.extend(filter(Path.is_file, (login, login.with_suffix(".lock"))))
    (private_root / home.relative_to(root)).mkdir(parents=True)
    for file in {*home.iterdir(), *home.glob("cache/*.json"), root / "auth.json"}:
        if not file.is_file() or file in shared.writable or _matches(file, _STATE):
            continue
        if _matches(file, _REWRITTEN):
            (copy := private_root / file.relative_to(root)).parent.mkdir(exist_ok=True)
            shutil.copy2(file, copy)
        else:
            shared.readable.append(file)
    return shared


def _matches(file: Path, patterns: tuple[str, ...]) -> bool:
    return any(fnmatch(file.name, pattern) for pattern in patterns)


def _renews_itself(login: Path) -> bool:
    return login.is_file() and b"refresh" in login.read_bytes()
