"""Lines that name a path which calls keep failing to find. No model is needed for these."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from warm_tui.core.cancelling import IsCancelled
from warm_tui.history.browser import Browser
from warm_tui.history.failures.records import PATH
from warm_tui.history.index.entries import Session
from warm_tui.history.verdicts.outcome import OK
from warm_tui.instructions import finding
from warm_tui.instructions.finding import Found
from warm_tui.instructions.sources import Sources
from warm_tui.instructions.wording import key_of

FEWEST_SESSIONS = 2
# docs/setup.md or src/api, and a file's name alone if it stands in backticks
_NAMED_PATH = re.compile(r"(?<![\w/:.~$-])(?:\./)?(~?/?[\w.@-]+(?:/[\w.@-]*\w)+)|`([\w-]+\.[a-z]{1,5})`")


class MissingPath(NamedTuple):
    """`calls` has each session, newest first, with the positions of its calls that failed to find the path."""

    found: Found
    path: str
    calls: list[tuple[Session, list[int]]]


def every(
    browser: Browser, sources: Sources, known: Collection[Found], cancelled: IsCancelled
) -> Iterator[MissingPath]:
    """Each is told of the `known` instruction that names it, or else of its line."""
    lines = {
        (file.source, match[1] or match[2]): (file, line)
        for file in sources.files
        if file.today or (file.versions and not file.versions[0].sent.is_guess)
        for line in reversed(file.wordings[0].lines)
        if "/" in line or "`" in line
        for match in _NAMED_PATH.finditer(line)
        if not _exists(file.source.folder, match[1] or match[2])
    }
    failures = browser.failures(sources.sessions, cancelled) if lines else []
    misses = [(session, each) for session, own in failures for each in own if each.cause.kind == PATH]
    missed_names = {name for _, each in misses for name in each.cause.culprit.split("/")}
    for (_, path), (file, line) in lines.items():
        if os.path.basename(path) not in missed_names:
            continue
        from warm_tui.templates.cleaning.masking import for_a_model  # It is slow to load, and seldom needed.

        quote, ending = for_a_model(line.strip(), browser.workspace.secrets()), path.lstrip("~/")
        alike = (each for each in known if each.file is file and each.line and path in each.quote)
        found = next(alike, None) or finding.locate(sources, file, key_of(quote), quote)
        calls: dict[Session, list[int]] = {}
        for session, each in misses:
            if session.id in found.readers and f"/{ending}/" in f"/{each.cause.culprit}/":
                calls.setdefault(session, []).append(each.position)
        if found.line and len(calls) >= FEWEST_SESSIONS:
            since = list(calls)[FEWEST_SESSIONS - 1].info.started_at
            later = [each.session for each in found.readers.values() if each.session.info.started_at >= since]
            if not _was_found(browser, ending, later):
                yield MissingPath(found, path, list(calls.items()))


def _exists(folder: str, path: str) -> bool:
    whole = os.path.join(folder, os.path.expanduser(path))
    return os.path.isabs(whole) and os.path.exists(whole)


def _was_found(browser: Browser, path: str, sessions: Sequence[Session]) -> bool:
    """Return whether a call that names the path worked. Then the others only looked in the wrong place."""
    calls = (call for _, pairs in browser.scan(sessions) for call in pairs.calls())
    return any(call.verdict is OK and path in call.subject for call in calls)
