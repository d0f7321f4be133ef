"""An example: a pair that was copied into a template."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any


class Verdict(StrEnum):
    OK = "ok"
    FAILED = "failed"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Example:
    """`source` is the pair's ref, and `replaced` says what cleaning changed. `extra` keeps a file's unknown keys.

    `overruled` means that the verdict stands whatever the trimmed result seems to say. `request` is what the
    user had asked for: it is never sent, and tells which sessions the template fits. An example that `follows` is a
    further step of the one before. `kept` has the digests of values that the operator chose not to have cleaned.

    With `intent_as_typed`, the intent is the whole of the user's turn, whatever steps follow. `work_before` names
    the last call before it, under the same request, that changed something, and `work_before_source` is its ref.
    `work_after` names the request's last try at a change, if that came after it.
    """

    tool: str
    arguments: dict[str, Any] = field(default_factory=dict)
    result: str = ""
    intent: str = ""
    verdict: Verdict = Verdict.OK
    source: str = ""
    replaced: tuple[str, ...] = ()
    overruled: bool = False
    extra: dict[str, Any] = field(default_factory=dict)
    request: str = ""
    follows: bool = False
    kept: tuple[str, ...] = ()
    intent_as_typed: bool = False
    work_before: str = ""
    work_before_source: str = ""
    work_after: str = ""

    @property
    def session_id(self) -> str:
        return self.source.rsplit(":", 2)[0] if self.source.count(":") >= 2 else ""

    def data(self) -> dict[str, Any]:
        always = ("intent", "tool", "arguments", "result", "verdict", "overruled", "source", "replaced")
        known = {key: getattr(self, key) for key in always}
        if_set = ("request", "follows", "kept", "intent_as_typed", "work_before", "work_before_source", "work_after")
        known |= {key: value for key in if_set if (value := getattr(self, key))}
        return known | {key: value for key, value in self.extra.items() if key not in known}
