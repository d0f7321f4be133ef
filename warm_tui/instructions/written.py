"""What the operator's files say today, for drafts to be compared with."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import partial

from warm_tui.core.cancelling import IsCancelled
from warm_tui.core.checks.check import Check
from warm_tui.hermes.prompts import Kind
from warm_tui.history.browser import Browser
from warm_tui.instructions import finding, record, sources
from warm_tui.instructions.finding import Found
from warm_tui.instructions.sources import Sources
from warm_tui.instructions.wording import as_a_rule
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
    is_memory: bool


def every(browser: Browser) -> list[Written]:
    """Return them, cleaned. Until there has been an audit, only today's files are read, which is quick."""

    def written(found: Found) -> Written:
        rule, source = for_a_model(as_a_rule(found.quote), secrets), found.file.source
        check = Check.from_data(found.check)
        return Written(found.id or None, rule, check, source.path, source.folders, source.kind is Kind.MEMORY)

    secrets = browser.workspace.secrets()
    gather = partial(sources.gather, browser, with_prompts=bool(record.stamp(browser.workspace.home)))
    return sources.cached(browser, "written", lambda found: list(map(written, _current(found))), list[Written], gather)


def told_to(browser: Browser, session_ids: Collection[str], cancelled: IsCancelled) -> list[str]:
    """Return the words, not yet cleaned, of those that any of these sessions was told, the checked ones first."""
    told = [each for each in _current(sources.gather(browser, cancelled)) if each.readers.keys() & session_ids]
    return list(dict.fromkeys(as_a_rule(each.quote) for each in sorted(told, key=lambda each: not each.check)))


def _current(gathered: Sources) -> Iterator[Found]:
    asked, dismissed = set(gathered.stored.asked), gathered.stored.dismissed
    yield from (each for each in finding.every(gathered).values() if each.line and each.id not in dismissed)
    for file in gathered.files:
        new = (each for each in file.not_asked(asked) if each.key not in asked)
        for line in (line for passage in new for line in passage.text.split("\n")):
            if len(line) <= LINE_CHARS and _DIRECTS.search(line) and as_a_rule(line) and line in file.wordings[0].text:
                yield finding.locate(gathered, file, "", line)._replace(id="")
