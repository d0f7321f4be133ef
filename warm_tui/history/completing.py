"""Help with a query that is still being typed."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import PurePath

from warm_tui.history.classify import Category, TaskType
from warm_tui.history.index.entries import Session
from warm_tui.history.query import FIELDS, STATES, QueryError, parse, terms

_FIXED = {
    "is": STATES,
    "category": tuple(Category),
    "type": tuple(TaskType),
    "since": ("7d", "30d", "1y", "today", "yesterday"),
    "score": (">0.8", "<0.5"),
}
_UNFINISHED = re.compile(r'(?:^|(?<=\s))-?(?:(?P<field>[A-Za-z]+):(?:[^\s",]*,)*)?(?P<start>[^\s",]*)$')


def _values(field: str, sessions: Sequence[Session], tools: Callable[[], Iterable[str]]) -> Iterable[str]:
    """The commonest first."""
    if field in _FIXED:
        return _FIXED[field]
    if field == "tool":
        return tools()
    if field not in ("source", "model", "cwd"):
        return ()
    counted = Counter(getattr(session.info, field) for session in sessions)
    values = [value for value, _ in counted.most_common()]
    if field == "cwd":
        values = [*(part for value in values for part in reversed(PurePath(value).parts[1:]) if part[1:]), *values]
    return values


def completions(text: str, sessions: Sequence[Session], tools: Callable[[], Iterable[str]]) -> tuple[str, list[str]]:
    """The start of the last term or value, and what it could become. `tools` is asked only for `tool:`."""
    if text.count('"') % 2 or not (last := _UNFINISHED.search(text)):
        return "", []
    field, start = (last["field"] or "").casefold(), last["start"]
    options = _values(field, sessions, tools) if field else [f"{name}:" for name in FIELDS]
    usable = (str(each) for each in options if each and not re.search(r'[\s,"]', each))
    return start, list(dict.fromkeys(each for each in usable if each.casefold().startswith(start.casefold())))


def readings(text: str, start: str, options: Sequence[str]) -> list[str]:
    """What a query may be meant as while its last term is unfinished, to be tried in turn until one finds something."""
    if not (text.strip() and (found := terms(text))) or text[-1].isspace():
        return [text.strip()]
    before = " ".join(found[:-1])
    completed = text.removesuffix(start) + options[0] if options and start else ""
    meant = [text, *filter(None, [completed]), *([before] if options or not _is_whole(found[-1]) else [])]
    return [each for each in dict.fromkeys(meant) if _is_whole(each)] or [text]


def _is_whole(text: str) -> bool:
    with suppress(QueryError):
        parse(text, 0)
        return True
    return False


def as_text_search(text: str) -> str:
    """The query with its plain words sought in all that was said or returned. It is "" if it has none."""
    with suppress(QueryError):
        wider = [f"text:{term}" if parse(term, 0).words else term for term in terms(text)]
        return " ".join(wider) if wider != terms(text) else ""
    return ""
