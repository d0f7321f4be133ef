"""Put a session's seed into each of its requests, and keep the receipts."""

from collections.abc import Callable
from typing import Any

from ..core import assignments, catalog
from ..core.assignments import Assignment
from ..core.composing import says_something
from ..core.fitting import fit
from ..core.providers import WIRE_FORMATS, Target, describe_failure, messages_for, offered_tools
from ..core.seed import Seed
from ..core.wire import insert
from .assigning import assign, inherit
from .ledger_access import LedgerAccess

Request = dict[str, Any]

REMEMBERED_SESSIONS = 500
REJECTED = "the provider rejected the seed"


class _Session:
    """What this process knows of a session. It outlives a fault in the ledger, so that a seed stays in place."""

    def __init__(self) -> None:
        self.assignment: Assignment | None = None
        self.seed: Seed | None = None
        self.tools: dict[str, Any] | None = None
        self.rejected = False
        self.retrying = False
        self.excused_turn: object = None


class Delivery:
    def __init__(self, access: LedgerAccess) -> None:
        self._access = access
        self._sessions: dict[str, _Session] = {}

    def on_turn(
        self, session_id: str = "", is_first_turn: bool = False, platform: str = "", user_message: Any = "", **_: Any
    ) -> None:
        """Hermes's pre_llm_call hook. It returns nothing, since Hermes would store any text in the session."""
        if session_id and is_first_turn and platform != "subagent":
            with self._access.failing_open(session_id), self._access.ledger() as ledger:
                assign(ledger, self._access.home, session_id, user_message)

    def on_request(self, request: Request, next_call: Callable[[Request], Any], **context: Any) -> Any:
        """Hermes's llm_execution middleware."""
        session_id = context.get("session_id")
        if not session_id or context.get("platform") == "subagent":
            return next_call(request)
        session = self._session(session_id)
        outgoing = request
        with self._access.failing_open(session_id):
            self._refresh(session_id, session, request)
        with self._access.failing_open(session_id):
            target = Target(*(str(context.get(field) or "").lower() for field in Target._fields))
            outgoing = self._seeded(session_id, session, request, target)
        seeded = outgoing is not request
        try:
            response = next_call(outgoing)
        except Exception as error:
            if not self._retry_cold(session_id, session, error, seeded, context.get("turn_id", "")):
                raise
        else:
            session.retrying = False
            if seeded or (session.assignment and session.assignment.last_error):
                self._write(session_id, session, count="deliveries" if seeded else "", last_error="")
            return response
        # Raised outside the except block, so that Hermes finds no HTTP 400 behind it and tries again.
        raise RuntimeError("warm-tui: the provider declined the example turns; trying again without them")

    def offered_to(self, session_id: str) -> dict[str, Any] | None:
        """The tools in a session's latest request, or None if its requests do not come through here."""
        session = self._sessions.get(session_id)
        return session.tools if session else None

    def _session(self, session_id: str) -> _Session:
        if session_id not in self._sessions and len(self._sessions) >= REMEMBERED_SESSIONS:
            self._sessions.pop(next(iter(self._sessions), ""), None)
        return self._sessions.setdefault(session_id, _Session())

    def _refresh(self, session_id: str, session: _Session, request: Request) -> None:
        first, session.tools = session.tools is None, offered_tools(request)
        if not first and self._access.resting:
            return
        with self._access.ledger() as ledger:
            found = assignments.of_session(ledger, session_id)
            if found is None and first:
                found = inherit(ledger, self._access.home, session_id)
            if found and (session.assignment is None or found.id != session.assignment.id):
                session.seed, session.rejected = None, False
            session.assignment = found or session.assignment
            if found and found.seeding and session.seed is None:
                session.seed = catalog.load_seed(ledger, found.sent_seed or found.seed)
                if found.sent_seed is None:
                    session.seed, left_out = fit(session.seed, session.tools)
                    fallback = "" if says_something(session.seed) else "no example fits this session"
                    session.assignment = found._replace(fallback=fallback)
                    digest = catalog.keep_seed(ledger, session.seed)
                    lines = "\n".join(left_out)
                    assignments.update(ledger, found.id, sent_seed=digest, left_out=lines, fallback=fallback)
            if first and not self._access.resting:
                catalog.save_tools(ledger, session.tools)

    def _seeded(self, session_id: str, session: _Session, request: Request, target: Target) -> Request:
        if session.seed is None or session.rejected or not (session.assignment and session.assignment.seeding):
            return request
        key = WIRE_FORMATS.get(target.api_mode, ("", ""))[1]
        if not isinstance(request.get(key), list):
            self._write(session_id, session, fallback=f"unknown wire format {target.api_mode or '(none)'}")
            return request
        outgoing = {**request, key: insert(messages_for(session.seed, target), request[key])}
        self._write(session_id, session, count="attempts", form=target.form)
        return outgoing

    def _retry_cold(self, session_id: str, session: _Session, error: Exception, seeded: bool, turn: object) -> bool:
        what, rejected = describe_failure(error)
        if seeded and rejected and turn != session.excused_turn:
            session.rejected = session.retrying = True
            self._write(session_id, session, count="rejections", fallback=f"{REJECTED} ({what})", last_error=what)
            return True
        if session.retrying and rejected and session.assignment:
            # The request is refused without the seed too, so the seed was not the cause and goes back in.
            session.rejected, session.retrying, session.excused_turn = False, False, turn
            self._write(session_id, session, fallback="", rejections=max(0, session.assignment.rejections - 1))
        self._write(session_id, session, last_error=what)
        return False

    def _write(self, session_id: str, session: _Session, count: str = "", **fields: Any) -> None:
        if session.assignment and not self._access.resting:
            with self._access.failing_open(session_id), self._access.ledger() as ledger:
                assignments.update(ledger, session.assignment.id, count=count, **fields)
