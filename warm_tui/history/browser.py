"""A history as the operator sees it: sessions and pairs from the index, and a pair's text from the database."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache, partial
from itertools import takewhile
from typing import TypeVar

from warm_tui.core import purged
from warm_tui.core.cancelling import Cancelled, IsCancelled, never
from warm_tui.core.display import encodable, one_line, plural
from warm_tui.core.errors import LedgerError, WarmError
from warm_tui.core.ledger import assignments
from warm_tui.core.ledger.database import Ledger
from warm_tui.core.notes import typed_request
from warm_tui.hermes.calls import own_result, parse_calls
from warm_tui.hermes.content import readable_text
from warm_tui.hermes.history import open_history, stamp
from warm_tui.hermes.purged import without
from warm_tui.hermes.records import History
from warm_tui.hermes.transcript import Exchange, Reply, Request, Transcript
from warm_tui.history import told
from warm_tui.history.caches import CacheFile
from warm_tui.history.failures.records import Failure
from warm_tui.history.index.entries import PairEntry, Session, SessionPairs
from warm_tui.history.index.keeper import Keeper
from warm_tui.history.index.store import Index, rules_version
from warm_tui.history.objections import Made
from warm_tui.history.pairs import EARLIER_PAIRS, Pair, assistant_words
from warm_tui.history.population import without_trials
from warm_tui.workspace import Workspace

FIRST_ROWS = 40
SCAN_BATCH = 200
# An earlier result of this many bytes is an image or a dump, and is not searched for secrets.
LARGE_RESULT = 200_000
PAIR_IS_GONE = "Hermes has since removed or rewritten this pair. Choose it again from the list."

T = TypeVar("T")


class Browser:
    """Reads one history. Safe to share between threads."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.index = workspace, Keeper(workspace)

    def close(self) -> None:
        self.index.close()

    @contextmanager
    def history(self) -> Iterator[History]:
        with open_history(self.workspace.database) as history:
            yield without(history, self.index.use(Index.purged))

    def _from_ledger(self, read: Callable[[Ledger], T], otherwise: T) -> T:
        with suppress(LedgerError), self.workspace.ledger(create=False) as ledger:  # Indexing tells of a fault.
            return read(ledger)
        return otherwise

    def arms(self) -> dict[str, str]:
        return self._from_ledger(assignments.arms, {})

    def trial_sessions(self) -> Collection[str]:
        return self._from_ledger(assignments.trial_sessions, set())

    def without_trials(self, sessions: Sequence[Session]) -> list[Session]:
        return without_trials(sessions, self.trial_sessions())

    def refresh(self, cancelled: IsCancelled = never) -> bool:
        """Bring the index up to date, and return whether anything changed."""
        changed = self.index.refresh(cancelled)
        if unreadable := self.unreadable():
            self.workspace.tell_once(f"Skipped {plural(unreadable, 'session')} that cannot be read.")
        return changed

    def first_rows(self) -> list[Session]:
        """Return the newest sessions at once, whether or not there is an index."""
        stamp(self.workspace.database)
        self.index.keep_purged_out()
        if not (found := self.sessions(FIRST_ROWS)):
            self.index.index_newest(FIRST_ROWS)
        return found or self.sessions(FIRST_ROWS)

    def sessions(self, newest: int = 0) -> list[Session]:
        return self.index.use(lambda index: index.sessions(newest))

    def cached(self, name: str, key: str, make: Callable[[], T], kind: type[T]) -> T:
        """Return what `make` gave last time, if neither the key nor the history has changed since."""
        state = partial(self.index.use, lambda index: index.meta("state"))  # It is "" while the index may be behind.
        before = state()
        file = CacheFile(self.workspace.cache, self.workspace.home, name, kind, f"{rules_version()} {before} {key}")
        if (found := file.read() if before else None) is None:
            found = make()
            if before and before == state():
                file.write(found)
        return found

    def unreadable(self) -> int:
        """How many sessions could not be read at all."""
        return int(self.index.use(lambda index: index.meta("unreadable")) or 0)

    def session(self, prefix: str) -> Session:
        prefix = encodable(prefix)
        found = self.index.use(lambda index: index.starting_with(prefix, 4)) if prefix else []
        if found and (len(found) == 1 or found[0].id == prefix):
            return found[0]
        if found:
            raise WarmError(
                f"Several sessions start with '{prefix}', such as {found[0].id} and {found[1].id}. Give more of the id."
            )
        raise WarmError(f"There is no session '{one_line(prefix, 80)}'. `warm-tui sessions list` shows them.")

    def pairs(self, session_id: str) -> SessionPairs:
        return self.index.use(lambda index: index.pairs(session_id))

    def scan(
        self, sessions: Sequence[Session], cancelled: IsCancelled = never
    ) -> Iterator[tuple[Session, SessionPairs]]:
        """Yield each session with its calls, in the order given. Only a few sessions are in memory at a time."""
        for start in range(0, len(sessions), SCAN_BATCH):
            if cancelled():
                raise Cancelled
            yield from self.index.use(partial(Index.scan, sessions=sessions[start : start + SCAN_BATCH]))

    def failures(
        self, sessions: Sequence[Session], cancelled: IsCancelled = never
    ) -> list[tuple[Session, list[Failure]]]:
        """Of those sessions that have any, in the order given. They are found when first asked for, and then kept."""
        failing = [session for session in sessions if session.tally.failed]

        def read(index: Index) -> list[tuple[Session, list[Failure]]]:
            if len(found := index.failures(failing)) == len(failing):
                return found
            self.index.find_failures(index, [session.id for session in failing], cancelled)
            return index.failures(failing)

        return self.index.use(read)

    def entry(self, ref: str) -> PairEntry:
        session_id, *place = ref.rsplit(":", 2)
        if len(place) != 2:
            raise WarmError(f"'{one_line(ref, 80)}' is not a pair's ref. Take one from `warm-tui pairs list`.")
        for entry in self.pairs(self.session(session_id).id):
            if [str(entry.place.message_id), str(entry.place.slot)] == place:
                return entry
        raise WarmError(
            f"There is no pair '{one_line(ref, 80)}'. `warm-tui pairs list --session ID` shows a session's."
        )

    def load(self, entries: Iterable[PairEntry]) -> Iterator[Pair]:
        """In full. One that Hermes has since removed is passed over."""
        secrets, folder_of = self.workspace.secrets(), cache(self._folder)
        with self.history() as history:
            for entry in entries:
                if pair := _load(history, entry):
                    earlier, later = partial(self._before, entry), partial(self._after, entry)
                    yield replace(
                        pair, earlier=earlier, later=later, folder=folder_of(entry.session_id), secrets=secrets
                    )

    def _folder(self, session_id: str) -> str:
        found = self.index.use(lambda index: index.starting_with(session_id, 1))
        return found[0].info.cwd if found else ""

    def _before(self, entry: PairEntry) -> list[Pair]:
        pairs = self.pairs(entry.session_id)
        positions = range(max(0, entry.number - 1 - EARLIER_PAIRS), min(entry.number - 1, len(pairs)))
        loaded = self.load(pairs[position] for position in positions)
        return [pair if len(pair.result or b"") < LARGE_RESULT else replace(pair, result=b"") for pair in loaded]

    def _after(self, entry: PairEntry) -> list[Made]:
        pairs, turn = self.pairs(entry.session_id), entry.place.turn
        rest = takewhile(lambda at: pairs.places[at].turn == turn, range(entry.number, len(pairs)))
        return [Made(turn, pairs.tools[at], pairs.subjects[at]) for at in rest]

    def load_one(self, entry: PairEntry) -> Pair:
        for pair in list(self.load([entry])):
            return pair
        raise WarmError(PAIR_IS_GONE)

    def conversation(self, session: Session) -> Iterator[Request | Reply | Exchange]:
        with self.history() as history:
            yield from Transcript.of(history, session.info)

    def conversations(self, sessions: Iterable[Session]) -> Iterator[tuple[Session, Transcript]]:
        """Yield many conversations, for which the history is opened once. Read each before taking the next."""
        with self.history() as history:
            yield from ((session, Transcript.of(history, session.info)) for session in sessions)

    def system_prompt(self, session: Session) -> str:
        with self.history() as history:
            return history.system_prompt(session.id)

    def told(self, cancelled: IsCancelled = never) -> told.Told:
        """Return which of the operator's files each session was sent."""
        if not (sessions := self.sessions()):
            return told.Told()
        with self.history() as history:
            return self.index.use(lambda index: told.bring_up_to_date(index, history, sessions, cancelled))

    def without_purged(self, text: str) -> str:
        """Return a text from outside the history without the values that were purged."""
        self.index.keep_purged_out()
        return purged.without(text, self.index.use(Index.purged))


def _load(history: History, entry: PairEntry) -> Pair | None:
    place = entry.place
    rows = history.fetch(entry.session_id, [place.message_id, place.result_id, place.request_id, place.reply_id])
    try:
        calls = parse_calls(rows[place.message_id][4] or b"")
        call_id, tool, arguments = calls[place.slot]
    except (LookupError, ValueError):
        return None
    if call_id != place.call_id or (place.result_id and place.result_id not in rows):
        return None

    def content(row_id: int) -> bytes | None:
        return rows[row_id][2] or b"" if row_id and row_id in rows else None

    request = typed_request(readable_text(content(place.request_id)))
    said, then_said = assistant_words(content(place.message_id)), assistant_words(content(place.reply_id))
    result = own_result(call_id, content(place.result_id))
    pair = Pair(tool, arguments, result, entry.verdict, place.reason, entry.ref, request, said, then_said, entry.direct)
    return replace(pair, shares_turn=len(calls) > 1)
