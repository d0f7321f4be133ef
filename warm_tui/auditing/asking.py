"""An audit: ask a model for the instructions in each text, and keep those that the text really holds."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from warm_tui.auditing import planning, undelivered
from warm_tui.auditing.planning import Request
from warm_tui.auditing.undelivered import Undelivered
from warm_tui.core.checks.advised import allowing_what_is_advised
from warm_tui.core.checks.calls import SHELL
from warm_tui.core.display import plural
from warm_tui.core.errors import WarmError
from warm_tui.core.folders import absolute
from warm_tui.hermes.model import Model, Route
from warm_tui.hermes.prompts import Kind
from warm_tui.history.browser import Browser
from warm_tui.instructions import record, sources
from warm_tui.instructions.record import Answer, CheckData, Record, Source
from warm_tui.instructions.wording import Wording, key_of, words_of
from warm_tui.lessons import wording
from warm_tui.lessons.model import arrays
from warm_tui.lessons.model.sending import AllLeftOutError, Choices, Plan, Planner, Watcher
from warm_tui.templates.cleaning.cleaner import clean_excerpt
from warm_tui.templates.cleaning.invisible import visible
from warm_tui.workspace import Workspace

QUOTE_CHARS = 1000
FILES_NAMED = 6

# Run `make`, never `make clean`.
_FORBIDS = re.compile(r"(?i)\b(?:no|not|never|avoid|instead|rather|only|unless|except)\b|n['’]t\b|[❌✗]")


@dataclass(frozen=True)
class Dropped:
    """`why` follows "it"."""

    quote: str
    why: str


@dataclass
class Audited:
    """`requests` were answered, and `kept` instructions were found in them. One whose check was dropped is kept too."""

    requests: int = 0
    kept: int = 0
    dropped: list[Dropped] = field(default_factory=list)
    undelivered: list[Undelivered] = field(default_factory=list)

    def __str__(self) -> str:
        if not self.requests:
            return "There is nothing new to ask about."
        return f"Found {plural(self.kept, 'instruction')} with {plural(self.requests, 'request')}."


def planner(browser: Browser, names: Sequence[str] = (), folder: str = "") -> Planner[Audited]:
    """Return what plans an audit of the named files, or with none, of all that Hermes loads.

    Named files apply in `folder`, by default their own. With none named, it narrows the audit to that folder.
    """
    home = browser.workspace.home
    named = [_named(home, absolute(name), folder) for name in names]

    def plan(route: Route, choices: Choices, watcher: Watcher) -> Plan[Audited]:
        watcher.report("Reading what each session was told…")
        found = sources.gather(browser, watcher.cancelled, folder, named)
        files = [each for each in found.files if (each.source in named if named else each.applies_in(folder))]
        requests, left_out = planning.requests_for(browser, found._replace(files=files), route, choices, watcher)
        if any(left_out) and not requests and not found.stored.asked:
            raise AllLeftOutError("No text may be sent, since only sessions that are left out had them.", left_out)
        on_disk = [each.source for each in files if each.today]
        done = Audited(undelivered=undelivered.every(home, files))
        send = partial(_send, browser.workspace, requests, on_disk, done)
        return Plan(route, requests, _about(requests), left_out, send)

    return plan


def _named(home: Path, path: str, folder: str) -> Source:
    """A file that was named before stays where it applied, unless a folder is given."""
    sources.text_of(path)
    known = (each for each in record.load(home).files if sources.real_path(each.path) == sources.real_path(path))
    own = next(known, sources.source_at(home, path))
    return Source(own.path, folder=folder or own.folder, given=True) if own.kind is Kind.PROJECT else own


def _about(requests: Sequence[Request]) -> str:
    paths = list(dict.fromkeys(each.file.source.path for each in requests))
    more = f" and {len(paths) - FILES_NAMED:,} more" if len(paths) > FILES_NAMED else ""
    named = ", ".join(map(sources.short_name, paths[:FILES_NAMED]))
    return f"They hold the cleaned text of {named}{more}, and no conversation. No file is changed."


def _send(
    workspace: Workspace, requests: list[Request], on_disk: list[Source], done: Audited, model: Model, watcher: Watcher
) -> Audited:
    def keep(request: Request, items: arrays.Items) -> None:
        answers = _answers_in(items, request, workspace, done)
        if answers or not items:  # An answer that quotes nothing of the text is none, so the next audit asks again.
            with record.changing(workspace.home) as stored:
                _keep(stored, request, answers)
        done.kept += len(answers)

    if on_disk:
        with record.changing(workspace.home) as stored:
            stored.add_files(on_disk)
    done.requests = arrays.ask_each(workspace, model, requests, "quote", keep, watcher)
    done.dropped = list(dict.fromkeys(done.dropped))
    return done


def _answers_in(items: arrays.Items, request: Request, workspace: Workspace, done: Audited) -> list[Answer]:
    """A check that cannot be used leaves an earlier one in place."""
    path, text, secrets = request.file.source.path, Wording(request.body), workspace.secrets()
    earlier = {each.key: each.check for each in record.load(workspace.home).answers if each.path == path}
    found: dict[str, Answer] = {}
    # The key of the passage that each line of the text belongs to
    passages = [part.key for part in request.parts for _ in range(part.text.count("\n") + 2)]
    for item in items:
        said = visible(given) if isinstance(given := item.get("quote"), str) else ""
        try:
            quote = _as_in_the_text(said, text)
        except WarmError as error:
            done.dropped.append(Dropped(clean_excerpt(said, secrets, 300), str(error)))
            continue
        try:
            check = _check_in(item, quote)
        except WarmError as error:
            check = earlier.get(key_of(quote))
            why = clean_excerpt(str(error), secrets, 300).rstrip(".")
            done.dropped.append(Dropped(quote, f"is kept, but not with that check: {why}"))
        if (key := key_of(quote)) not in found or not found[key].check:
            found[key] = Answer(path, passages[text.line_of(quote) - 1], key, quote, check)
        elif check and check != found[key].check:
            done.dropped.append(Dropped(quote, "is given twice, and keeps its first check"))
    return list(found.values())


def _as_in_the_text(said: str, text: Wording) -> str:
    """Return the quote, without a full stop that the model added. The error's message follows "it"."""
    if not re.search(r"\w\w", said):
        raise WarmError("has no quote")
    if len(said) > QUOTE_CHARS:
        raise WarmError(f"is longer than {QUOTE_CHARS:,} characters, so it is not one instruction")
    for quote in (said.strip(), said.strip().removesuffix(".")):
        if text.line_of(quote, exactly=True):
            return quote
    raise WarmError("is not in the text")


def _check_in(item: Mapping[str, Any], quote: str) -> CheckData:
    if not (check := wording.written_by_a_model(item.get("check"))).data():
        return None
    every_file = {"*", "**", "**/*"}.intersection((*check.editing, *check.reading)) and len(check.texts) == 1
    if every_file or (not check.use and {"*", SHELL}.intersection(check.avoid)):
        raise WarmError("It would accuse every call.")
    is_an_example = len(check.texts) > 1 and json.dumps(check.data()) in planning.opening()
    if is_an_example and not any(word in quote.lower() for word in re.findall(r"\w{3,}", " ".join(check.texts))):
        raise WarmError("It only copies an example from the request.")
    if not check.use and not check.on_branch and any(_asks_for(quote, words) for words in check.avoid):
        raise WarmError("It would accuse the very command that the instruction asks for.")
    return allowing_what_is_advised(wording.checked(check), quote).data() if check else None


def _asks_for(quote: str, command: str) -> bool:
    """Return whether the quote plainly tells the agent to run the command, and forbids nothing."""
    ordered = rf"(?:^\W*|[.,:;!]\s+|\b(?:always|must|should|please)\s+)(?:run|use):?\s+`*{re.escape(command)}"
    ends = r"(?:`|[.,;]?$|[.,;]\s|\s+(?:&&|before|after|first)\s)"
    # A quote that opens inside a block of commands leaves out whatever the text says of them.
    listed = rf"\A{re.escape(command)}[ \t]*(?:#.*)?\n"
    return bool(re.search(f"{ordered}{ends}|{listed}", quote, re.IGNORECASE)) and not _FORBIDS.search(quote)


def _keep(stored: Record, request: Request, answers: list[Answer]) -> None:
    """Where the model has now quoted more or less of the same words, the instruction keeps its id."""
    text, keys = Wording(request.body), {each.key for each in answers}
    own = [each for each in stored.answers if each.path == request.file.source.path]
    unclaimed = [each for each in own if each.key not in keys and text.line_of(each.quote)]
    for at, answer in enumerate(answers):
        if answer.key in (each.key for each in own):
            continue
        if earlier := next((each for each in unclaimed if _overlap(each.quote, answer.quote)), None):
            unclaimed.remove(earlier)
            adds_a_condition = earlier.check != answer.check and len(answer.quote) > len(earlier.quote)
            quote = answer.quote if adds_a_condition else earlier.quote
            answers[at] = msgspec.structs.replace(answer, key=earlier.key, quote=quote)
    replaced = {(each.path, each.key) for each in answers}
    stored.answers = [*(each for each in stored.answers if (each.path, each.key) not in replaced), *answers]
    stored.asked = list(dict.fromkeys((*stored.asked, *request.completes)))


def _overlap(one: str, other: str) -> bool:
    shorter, longer = sorted((f" {words_of(one)}", f" {words_of(other)}"), key=len)
    return shorter in longer
