"""A frozen seed: all the text that a template sends, in no provider's format yet."""

import hashlib
import json
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

MAX_SEED_TOKENS = 8000
TOKENS_PER_MESSAGE = 4
CALL_ID_LENGTH = 9

_PIECE = re.compile(r"[A-Za-z]{1,7}|\d{1,3}|[!-/:-@\[-`{-~]{1,2}|\n+| {2,16}|[^\x00-\x7f]")


def estimate_tokens(text: str) -> int:
    """A rough count that needs no vocabulary. Always show it with a "~"."""
    return len(_PIECE.findall(text))


class Shot(NamedTuple):
    """One example as it is sent."""

    call_id: str
    intent: str
    tool: str
    arguments: dict[str, Any]
    result: str
    closing: str

    @property
    def arguments_json(self) -> str:
        return json.dumps(self.arguments, ensure_ascii=False, separators=(",", ":"))

    @property
    def tokens(self) -> int:
        texts = (self.intent, self.tool + self.arguments_json + self.call_id, self.result + self.call_id, self.closing)
        return sum(estimate_tokens(text) + TOKENS_PER_MESSAGE for text in texts)


class Seed(NamedTuple):
    opening: str
    shots: tuple[Shot, ...]

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.opening) + sum(shot.tokens for shot in self.shots)

    def dumps(self) -> str:
        return json.dumps({"opening": self.opening, "examples": [shot._asdict() for shot in self.shots]})

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.dumps().encode()).hexdigest()[:20]

    @classmethod
    def loads(cls, text: str) -> "Seed":
        data = json.loads(text)
        return cls(data["opening"], tuple(Shot(**shot) for shot in data["examples"]))


def with_fresh_ids(shots: Iterable[Shot]) -> tuple[Shot, ...]:
    """Ids come from position and content, so they are unique in a seed and the same on every request."""
    fresh = []
    for position, shot in enumerate(shots):
        digest = hashlib.sha256(f"{position} {shot.tool} {shot.arguments_json}".encode()).hexdigest()
        fresh.append(shot._replace(call_id=f"w{position:03x}{digest}"[:CALL_ID_LENGTH]))
    return tuple(fresh)
