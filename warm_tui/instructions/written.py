"""What the operator's files say today, for drafts to be compared with."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from warm_tui.core.cancelling import IsCancelled, never
from warm_tui.core.checks.check import Check
from warm_tui.history.browser import Browser
from warm_tui.instructions import caching, finding, record, sources
from warm_tui.instructions.finding import Found
from warm_tui.instructions.record import Record
from warm_tui.instructions.sources import Sources
from warm_tui.instructions.wording import as_a_rule, key_of
from warm_tui.templates.cleaning.masking import for_a_model

LINE_CHARS = 300
_DIRECTS = re.compile(r"(?i)\b(?:never|always|must|not|don.t|avoid|prefers?|uses?|run|before|only|instead)\b")


@dataclass(frozen=True)
class Written:
    """An instruction that an audit found or, with no `id`, a line that reads like one in a text not yet audited."""

    id: str | None
    rule: str
    check: Check
    source: str
    folders: tuple[str, ...]


def every(browser: Browser) -> list[Written]:
    """Return them, cleaned. Until there has been an audit, only today's files are read, which is quick."""
    secrets, is_audited = browser.workspace.secrets(), record.path_of(browser.workspace.home).exists()

    def make(gathered: Sources, stored: Record) -> list[Written]:
        return [
            Written(own_id, for_a_model(rule, secrets), Check.from_data(each.check), each.source.path, each.folders)
            for each, own_id in _current(gathered, stored)
            if (rule := as_a_rule(each.quote))
        ]

    return caching.cached(browser, "written", make, list[Written], never, with_prompts=is_audited)


def told_to(browser: Browser, session_ids: Collection[str], cancelled: IsCancelled) -> list[str]:
    """Return the words, not yet cleaned, of those that any of these sessions was told, the checked ones first."""
    stored = record.load(browser.workspace.home)
    gathered = sources.gather(browser, stored.files, cancelled)
    told = [each for each, _ in _current(gathered, stored) if any(name in session_ids for name in each.readers)]
    return list(dict.fromkeys(as_a_rule(each.quote) for each in sorted(told, key=lambda each: not each.check)))


def _current(gathered: Sources, stored: Record) -> Iterator[tuple[Found, str | None]]:
    """Yield each with its id, if an audit found it."""
    yield from (
        (each, each.id) for each in finding.every(gathered, stored) if each.line and each.id not in stored.dismissed
    )
    for file in gathered.files:
        for passage in sources.not_asked(file, set(stored.asked)):
            for line in passage.text.split("\n") if passage.key not in stored.asked else ():
                if len(line) <= LINE_CHARS and _DIRECTS.search(line) and file.wordings[0].line_of(line):
                    yield finding.locate(file, key_of(line), line, gathered.sessions, stored), None
