"""What never reaches the model: a file that Hermes cuts short, blocks, or hides behind another."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from warm_tui.core.errors import WarmError
from warm_tui.hermes import context_files
from warm_tui.hermes.prompts import Kind
from warm_tui.instructions.sources import File

CUT, BLOCKED, HIDDEN, UNREADABLE = "cut short", "blocked", "hidden", "unreadable"


@dataclass(frozen=True)
class Undelivered:
    """A file of which some or all does not arrive. `why` is in whole sentences, and names the file."""

    source: str
    problem: str
    why: str


def every(home: Path, files: Iterable[File]) -> list[Undelivered]:
    cap, by_path = context_files.cap_in_config(home), {file.source.path: file for file in files}
    return [Undelivered(path, *each) for path, file in by_path.items() for each in _problems(file, cap)]


def _problems(file: File, cap: int) -> Iterator[tuple[str, str]]:
    path, newest = file.source.path, file.versions[0] if file.versions else None
    if file.unreadable:
        if os.path.lexists(path):  # A file that was named once may have been removed on purpose.
            yield UNREADABLE, file.unreadable
    elif file.hidden_by and not file.is_loaded:
        if not _only_repeats(file):
            yield HIDDEN, f"{path} is hidden by {file.hidden_by}: Hermes loads only the first kind that it finds."
    elif newest and newest.sent.is_blocked:
        what = f"An entry of {path}" if file.source.kind is Kind.MEMORY else path
        yield BLOCKED, f"{what} was blocked when last loaded: Hermes's scan took some of its words for an attack."
    elif why := _why_cut(file, cap):
        yield CUT, f"{path} {why}. Shorten it, or raise context_file_max_chars in config.yaml."


def _only_repeats(file: File) -> bool:
    """Return whether a hidden file is a copy of the one that hides it, or no more than a pointer to it."""
    lines = [line.strip() for line in file.today.lines if line.strip()] if file.today else []
    try:
        other = context_files.read_text(file.hidden_by)
    except WarmError:
        return False
    return all(line in other or os.path.basename(file.hidden_by) in line for line in lines)


def _why_cut(file: File, cap: int) -> str:
    newest = file.versions[0].sent if file.versions else None
    size = sum(len(line) + 1 for line in file.today.lines) - 1 if file.today else 0
    if newest and newest.is_cut:
        was_mended = 0 < size <= max(cap, len(newest.own_words))
        return "" if was_mended else "was cut short when last loaded, so some of its rules never arrived"
    if not file.is_loaded or file.source.kind is Kind.MEMORY:
        return ""
    if cap:
        return f"is cut short: it has {size:,} characters, and the cap is {cap:,}" if size > cap else ""
    if size <= context_files.LEAST_CAP_CHARS or (newest and len(newest.text) > context_files.LEAST_CAP_CHARS):
        return ""
    return f"has {size:,} characters, and is cut short at {context_files.LEAST_CAP_CHARS:,} for most models"
