"""Choose the passages that no model has been asked about, and pack them into requests. Nothing is asked yet."""

import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files

from warm_tui.core.seeds.seed import estimate_tokens
from warm_tui.hermes.model import Route
from warm_tui.hermes.prompts import Kind
from warm_tui.history.browser import Browser
from warm_tui.history.index.entries import AUDIT_MARK, Session
from warm_tui.instructions.sources import File, Sources, sessions_in
from warm_tui.instructions.wording import Passage
from warm_tui.lessons.model.secrets import masker_for
from warm_tui.lessons.model.sending import Choices, LeftOut, Watcher, sendable
from warm_tui.templates.cleaning.masking import masked

_WHAT = {Kind.PROJECT: "a project's {}", Kind.MEMORY: "the agent's memory, {}", Kind.SOUL: "the agent's own {}"}


@dataclass(frozen=True)
class Request:
    """Cleaned passages of one file, or pieces of a long one. It `completes` the passages with these keys."""

    file: File
    parts: Sequence[Passage]
    completes: Sequence[str] = ()

    @property
    def body(self) -> str:
        return "\n\n".join(part.text for part in self.parts)

    @property
    def text(self) -> str:
        source = self.file.source
        what = _WHAT[source.kind].format(os.path.basename(source.path))
        return f"{opening()}\n\n===== The text: {what} =====\n{self.body}\n===== End =====\nNow give the JSON array.\n"

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.text)


@cache
def opening() -> str:
    """Return what every request starts with."""
    checks = files("warm_tui.lessons.model").joinpath("checks.txt").read_text("utf-8").strip()
    own = files(__package__).joinpath("request.txt").read_text("utf-8").strip()
    return f"{AUDIT_MARK}\n\n{own.replace('{checks}', checks)}"


def requests_for(
    browser: Browser, found: Sources, route: Route, choices: Choices, watcher: Watcher
) -> tuple[list[Request], LeftOut]:
    """Return the requests, and the sessions on whose account some text is kept back."""
    done, chosen, kept_back = set(() if choices.again else found.stored.asked), [], dict[str, Session]()
    # The memory is written from conversations, so it follows the rule for chats too. The other files are not.
    for_memory, for_files = (
        {each.id for each in sendable(browser, found.sessions, route, own)[0]}
        for own in (choices, replace(choices, include_chats=True))
    )
    for file in found.files:
        allowed, passages = for_memory if file.source.kind is Kind.MEMORY else for_files, []
        for passage in file.not_asked(done):
            if barring := _barring(file, passage, found.sessions, allowed):
                kept_back |= {each.id: each for each in barring}
            else:
                passages.append(passage)
                done.add(passage.key)
        chosen += [(file, passages)] if passages else []
    left_out = sendable(browser, list(kept_back.values()), route, choices)[1]
    if not chosen:
        return [], left_out
    # A secret that a session or another passage names may stand bare in this one.
    masker = masker_for(browser, watcher)
    for passage in dict.fromkeys(each for file in found.files for text in file.wordings for each in text.passages):
        masker.learn_typed(passage.text)
    requests: list[Request] = []
    for file, passages in chosen:
        watcher.report(f"Cleaning {os.path.basename(file.source.path)}…")
        parts = [each._replace(text=masked(masker.typed(each.text))) for each in passages]
        requests += _packed(file, parts, browser.workspace.thresholds.request_tokens)
    return requests, left_out


def _barring(file: File, passage: Passage, sessions: list[Session], allowed: Collection[str]) -> list[Session]:
    """Return the sessions on whose account a passage must not be sent.

    It may go if an allowed session had it, or would have. An entry of the memory that none had may come from any.
    """
    if file.source.given or len(allowed) == len(sessions):
        return []
    having = (each for each in file.versions if any(own.key == passage.key for own in each.wording.passages))
    audience = [reader.session for version in having for reader in version.readers]
    if not audience and file.source.kind is Kind.MEMORY:
        return [each for each in sessions if each.id not in allowed]
    audience = audience or (list(sessions_in(file.source.folder, sessions)) if file.source.folder else sessions)
    return [] if any(each.id in allowed for each in audience) else audience


def _packed(file: File, parts: Sequence[Passage], budget: int) -> Iterator[Request]:
    room = budget - Request(file, []).tokens
    packed: list[list[Passage]] = []
    left = 0
    for piece in (piece for part in parts for piece in _pieces(part, room)):
        if (tokens := estimate_tokens(piece.text) + 1) > left:
            packed.append([])
            left = room
        packed[-1].append(piece)
        left -= tokens
    last_in = {part.key: number for number, own in enumerate(packed) for part in own}
    for number, own in enumerate(packed):
        yield Request(file, own, [key for key, last in last_in.items() if last == number])


def _pieces(part: Passage, room: int) -> list[Passage]:
    """Halve a part, at the end of a line where it has one, until each piece fits."""
    if estimate_tokens(text := part.text) < room:
        return [part]
    middle = text.rfind("\n", len(text) // 4, len(text) // 2) + 1 or len(text) // 2
    return [piece for half in (text[:middle], text[middle:]) for piece in _pieces(part._replace(text=half), room)]
