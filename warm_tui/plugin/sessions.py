"""What this process knows of its sessions. It outlives a fault in the ledger, and a tool call needs nothing else."""

import threading
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from ..core.ledger.assignments import Assignment
from ..core.seeds.seed import Seed
from ..core.sessions.guard import EarlierCall, Guard
from ..core.sessions.holds import Breach
from ..core.sessions.in_force import InForce, Reach

REMEMBERED = 500


class Session:
    def __init__(self, session_id: str) -> None:
        self.id = session_id
        self.platform = ""
        self.task_id = ""
        # None until state.db has been read.
        self.folder: str | None = None
        # Kept only until the session has its assignment.
        self.first_message: str | None = None
        self.traced = False
        self.assignment: Assignment | None = None
        self.seed: Seed | None = None
        self.tools: dict[str, Any] | None = None
        self.seed_must_stay = False
        self.delivered = False
        self.as_text = False
        self.rejected = False
        # The seed was taken out after a refusal, and no request has yet been answered without it.
        self.on_probation = False
        self.excused_turn: object = None
        # The request that is being tried, and how often it has failed.
        self.attempt: tuple[object, int] = (None, 0)
        self.in_force: Sequence[InForce] = ()
        self.guard = Guard("")
        self._guard_is_behind = False
        # What the ledger last said of the session, which stops go by while it cannot be read.
        self.reach: Reach | None = None
        # By the breach's key: the model's answer whose call it held, or "" once the model has read the rule.
        self.held: dict[str, str] = {}
        self.reminded: Counter[str] = Counter()

    def put_in_force(self, lessons: Sequence[InForce], earlier_calls: Callable[[], Iterable[EarlierCall]]) -> None:
        """While a lock keeps the earlier calls from being read, the checks are in force without them."""
        self.in_force = lessons
        if self.guard.start != (self.folder or "") or self._guard_is_behind:
            self.guard = Guard(self.folder or "")
        self._guard_is_behind = True
        try:
            self.guard.follow(lessons, earlier_calls)
            self._guard_is_behind = False
        finally:
            self.guard.follow(lessons, tuple)

    def has_yet_to_read(self, breach: Breach, answer: str) -> bool:
        """The calls of one `answer` are all made before the model reads a rule, so a hold takes them all."""
        return breach.key not in self.held or (bool(answer) and self.held[breach.key] == answer)

    def follow(self, given: Assignment) -> None:
        if self.assignment is None or given.id != self.assignment.id:
            self.seed, self.rejected, self.delivered, self.as_text = None, False, False, given.form == "text"
        self.assignment, self.delivered = given, self.delivered or given.deliveries > 0


class Sessions:
    """A subagent has no entry of its own: it, and the calls of a script, are traced to the session that they serve."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._sessions: dict[str, Session] = {}
        self._served: dict[str, Session] = {}
        self._tasks: dict[str, Session] = {}

    def get(self, session_id: str) -> Session:
        return self._keep(self._sessions, session_id, Session(session_id), replace=False)

    def served_by(self, session_id: str, task_id: str = "") -> Session | None:
        """A call inside execute_code has only a task, and a subagent that is compacted keeps only its task."""
        found = self._sessions.get(session_id) or self._served.get(session_id)
        if found and task_id:
            self._keep(self._tasks, task_id, found)
        return found or self._tasks.get(task_id)

    def shell_of(self, session: Session, caller: str, task_id: str) -> str:
        """Return a name for the shell in which a call runs: "" for the session's own, and a subagent's task for its."""
        if caller == session.id:
            session.task_id = task_id
        return "" if task_id == session.task_id and caller in ("", session.id) else task_id or caller

    def on_subagent(self, parent_session_id: str | None = "", child_session_id: str | None = "", **_: Any) -> None:
        """Hermes's subagent_start hook."""
        if child_session_id and (served := self.served_by(parent_session_id or "")):
            self._keep(self._served, child_session_id, served)

    def forget_seeds(self) -> None:
        """Each is read again at its session's next request."""
        with self._lock:
            for session in self._sessions.values():
                session.seed = None

    def _keep(self, known: dict[str, Session], key: str, session: Session, replace: bool = True) -> Session:
        """The one that was used longest ago makes room."""
        with self._lock:
            before = known.pop(key, session)
            known[key] = session if replace else before
            if len(known) > REMEMBERED:
                del known[next(iter(known))]
            return known[key]
