"""Which instructions there are, and which sessions were told each."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from warm_tui.core.errors import WarmError
from warm_tui.core.seeds.lesson import WrittenIn
from warm_tui.hermes import context_files
from warm_tui.hermes.prompts import Kind
from warm_tui.history.index.entries import Session
from warm_tui.instructions import record
from warm_tui.instructions.record import CheckData
from warm_tui.instructions.sources import File, Reader, Sources, Version, sessions_in
from warm_tui.instructions.wording import Wording

ID_CHARS = 8


class Found(NamedTuple):
    """An instruction before it is counted. `line` is where its file now has it, or 0 if it has left the file.

    `readers` are by session id.
    """

    id: str
    quote: str
    check: CheckData
    file: File
    line: int
    readers: dict[str, Reader]


def every(sources: Sources) -> dict[str, Found]:
    """Return the instructions that models have found, by id. The same words in two files of one folder are one."""
    found: dict[str, Found] = {}
    for file in sources.files if sources.stored.answers else ():
        texts = {passage.key: text for text in file.wordings for passage in text.passages}
        # A copy of a text is asked about once, so another file's answer may serve. The file's own come last, and win.
        answers = [each for each in sources.stored.answers if each.passage in texts]
        answers += [each for each in sources.stored.answers if each.path == file.source.path]
        for answer in {each.key: each for each in answers}.values():
            own = locate(sources, file, answer.key, answer.quote, answer.check, texts.get(answer.passage))
            if own.line or own.readers:
                found[own.id] = _merged(found[own.id], own) if own.id in found else own
    return found


def _merged(one: Found, other: Found) -> Found:
    best = max(one, other, key=lambda each: (bool(each.line), each.file.is_loaded))
    return best._replace(readers=one.readers | other.readers, check=best.check or one.check or other.check)


def locate(
    sources: Sources, file: File, key: str, quote: str, check: CheckData = None, asked: Wording | None = None
) -> Found:
    """Return the instruction with these words in this file, in their sense in the text that was `asked` about."""
    source = file.source
    place = os.path.join(source.folder, "") or "?" if source.kind is Kind.PROJECT else ""
    own_id = hashlib.sha256(os.fsencode(f"{place}\n{key}")).hexdigest()[:ID_CHARS]
    is_removed = not (file.today or file.unreadable) and source in sources.stored.files
    line = file.wordings[0].line_of(quote) if file.wordings and not is_removed else 0
    senses = [each.wording.qualifiers_of(quote) for each in file.versions]
    sense = asked.qualifiers_of(quote) if asked else None
    having = [each for each, own in zip(file.versions, senses, strict=True) if own is not None and sense in (own, None)]
    readers = _readers(file, having, sources.sessions if source.given and (line or file.unreadable) else ())
    check = sources.stored.corrected.get(own_id, check)
    return Found(own_id, quote, check, file, line, {each.session.id: each for each in readers})


def _readers(file: File, having: Sequence[Version], presumed: Sequence[Session]) -> Iterator[Reader]:
    """Of the `presumed` sessions, those in the file's folder count unless their prompts show what they had."""
    known = {reader.session.id for version in file.versions for reader in version.readers} if presumed else ()
    yield from (Reader(each) for each in sessions_in(file.source.folder, presumed) if each.id not in known)
    told = [reader for version in having for reader in version.readers]
    # A compacted session may have got the words only then, unless an earlier session had them from its start.
    written_by = min((each.session.info.started_at for each in told if not each.surely_since), default=float("inf"))
    for each in told:
        yield each if each.session.info.started_at >= written_by else each._replace(since=each.surely_since)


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
