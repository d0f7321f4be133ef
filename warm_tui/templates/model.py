"""A template, with its lessons and examples."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

from warm_tui.core.display import one_line
from warm_tui.core.errors import WarmError
from warm_tui.core.folders import absolute
from warm_tui.core.seeds.example import Example as Example
from warm_tui.core.seeds.lesson import Lesson as Lesson
from warm_tui.history.classify import Category, TaskType, call_kind, category, task_type

MAX_EXAMPLES = 200
MAX_LESSONS = 200
MAX_NAME_CHARS = 60
MAX_NESTING = 100
ADVISED_EXAMPLES = range(3, 6)
MANY_EXAMPLES = 10

_NAME = re.compile(r"\w(?:[\w .+-]*[\w+-])?")
_RESERVED_ON_WINDOWS = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?", re.IGNORECASE)


class Status(StrEnum):
    ACTIVE = "active"
    DRAFT = "draft"
    ARCHIVED = "archived"


class Origin(StrEnum):
    """`captured` examples were suggested from one session, and `mined` ones from many."""

    PICKED = "picked"
    CAPTURED = "captured"
    MINED = "mined"
    IMPORTED = "imported"
    AGENT = "agent"


class Scope(StrEnum):
    """Which sessions get a template under `auto`: all, those that start in its folders, or those that it fits."""

    ALWAYS = "always"
    FOLDERS = "folders"
    FIT = "fit"


def timestamp(at: float | None = None) -> str:
    return (datetime.now(UTC) if at is None else datetime.fromtimestamp(at, UTC)).isoformat()


@dataclass(frozen=True)
class Template:
    """`score` is the mean of the source sessions'. `created_at` tells a template from another of the same name.

    A chat gets only its rules, unless it is open to `chats`.
    """

    name: str
    examples: tuple[Example, ...] = ()
    description: str = ""
    guidance: str = ""
    tags: tuple[str, ...] = ()
    category: Category = Category.GENERAL
    task_type: TaskType = TaskType.MIXED
    status: Status = Status.ACTIVE
    origin: Origin = Origin.PICKED
    revision: int = 1
    source_sessions: tuple[str, ...] = ()
    score: float | None = None
    created_at: str = field(default_factory=timestamp)
    extra: dict[str, Any] = field(default_factory=dict)
    lessons: tuple[Lesson, ...] = ()
    scope: Scope = Scope.FIT
    folders: tuple[str, ...] = ()
    kept: tuple[str, ...] = ()
    chats: bool = False

    @property
    def every_example(self) -> tuple[Example, ...]:
        """Those of its lessons too."""
        return (*self.examples, *(lesson.example for lesson in self.lessons if lesson.example))

    @property
    def is_empty(self) -> bool:
        return not (self.examples or self.lessons or self.guidance.strip())


def classes_of(examples: Iterable[Example]) -> tuple[Category, TaskType]:
    kinds = "".join(call_kind(example.tool, example.arguments) for example in examples)
    return category(kinds), task_type(kinds)


def parse_tags(tags: str | Iterable[str]) -> tuple[str, ...]:
    parts = tags.split(",") if isinstance(tags, str) else tags
    return tuple(dict.fromkeys(filter(None, (" ".join(str(tag).split()) for tag in parts))))


def check_name(name: str) -> str:
    """A name is also a file's name, on any system."""
    if not name:
        raise WarmError("A template needs a name, such as fix-tests.")
    if len(name) > MAX_NAME_CHARS or not _NAME.fullmatch(name) or _RESERVED_ON_WINDOWS.fullmatch(name):
        raise WarmError(
            f"'{one_line(name, 70)}' cannot name a template. Use up to {MAX_NAME_CHARS} letters, digits, dashes and"
            " underscores, such as fix-tests."
        )
    try:
        os.fsencode(name)
    except UnicodeError as error:
        raise WarmError(f"This locale cannot name a file {name}. Use a UTF-8 locale, or an ASCII name.") from error
    return name


def name_from(text: str, fallback: str = "template") -> str:
    """A valid name made of a text's first words."""
    name = "-".join(re.findall(r"\w+", text[:200].lower())[:5])[:40].strip("-")
    return name if name and not _RESERVED_ON_WINDOWS.fullmatch(name) else fallback


def scoped(scope: Scope, folders: Iterable[str]) -> dict[str, Any]:
    """A template's fields for a scope. A folder is kept in full, since sessions start anywhere."""
    named = [absolute(each) for each in folders] if scope is Scope.FOLDERS else []
    if scope is Scope.FOLDERS and not named:
        raise WarmError("The scope folders needs at least one folder.")
    return {"scope": scope, "folders": tuple(dict.fromkeys(named))}


def too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_NESTING):
        level = [
            item
            for held in level
            if isinstance(held, (dict, list))
            for item in (held.values() if isinstance(held, dict) else held)
        ]
        if not level:
            return False
    return True
