"""The query language of `/` and the command line. Every term must hold; commas in a field give alternatives.

A minus before a field or a quoted text leaves out what that matches. Before a bare word it is part of the word.
"""

import operator
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from warm_tui.core.display import encodable
from warm_tui.core.errors import WarmError
from warm_tui.hermes.records import BRANCH, CONTINUATION, SUBAGENT
from warm_tui.history.classify import Category, TaskType
from warm_tui.history.index.entries import Session
from warm_tui.history.verdicts.outcome import Verdict
from warm_tui.thresholds import DEFAULTS, Thresholds

MAX_QUERY_CHARS = 2000
FIELDS = ("text", "tool", "is", "category", "type", "source", "model", "cwd", "since", "score", "result")

_NOT_SLIPS = ("test", "next")
STATES = (*Verdict, "successful", "proficient", "warm", "cold", SUBAGENT, BRANCH, CONTINUATION)
_TERM = re.compile(r"""(?:(-(?=[A-Za-z]++:|"))?(?:([A-Za-z]++):)?)(?:"([^"]*+)"?|(\S*+))""")
_COMPARISON = re.compile(r"(>=|<=|>|<|=?)(\d*\.?\d+)")
_OPERATORS = {
    ">": operator.gt,
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    ">=": operator.ge,
    "": operator.ge,
}
_AGE = re.compile(r"(\d{1,6})(min|mo|[mhdwy])")
_SECONDS = {"m": 60, "min": 60, "h": 3600, "d": 86400, "w": 7 * 86400, "mo": 30 * 86400, "y": 365 * 86400}

SessionTest = Callable[[Session], bool]


# Which sessions were warm or cold. It is asked only if the query needs that.
Arms = Callable[[], Mapping[str, str]]


class QueryError(WarmError):
    """A query that cannot be understood."""


@dataclass
class Query:
    """Words and results are case-folded, and `texts` are in lower case.

    Each item of `tools` and `verdicts` holds the alternatives of one term.
    """

    words: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    tools: list[list[str]] = field(default_factory=list)
    verdicts: list[list[str]] = field(default_factory=list)
    results: list[str] = field(default_factory=list)
    session_tests: list[SessionTest] = field(default_factory=list)
    excluded: list["Query"] = field(default_factory=list)


def closest(word: str, known: Sequence[str], cutoff: float = 0.6) -> str | None:
    import difflib

    return next(iter(difflib.get_close_matches(word[:100], known, 1, cutoff)), None)


def one_of(what: str, value: str, known: Sequence[str]) -> str:
    """The value in lower case, or an error that offers the nearest."""
    folded = value.strip().casefold()
    if folded in known:
        return folded
    near = closest(folded, known)
    raise QueryError(f"Unknown {what} {value!r}. " + (f"Did you mean {near}?" if near else f"Use {', '.join(known)}."))


def terms(text: str) -> list[str]:
    """As they were typed."""
    return [term[0] for term in _TERM.finditer(text[: MAX_QUERY_CHARS + 1]) if term[0]]


def sought_in(text: str) -> list[str]:
    """A query's plain words, and those after text:."""
    parsed = parse(text, 0)
    return [*parsed.words, *parsed.texts]


def without_words(text: str) -> str:
    return " ".join(term for term in terms(text) if not sought_in(term))


def only_words(text: str) -> str:
    return " ".join(term for term in terms(text) if sought_in(term))


def parse(text: str, now: float, thresholds: Thresholds = DEFAULTS, arms: Arms = dict) -> Query:
    if len(text) > MAX_QUERY_CHARS:
        raise QueryError(f"The query is over {MAX_QUERY_CHARS:,} characters long. Shorten it.")
    query = Query()
    for term in _TERM.finditer(encodable(text)):
        name, typed = (term[2] or "").casefold(), term[3] if term[3] is not None else term[4]
        value, negated = typed.casefold(), bool(term[1])
        if name and name not in FIELDS:
            # Anything else with a colon, such as a URL or `error:`, is a plain word.
            near = next((f for f in FIELDS if len(name) > 2 and f.startswith(name)), None) or closest(name, FIELDS, 0.7)
            # `test:` is a commit's prefix far more often than a slip for `text:`.
            if near and name not in _NOT_SLIPS and value and not value.startswith(("/", ":", "\\")):
                raise QueryError(f'Unknown field {name}:. Did you mean {near}:? To find the text, put it in "quotes".')
            name, value, negated = "", f"{term[1] or ''}{name}:{value}", False
        if name and not value.strip(","):
            raise QueryError(f"{name}: needs a value after the colon.")
        part = Query() if negated else query
        if name == "text":
            part.texts.append(typed.lower().replace("\0", "\ufffd"))
        elif name:
            _add_field(part, name, value, now, thresholds, arms)
        elif value:
            part.words.append(value)
        query.excluded += [part] if negated and value else []
    return query


def _add_field(query: Query, name: str, value: str, now: float, thresholds: Thresholds, arms: Arms) -> None:
    choices = [choice for choice in value.split(",") if choice]
    tests = query.session_tests
    if name == "result":
        query.results.append(value)
    elif name == "tool":
        query.tools.append(choices)
    elif name == "is":
        states = [one_of("state", choice, STATES) for choice in choices]
        if all(state in tuple(Verdict) for state in states):
            query.verdicts.append(states)
        else:
            arm = arms() if "warm" in states or "cold" in states else {}
            tests.append(lambda s: arm.get(s.id) in states or any(_is(s, state, thresholds) for state in states))
    elif name == "category":
        categories = [one_of("category", choice, tuple(Category)) for choice in choices]
        tests.append(lambda session: session.category in categories)
    elif name == "type":
        types = [one_of("task type", choice, tuple(TaskType)) for choice in choices]
        tests.append(lambda session: session.task_type in types)
    elif name == "source":
        tests.append(lambda session: session.info.source.casefold() in choices)
    elif name in ("model", "cwd"):
        tests.append(lambda session: any(choice in getattr(session.info, name).casefold() for choice in choices))
    elif name == "since":
        start = _moment(value, now)
        tests.append(lambda session: session.info.started_at >= start)
    elif comparison := _COMPARISON.fullmatch(value):
        compare, bar = _OPERATORS[comparison[1]], float(comparison[2])
        tests.append(lambda session: session.score is not None and compare(session.score, bar))
    else:
        raise QueryError(f"score:{value} is not a comparison. Write it like score:>0.8.")


def _is(session: Session, state: str, thresholds: Thresholds) -> bool:
    if state == "successful":
        return session.tally.is_successful(thresholds)
    if state == "proficient":
        return session.tally.is_proficient(thresholds)
    return bool(getattr(session.tally, state)) if state in tuple(Verdict) else session.info.lineage == state


def _moment(value: str, now: float) -> float:
    if age := _AGE.fullmatch(value):
        return now - int(age[1]) * _SECONDS[age[2]]
    if value in ("today", "yesterday"):
        day = datetime.fromtimestamp(now - (_SECONDS["d"] if value == "yesterday" else 0))
        return day.replace(hour=0, minute=0, second=0, microsecond=0).timestamp()
    try:
        return datetime.fromisoformat(value.upper()).timestamp()
    except (ValueError, OverflowError, OSError) as error:
        raise QueryError(f"since:{value} is not an age or a date. Write since:7d or since:2026-01-31.") from error
