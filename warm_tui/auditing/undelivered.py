"""What never reaches the model: a file that Hermes cuts short, blocks, or hides behind another."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from warm_tui.core.errors import WarmError
from warm_tui.hermes import context_files, installed
from warm_tui.hermes.context_files import LEAST_CAP_CHARS
from warm_tui.hermes.installed import Installed
from warm_tui.hermes.prompts import Kind
from warm_tui.instructions.sources import File
from warm_tui.instructions.wording import ENTRY_MARK

CUT, BLOCKED, HIDDEN, UNREADABLE = "cut short", "blocked", "hidden", "unreadable"


@dataclass(frozen=True)
class Undelivered:
    """A file of which some or all does not arrive. `why` is in whole sentences, and names the file."""

    source: str
    problem: str
    why: str


def every(home: Path, files: Iterable[File]) -> list[Undelivered]:
    cap, hermes, found = context_files.cap_in_config(home), installed.find(), []
    for file in files:
        path = file.source.path
        if file.unreadable:  # A file that was named once may have been removed on purpose.
            problem, why = UNREADABLE, file.unreadable if os.path.lexists(path) else ""
        elif file.hidden_by:
            problem, why = HIDDEN, _why_hidden(file)
        elif why := _why_blocked(file, hermes):
            problem = BLOCKED
        else:
            problem, why = CUT, _why_cut(file, cap)
        found += [Undelivered(path, problem, why)] if why else []
    return found


def _why_hidden(file: File) -> str:
    """Nothing is lost of a copy of the file that hides it, or of a mere pointer to that."""
    try:
        other = context_files.read_text(file.hidden_by)
    except WarmError:
        other = ""
    lines = file.today.lines if file.today else []
    if all(line.strip() in other or os.path.basename(file.hidden_by) in line for line in lines):
        return ""
    return f"{file.source.path} is hidden by {file.hidden_by}: Hermes loads only the first kind that it finds."


def _why_blocked(file: File, hermes: Installed) -> str:
    """Hermes's own scan judges today's text. Where either is missing, the last session to get the file tells."""
    is_memory, was_blocked = file.source.kind is Kind.MEMORY, any(each.sent.is_blocked for each in file.versions[:1])
    what = f"An entry of {file.source.path}" if is_memory else file.source.path
    is_scanned = (file.is_loaded or file.versions) and not (file.source.kind is Kind.SOUL and hermes.trusts_soul)
    if not (file.today and is_scanned) or hermes.scan("", is_memory) is None:
        return f"{what} was blocked when last loaded: Hermes's scan took some words for an attack." * was_blocked
    for part in file.today.text.split(f"\n{ENTRY_MARK}\n") if is_memory else [file.today.text]:
        if causes := hermes.scan(part, is_memory):
            line = next((line for line in part.split("\n") if hermes.scan(line, is_memory)), "")
            words = f"line {file.today.lines.index(line) + 1}" if line else "some of its words"
            return f"{what} is blocked: Hermes's scan takes {words} for an attack ({', '.join(causes)}). Reword it."
    return ""


def _why_cut(file: File, cap: int) -> str:
    path, newest = file.source.path, file.versions[0].sent if file.versions else None
    size = len(file.today.text.strip()) if file.today else 0
    advice = "Shorten it, or raise context_file_max_chars in config.yaml."
    if newest and newest.is_cut:
        is_from_a_result = file.versions[0].readers[0].since  # A subfolder's file has a fixed cap of its own.
        if 0 < size <= max(0 if is_from_a_result else cap, len(newest.own_words)):
            return ""
        advice = "Shorten it." if is_from_a_result else advice
        return f"{path} was cut short when last loaded, so some of its rules never arrived. {advice}"
    cap_is_higher = not cap and newest and len(newest.text) > LEAST_CAP_CHARS
    if not file.is_loaded or file.source.kind is Kind.MEMORY or cap_is_higher or size <= (cap or LEAST_CAP_CHARS):
        return ""
    limit = f"{cap:,}" if cap else f"{LEAST_CAP_CHARS:,} for most models"
    return f"{path} has {size:,} characters, and is cut short at {limit}. {advice}"
