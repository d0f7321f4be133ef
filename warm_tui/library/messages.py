"""Judge a list of messages, and take examples from it."""

from dataclasses import dataclass, replace

from warm_tui.core.seeds import wire
from warm_tui.core.seeds.wire import Message
from warm_tui.curating import mining
from warm_tui.curating.suggest import suggest
from warm_tui.history import classify
from warm_tui.history.classify import Category, TaskType
from warm_tui.history.messages import read_messages
from warm_tui.history.pairs import Pair
from warm_tui.history.score import Tally
from warm_tui.library.arguments import Messages, checked_messages, checked_text
from warm_tui.templates.examples import from_pair, tidy_template
from warm_tui.templates.model import Origin, Template, name_from
from warm_tui.templates.rendering import seed_of_tidy
from warm_tui.thresholds import DEFAULTS
from warm_tui.workspace import PathLike, Workspace

MESSAGES_PER_EXAMPLE = 4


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


def _read(messages: Messages, session_id: str = "") -> tuple[list[Pair], Tally, str]:
    pairs, tally = read_messages(checked_messages(messages), session_id)
    return pairs, tally, "".join(pair.kind for pair in pairs)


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
    chosen = suggest(_read(messages)[0], DEFAULTS, max_messages // MESSAGES_PER_EXAMPLE)
    return wire.render(seed_of_tidy(from_pair(each.pair, DEFAULTS.result_chars) for each in chosen)) if chosen else []


def capture_template(
    session_id: str, messages: Messages, name: str = "", description: str = "", *, home: PathLike | None = None
) -> Template:
    """A template of a successful session's best pairs that break no lesson. `save_template` stores it."""
    session_id, description = checked_text(session_id, "session_id"), checked_text(description, "description")
    pairs, tally, kinds = _read(messages, session_id)
    mining.require_success(session_id, tally, DEFAULTS, "Capture another.")
    category = classify.category(kinds)
    name = checked_text(name, "name") or f"{category}-{name_from(session_id, 'session')}"
    examples = mining.best_examples(session_id, mining.unbroken(Workspace.open(home), pairs), DEFAULTS)
    template = mining.assemble(name, examples, {session_id: tally.score}, Origin.CAPTURED)
    template = replace(template, description=description, category=category, task_type=classify.task_type(kinds))
    return tidy_template(template, DEFAULTS.result_chars)
