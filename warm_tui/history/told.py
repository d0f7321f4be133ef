"""Which of the operator's texts each session was sent. It is read when first asked for, and kept in the index."""

from collections.abc import Sequence
from contextlib import suppress

import msgspec
from msgspec import Struct

from warm_tui.core.cancelling import Cancelled, IsCancelled
from warm_tui.core.system_prompt import folder_in
from warm_tui.hermes import prompts
from warm_tui.hermes.content import readable_text
from warm_tui.hermes.prompts import Sent
from warm_tui.hermes.records import COMPACTED, History
from warm_tui.history.index.entries import Session
from warm_tui.history.index.store import Index

_KEY = "told"


class ToldSession(Struct, frozen=True, array_like=True, gc=False):
    """`texts` has the number of each text, with the id of the row that brought it, or 0 for the prompt.

    Compaction builds the prompt anew, so it is only sure to hold after the row `compacted_at`. The session was read as
    far as `message_ids`.
    """

    folder: str
    texts: tuple[tuple[int, int], ...]
    compacted_at: int
    message_ids: tuple[int, int]


class Told(Struct, frozen=True):
    """Each text stands once, however many sessions were sent it."""

    texts: list[Sent] = []
    sessions: dict[str, ToldSession] = {}


def bring_up_to_date(index: Index, history: History, sessions: Sequence[Session], cancelled: IsCancelled) -> Told:
    """Return what all the sessions were told. Only those that have changed are read."""
    known = Told()
    with suppress(msgspec.MsgspecError):
        known = msgspec.json.decode(index.meta(_KEY), type=Told)
    numbers = {text: number for number, text in enumerate(known.texts)}
    found = {}
    for session in sessions:
        if cancelled():
            raise Cancelled
        old = known.sessions.get(session.id)
        found[session.id] = old if old and old.message_ids == session.message_ids else _read(history, session, numbers)
    told = Told(list(numbers), found)
    if found != known.sessions:
        index.set_meta(**{_KEY: msgspec.json.encode(told).decode()})
    return told


def _read(history: History, session: Session, numbers: dict[Sent, int]) -> ToldSession:
    prompt, compacted_at = history.system_prompt(session.id), 0
    texts = dict.fromkeys(prompts.texts_in_prompt(prompt), 0)
    for row_id, role, content, _, _, _, state in history.rows(session.id):
        if state == COMPACTED:
            compacted_at = row_id
        if role == "tool" and content and prompts.SUBFOLDER_MARK in content:
            texts = dict.fromkeys(prompts.texts_in_result(readable_text(content)), row_id) | texts
    numbered = tuple((numbers.setdefault(text, len(numbers)), row_id) for text, row_id in texts.items())
    return ToldSession(session.info.cwd or folder_in(prompt), numbered, compacted_at, session.message_ids)
