"""A lesson: the one record that template files, frozen seeds, the plugin and the screens all hold."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, fields
from enum import StrEnum
from typing import Any

from ..checks.cues import Call, Cue
from ..checks.signs import Sign
from .example import Example

ID_CHARS = 16


class Basis(StrEnum):
    """What a drafted remedy rests on: the operator's model, the votes of past sessions, or the error's own words."""

    MODEL = "model"
    VOTES = "votes"
    ERROR = "error"


@dataclass(frozen=True)
class Lesson:
    """A one-line rule against a mistake. Its `cue` knows the call, and its `sign` the failed result.

    `use` has the words of the right way. `sessions` had made the `mistake` when it was taught, and `source` is the ref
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
    cue: Cue = field(default_factory=Cue)
    use: str = ""
    basis: Basis | None = None
    pinned: bool = False
    stop: bool = False
    mistake: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "pinned", self.pinned or self.stop)

    def is_broken_by(self, call: Call) -> bool:
        return call.bears(self.cue, self.use)

    def data(self) -> dict[str, Any]:
        known = {
            "id": self.id,
            "rule": self.rule,
            "cue": asdict(self.cue) if self.cue else None,
            "use": self.use,
            "sign": asdict(self.sign),
            **{name: getattr(self, name) for name in ("pinned", "stop", "basis", "mistake", "sessions", "source")},
            "example": self.example.data() if self.example else None,
        }
        return known | {key: value for key, value in self.extra.items() if key not in known}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> "Lesson":
        """For what `data` wrote into the ledger. A file, which people edit, is checked as it is read."""
        given = {each.name: value for each in fields(cls) if (value := data.get(each.name)) is not None}
        parts = {"sign": Sign, "cue": Cue, "example": Example}
        return cls(**given | {name: kind(**given[name]) for name, kind in parts.items() if name in given})


def first_id(rule: str, sign: Sign) -> str:
    """Ledger format 1 knew a lesson by this, so a lesson of that time keeps its counts."""
    return hashlib.sha256(json.dumps([sign.tool, sign.text, rule]).encode()).hexdigest()[:ID_CHARS]


def broken_by(lessons: Iterable[Lesson], tool: str, arguments: Mapping[str, Any] | None) -> list[Lesson]:
    """Those whose cue the call bears."""
    call = Call(tool, arguments)
    return [lesson for lesson in lessons if lesson.is_broken_by(call)]
