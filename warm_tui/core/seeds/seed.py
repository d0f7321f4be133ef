"""A frozen seed: all the text that a template sends, in no provider's format yet."""

import hashlib
import json
import re
from collections.abc import Iterable
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

from .example import Example
from .lesson import Lesson

MAX_SEED_TOKENS = 8000
# Text of this many characters is past that limit whatever it says.
SURELY_TOO_LONG = 20 * MAX_SEED_TOKENS
TOKENS_PER_MESSAGE = 4
CALL_ID_LENGTH = 9

_PIECE = re.compile(r"[A-Za-z]{1,7}|\d{1,3}|[!-/:-@\[-`{-~]{1,2}|\n+| {2,16}|[^\x00-\x7f]")
# A first word that names a tool, such as web_search, and no program, such as pg_dump.
_TOOL = re.compile(r"(?!pg_)[a-z]+_[\w-]+|patch|process|cronjob|memory|todo|clarify")


def estimate_tokens(text: str) -> int:
    """A rough count that needs no vocabulary. Always show it with a "~"."""
    return len(_PIECE.findall(text))


class Shot(NamedTuple):
    """One example as it is sent. One that `follows` is a further step of the one before, under the same request."""

    call_id: str
    intent: str
    tool: str
    arguments: dict[str, Any]
    result: str
    closing: str
    follows: bool = False

    @property
    def arguments_json(self) -> str:
        return json.dumps(self.arguments, ensure_ascii=False, separators=(",", ":"))

    @property
    def tokens(self) -> int:
        texts = (self.intent, self.tool + self.arguments_json + self.call_id, self.result + self.call_id, self.closing)
        return sum(estimate_tokens(text) + TOKENS_PER_MESSAGE for text in texts)


_Step = TypeVar("_Step", Shot, Example)


class Content(NamedTuple):
    """What a seed is made from. `shots` are the examples that belong to no lesson."""

    lessons: tuple[Lesson, ...] = ()
    guidance: str = ""
    shots: tuple[Shot, ...] = ()


class Seed(NamedTuple):
    """`opening` and `shots` are all that is sent. Only a seed with lessons has `content`."""

    opening: str
    shots: tuple[Shot, ...]
    content: Content | None = None

    @property
    def lessons(self) -> tuple[Lesson, ...]:
        """Most recurrent first. Some are in the opening, and the others wait for their sign or their check."""
        return self.content.lessons if self.content else ()

    @property
    def tokens(self) -> int:
        between_steps = [
            text for last, shot in pairwise(self.shots) if shot.follows for text in (last.closing, shot.intent)
        ]
        unsent = sum(estimate_tokens(text) + TOKENS_PER_MESSAGE for text in between_steps)
        return estimate_tokens(self.opening) + sum(shot.tokens for shot in self.shots) - unsent

    def dumps(self) -> str:
        data = {"opening": self.opening, **_shots_data(self.shots)}
        if self.content:
            lessons = [lesson.data() | _for_a_running_copy(lesson) for lesson in self.content.lessons]
            data["made_of"] = {"lessons": lessons, "guidance": self.content.guidance, **_shots_data(self.content.shots)}
        return json.dumps(data)

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.dumps().encode()).hexdigest()[:20]

    @classmethod
    def loads(cls, text: str) -> "Seed":
        data = json.loads(text)
        content = None
        if stored := data.get("made_of") if isinstance(data, dict) else None:
            content = Content(tuple(map(Lesson.from_data, stored["lessons"])), stored["guidance"], _shots_from(stored))
        return cls(data["opening"], _shots_from(data), content)


def _shot_data(shot: Shot) -> dict[str, Any]:
    return {name: value for name, value in shot._asdict().items() if name != "follows"}


def _shots_data(shots: tuple[Shot, ...]) -> dict[str, Any]:
    following = [position for position, shot in enumerate(shots) if shot.follows]
    return {"examples": [_shot_data(shot) for shot in shots]} | ({"following": following} if following else {})


def _shots_from(data: dict[str, Any]) -> tuple[Shot, ...]:
    shots = data["examples"]
    return tuple(Shot(**shot, follows=position in data.get("following", ())) for position, shot in enumerate(shots))


def _for_a_running_copy(lesson: Lesson) -> dict[str, Any]:
    """A gateway keeps the plugin that it loaded through an upgrade, and the last release knows a stop by its cue."""
    if not (lesson.stop and lesson.check.avoid):
        return {}
    first, _, rest = (words := lesson.check.avoid[0]).partition(" ")
    cue = {"tool": first, "words": rest} if _TOOL.fullmatch(first) else {"tool": "terminal", "words": words}
    return {"cue": cue, "use": next(iter(lesson.check.use), "")}


def with_fresh_ids(shots: Iterable[Shot]) -> tuple[Shot, ...]:
    """Ids come from position and content, so they are unique in a seed and the same on every request."""
    fresh = []
    for position, shot in enumerate(shots):
        digest = hashlib.sha256(f"{position} {shot.tool} {shot.arguments_json}".encode()).hexdigest()
        fresh.append(shot._replace(call_id=f"w{position:03x}{digest}"[:CALL_ID_LENGTH]))
    return tuple(fresh)


def examples_in(steps: Iterable[_Step]) -> list[list[_Step]]:
    """Each example's steps."""
    examples: list[list[_Step]] = []
    for step in steps:
        if step.follows and examples:
            examples[-1].append(step)
        else:
            examples.append([step])
    return examples
