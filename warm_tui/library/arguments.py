"""Check what a caller gives, and open what it names."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any

from warm_tui.core.errors import WarmError
from warm_tui.core.sessions.selection import Wanted
from warm_tui.history.browser import Browser
from warm_tui.templates import fileformat
from warm_tui.templates.model import Example, Lesson, Template, parse_tags
from warm_tui.warming import provisions
from warm_tui.workspace import PathLike, Workspace

Messages = Iterable[Mapping[str, Any]]


def checked_messages(messages: Messages) -> list[Any]:
    listed = (
        list(messages) if isinstance(messages, Iterable) and not isinstance(messages, (str, bytes, Mapping)) else None
    )
    if listed is None or not all(isinstance(message, Mapping) or hasattr(message, "model_dump") for message in listed):
        raise WarmError("messages must be a list of dicts, each with a role, as the OpenAI API takes them.")
    return listed


def checked_text(value: object, what: str) -> str:
    if value is not None and not isinstance(value, (str, int)):
        raise WarmError(f"{what} must be text, not a {type(value).__name__}.")
    return "" if value is None else str(value)


def checked_path(value: object, what: str) -> str:
    return checked_text(os.fspath(value) if isinstance(value, os.PathLike) else value, what)


def checked_paths(given: Iterable[PathLike] | PathLike, what: str) -> list[str]:
    """Return the paths as texts. One path stands for a list of one."""
    several = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return [checked_path(each, what) for each in several]


def checked_filters(name: str, category: str, task_type: str, tags: Iterable[str], hint: str = "") -> Wanted:
    texts = (checked_text(name, "name"), checked_text(category, "category"), checked_text(task_type, "task_type"))
    return provisions.wanted(*texts, parse_tags(tags or ()), checked_text(hint, "task_hint"))


def checked_template(template: Template) -> Template:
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
def opened_history(home: PathLike | None, db: PathLike | None, if_any: bool = False) -> Iterator[Browser]:
    """Open a history, brought up to date. With `if_any`, a home in which Hermes has had no session will do."""
    with closing(Browser(Workspace.open(home, db=db))) as browser:
        if db or not if_any or browser.workspace.database.exists():
            browser.refresh()
        yield browser


def checked_limit(limit: int) -> int | None:
    if type(limit) is not int or limit < 0:
        raise WarmError("limit must be a whole number. 0 means all.")
    return limit or None
