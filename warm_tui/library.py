"""The functions that `import warm_tui` offers, over plain OpenAI-style message lists."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from warm_tui.core import assignments, catalog, holds, reminders, wire
from warm_tui.core.cues import Cue as Cue
from warm_tui.core.errors import WarmError
from warm_tui.core.fitting import fit
from warm_tui.core.lesson import broken_by
from warm_tui.core.selection import Wanted
from warm_tui.core.signs import Sign
from warm_tui.core.wire import Message
from warm_tui.curating import mining
from warm_tui.evidence import standing, stats
from warm_tui.evidence.standing import LessonSummary as LessonSummary
from warm_tui.evidence.stats import Stats
from warm_tui.hermes.calls import parse_arguments
from warm_tui.hermes.model import of_function
from warm_tui.history import classify
from warm_tui.history.browser import Browser
from warm_tui.history.cancelling import never
from warm_tui.history.classify import Category, TaskType
from warm_tui.history.index.entries import PairEntry
from warm_tui.history.pairs import Pair, read_messages
from warm_tui.history.score import Tally
from warm_tui.history.search import PairList
from warm_tui.lessons import listing, recurring, teaching, writing
from warm_tui.lessons.listing import ListedMistake
from warm_tui.lessons.model import asking, planning
from warm_tui.lessons.model.asking import Drafted as Drafted
from warm_tui.templates import collection, fileformat, reviewing
from warm_tui.templates.checks import refuse_if_withheld
from warm_tui.templates.examples import from_pair, tidy_lesson, tidy_template
from warm_tui.templates.model import Example, Lesson, Origin, Status, Template, check_name, name_from, parse_tags
from warm_tui.templates.model import Scope as Scope
from warm_tui.templates.rendering import entry_of, seed_of_tidy
from warm_tui.thresholds import DEFAULTS
from warm_tui.warming import provisions
from warm_tui.warming.asking import operators_model
from warm_tui.warming.provisions import Provision
from warm_tui.workspace import PathLike, Workspace

MESSAGES_PER_EXAMPLE = 4

Messages = Iterable[Mapping[str, Any]]


@dataclass(frozen=True)
class Score:
    """`error_rate` and `score` are None for a session with no ok or failed pair."""

    total_messages: int
    tool_calls: int
    error_count: int
    error_rate: float | None
    unique_tools: int
    is_proficient: bool
    is_successful: bool
    score: float | None
    category: Category


@dataclass(frozen=True)
class SessionSummary:
    """`arm` is "warm", "cold" for one that was held out, or None."""

    id: str
    title: str
    source: str
    model: str
    started_at: float
    messages: int
    calls: int
    failed: int
    score: float | None
    category: Category
    task_type: TaskType
    arm: str | None


@dataclass(frozen=True)
class PairSummary:
    ref: str
    session_id: str
    tool: str
    subject: str
    verdict: str
    reason: str


@dataclass(frozen=True)
class Said:
    """Something that the user typed."""

    session_id: str
    message_id: int
    text: str


@dataclass(frozen=True)
class Mistake:
    """`rule` is its lesson's, or else the draft. Each of `fixes` is a failed pair and the one that put it right.

    With no `basis` the rule only states the failure. With no `folders` it is for everywhere.
    """

    id: str
    mistake: str
    sessions: int
    failures: int
    state: str
    rule: str
    sign: Sign
    failed: list[PairSummary]
    fixes: list[tuple[PairSummary, PairSummary]]
    basis: str | None = None
    folders: tuple[str, ...] = ()
    said: tuple[Said, ...] = ()


def _listed(messages: Messages) -> list[Any]:
    listed = (
        list(messages) if isinstance(messages, Iterable) and not isinstance(messages, (str, bytes, Mapping)) else None
    )
    if listed is None or not all(isinstance(message, Mapping) or hasattr(message, "model_dump") for message in listed):
        raise WarmError("messages must be a list of dicts, each with a role, as the OpenAI API takes them.")
    return listed


def _text(value: object, what: str) -> str:
    if value is not None and not isinstance(value, (str, int)):
        raise WarmError(f"{what} must be text, not a {type(value).__name__}.")
    return "" if value is None else str(value)


def _wanted(name: str, category: str, task_type: str, tags: Iterable[str], hint: str = "") -> Wanted:
    texts = (_text(name, "name"), _text(category, "category"), _text(task_type, "task_type"))
    return provisions.wanted(*texts, parse_tags(tags or ()), _text(hint, "task_hint"))


def _read(messages: Messages, session_id: str = "") -> tuple[list[Pair], Tally, str]:
    pairs, tally = read_messages(_listed(messages), session_id)
    return pairs, tally, "".join(pair.kind for pair in pairs)


def _checked(template: Template) -> Template:
    """A template made by hand may hold plain strings and lists where ours hold enums and tuples."""
    if not isinstance(template, Template) or not all(isinstance(example, Example) for example in template.examples):
        raise WarmError("template must be a warm_tui.Template that holds Examples. load_template(name) gives one.")
    if not all(isinstance(lesson, Lesson) for lesson in template.lessons):
        raise WarmError("A template's lessons must be warm_tui.Lessons.")
    try:
        return fileformat.loads(fileformat.dumps(template), template.name, template.name)
    except (AttributeError, TypeError, ValueError, RecursionError) as error:
        raise WarmError(f"{template.name} holds a value that is not JSON: {error}.") from error


@contextmanager
def _history(home: PathLike | None, db: PathLike | None) -> Iterator[Browser]:
    with closing(Browser(Workspace.open(home, db=db))) as browser:
        browser.refresh()
        yield browser


def _most(limit: int) -> int | None:
    if type(limit) is not int or limit < 0:
        raise WarmError("limit must be a whole number. 0 means all.")
    return limit or None


def _pair_summary(entry: PairEntry) -> PairSummary:
    return PairSummary(entry.ref, entry.session_id, entry.tool, entry.subject, str(entry.verdict), entry.place.reason)


def list_sessions(
    query: str = "", limit: int = 0, *, db: PathLike | None = None, home: PathLike | None = None
) -> list[SessionSummary]:
    """Newest first."""
    with _history(home, db) as browser:
        found, arms = (
            browser.search(_text(query, "query"), browser.sessions(), limit=_most(limit) or 0, whole=True),
            browser.arms(),
        )
    return [
        SessionSummary(
            s.id,
            s.title,
            s.info.source,
            s.info.model,
            s.info.started_at,
            s.tally.messages,
            s.tally.calls,
            s.tally.failed,
            s.score,
            Category(s.category),
            TaskType(s.task_type),
            arms.get(s.id),
        )
        for s, _ in found
    ]


def list_pairs(
    query: str = "", session: str = "", limit: int = 0, *, db: PathLike | None = None, home: PathLike | None = None
) -> list[PairSummary]:
    with _history(home, db) as browser:
        within = [browser.session(_text(session, "session"))] if session else browser.sessions()
        found = PairList(browser.pairs, browser.search(_text(query, "query"), within))
        return [_pair_summary(entry) for entry in islice(found, _most(limit)) if entry]


def list_mistakes(
    query: str = "", all: bool = False, limit: int = 0, *, db: PathLike | None = None, home: PathLike | None = None
) -> list[Mistake]:
    """Those with a rule first. `all` adds those that are dismissed, one-off, no habit or over."""
    with _history(home, db) as browser:
        listed = listing.matching(browser, _text(query, "query"), browser.sessions())
        return [_mistake(browser, each) for each in [e for e in listed if all or e.is_usually_shown][: _most(limit)]]


def _mistake(browser: Browser, listed: ListedMistake) -> Mistake:
    found, entries = listed.mistake, recurring.entries(browser, listed.mistake.occurrences)
    failed = [_pair_summary(each.failed) for each in entries]
    fixes = [(_pair_summary(each.failed), _pair_summary(each.worked)) for each in entries if each.worked]
    return Mistake(
        id=found.id,
        mistake=found.name,
        sessions=found.sessions,
        failures=found.failures,
        state=listed.state,
        rule=listed.rule,
        sign=listed.sign,
        failed=failed,
        fixes=fixes,
        basis=listed.basis and str(listed.basis),
        folders=listed.folders,
        said=tuple(Said(own.id, each.message_id, each.text) for own, each in recurring.typed(browser, found.said)),
    )


def draft_lessons(
    query: str = "",
    *,
    ask: Callable[[str], str] | None = None,
    include_local: bool = False,
    db: PathLike | None = None,
    home: PathLike | None = None,
) -> Drafted:
    """Have a model draft lessons, which `list_mistakes` then has. With no `ask`, it is the one that Hermes uses."""
    if ask is not None and not callable(ask):
        raise WarmError("ask must be a function from text to text.")
    with (
        _history(home, db) as browser,
        closing(of_function(ask) if ask else operators_model(browser.workspace)) as model,
    ):
        plan = planning.plan(browser, model.route, _text(query, "query"), include_local)
        if plan.requests and not model.connect(never):
            plan = planning.plan(browser, model.route, _text(query, "query"), include_local)
        return asking.run(browser, model, plan)


def teach(
    mistake: Mistake | str,
    rule: str = "",
    template: str = "",
    *,
    db: PathLike | None = None,
    home: PathLike | None = None,
) -> Template:
    """Put a mistake's lesson into a template, by default the one for its folders, and return that."""
    with _history(home, db) as browser:
        listed = listing.one(browser, mistake.id if isinstance(mistake, Mistake) else _text(mistake, "mistake"))
        lesson = teaching.current_lesson(browser, listed)
        lesson = replace(lesson, rule=_text(rule, "rule") or lesson.rule)
        return teaching.teach(browser.workspace, listed, lesson, _text(template, "template"))[0]


def add_lesson(
    rule: str,
    avoid: str = "",
    use: str = "",
    tool: str = "terminal",
    folders: Iterable[PathLike] | PathLike = (),
    stop: bool = False,
    pinned: bool = True,
    *,
    home: PathLike | None = None,
) -> Template:
    """Store a rule of your own, for those folders or everywhere, and return the template that holds it."""
    given = list(folders) if isinstance(folders, Iterable) and not isinstance(folders, str) else [folders]
    places = [_text(os.fspath(each) if isinstance(each, os.PathLike) else each, "a folder") for each in given]
    cue = Cue(_text(tool, "tool"), _text(avoid, "avoid"))
    lesson = Lesson(_text(rule, "rule"), cue=cue, use=_text(use, "use"), pinned=bool(pinned), stop=bool(stop))
    workspace = Workspace.open(home)
    saved, lesson = writing.add(workspace, lesson, writing.checked_folders(workspace, places))
    for finding in writing.findings(workspace, saved, lesson):
        workspace.tell(f"A finding: {finding}.")
    return saved


def list_lessons(
    folder: PathLike = "", *, db: PathLike | None = None, home: PathLike | None = None
) -> list[LessonSummary]:
    """Those of the active templates, or with a folder those that a session there gets."""
    start = _text(os.fspath(folder) if isinstance(folder, os.PathLike) else folder, "folder")
    with closing(Browser(Workspace.open(home, db=db))) as browser:
        if db or browser.workspace.database.exists():
            browser.refresh()
        return standing.summaries(browser, standing.every(browser, start))


def reminder_for(
    template: Template | str, tool: str, result: str | Mapping[str, Any], *, home: PathLike | None = None
) -> str | None:
    """What to add to a tool's result if it is a failure that bears a lesson's sign, or else None."""
    template = load_template(template, home=home) if isinstance(template, str) else _checked(template)
    text = json.dumps(result, default=str) if isinstance(result, Mapping) else _text(result, "result")
    lessons = (tidy_lesson(replace(lesson, example=None), DEFAULTS.result_chars) for lesson in template.lessons)
    return reminders.reminder_for(lessons, _text(tool, "tool"), text)


def stop_for(
    template: Template | str, tool: str, arguments: Mapping[str, Any] | str, *, home: PathLike | None = None
) -> str | None:
    """What to give the model in place of running a call that a stop forbids, or else None."""
    template = load_template(template, home=home) if isinstance(template, str) else _checked(template)
    given = parse_arguments(arguments) if isinstance(arguments, str) else arguments
    if not isinstance(given, Mapping):
        raise WarmError("arguments must be a dict, or the JSON of one.")
    stops = (tidy_lesson(replace(each, example=None), DEFAULTS.result_chars) for each in template.lessons if each.stop)
    return holds.wording(broken) if (broken := broken_by(stops, _text(tool, "tool"), given)) else None


def classify_session(messages: Messages) -> Category:
    return classify.category(_read(messages)[2])


def classify_task_type(messages: Messages) -> TaskType:
    return classify.task_type(_read(messages)[2])


def score_session(messages: Messages) -> Score:
    _, tally, kinds = _read(messages)
    counts = (tally.messages, tally.calls, tally.failed, tally.error_rate, tally.tools)
    return Score(*counts, tally.is_proficient(), tally.is_successful(), tally.score, classify.category(kinds))


def extract_warm_seed(messages: Messages, max_messages: int = 30) -> list[Message]:
    """A clean seed of the session's best pairs, or [] if it has none or none fits."""
    chosen = mining.choose(_read(messages)[0], DEFAULTS, max_messages // MESSAGES_PER_EXAMPLE)
    return wire.render(seed_of_tidy(from_pair(each.pair, DEFAULTS.result_chars) for each in chosen)) if chosen else []


def capture_template(
    session_id: str, messages: Messages, name: str = "", description: str = "", *, home: PathLike | None = None
) -> Template:
    """A template of a successful session's best pairs that break no lesson. `save_template` stores it."""
    session_id, description = _text(session_id, "session_id"), _text(description, "description")
    pairs, tally, kinds = _read(messages, session_id)
    mining.require_success(session_id, tally, DEFAULTS, "Capture another.")
    category = classify.category(kinds)
    name = _text(name, "name") or f"{category}-{name_from(session_id, 'session')}"
    examples = mining.best_examples(session_id, mining.unbroken(Workspace.open(home), pairs), DEFAULTS)
    template = mining.assemble(name, examples, {session_id: tally.score}, Origin.CAPTURED)
    template = replace(template, description=description, category=category, task_type=classify.task_type(kinds))
    return tidy_template(template, DEFAULTS.result_chars)


def build_from_session_db(
    name: str,
    description: str = "",
    db: PathLike | None = None,
    min_messages: int = mining.MIN_MESSAGES,
    max_sessions: int = mining.MAX_SESSIONS,
    source: str | None = None,
    tags: Iterable[str] = (),
    *,
    home: PathLike | None = None,
) -> Template:
    """A template mined from the best sessions of a state.db or an export. `save_template` stores it."""
    name, description = check_name(_text(name, "name")), _text(description, "description")
    with _history(home, db) as browser:
        template = mining.build(browser, name, "", min_messages, max_sessions, source, purpose=description)
    return tidy_template(
        replace(template, description=description, tags=parse_tags(tags or ())),
        browser.workspace.thresholds.result_chars,
    )


def list_templates(
    category: str = "", task_type: str = "", tags: Iterable[str] = (), *, home: PathLike | None = None
) -> list[Template]:
    """Active templates best first, then drafts and archived ones. A broken file is passed over with a warning."""
    workspace = Workspace.open(home)
    listed, broken = collection.listing(workspace, _wanted("", category, task_type, tags))
    for each in broken:
        workspace.tell(each.problem)
    return [collection.store(workspace).load(item.name) for item in listed]


def load_template(name: str, *, home: PathLike | None = None) -> Template:
    """Failing that name, the best active template of the category so named."""
    store, name = collection.store(Workspace.open(home)), _text(name, "name")
    if not store.has(name) and name.lower() in tuple(Category):
        for template in list_templates(name, home=home):
            if template.status is Status.ACTIVE:
                return template
    return store.load(name)


def save_template(template: Template, *, home: PathLike | None = None) -> Template:
    """Returns the template as stored: cleaned, and with its new revision. Make the next edit on that."""
    return collection.save(Workspace.open(home), _checked(template))


def delete_template(name: str, *, home: PathLike | None = None) -> None:
    """`warm-tui templates restore` undoes it."""
    reviewing.delete(Workspace.open(home), _text(name, "name"))


def build_warm_conversation(template: Template, max_examples: int = 20) -> list[Message]:
    """The template's seed. This is not recorded as a provision."""
    template = replace(_checked(template), examples=template.examples[: max(0, max_examples)])
    refuse_if_withheld(tidy := tidy_template(template, DEFAULTS.result_chars))
    return wire.render(fit(seed_of_tidy(tidy.examples, tidy.guidance, tidy.lessons))[0])


def inject_into_messages(template: Template, messages: Messages, *, home: PathLike | None = None) -> list[Message]:
    """A new list with the seed after the leading system messages. This is recorded as a provision."""
    workspace = Workspace.open(home)
    template = collection.store(workspace).tidy(_checked(template))
    provisions.require_sendable(workspace, template)
    seed = seed_of_tidy(template.examples, template.guidance, template.lessons)
    given = [
        message if isinstance(message, Mapping) else message.model_dump(exclude_none=True)
        for message in _listed(messages)
    ]
    with workspace.ledger() as ledger, ledger.transaction():
        catalog.keep_seed(ledger, seed)
        assignments.record(ledger, assignments.WARM, "library", entry_of(template, seed), reason="given by the caller")
    return wire.insert(wire.render(fit(seed)[0]), given)


def provision_session(
    category: str = "",
    task_hint: str = "",
    name: str = "",
    task_type: str = "",
    tags: Iterable[str] = (),
    *,
    home: PathLike | None = None,
) -> Provision:
    want = _wanted(name, category, task_type, tags, task_hint)
    return provisions.provision(Workspace.open(home), want, via="library")


def get_provision_stats(*, home: PathLike | None = None) -> Stats:
    with closing(Browser(Workspace.open(home))) as browser:
        return stats.current(browser)
