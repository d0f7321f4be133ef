"""A history as the operator sees it: sessions and pairs from the index, and a pair's text from the database."""

import threading
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache, partial
from itertools import islice, takewhile
from typing import TypeVar

from warm_tui.core import purged
from warm_tui.core.cancelling import Cancelled, IsCancelled, never
from warm_tui.core.display import encodable, one_line, plural
from warm_tui.core.errors import LedgerError, WarmError
from warm_tui.core.ledger import assignments, overrules, purging
from warm_tui.core.ledger.database import OPERATOR
from warm_tui.core.notes import typed_request
from warm_tui.hermes.calls import own_result, parse_calls
from warm_tui.hermes.content import readable_text
from warm_tui.hermes.history import open_history, stamp
from warm_tui.hermes.purged import without
from warm_tui.hermes.records import History
from warm_tui.hermes.transcript import Exchange, Reply, Request, Transcript
from warm_tui.history import query, search, told
from warm_tui.history.caches import CacheFile
from warm_tui.history.failures.records import Failure
from warm_tui.history.index import sync
from warm_tui.history.index.entries import PairEntry, Session, SessionPairs, overrule_key
from warm_tui.history.index.store import SCAN_BATCH, Index, IndexFault, discard, index_name, rules_version
from warm_tui.history.objections import Made
from warm_tui.history.pairs import EARLIER_PAIRS, Pair, assistant_words
from warm_tui.history.population import without_trials
from warm_tui.history.search import Hit
from warm_tui.history.verdicts.outcome import Verdict
from warm_tui.workspace import Workspace

FIRST_ROWS, FIRST_ROWS_SECONDS = 40, 0.01
# An earlier result of this many bytes is an image or a dump, and is not searched for secrets.
LARGE_RESULT = 200_000

T = TypeVar("T")


class Browser:
    """Safe to share between threads."""

    def __init__(self, workspace: Workspace, on_progress: Callable[[sync.Progress], None] = lambda _: None) -> None:
        self.workspace = workspace
        self.on_progress = on_progress
        self._index: Index | None = None
        self._faults = 0
        self._opening, self._syncing, self._finding = threading.Lock(), threading.RLock(), threading.Lock()

    def close(self) -> None:
        with self._opening:
            if self._index:
                self._index.close()
            self._index, self._faults = None, -1

    def _open(self) -> Index:
        with self._opening:
            if self._faults < 0:
                raise Cancelled
            path = self.workspace.cache / index_name(self.workspace.database, self.workspace.home)
            while self._index is None:
                try:
                    self._index = Index(path if self._faults < 2 else None)
                except IndexFault as fault:
                    self._give_up_on(fault)
            return self._index

    def _give_up_on(self, fault: IndexFault) -> None:
        """A damaged index is made again once. After that, or if its folder is at fault, it is kept in memory."""
        self._index = None
        self._faults += 1 if fault.damaged else 2
        # On a full disk the index gives its room back, since templates need it more.
        if fault.damaged or "full" in str(fault):
            discard(self.workspace.cache / index_name(self.workspace.database, self.workspace.home))
        if self._faults > 4:
            raise WarmError(f"Cannot keep an index: {fault}. Check the free space and memory.") from fault
        if self._faults >= 2:
            self.workspace.tell(
                f"Cannot keep the index in {self.workspace.cache} ({fault}), so it is made on each start."
            )

    def _using(self, task: Callable[[Index], T], *, refill: bool = True) -> T:
        while True:
            index = self._open()
            try:
                return task(index)
            except IndexFault as fault:
                with self._opening:
                    if self._index is index:
                        index.close()
                        self._give_up_on(fault)
                if refill:
                    self.refresh()

    def _keep_purged_out(self, index: Index) -> None:
        traces = purged.read(self.workspace.home)
        with suppress(LedgerError), self.workspace.ledger(create=False) as ledger:  # `_overrules` tells of a fault.
            traces = purging.traces(ledger)
        index.keep_out(traces)

    @contextmanager
    def history(self) -> Iterator[History]:
        with open_history(self.workspace.database) as history:
            yield without(history, self._using(Index.purged))

    def _overrules(self) -> sync.Overrules:
        try:
            with self.workspace.ledger(create=False) as ledger:
                return overrules.every(ledger)
        except LedgerError as error:
            self.workspace.tell_once(f"Overruled verdicts are not applied. {error}")
        return {}

    def trial_sessions(self) -> Collection[str]:
        try:
            with self.workspace.ledger(create=False) as ledger:
                return assignments.trial_sessions(ledger)
        except LedgerError:
            return ()  # Indexing has told of the fault.

    def without_trials(self, sessions: Sequence[Session]) -> list[Session]:
        return without_trials(sessions, self.trial_sessions())

    def refresh(self, cancelled: IsCancelled = never) -> bool:
        """Bring the index up to date. Returns whether anything changed."""
        path = self.workspace.database
        with self._syncing:
            self._using(self._keep_purged_out, refill=False)
            changed = self._using(
                lambda ix: sync.sync(path, ix, self._overrules(), self.on_progress, cancelled), refill=False
            )
        if unreadable := self.unreadable():
            self.workspace.tell_once(f"Skipped {plural(unreadable, 'session')} that cannot be read.")
        return changed

    def first_rows(self) -> list[Session]:
        """The newest sessions, at once, whether or not there is an index."""
        stamp(self.workspace.database)
        self._using(self._keep_purged_out, refill=False)
        if not (found := self.sessions(FIRST_ROWS)):
            path = self.workspace.database
            self._using(
                lambda ix: sync.index_newest(path, ix, self._overrules(), FIRST_ROWS, FIRST_ROWS_SECONDS), refill=False
            )
        return found or self.sessions(FIRST_ROWS)

    def sessions(self, newest: int = 0) -> list[Session]:
        return self._using(lambda index: index.sessions(newest))

    def signature(self) -> str:
        """Changes whenever the index does, in any process."""
        return self._using(lambda index: index.signature())

    def cached(self, name: str, key: str, make: Callable[[], T], kind: type[T]) -> T:
        """Return what `make` gave last time, if neither the key nor the history has changed since."""
        state = partial(self._using, lambda index: index.meta("state"))  # It is "" while the index may be behind.
        before = state()
        file = CacheFile(self.workspace.cache, self.workspace.home, name, kind, f"{rules_version()} {before} {key}")
        if (found := file.read() if before else None) is None:
            found = make()
            if before and before == state():
                file.write(found)
        return found

    def unreadable(self) -> int:
        """How many sessions could not be read at all."""
        return int(self._using(lambda index: index.meta("unreadable")) or 0)

    def session(self, prefix: str) -> Session:
        prefix = encodable(prefix)
        found = self._using(lambda index: index.starting_with(prefix, 4)) if prefix else []
        if found and (len(found) == 1 or found[0].id == prefix):
            return found[0]
        if found:
            raise WarmError(
                f"Several sessions start with '{prefix}', such as {found[0].id} and {found[1].id}. Give more of the id."
            )
        raise WarmError(f"There is no session '{one_line(prefix, 80)}'. `warm-tui sessions list` shows them.")

    def search(
        self,
        text: str,
        sessions: Sequence[Session],
        cancelled: IsCancelled = never,
        limit: int = 0,
        whole: bool = False,
    ) -> list[search.Match]:
        parsed = query.parse(text, self.workspace.clock(), self.workspace.thresholds, self.arms)
        path = self.workspace.database
        return self._using(
            lambda ix: list(islice(search.search(ix, path, sessions, parsed, cancelled, whole), limit or None))
        )

    def hits(self, text: str, sessions: Sequence[Session], cancelled: IsCancelled = never, limit: int = 0) -> list[Hit]:
        """The sessions that match. One that plain words found has its snippet only after `located`."""
        parsed = query.parse(text, self.workspace.clock(), self.workspace.thresholds, self.arms)
        path = self.workspace.database
        return self._using(lambda ix: list(islice(search.hits(ix, path, sessions, parsed, cancelled), limit or None)))

    def located(self, hit: Hit, text: str) -> Hit:
        """With the text that made it match, and the place of that."""
        if hit.spot or not (words := query.parse(text, 0).words):
            return hit
        return search.where_words_are(hit.session, self.pairs(hit.session.id), words)

    def arms(self) -> dict[str, str]:
        try:
            with self.workspace.ledger(create=False) as ledger:
                return assignments.arms(ledger)
        except LedgerError:
            return {}  # Indexing has told of the fault.

    def pairs(self, session_id: str) -> SessionPairs:
        return self._using(lambda index: index.pairs(session_id))

    def scan(
        self, sessions: Sequence[Session], cancelled: IsCancelled = never
    ) -> Iterator[tuple[Session, SessionPairs]]:
        """Yield each session with its calls, in the order given. Only a few sessions are in memory at a time."""

        def read(batch: Sequence[Session], index: Index) -> list[tuple[Session, SessionPairs]]:
            return list(index.scan(batch))

        for start in range(0, len(sessions), SCAN_BATCH):
            if cancelled():
                raise Cancelled
            yield from self._using(partial(read, sessions[start : start + SCAN_BATCH]))

    def failures(
        self, sessions: Sequence[Session], cancelled: IsCancelled = never
    ) -> list[tuple[Session, list[Failure]]]:
        """Of those sessions that have any, in the order given. They are found when first asked for, and then kept."""
        failing = [session for session in sessions if session.tally.failed]

        def read(index: Index) -> list[tuple[Session, list[Failure]]]:
            if len(found := index.failures(failing)) == len(failing):
                return found
            with self._finding:
                missing = index.without_failures([session.id for session in failing])
                for _ in sync.sync_failures(self.workspace.database, index, missing):
                    if cancelled():
                        raise Cancelled
            return index.failures(failing)

        return self._using(read)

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
                    earlier = partial(self._before, entry)
                    pair = replace(pair, later=partial(self._after, entry))
                    yield replace(pair, earlier=earlier, folder=folder_of(entry.session_id), secrets=secrets)

    def _folder(self, session_id: str) -> str:
        found = self._using(lambda index: index.starting_with(session_id, 1))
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
        raise WarmError("Hermes has since removed or rewritten this pair. Choose it again from the list.")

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
            return self._using(lambda index: told.bring_up_to_date(index, history, sessions, cancelled))

    def without_purged(self, text: str) -> str:
        """Return a text from outside the history without the values that were purged."""
        self._using(self._keep_purged_out)
        return purged.without(text, self._using(Index.purged))

    def overrule(self, entry: PairEntry, verdict: Verdict | None) -> None:
        """None gives the pair its own verdict back."""
        seen: Counter[str] = Counter()
        exchanges = (item for item in self.conversation(self.session(entry.session_id)) if isinstance(item, Exchange))
        keys = {(item.message_id, item.slot): overrule_key(item, seen) for item in exchanges}
        if (key := keys.get((entry.place.message_id, entry.place.slot))) is None:
            raise WarmError("Hermes has since removed or rewritten this pair. Choose it again from the list.")
        with self.workspace.ledger() as ledger, ledger.transaction():
            overrules.record(ledger, entry.session_id, key, verdict)
            ledger.log(OPERATOR, "overrule", detail=f"{entry.ref}: {verdict or 'cleared'}")
        self.refresh()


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
