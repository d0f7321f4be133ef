"""Which of a folder's instruction files Hermes would load today, and their text."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from warm_tui.core.errors import WarmError
from warm_tui.hermes.config import read_config
from warm_tui.hermes.files import reading

MAX_FILE_BYTES = 250_000
# Hermes allows more for a model with a large context window.
LEAST_CAP_CHARS = 20_000


class ProjectFile(NamedTuple):
    """Hermes loads only the first kind of file that it finds. Any other is `hidden_by` that."""

    path: str
    hidden_by: str


def project_files(folder: Path, chains_agents_files: bool) -> list[ProjectFile]:
    """Return the files for a session that starts in the folder."""
    above = [folder, *folder.parents]
    above = above[: next((at for at, each in enumerate(above) if os.path.exists(each / ".git")), 0) + 1]
    own = [path for each in above for path in _with_text(each, ".hermes.md", "HERMES.md")]
    agents = [_with_text(folder, "AGENTS.md", "agents.md")]
    if chains_agents_files:
        agents = [_with_text(each, "AGENTS.override.md", "AGENTS.md", "agents.md") for each in reversed(above)]
    claude = _with_text(folder, "CLAUDE.md", "claude.md")
    cursor = _with_text(folder, ".cursorrules")
    with suppress(OSError, ValueError):
        cursor += sorted((folder / ".cursor" / "rules").glob("*.mdc"))
    loaded = own[:1] or [found[0] for found in agents if found] or claude[:1] or cursor
    every = [*own, *(path for found in agents for path in found), *claude, *cursor]
    return [ProjectFile(str(path), "" if path in loaded else str(loaded[-1])) for path in every]


def _with_text(folder: Path, *names: str) -> list[Path]:
    """A file with two names, as on a disk that ignores letter case, counts once."""
    found: dict[int, Path] = {}
    for path in (folder / name for name in names):
        with suppress(OSError, ValueError):
            if path.is_file() and ((status := path.stat()).st_size > MAX_FILE_BYTES or path.read_bytes().strip()):
                found.setdefault(status.st_ino, path)
    return list(found.values())


def read_text(path: str) -> str:
    """Return an instruction file's text, or raise a `WarmError` that says why it has none."""
    if not os.path.isfile(path):
        raise WarmError(f"{path} is not a file." if os.path.exists(path) else f"There is no file {path}.")
    with reading(Path(path)):
        if (size := os.path.getsize(path)) > MAX_FILE_BYTES:
            raise WarmError(f"{path} is too large to audit: {size:,} bytes, and the limit is {MAX_FILE_BYTES:,}.")
        with suppress(UnicodeError):
            if "\0" not in (text := Path(path).read_text("utf-8-sig")):
                return text
    raise WarmError(f"{path} is binary, or is text that is not saved as UTF-8.")


def cap_in_config(home: Path) -> int:
    """Return the characters at which config.yaml has Hermes cut a file, or 0."""
    with suppress(WarmError):
        if type(cap := read_config(home).get("context_file_max_chars")) in (int, float) and 0 < cap < 2**53:
            return int(cap)
    return 0
