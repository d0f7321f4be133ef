"""Find a Hermes home by Hermes's own rules."""

import os
import re
import sys
from pathlib import Path

from warm_tui.core.errors import WarmError
from warm_tui.core.folders import absolute

DEFAULT_PROFILE = "default"
_PROFILE_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")


def platform_home(platform: str = sys.platform) -> Path:
    name = "hermes" + os.environ.get("HERMES_DATA_DIR_SUFFIX", "")
    if platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA", "").strip() or Path.home() / "AppData" / "Local") / name
    return Path.home() / f".{name}"


def root_of(home: Path) -> Path:
    return home.parent.parent if home.parent.name == "profiles" else home


def profile_of(home: Path) -> str:
    return home.name if home.parent.name == "profiles" else DEFAULT_PROFILE


def profiles(home: Path) -> dict[str, Path]:
    """Every profile that shares a root with this home."""
    root = root_of(home)
    named = sorted(path for path in (root / "profiles").glob("*") if path.is_dir())
    return {DEFAULT_PROFILE: root, **{path.name: path for path in named}}


def active_profile(root: Path) -> str:
    try:
        name = (root / "active_profile").read_text("utf-8-sig").strip().lower()
    except (OSError, UnicodeError):
        return DEFAULT_PROFILE
    return name if _PROFILE_NAME.fullmatch(name) else DEFAULT_PROFILE


def resolve_home(home: str | os.PathLike[str] | None = None, profile: str | None = None) -> Path:
    """`home` as given; else the named profile; else HERMES_HOME if it is a profile; else the active profile."""
    if home is not None:
        return Path(absolute(home))
    configured = os.environ.get("HERMES_HOME", "").strip()
    start = resolve_home(configured) if configured else platform_home()
    if profile is None and root_of(start) != start:
        return start
    name = profile.strip().lower() if profile is not None else active_profile(start)
    known = profiles(start)
    if name not in known:
        raise WarmError(f"There is no profile {name!r} in {root_of(start)}. Give --profile one of: {', '.join(known)}.")
    return known[name]
