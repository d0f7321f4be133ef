"""A lesson in the operator's own words: what it may hold, and what they should know of it."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields, replace
from typing import Any

from warm_tui.core.checks.advised import allowing_what_is_advised, quoted_in
from warm_tui.core.checks.calls import EDITING_TOOLS, SHELL
from warm_tui.core.checks.check import Check
from warm_tui.core.checks.words import words_of
from warm_tui.core.errors import WarmError
from warm_tui.core.folders import absolute
from warm_tui.core.shell.steps import SETUP, command_in, steps
from warm_tui.hermes.tools import canonical, tool_info
from warm_tui.lessons import rehearsing, taught, wording
from warm_tui.lessons.taught import TaughtLesson
from warm_tui.templates import collection
from warm_tui.templates.cleaning.cleaner import digest_of, personal_details
from warm_tui.templates.locking import locked
from warm_tui.templates.model import Lesson, Scope, Template
from warm_tui.workspace import Workspace

SUGGESTED_WORDS = 6

# A program, a subcommand or an option, as in `git push --force`
_PLAIN_WORD = re.compile(r"-{0,2}[A-Za-z][\w:-]{0,30}")


def checked(lesson: Lesson) -> Lesson:
    """Return it tidied. Raises WarmError for one that could never do what it says."""
    check = wording.checked(lesson.check, as_typed=bool(lesson.sign) and not lesson.stop)
    if lesson.stop and not check:
        raise WarmError("A stop needs a check, such as --avoid, to know which calls to stop.")
    return replace(lesson, rule=taught.check_rule(lesson.rule), check=check)


def settled(lesson: Lesson, before: Lesson | None = None) -> Lesson:
    """Return it as it would be stored: checked, and allowing what its rule advises. An edit can take that out again."""
    lesson = checked(lesson)
    if lesson.sign or (before and (before.rule, before.check.avoid) == (lesson.rule, lesson.check.avoid)):
        return lesson
    return replace(lesson, check=allowing_what_is_advised(lesson.check, lesson.rule))


def checked_folders(workspace: Workspace, folders: Iterable[str]) -> list[str]:
    found = []
    for folder in folders:
        if not folder.strip() or not folder.isprintable():
            raise WarmError("A folder's name must be one line, and not empty. Leave it out for everywhere.")
        found.append(path := absolute(folder))
        if os.path.isfile(path):
            raise WarmError(f"{path} is a file. Give the folder that sessions start in.")
        if not (os.path.isdir(path) or workspace.demo):
            workspace.tell(f"There is no folder {path} yet, so no session starts there.")
    return found


def add(workspace: Workspace, lesson: Lesson, folders: Sequence[str] = ()) -> tuple[Template, Lesson]:
    """Store a lesson for folders that come from `checked_folders`. To add one again never weakens it."""
    lesson = settled(lesson)
    with locked(workspace.home):
        same_rule = [each for each in taught.template_for(workspace, folders).lessons if each.rule == lesson.rule]
        for old in same_rule:
            if not (old.check and lesson.check) or replace(old.check, use=()) == replace(lesson.check, use=()):
                stop, pinned = old.stop or lesson.stop, old.pinned or lesson.pinned
                stronger = replace(old, check=old.check or lesson.check, stop=stop, pinned=pinned)
                if (stronger.stop, stronger.pinned, stronger.check) != (lesson.stop, lesson.pinned, lesson.check):
                    workspace.tell(f"Lesson {old.id} has this rule, and stays as strict. `lessons edit` changes it.")
                return _put(workspace, stronger, folders)
        return _put(workspace, lesson, folders)


def edit(
    workspace: Workspace, old: TaughtLesson, change: Callable[[Lesson], Lesson], folders: Sequence[str] | None = None
) -> tuple[Template, Lesson]:
    """`change` is given the lesson as it is now. With other `folders` it moves to their template."""
    with locked(workspace.home):
        before = taught.stored(workspace, old.template, old.lesson.id)
        lesson = settled(change(before), before)
        if lesson.written_in and lesson.rule != before.rule:  # Hermes does not send the new words.
            lesson = replace(lesson, written_in=replace(lesson.written_in, is_sent=False))
        saved, lesson = _put(workspace, lesson, folders or (), old.template if folders is None else "")
        if saved.name != old.template:
            taught.remove(workspace, old.template, old.lesson.id)
        return saved, lesson


def _put(workspace: Workspace, lesson: Lesson, folders: Sequence[str], name: str = "") -> tuple[Template, Lesson]:
    """An address that the operator typed is what the rule is about, so it stays."""
    kept = tuple(
        digest_of(each) for each in personal_details(" ".join([lesson.rule, *lesson.check.texts])) if "@" in each
    )
    return taught.put(workspace, lesson, folders, name, kept)


def with_edits(shown: Lesson, written: Lesson, now: Lesson) -> Lesson:
    """What the operator changed in the lesson that they were shown, made to that lesson as it is now."""
    changed = (each.name for each in fields(Lesson) if getattr(written, each.name) != getattr(shown, each.name))
    return replace(now, **{name: getattr(written, name) for name in changed})


def findings(workspace: Workspace, template: Template, lesson: Lesson) -> list[str]:
    """Those about one lesson of a stored template."""
    numbers = [number for number, each in enumerate(template.lessons, 1) if each.id == lesson.id]
    found = [each.message for each in collection.findings(workspace, template) if each.lesson in numbers]
    folders = template.folders if template.scope is Scope.FOLDERS else ()
    return [*findings_on_check(workspace, lesson, folders), *found]


def findings_on_check(workspace: Workspace, lesson: Lesson, folders: Sequence[str]) -> list[str]:
    """Return what its check would hold that may be the right way. The lesson need not be stored."""
    dead_ends = rehearsing.dead_ends(lesson, folders, taught.every(workspace))
    return [*(f"there is no way through: {each}" for each in dead_ends), *_held_in_its_own_rule(lesson)]


def _held_in_its_own_rule(lesson: Lesson) -> list[str]:
    """Only the operator knows whether `git commit -s`, in a rule against `git commit`, is advice or an example."""
    avoided = [set(words_of(each)) for each in lesson.check.avoid]
    spans = [span for span in quoted_in(lesson.rule) if rehearsing.is_held(span, lesson)]
    if not any(set(words_of(span)) in avoided for span in spans):
        return []
    longer = (span for span in spans if any(set(words_of(span)) > words for words in avoided))
    return [f"it does not let `{span}` through. If that is the right way, give it with --use" for span in longer]


def tell_findings(workspace: Workspace, template: Template, lesson: Lesson) -> None:
    for finding in findings(workspace, template, lesson):
        workspace.tell(f"A finding: {finding}.")


def check_for(tool: str, arguments: dict[str, Any] | None) -> Check:
    """Return a first check against calls like this one: a command's plain words, or a tool with its target."""
    if canonical(tool) != SHELL:
        values = (str((arguments or {}).get(name) or "") for name in tool_info(tool).subject)
        target = next((each for each in values if words_of(each) == (each,)), "")[: wording.TEXT_CHARS // 2]
        if target and canonical(tool) in EDITING_TOOLS:
            return Check(editing=(os.path.basename(target),))
        return Check(avoid=(f"{canonical(tool)} {target}".strip(),))
    found = steps(command_in(SHELL, arguments))
    working = [step for step in found if step.program not in SETUP and step.joint != "|"] or found
    if not working:
        return Check()
    step = working[-1]
    plain = [word.partition("=")[0] for word in step.words if _PLAIN_WORD.fullmatch(word.partition("=")[0])]
    lead = ["sudo"] * ("sudo" in step.lead[:-1]) + [step.lead[-1]]
    return Check(avoid=(" ".join([*lead, *plain][:SUGGESTED_WORDS]),))
