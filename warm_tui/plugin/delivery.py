"""Put a session's seed into each of its requests, and keep the receipts."""

import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from ..core import problems, purged, stops_file
from ..core.ledger import assignments, catalog, interventions, purging
from ..core.ledger.assignments import HOLDOUT, Assignment
from ..core.ledger.database import Ledger
from ..core.platforms import SUBAGENT, is_chat
from ..core.seeds.composing import pinned_part, says_something
from ..core.seeds.fitting import fit
from ..core.seeds.lesson import Lesson
from ..core.seeds.providers import WIRE_FORMATS, Target, binds_thinking, describe_failure, messages_for, offered_tools
from ..core.seeds.wire import insert
from ..core.sessions import in_force, launches
from ..core.sessions.in_force import Reach
from . import background_review, earlier_calls, stored_session, warm_tui_command
from .assigning import Assigner, inherit, own_folder
from .hand_edits import HandEdits
from .ledger_access import LedgerAccess
from .sessions import Session, Sessions

Request = dict[str, Any]
REMEMBERED_SEEDS = 200
REJECTED = "the provider rejected the seed"
# Harm is looked for after every so many tosses of the coin, once there are enough of them to show any.
REVIEW_EVERY, REVIEW_FROM = 4, 12
USUAL_ATTEMPTS = 3
_ATTEMPTS_SETTING = re.compile(rb"\bapi_max_retries: *['\"]?(\d+)")


class Delivery:
    def __init__(self, access: LedgerAccess) -> None:
        self._access = access
        self._lessons: dict[str, tuple[Lesson, ...]] = {}
        self.sessions = Sessions()
        self.assigner = Assigner(access.home)
        self.hand_edits = HandEdits(access)
        self.latest_session = ""
        self._purges = (0, 0)

    def on_turn(
        self, session_id: str = "", is_first_turn: bool = False, platform: str = "", user_message: Any = "", **_: Any
    ) -> None:
        """Hermes's pre_llm_call hook. It returns nothing, since Hermes would store any text in the session."""
        if not session_id or platform == SUBAGENT:
            return
        self.latest_session, session = session_id, self.sessions.get(session_id)
        session.platform = str(platform or "").lower()
        if is_first_turn:
            session.first_message = _text(user_message)
        with self._access.failing_open(session_id):
            self.hand_edits.follow()
        self._settle(session)
        self._read_lessons(session)
        session.guard.conversation.start_turn()

    def on_request(self, request: Request, next_call: Callable[[Request], Any], **context: Any) -> Any:
        """Hermes's llm_execution middleware."""
        session_id = context.get("session_id")
        if not callable(next_call):
            problems.note(self._access.home, "", "plugins.isolation: host keeps a plugin from adding a seed.")
            raise TypeError("warm-tui cannot run in an isolated plugin host")  # Hermes then sends the request itself.
        self._access.write(session_id or "")
        if not session_id or context.get("platform") == SUBAGENT:
            if served := self.sessions.served_by(session_id or "", context.get("task_id") or ""):
                self._read_lessons(served)
            return next_call(request)
        session, outgoing = self.sessions.get(session_id), request
        target = Target(*(str(context.get(field) or "").lower() for field in Target._fields))
        if background_review.is_asking():
            with self._access.failing_open(session_id):
                warmed = session.delivered or session.in_force
                outgoing = background_review.without_our_words(request, target) if warmed else request
            return next_call(outgoing)
        session.platform = str(context.get("platform") or session.platform).lower()
        session.held = dict.fromkeys(session.held, "")
        with self._access.failing_open(session_id):
            self._follow_purges()
        with self._access.failing_open(session_id):
            self._refresh(session, request, target)
        self._read_lessons(session)
        with self._access.failing_open(session_id):
            outgoing = self._seeded(session, request, target)
        seeded = outgoing is not request
        try:
            response = next_call(outgoing)
        except Exception as error:
            worth_retrying = self._blames_the_seed(session, error, seeded, target, context.get("turn_id", ""))
            if (
                not self._has_another_attempt(session, (context.get("turn_id"), context.get("api_call_count")))
                or not worth_retrying
            ):
                raise
        else:
            session.attempt, session.delivered = (None, 0), session.delivered or seeded
            session.on_probation = False
            if seeded or (session.assignment and session.assignment.last_error):
                self._write(session, count="deliveries" if seeded else "", last_error="")
            return response
        # Raised outside the except block, so that Hermes finds no HTTP 400 behind it and tries again.
        raise RuntimeError("warm-tui: the provider declined the example turns; trying again without them")

    def _settle(self, session: Session) -> None:
        """Give the session its assignment, or its ancestor's. What a lock prevents is tried again at each request."""
        with self._access.failing_open(session.id):
            if session.folder is None:
                session.folder = stored_session.folder_of(self._access.home, session.id) or own_folder(session.platform)
            if session.first_message is not None:
                self._assign(session, session.first_message, session.folder)
            elif not session.traced:
                ancestors = stored_session.ancestors_of(self._access.home, session.id)
                with self._access.ledger() as ledger:
                    if assignments.of_session(ledger, session.id) is None:
                        inherit(ledger, session.id, ancestors)
            if not session.traced:
                with self._access.ledger() as ledger:
                    given = assignments.of_session(ledger, session.id)
                    session.held |= {
                        key: "" for key, each in interventions.holds_in(ledger, session.id).items() if each.held
                    }
                    session.reminded |= Counter(interventions.reminders_in(ledger, given.id) if given else {})
            session.traced, session.first_message = True, None

    def _assign(self, session: Session, message: str, folder: str) -> None:
        with self._access.ledger() as ledger:
            self.assigner.assign(ledger, session.id, session.platform, message, folder)
            given = assignments.of_session(ledger, session.id)
            draws = assignments.draws(ledger) if given and given.holdout else 0
        if draws >= REVIEW_FROM and draws % REVIEW_EVERY == 0:
            warm_tui_command.look_for_harm(self._access.home)

    def _read_lessons(self, session: Session) -> None:
        """After a fault in the ledger the session keeps its lessons, and its stops still follow their file."""
        home, folder = self._access.home, session.folder or ""
        stored, reach = stops_file.read(home), None
        lessons = [each for each in session.in_force if not (stored and each.lesson.stop)]
        with self._access.failing_open(session.id), self._access.ledger() as ledger:
            self._follow_purges(ledger)
            given = assignments.of_session(ledger, session.id)
            lessons = in_force.lessons(ledger, given, folder, partial(self._lessons_of, ledger))
            if session.traced:
                reach = session.reach = in_force.reach(ledger, given)
        with self._access.failing_open(session.id):
            if stored:
                reach = reach or session.reach or Reach(stored.auto is not False or bool(launches.live(home)))
                lessons = in_force.with_stops(lessons, stored.stops, reach, session.folder)
            if is_chat(session.platform):
                lessons = [each._replace(lesson=each.lesson.for_a_chat()) for each in lessons]
            session.put_in_force(lessons, partial(earlier_calls.of, home, session.id))

    def _follow_purges(self, ledger: Ledger | None = None) -> None:
        """A purge is the one change that reaches the seed of an open session. That of a value needs no ledger."""
        purges = (len(purged.read(self._access.home)), purging.count(ledger) if ledger else self._purges[1])
        if purges != self._purges:
            self._purges = purges
            self._lessons.clear()
            self.sessions.forget_seeds()

    def _lessons_of(self, ledger: Ledger, digest: str) -> tuple[Lesson, ...]:
        if digest not in self._lessons:
            if len(self._lessons) >= REMEMBERED_SEEDS:
                self._lessons.clear()
            self._lessons[digest] = catalog.load_seed(ledger, digest).lessons
        return self._lessons[digest]

    def _refresh(self, session: Session, request: Request, target: Target) -> None:
        first, session.tools = session.tools is None, offered_tools(request)
        session.seed_must_stay = binds_thinking(request, target)
        late = not first and session.first_message is not None
        if late and session.seed_must_stay:
            session.first_message = None
        self._settle(session)
        with self._access.ledger() as ledger:
            self._follow_purges(ledger)
            found, before = assignments.of_session(ledger, session.id), session.assignment
            if found and before and found.id != before.id and session.seed_must_stay:
                assignments.update(ledger, found.id, fallback="the session's thinking is tied to its earlier messages")
                assignments.bind(ledger, session.id, (found := before).id)
            if found:
                session.follow(found)
                if found.sending and session.seed is None:
                    self._load_seed(ledger, session, found)
        if first:
            tools = session.tools
            self._access.write(session.id, lambda ledger: catalog.save_tools(ledger, tools))

    def _load_seed(self, ledger: Ledger, session: Session, given: Assignment) -> None:
        session.seed = seed = catalog.load_seed(ledger, given.sent_seed or given.seed)
        if given.sent_seed is None:
            seed, left_out = fit(pinned_part(seed) if given.arm == HOLDOUT else seed, session.tools)
            session.seed = seed
            fallback = "" if says_something(seed) or given.arm == HOLDOUT else "no example fits this session"
            self._access.later(lambda ledger: catalog.keep_seed(ledger, seed))
            self._write(session, sent_seed=seed.digest, left_out="\n".join(left_out), fallback=fallback)

    def _seeded(self, session: Session, request: Request, target: Target) -> Request:
        sending = session.assignment and session.assignment.sending and not session.rejected
        if not (sending and session.seed and says_something(session.seed)):
            return request
        if "_moa_prepared_request" in request:
            self._write(session, fallback="mixture-of-agents builds its own requests")
            return request
        key = WIRE_FORMATS.get(target.api_mode, ("", ""))[1]
        if not isinstance(request.get(key), list):
            self._write(session, fallback=f"unknown wire format {target.api_mode or '(none)'}")
            return request
        form = "text" if session.as_text else target.form
        outgoing = {**request, key: insert(messages_for(session.seed, target, form, request[key]), request[key])}
        self._write(session, count="attempts", form=form)
        return outgoing

    def _blames_the_seed(self, session: Session, error: Exception, seeded: bool, target: Target, turn: object) -> bool:
        """Only a seed that has never been accepted can be the cause. Returns whether the next request will differ."""
        what, refused = describe_failure(error)
        if seeded and refused and not session.delivered and turn != session.excused_turn:
            if target.is_gemini and not session.as_text and session.seed and session.seed.shots:
                session.as_text = True
                self._write(session, form="text", last_error=what)
            else:
                session.rejected = session.on_probation = True
                self._write(session, count="rejections", fallback=f"{REJECTED} ({what})", last_error=what)
            return True
        if session.on_probation and refused and session.assignment:
            # The request is refused without the seed too, so the seed was not the cause and goes back in.
            session.rejected = session.on_probation = session.as_text = False
            session.excused_turn = turn
            self._write(session, fallback="", form="", rejections=max(0, session.assignment.rejections - 1))
        self._write(session, last_error=what)
        return False

    def _has_another_attempt(self, session: Session, request: object) -> bool:
        """On Hermes's last attempt, asking for another would only hide the provider's error from the user."""
        session.attempt = (request, session.attempt[1] + 1 if session.attempt[0] == request else 1)
        allowed = USUAL_ATTEMPTS
        with suppress(OSError):
            if setting := _ATTEMPTS_SETTING.search(
                re.sub(rb"#.*", b"", (self._access.home / "config.yaml").read_bytes())
            ):
                allowed = int(setting[1])
        return session.attempt[1] < allowed

    def _write(self, session: Session, count: str = "", **fields: Any) -> None:
        if given := session.assignment:
            session.assignment = given._replace(**fields)
            self._access.write(session.id, lambda ledger: assignments.update(ledger, given.id, count=count, **fields))


def _text(message: Any) -> str:
    if isinstance(message, list):
        message = " ".join(str(part.get("text", "")) for part in message if isinstance(part, dict))
    return str(message or "")
