"""Choose the turns to replay, and what each arm is sent. Nothing is asked yet."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice

from warm_tui.core.checks.calls import Call
from warm_tui.core.errors import WarmError
from warm_tui.core.ledger import replays
from warm_tui.core.ledger.assignments import COLD, WARM
from warm_tui.core.seeds import wire
from warm_tui.core.seeds.composing import LESSONS_IN_SEED, in_seed
from warm_tui.core.seeds.fitting import fit
from warm_tui.core.seeds.seed import Seed
from warm_tui.core.seeds.wire import Message
from warm_tui.evidence.replays import conversation, outcomes
from warm_tui.evidence.replays.outcomes import Asked, Outcome
from warm_tui.evidence.replays.results import WENT_WELL
from warm_tui.hermes.model import Request, Route
from warm_tui.history import signs
from warm_tui.history.browser import Browser
from warm_tui.history.index.entries import PairEntry, Session
from warm_tui.history.verdicts.outcome import OK
from warm_tui.lessons import listing, teaching, trying
from warm_tui.lessons.listing import ListedMistake
from warm_tui.lessons.model.secrets import masker_for
from warm_tui.lessons.model.sending import AllLeftOutError, Choices, LeftOut, Watcher, sendable
from warm_tui.lessons.taught import DEFAULT_TEMPLATE
from warm_tui.templates import collection
from warm_tui.templates.checks import refuse_if_withheld
from warm_tui.templates.cleaning.masking import Masker
from warm_tui.templates.model import Lesson, Template
from warm_tui.templates.rendering import seed_of_tidy

DEFAULT_POINTS, GOOD_POINTS = 8, 3
# A tool's description is known only inside Hermes.
TOKENS_PER_TOOL = 600
# Identical turns count once, so up to this many sessions are read for each turn that is wanted.
SESSIONS_PER_POINT = 10
_TOOLS_OFFERED_TOGETHER = (("terminal", "process"), ("read_file", "write_file", "patch", "search_files"))


Judge = Callable[[Sequence[Asked]], Outcome]


@dataclass(frozen=True)
class Question:
    """One request. `key` names the lesson that its answer counts for."""

    key: str
    template: str
    rule: str
    ref: str
    arm: str
    messages: list[Message]
    tools: list[str]
    seed: Seed | None
    judge: Judge

    @property
    def request(self) -> Request:
        return Request(self.messages, self.tools, self.seed)

    @cached_property
    def digest(self) -> str:
        sent = [self.messages, self.tools, self.seed and self.seed._replace(content=None).dumps()]
        return hashlib.sha256(json.dumps(sent).encode()).hexdigest()[:20]

    @property
    def text(self) -> str:
        """All that is sent, for the operator to read."""
        lines = [f"[tools] {', '.join(self.tools)}"]
        for message in wire.insert(wire.render(self.seed), self.messages) if self.seed else self.messages:
            calls = (call["function"] for call in message.get("tool_calls", ()))
            lines.append(f"[{message['role']}] {message['content'] or ''}".rstrip())
            lines += [f"{call['name']} {call['arguments']}" for call in calls]
        return "\n".join(lines) + "\n"

    @property
    def tokens(self) -> int:
        seed = self.seed.tokens if self.seed else 0
        return conversation.tokens_in(self.messages) + TOKENS_PER_TOOL * len(self.tools) + seed


@dataclass(frozen=True)
class Questions:
    """`waiting` are those still to be asked about the lessons in `keys`. The ledger has `answered` more."""

    keys: list[str]
    waiting: list[Question]
    answered: int
    left_out: LeftOut

    @property
    def requests(self) -> list[Question]:
        """The different ones. Lessons that share a seed share the requests at turns that went well."""
        return list({question.digest: question for question in self.waiting}.values())


@dataclass(frozen=True)
class Subject:
    """A lesson, the template that it is sent with, and its mistake if the history has that."""

    lesson: Lesson
    template: Template
    listed: ListedMistake | None


def of_mistakes(browser: Browser, chosen: Sequence[ListedMistake], name: str = "") -> list[Subject]:
    """A mistake that is not taught yet is replayed with its draft, as if it were."""
    files, subjects = collection.store(browser.workspace), []
    for listed in chosen:
        home = name or (listed.taught.template if listed.taught else DEFAULT_TEMPLATE)
        template = files.load(home) if name or files.has(home) else Template(home)
        lesson = teaching.current_lesson(browser, listed)
        lesson = replace(lesson, id=listed.key)
        if all(each.id != lesson.id for each in template.lessons):
            template = replace(template, lessons=(*template.lessons, lesson))
        tidy = files.tidy(replace(template, lessons=(lesson,), examples=())).lessons[0]
        subjects.append(Subject(tidy, files.tidy(template), listed))
    return subjects


def of_template(browser: Browser, name: str) -> list[Subject]:
    files = collection.store(browser.workspace)
    template = files.tidy(files.load(name))
    if not template.lessons:
        raise WarmError(f"{template.name} has no lessons to replay. `warm-tui mistakes teach` adds one.")
    taught = {each.taught.lesson.id: each for each in listing.every(browser, browser.sessions()) if each.taught}
    return [Subject(lesson, template, taught.get(lesson.id)) for lesson in template.lessons]


def by_default(browser: Browser) -> list[Subject]:
    """Every taught mistake, or if there is none, the most repeated ones that something put right."""
    found = listing.every(browser, browser.sessions())
    chosen = [each for each in found if each.taught] or [each for each in found if each.is_news and each.basis][
        :LESSONS_IN_SEED
    ]
    if not chosen:
        raise WarmError(
            "There is no lesson or recurring mistake to replay. `warm-tui mistakes list --all` shows the rest."
        )
    return of_mistakes(browser, chosen)


def questions_for(
    browser: Browser,
    route: Route,
    subjects: Sequence[Subject],
    choices: Choices,
    watcher: Watcher,
    points: int = DEFAULT_POINTS,
) -> Questions:
    sessions = browser.without_trials(browser.sessions())
    shared, _ = sendable(browser, sessions, route, choices)
    shared_ids, mistaken = {each.id for each in shared}, set[str]()
    masker = masker_for(browser, watcher)
    watcher.report("Choosing the turns…")
    questions: list[Question] = []
    for subject in subjects:
        turns = _turns(browser, subject, sessions)
        mistaken |= turns.keys()
        allowed = (browser.pairs(session)[at] for session, at in turns.items() if session in shared_ids)
        questions += _questions(browser, subject, allowed, _good_turns(browser, shared), points, masker)
    _, left_out = sendable(browser, [each for each in sessions if each.id in mistaken], route, choices)
    if not questions and any(left_out):
        raise AllLeftOutError(f"A replay has no session with that mistake to send to {route}.", left_out)
    if not questions:
        raise WarmError("The history has no turn at which that mistake was made after a typed request.")
    with browser.workspace.ledger(create=False) as ledger:
        known = {(a.lesson, a.ref, a.arm, a.request) for a in replays.every(ledger) if a.model == route.model}
    waiting = [each for each in questions if choices.again or (each.key, each.ref, each.arm, each.digest) not in known]
    return Questions([each.lesson.id for each in subjects], waiting, len(questions) - len(waiting), left_out)


def _seed(subject: Subject) -> Seed:
    """The lesson under test is in the seed, even if its template has five that recur more."""
    template, tested = subject.template, subject.lesson
    refuse_if_withheld(template)
    lessons = [tested if each.id == tested.id else each for each in template.lessons]
    if tested not in in_seed(lessons):
        lessons = [replace(each, pinned=True) if each is tested else each for each in lessons]
    return fit(seed_of_tidy(template.examples, template.guidance, lessons))[0]


def _turns(browser: Browser, subject: Subject, sessions: Sequence[Session]) -> dict[str, int]:
    """For each session, the position of the first call that made the mistake. The lesson's own session is last."""
    lesson, first = subject.lesson, dict[str, int]()
    if subject.listed:
        for each in subject.listed.mistake.occurrences:
            first.setdefault(each.session.id, each.failure.position)
    else:
        failed = signs.failures_with(browser, [lesson.sign], sessions)[lesson.sign]
        first = {session_id: positions[0] for session_id, positions in failed.items()}
    if not first:
        (tried,) = trying.try_checks(browser, [lesson.placed(subject.template.folders)], sessions)
        first = {session.id: positions[0] for session, positions in tried.calls}
    return dict(sorted(first.items(), key=lambda each: subject.lesson.source.startswith(f"{each[0]}:")))


def _good_turns(browser: Browser, sessions: Sequence[Session]) -> Iterator[PairEntry]:
    for session in sessions:
        if session.opening.startswith(OK[0]) and not session.tally.failed:
            yield browser.pairs(session.id)[0]


def _questions(
    browser: Browser,
    subject: Subject,
    mistaken: Iterable[PairEntry],
    good: Iterable[PairEntry],
    points: int,
    masker: Masker,
) -> list[Question]:
    seed, lesson = _seed(subject), subject.lesson
    seen: set[str] = set()

    def unlike(entries: Iterable[PairEntry], wanted: int) -> Iterator[tuple[PairEntry, list[Message]]]:
        for entry in islice(entries, wanted * SESSIONS_PER_POINT):
            messages = conversation.before(browser, entry, masker)
            # The system prompt has the date, and would make every run of one job look new.
            if messages and (said := json.dumps(messages[1:])) not in seen:
                seen.add(said)
                yield entry, messages

    def question(entry: PairEntry, messages: list[Message], key: str, judge: Judge) -> Question:
        used = {*browser.pairs(entry.session_id).tools, *(shot.tool for shot in seed.shots)}
        tools = sorted(used.union(*(group for group in _TOOLS_OFFERED_TOGETHER if not used.isdisjoint(group))))
        return Question(key, subject.template.name, lesson.rule, entry.ref, COLD, messages, tools, None, judge)

    cold = []
    for entry, messages in islice(unlike(mistaken, points), points):
        judge = partial(outcomes.at_a_mistake, made=browser.load_one(entry), lesson=lesson)
        cold.append(question(entry, messages, lesson.id, judge))
    for entry, messages in islice(unlike(good, GOOD_POINTS), min(GOOD_POINTS, len(cold))):
        if not lesson.is_broken_by(Call((worked := browser.load_one(entry)).tool, worked.arguments)):
            cold.append(
                question(entry, messages, WENT_WELL + lesson.id, partial(outcomes.at_a_good_turn, worked=worked))
            )
    # One arm after the other, so that a provider's cache of the prompt holds.
    return [*cold, *(replace(each, arm=WARM, seed=seed) for each in cold)]
