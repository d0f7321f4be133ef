"""A lesson: the one record that template files, frozen seeds, the plugin and the screens all hold."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from enum import StrEnum
from typing import Any

from ..checks.calls import Call
from ..checks.check import Check
from ..checks.evaluator import breaks
from ..checks.judge import Placed
from ..checks.signs import Sign
from .example import Example

ID_CHARS = 16
PERSONAL_RULE = "The operator has a private rule about this."


class Basis(StrEnum):
    """What a drafted remedy rests on: the operator's model, the votes of past sessions, or the error's own words."""

    MODEL = "model"
    VOTES = "votes"
    ERROR = "error"


@dataclass(frozen=True)
class WrittenIn:
    """The file at `path` that a lesson's rule comes from, with the id and the words of its instruction there.

    With `is_sent`, Hermes gives sessions those words itself. What `is_memory` is personal.
    """

    path: str
    instruction: str
    quote: str
    is_sent: bool = False
    is_memory: bool = False


@dataclass(frozen=True)
class Lesson:
    """A one-line rule against a mistake. Its `check` knows the calls that break it, and its `sign` the failed result.

    `sessions` had made the `mistake` when it was taught, and `source` is the ref
    of one of those calls. The `id` is given when it is first stored, and outlives every edit. A `pinned` lesson is
    never held out, and a `stop` never lets its call run. `extra` keeps a file's unknown keys.
    """

    rule: str
    sign: Sign = field(default_factory=Sign)
    example: Example | None = None
    sessions: int = 0
    source: str = ""
    extra: dict[str, Any] = field(default_factory=dict)
    id: str = ""
    check: Check = field(default_factory=Check)
    basis: Basis | None = None
    pinned: bool = False
    stop: bool = False
    mistake: str = ""
    written_in: WrittenIn | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "pinned", self.pinned or self.stop)

    @property
    def is_left_to_hermes(self) -> bool:
        """Whether no seed has the rule: Hermes sends it already, or alone decides who gets its memory."""
        return bool(self.written_in and (self.written_in.is_sent or self.written_in.is_memory))

    @property
    def is_personal(self) -> bool:
        return bool(self.written_in and self.written_in.is_memory)

    def for_a_chat(self) -> "Lesson":
        """Return it without any words from the memory, which Hermes may not have given that chat."""
        return replace(self, rule=PERSONAL_RULE, written_in=None) if self.is_personal else self

    def is_broken_by(self, call: Call) -> bool:
        """Return whether the call breaks it on its own, wherever it is made."""
        return breaks(call, self.check, as_typed=bool(self.sign))

    def placed(self, folders: Iterable[str] = ()) -> Placed:
        """Return its check for those folders. A lesson with a sign is about one spelling that fails."""
        return Placed(self.check, tuple(folders), as_typed=bool(self.sign))

    def data(self) -> dict[str, Any]:
        known = {
            "id": self.id,
            "rule": self.rule,
            "check": self.check.data() or None,
            "sign": asdict(self.sign),
            **{name: getattr(self, name) for name in ("pinned", "stop", "basis", "mistake", "sessions", "source")},
            "example": self.example.data() if self.example else None,
            **({"written_in": asdict(self.written_in)} if self.written_in else {}),
        }
        return known | {key: value for key, value in self.extra.items() if key not in known}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> "Lesson":
        """For what `data` wrote into the ledger. A file, which people edit, is checked as it is read."""
        given = {each.name: value for each in fields(cls) if (value := data.get(each.name)) is not None}
        kinds = {"sign": Sign, "example": Example, "written_in": WrittenIn}
        parts = {name: kind(**given[name]) for name, kind in kinds.items() if name in given}
        given |= parts | {"check": Check.from_data(data.get("check"))}
        return cls(**given)


def first_id(rule: str, sign: Sign) -> str:
    """Ledger format 1 knew a lesson by this, so a lesson of that time keeps its counts."""
    return hashlib.sha256(json.dumps([sign.tool, sign.text, rule]).encode()).hexdigest()[:ID_CHARS]


def broken_by(lessons: Iterable[Lesson], tool: str, arguments: Mapping[str, Any] | None) -> list[Lesson]:
    """Return those that the call breaks on its own."""
    call = Call(tool, arguments)
    return [lesson for lesson in lessons if lesson.is_broken_by(call)]
