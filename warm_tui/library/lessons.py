"""From mistakes to lessons, and what a lesson says to a call."""

import json
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from warm_tui.core.checks.check import Check
from warm_tui.core.checks.failures import ending_of
from warm_tui.core.checks.signs import Sign
from warm_tui.core.errors import WarmError
from warm_tui.core.sessions import holds, reminders
from warm_tui.core.sessions.guard import Guard
from warm_tui.core.sessions.in_force import InForce
from warm_tui.evidence import standing
from warm_tui.evidence.standing import LessonSummary
from warm_tui.hermes.calls import parse_arguments
from warm_tui.history.browser import Browser
from warm_tui.history.messages import read_messages
from warm_tui.lessons import exporting, listing, recurring, teaching, wording, writing
from warm_tui.lessons.listing import ListedMistake
from warm_tui.lessons.model import asking
from warm_tui.lessons.model.asking import Drafted
from warm_tui.lessons.model.sending import Choices
from warm_tui.library.arguments import (
    Messages,
    checked_limit,
    checked_messages,
    checked_path,
    checked_paths,
    checked_template,
    checked_text,
    opened_history,
)
from warm_tui.library.history import PairSummary, pair_summary
from warm_tui.library.templates import load_template
from warm_tui.templates.examples import tidy_lesson
from warm_tui.templates.model import Lesson, Template
from warm_tui.thresholds import DEFAULTS
from warm_tui.warming.asking import ask_for_a_program
from warm_tui.workspace import PathLike, Workspace

Texts = str | Sequence[str]


@dataclass(frozen=True)
class Said:
    """Something that the user typed."""

    session_id: str
    message_id: int
    text: str


@dataclass(frozen=True)
class Mistake:
    """`rule` is its lesson's, or else the draft. Each of `fixes` is a failed pair and the one that put it right.

    With no `basis` the rule only states the failure. With no `folders` it is for everywhere.
    """

    id: str
    mistake: str
    sessions: int
    failures: int
    state: str
    rule: str
    sign: Sign
    failed: list[PairSummary]
    fixes: list[tuple[PairSummary, PairSummary]]
    basis: str | None = None
    folders: tuple[str, ...] = ()
    said: tuple[Said, ...] = ()


def list_mistakes(
    query: str = "", all: bool = False, limit: int = 0, *, db: PathLike | None = None, home: PathLike | None = None
) -> list[Mistake]:
    """Those with a rule first. `all` adds those that are dismissed, one-off, no habit or over."""
    with opened_history(home, db) as browser:
        listed = listing.matching(browser, checked_text(query, "query"), browser.sessions(), whole=all)
        return [
            _mistake(browser, each) for each in [e for e in listed if all or e.is_usually_shown][: checked_limit(limit)]
        ]


def _mistake(browser: Browser, listed: ListedMistake) -> Mistake:
    found, entries = listed.mistake, recurring.entries(browser, listed.mistake.occurrences)
    failed = [pair_summary(each.failed) for each in entries]
    fixes = [(pair_summary(each.failed), pair_summary(each.worked)) for each in entries if each.worked]
    return Mistake(
        id=found.id,
        mistake=found.name,
        sessions=found.sessions,
        failures=found.failures,
        state=listed.state,
        rule=listed.rule,
        sign=listed.sign,
        failed=failed,
        fixes=fixes,
        basis=listed.basis and str(listed.basis),
        folders=listed.folders,
        said=tuple(Said(own.id, each.message_id, each.text) for own, each in recurring.typed(browser, found.said)),
    )


def draft_lessons(
    query: str = "",
    *,
    ask: Callable[[str], str] | None = None,
    include_local: bool = False,
    include_chats: bool = False,
    again: bool = False,
    db: PathLike | None = None,
    home: PathLike | None = None,
) -> Drafted:
    """Have a model draft lessons, which `list_mistakes` then has. With no `ask`, it is the one that Hermes uses."""
    choices = Choices(bool(again), bool(include_local), bool(include_chats))
    with opened_history(home, db) as browser:
        return ask_for_a_program(browser.workspace, asking.planner(browser, checked_text(query, "query")), choices, ask)


def teach(
    mistake: Mistake | str,
    rule: str = "",
    template: str = "",
    *,
    db: PathLike | None = None,
    home: PathLike | None = None,
) -> Template:
    """Put a mistake's lesson into a template, by default the one for its folders, and return that."""
    with opened_history(home, db) as browser:
        listed = listing.one(browser, mistake.id if isinstance(mistake, Mistake) else checked_text(mistake, "mistake"))
        lesson = teaching.current_lesson(browser, listed)
        lesson = replace(lesson, rule=checked_text(rule, "rule") or lesson.rule)
        return teaching.teach(browser.workspace, listed, lesson, checked_text(template, "template"))[0]


def add_lesson(
    rule: str,
    avoid: Texts = "",
    use: Texts = "",
    tool: str = "terminal",
    folders: Iterable[PathLike] | PathLike = (),
    stop: bool = False,
    pinned: bool = True,
    *,
    on_branch: Texts = "",
    editing: Texts = "",
    adding: Texts = "",
    reading: Texts = "",
    excepting: Texts = "",
    require: Texts = "",
    before: str = "",
    before_finishing: bool = False,
    after_editing: Texts = "",
    home: PathLike | None = None,
) -> Template:
    """Store a rule of your own, for those folders or everywhere, and return the template that holds it.

    The options of its check are those of `lessons add`, with `excepting` for --except.
    """
    options = {
        "avoid": avoid,
        "use": use,
        "on_branch": on_branch,
        "editing": editing,
        "adding": adding,
        "reading": reading,
        "except": excepting,
        "require": require,
        "before": before,
        "before_finishing": before_finishing,
        "after_editing": after_editing,
    }
    check = wording.for_tool(Check.from_data(options), checked_text(tool, "tool"))
    lesson = Lesson(checked_text(rule, "rule"), check=check, pinned=bool(pinned), stop=bool(stop))
    workspace = Workspace.open(home)
    saved, lesson = writing.add(
        workspace, lesson, writing.checked_folders(workspace, checked_paths(folders, "a folder"))
    )
    writing.tell_findings(workspace, saved, lesson)
    return saved


def list_lessons(
    folder: PathLike = "", *, db: PathLike | None = None, home: PathLike | None = None
) -> list[LessonSummary]:
    """Those of the active templates, or with a folder those that a session there gets."""
    with opened_history(home, db, if_any=True) as browser:
        return standing.summaries(browser, standing.every(browser, checked_path(folder, "folder")))


def export_lessons(folder: PathLike = "", into: PathLike | None = None, *, home: PathLike | None = None) -> str:
    """Return the rules as Markdown. With `into`, also keep one marked block of that file up to date."""
    start, file = checked_path(folder, "a path"), checked_path(into, "a path")
    return exporting.export(Workspace.open(home), start, Path(file) if file else None)


def reminder_for(
    template: Template | str, tool: str, result: str | Mapping[str, Any], *, home: PathLike | None = None
) -> str | None:
    """What to add to a tool's result if it is a failure that bears a lesson's sign, or else None."""
    template = load_template(template, home=home) if isinstance(template, str) else checked_template(template)
    text = json.dumps(result, default=str) if isinstance(result, Mapping) else checked_text(result, "result")
    lessons = (tidy_lesson(replace(lesson, example=None), DEFAULTS.result_chars) for lesson in template.lessons)
    found = reminders.lessons_for(lessons, checked_text(tool, "tool"), text)
    return reminders.wording(found) if found else None


def stop_for(
    template: Template | str,
    tool: str,
    arguments: Mapping[str, Any] | str,
    *,
    messages: Messages = (),
    home: PathLike | None = None,
) -> str | None:
    """What to give the model in place of running a call that a stop forbids, or else None.

    It is taken as made in the working folder, after `messages`. A stop of order looks in those for its required step.
    """
    template = load_template(template, home=home) if isinstance(template, str) else checked_template(template)
    given = parse_arguments(arguments) if isinstance(arguments, str) else arguments
    if not isinstance(given, Mapping):
        raise WarmError("arguments must be a dict, or the JSON of one.")
    stops = (tidy_lesson(replace(each, example=None), DEFAULTS.result_chars) for each in template.lessons if each.stop)
    guard = Guard(os.getcwd(), list(map(InForce, stops)))
    for pair in read_messages(checked_messages(messages), "")[0]:
        if pair.result is not None:
            ending = partial(ending_of, pair.result.decode(errors="replace"))
            guard.conversation.record(guard.conversation.read(pair.tool, pair.arguments), ending)
    breaches = guard.breaches(guard.conversation.read(checked_text(tool, "tool"), given))
    return holds.wording(breaches) if breaches else None
