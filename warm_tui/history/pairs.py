"""A pair in full, with its verdict and the words around it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

from warm_tui.core.notes import is_summary
from warm_tui.core.shell.steps import command_in
from warm_tui.hermes.calls import parse_arguments
from warm_tui.hermes.content import readable_text
from warm_tui.hermes.envelope import Envelope, unwrap
from warm_tui.hermes.tools import subject
from warm_tui.history.classify import call_kind
from warm_tui.history.objections import Made
from warm_tui.history.verdicts.outcome import Verdict

EARLIER_PAIRS = 60


@dataclass(frozen=True)
class Pair:
    """`direct` means that this was the only call made for its request. `said` is the assistant's text before it.

    `earlier` reads the pairs just before this one. `folder` is where its session started, and `secrets` has the
    values in its home's .env. `shares_turn` means that the assistant made other calls in the same message.
    `objected_to` is set only where a whole conversation was read. `later` gives the rest of its request's calls.
    """

    tool: str
    stored_arguments: str
    result: bytes | None
    verdict: Verdict
    reason: str
    ref: str = ""
    request: str = ""
    said: str = ""
    then_said: str = ""
    direct: bool = False
    earlier: Callable[[], Sequence["Pair"]] = field(default=tuple, compare=False, repr=False)
    folder: str = ""
    secrets: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)
    shares_turn: bool = False
    objected_to: bool = False
    later: Callable[[], Iterable[Made]] = field(default=tuple, compare=False, repr=False)

    @cached_property
    def arguments(self) -> dict[str, Any] | None:
        return parse_arguments(self.stored_arguments)

    @cached_property
    def envelope(self) -> Envelope:
        return unwrap(self.result or b"")

    @cached_property
    def subject(self) -> str:
        return subject(self.tool, self.arguments, self.stored_arguments)

    @property
    def whole_subject(self) -> str:
        """A command in full."""
        return command_in(self.tool, self.arguments) or self.subject

    @property
    def kind(self) -> str:
        return call_kind(self.tool, self.arguments)


def make_ref(session_id: str, message_id: int, slot: int) -> str:
    return f"{session_id}:{message_id}:{slot}"


def assistant_words(content: bytes | None) -> str:
    text = readable_text(content).strip()
    return "" if is_summary(text) else text


def in_sequence(pairs: Sequence[Pair]) -> list[Pair]:
    """Each knowing of those before it."""

    def before(position: int) -> Sequence[Pair]:
        return pairs[max(0, position - EARLIER_PAIRS) : position]

    return [replace(pair, earlier=partial(before, position)) for position, pair in enumerate(pairs)]
