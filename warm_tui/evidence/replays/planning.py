"""Choose the turns to replay, and what each arm is sent. Nothing is asked yet."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice

from warm_tui.core import replays
from warm_tui.core.assignments import COLD, WARM
from warm_tui.core.composing import LESSONS_IN_SEED, in_seed
from warm_tui.core.display import plural
from warm_tui.core.errors import WarmError
from warm_tui.core.fitting import fit
from warm_tui.core.seed import Seed
from warm_tui.core.wire import Message
from warm_tui.evidence.replays import conversation, outcomes
from warm_tui.evidence.replays.outcomes import Asked, Outcome
from warm_tui.evidence.replays.results import WENT_WELL
from warm_tui.hermes import config
from warm_tui.history.browser import Browser
from warm_tui.history.index.entries import PairEntry
from warm_tui.history.verdicts.outcome import OK
from warm_tui.lessons import listing, matching, recurring, teaching
from warm_tui.lessons.listing import ListedMistake
from warm_tui.lessons.recurring import Occurrence
from warm_tui.templates import collection
from warm_tui.templates.model import Lesson, Template
from warm_tui.templates.rendering import seed_of_tidy

DEFAULT_POINTS, GOOD_POINTS = 8, 3
# A tool's description is known only inside Hermes.
TOKENS_PER_TOOL = 600
_TOOLS_OFFERED_TOGETHER = (("terminal", "process"), ("read_file", "write_file", "patch", "search_files"))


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
    judge: Callable[[Sequence[Asked]], Outcome]

    @property
    def request(self) -> dict[str, object]:
        return {"messages": self.messages, "tools": self.tools, "seed": self.seed and self.seed.dumps()}

    @cached_property
    def digest(self) -> str:
        sent = [self.messages, self.tools, self.seed and self.seed._replace(content=None).dumps()]
        return hashlib.sha256(json.dumps(sent).encode()).hexdigest()[:20]

    @property
    def tokens(self) -> int:
        seed = self.seed.tokens if self.seed else 0
        return conversation.tokens_in(self.messages) + TOKENS_PER_TOOL * len(self.tools) + seed


@dataclass(frozen=True)
class Plan:
    """`questions` are those still to be asked, and `answered` counts those that the ledger has."""

    provider: str
    model: str
    keys: list[str]
    questions: list[Question]
    answered: int

    @property
    def requests(self) -> dict[str, Question]:
        """By digest. Lessons that share a seed share the requests at turns that went well."""
        return {question.digest: question for question in self.questions}

    def __str__(self) -> str:
        tokens = sum(question.tokens for question in self.requests.values())
        kept = f" {plural(self.answered, 'answer')} from before will be used again." if self.answered else ""
        return (
            f"This sends {plural(len(self.requests), 'request')}, ~{tokens:,} tokens in all, to {self.model} at the"
            f" provider"
            f" {self.provider}. They hold parts of past conversations. No tool runs, and no session is stored.{kept}"
        )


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
        home = name or (listed.taught.template if listed.taught else teaching.DEFAULT_TEMPLATE)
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
    chosen = [each for each in found if each.taught] or [each for each in found if each.is_news and each.way][
        :LESSONS_IN_SEED
    ]
    if not chosen:
        raise WarmError(
            "There is no lesson or recurring mistake to replay. `warm-tui mistakes list --all` shows the rest."
        )
    return of_mistakes(browser, chosen)


def plan(browser: Browser, subjects: Sequence[Subject], points: int = DEFAULT_POINTS, again: bool = False) -> Plan:
    workspace = browser.workspace
    workspace.refuse_in_demo("ask a model")
    provider, model = config.model_of(workspace.home)
    if not model:
        raise WarmError(f"{workspace.home / 'config.yaml'} names no model to ask. Choose one with `hermes model`.")
    questions = [question for subject in subjects for question in _questions(browser, subject, points)]
    if not questions:
        raise WarmError("The history has no turn at which that mistake was made after a typed request.")
    with workspace.ledger(create=False) as ledger:
        known = (
            set() if again else {(a.lesson, a.ref, a.arm, a.request) for a in replays.every(ledger) if a.model == model}
        )
    waiting = [each for each in questions if (each.key, each.ref, each.arm, each.digest) not in known]
    return Plan(provider, model, [each.lesson.id for each in subjects], waiting, len(questions) - len(waiting))


def _seed(subject: Subject) -> Seed:
    """The lesson under test is in the seed, even if its template has five that recur more."""
    template, tested = subject.template, subject.lesson
    lessons = [tested if each.id == tested.id else each for each in template.lessons]
    if tested not in in_seed(lessons):
        lessons = [replace(each, pinned=True) if each is tested else each for each in lessons]
    return fit(seed_of_tidy(template.examples, template.guidance, lessons))[0]


def _first_in_each_session(browser: Browser, subject: Subject) -> list[Occurrence]:
    """The session that the lesson came from is last."""
    if subject.listed:
        found = subject.listed.mistake.occurrences
    else:
        found = [
            each
            for _, each in matching.borne(browser, [subject.lesson.sign], browser.without_trials(browser.sessions()))
        ]
    first: dict[str, Occurrence] = {}
    for each in found:
        first.setdefault(each.session.id, each)
    return sorted(first.values(), key=lambda each: subject.lesson.source.startswith(f"{each.session.id}:"))


def _good_turns(browser: Browser) -> Iterator[PairEntry]:
    for session in browser.without_trials(browser.sessions()):
        if session.opening.startswith(OK[0]) and not session.tally.failed:
            yield browser.pairs(session.id)[0]


def _questions(browser: Browser, subject: Subject, points: int) -> list[Question]:
    seed, key = _seed(subject), subject.lesson.id
    ways = [way.fix.change for way in subject.listed.mistake.ways] if subject.listed else []
    cold: list[Question] = []

    def add(entry: PairEntry, key: str, judge: Callable[[Sequence[Asked]], Outcome]) -> None:
        if messages := conversation.before(browser, entry):
            used = {*browser.pairs(entry.session_id).tools, *(shot.tool for shot in seed.shots)}
            tools = sorted(used.union(*(group for group in _TOOLS_OFFERED_TOGETHER if not used.isdisjoint(group))))
            cold.append(
                Question(key, subject.template.name, subject.lesson.rule, entry.ref, COLD, messages, tools, None, judge)
            )

    for occurrence in _first_in_each_session(browser, subject):
        for entry in recurring.failed_entries(browser, [occurrence]) if len(cold) < points else ():
            failed, cause = browser.load_one(entry), occurrence.failure.cause
            add(
                entry,
                key,
                partial(outcomes.at_a_mistake, failed=failed, cause=cause, ways=ways, lesson=subject.lesson),
            )
    for entry in islice(_good_turns(browser), min(GOOD_POINTS, len(cold))):
        add(entry, WENT_WELL + key, partial(outcomes.at_a_good_turn, worked=browser.load_one(entry)))
    # One arm after the other, so that a provider's cache of the prompt holds.
    return [*cold, *(replace(question, arm=WARM, seed=seed) for question in cold)]
