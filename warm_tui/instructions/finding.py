"""Which instructions there are, and which sessions were told each."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from warm_tui.core.errors import WarmError
from warm_tui.core.seeds.lesson import WrittenIn
from warm_tui.hermes import context_files
from warm_tui.hermes.prompts import Kind
from warm_tui.history.index.entries import Session
from warm_tui.instructions import record
from warm_tui.instructions.record import CheckData, Record, Source
from warm_tui.instructions.sources import File, Reader, Sources, sessions_in
from warm_tui.instructions.wording import Wording

ID_CHARS = 8


@dataclass(frozen=True)
class Found:
    """An instruction before it is counted. `line` is where its file now has it, or 0 if it has left the file.

    `readers` are by session id. With `is_sent`, Hermes itself gives a new session the words.
    """

    id: str
    quote: str
    check: CheckData
    source: Source
    line: int
    is_sent: bool
    readers: dict[str, Reader]

    @property
    def folders(self) -> tuple[str, ...]:
        return (self.source.folder,) if self.source.folder else ()


def every(sources: Sources, stored: Record) -> list[Found]:
    """Return the instructions that models have found. The same words in two files of one folder are one."""
    found: dict[str, Found] = {}
    for file in sources.files:
        passages = {passage.key for text in file.wordings for passage in text.passages} if stored.answers else set()
        # A copy of a text is asked about once, so another file's answer may serve. The file's own come last, and win.
        answers = [each for each in stored.answers if each.passage in passages]
        answers += [each for each in stored.answers if each.path == file.source.path]
        for answer in {each.key: each for each in answers}.values():
            own = locate(file, answer.key, answer.quote, sources.sessions, stored, answer.check)
            if own.line or own.readers:
                found[own.id] = _merged(found[own.id], own) if own.id in found else own
    return list(found.values())


def _merged(one: Found, other: Found) -> Found:
    best = max(one, other, key=lambda each: (each.is_sent, bool(each.line)))
    return replace(best, readers=one.readers | other.readers, check=best.check or one.check or other.check)


def locate(
    file: File, key: str, quote: str, sessions: Sequence[Session], stored: Record, check: CheckData = None
) -> Found:
    """Return the instruction with these words in this file."""
    source = file.source
    place = os.path.join(source.folder, "") or "?" if source.kind is Kind.PROJECT else ""
    own_id = hashlib.sha256(os.fsencode(f"{place}\n{key}")).hexdigest()[:ID_CHARS]
    lines = [version.wording.line_of(quote) for version in file.versions]
    last_sent_at = lines[0] if lines else 0
    if file.today:
        line = file.today.line_of(quote)
    else:
        line = 0 if source in stored.files and not file.unreadable else last_sent_at
    arrives_whole = file.is_loaded and not any(each.sent.is_cut or each.sent.is_blocked for each in file.versions[:1])
    is_hidden = bool(file.hidden_by) and not file.is_loaded
    is_sent = bool(line) and not is_hidden and (bool(last_sent_at) or arrives_whole)
    readers = {each.session.id: each for each in _readers(file, lines, sessions, bool(line or file.unreadable))}
    return Found(own_id, quote, stored.corrected.get(own_id, check), source, line, is_sent, readers)


def _readers(file: File, lines: Sequence[int], sessions: Sequence[Session], is_current: bool) -> Iterator[Reader]:
    """`lines` says where each version of the file has the words, if it does."""
    if file.source.given and is_current:
        known = {reader.session.id for version in file.versions for reader in version.readers}
        yield from (Reader(each) for each in sessions_in(file.source.folder, sessions) if each.id not in known)
    told = [reader for version, line in zip(file.versions, lines, strict=True) if line for reader in version.readers]
    # A compacted session may have got the words only then, unless an earlier session had them from its start.
    written_by = min((each.session.info.started_at for each in told if not each.surely_since), default=None)
    for each in told:
        had_them = written_by is not None and each.session.info.started_at >= written_by
        yield each if had_them else each._replace(since=each.surely_since)


def has_left(home: Path, written_in: WrittenIn | None) -> bool:
    """Return whether a lesson's words are no longer in their file. Of one that was never on this disk, nobody knows."""
    if written_in is None or not os.path.isabs(written_in.path):
        return False
    try:
        if not os.path.exists(written_in.path):
            return any(each.path == written_in.path for each in record.load(home).files)
        return not Wording(context_files.read_text(written_in.path)).line_of(written_in.quote)
    except WarmError:
        return False
