"""Where a lesson applies, written in one way on every screen."""

import os
from collections.abc import Sequence

EVERYWHERE = "everywhere"


def written(folder: str) -> str:
    """Return the path with ~ for the home folder."""
    home = os.path.expanduser("~").rstrip(os.sep)
    return f"~{folder[len(home) :]}" if home and (folder + os.sep).startswith(home + os.sep) else folder


def listed(folders: Sequence[str]) -> str:
    return ", ".join(map(written, folders))


def in_full(folders: Sequence[str]) -> str:
    return listed(folders) or EVERYWHERE


def in_short(folders: Sequence[str]) -> str:
    """Return their last names, for a column."""
    return ", ".join(os.path.basename(written(each).rstrip(os.sep)) or each for each in folders) or EVERYWHERE
