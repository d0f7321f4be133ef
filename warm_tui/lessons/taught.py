"""The lessons of the active templates, and the changes to one of them."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from warm_tui.core.display import one_line
from warm_tui.core.errors import WarmError
from warm_tui.core.folders import is_inside
from warm_tui.core.ledger import withdrawals
from warm_tui.templates import collection, summaries
from warm_tui.templates.checks import why_withheld, withheld_message
from warm_tui.templates.identity import new_id
from warm_tui.templates.locking import locked
from warm_tui.templates.model import (
    MAX_LESSONS,
    Lesson,
    Scope,
    Status,
    Template,
    check_name,
    name_from,
    scoped,
    timestamp,
)
from warm_tui.workspace import Workspace

DEFAULT_TEMPLATE = "lessons"
RULE_CHARS = 400


class TaughtLesson(NamedTuple):
    """`lesson` is as it is sent. `folders` is empty unless the template's scope is folders."""

    lesson: Lesson
    template: str
    scope: Scope
    folders: tuple[str, ...]

    def applies_in(self, folder: str) -> bool:
        return self.scope is Scope.ALWAYS or any(is_inside(folder, each) for each in self.folders)


def every(workspace: Workspace) -> list[TaughtLesson]:
    found = summaries.in_force(workspace)
    for each in summaries.of_all(workspace)[1]:
        stays = any(good.name == each.name and good.status is Status.ACTIVE for good in found)
        workspace.tell_once(each.problem + " Until then, its last good version stays in force." * stays)
    for kept_back in found:
        if kept_back.withheld and kept_back.lessons and kept_back.status is Status.ACTIVE:
            workspace.tell_once(withheld_message(kept_back.name, kept_back.withheld))
    return [
        TaughtLesson(lesson, each.name, Scope(each.entry.scope), _folders_of(each))
        for each in sorted(found, key=lambda each: (each.entry.scope != Scope.ALWAYS, each.name))
        if each.status is Status.ACTIVE
        for lesson in each.lessons
    ]


def _folders_of(summary: summaries.Summary) -> tuple[str, ...]:
    return tuple(filter(None, summary.entry.folders.split("\n"))) if summary.entry.scope == Scope.FOLDERS else ()


def one(workspace: Workspace, wanted: str) -> TaughtLesson:
    """By its id or a unique start of that. The copy of a template has the same ids, so `TEMPLATE:` may come first."""
    name, _, start = wanted.strip().casefold().rpartition(":")
    among = [each for each in every(workspace) if name in ("", each.template.casefold())]
    found = [each for each in among if each.lesson.id.casefold() == start]
    found = found or [each for each in among if start and each.lesson.id.casefold().startswith(start)]
    if len(found) > 1:
        names = " or ".join(f"{each.template}:{each.lesson.id}" for each in found[:3])
        raise WarmError(f"Several lessons start with '{one_line(wanted, 40)}'. Say which, such as {names}.")
    if not found:
        raise WarmError(f"There is no lesson '{one_line(wanted, 40)}'. Give an id from `warm-tui lessons list`.")
    return found[0]


def check_rule(rule: str) -> str:
    if not (rule := " ".join(rule.split())):
        raise WarmError("A lesson needs a rule. Say what fails here, and what to use.")
    if len(rule) > RULE_CHARS:
        raise WarmError(f"A rule is one line of at most {RULE_CHARS} characters. Put longer advice in the guidance.")
    return rule


def _places(folders: Iterable[str]) -> set[str]:
    return {os.path.realpath(os.path.expanduser(folder)) for folder in folders}


def template_for(workspace: Workspace, folders: Sequence[str] = (), name: str = "") -> Template:
    """The one that holds the lessons for just these folders, or with none for everywhere. A new one is not saved.

    With `name` it is that one, and the folders count only if it is new.
    """
    files, scope = collection.store(workspace), scoped(Scope.FOLDERS if folders else Scope.ALWAYS, folders)
    if name and files.has(name):
        return files.load(name)
    for each in () if name else summaries.of_all(workspace)[0]:
        ours = each.name == DEFAULT_TEMPLATE or each.name.startswith(f"{DEFAULT_TEMPLATE}-")
        same = each.entry.scope == scope["scope"] and _places(_folders_of(each)) == _places(folders)
        if ours and same and each.status is Status.ACTIVE:
            return files.load(each.name)
    last_parts = [os.path.basename(folder) for folder in sorted(scope["folders"])]
    name = check_name(name or files.free_name(name_from(" ".join([DEFAULT_TEMPLATE, *last_parts]))))
    about = f"Lessons for {', '.join(last_parts)}" if folders else "Lessons for every session"
    return Template(name, description=about, created_at=timestamp(workspace.clock()), **scope)


def put(
    workspace: Workspace, lesson: Lesson, folders: Sequence[str] = (), name: str = "", kept: Sequence[str] = ()
) -> tuple[Template, Lesson]:
    """Store a lesson in `template_for` those folders or that name, and return both as stored.

    It takes the place of one there with its id, or else with its rule, check and sign, which it never weakens.
    If withdrawn, it is sent again. `kept` has the digests of values in it that are not to be cleaned.
    """
    lesson = replace(lesson, rule=check_rule(lesson.rule))
    with locked(workspace.home):
        template = template_for(workspace, folders, name)
        template = replace(template, kept=tuple(dict.fromkeys((*template.kept, *kept))))
        lessons = list(template.lessons)
        tidy = collection.store(workspace).tidy(replace(template, lessons=(lesson,), examples=())).lessons[0]
        alone = Template(template.name, lessons=(tidy,), kept=template.kept)
        if why := why_withheld(alone):
            raise WarmError(f"This lesson would keep all of {template.name} from being sent: {why.message}.")
        places = [
            *(at for at, each in enumerate(lessons) if each.id == lesson.id),
            *(
                at
                for at, each in enumerate(lessons)
                if (each.rule, each.check, each.sign) == (tidy.rule, tidy.check, tidy.sign)
            ),
        ]
        old = lessons[places[0]] if places else None
        if old and old.id != lesson.id:
            lesson = replace(lesson, stop=lesson.stop or old.stop, pinned=lesson.pinned or old.pinned)
        at = places[0] if places else len(lessons)
        taken = {each.id for summary in summaries.of_all(workspace)[0] for each in summary.lessons}
        lessons[at : at + 1] = [replace(lesson, id=old.id if old else lesson.id or new_id(lesson, taken))]
        if len(lessons) > MAX_LESSONS:
            raise WarmError(f"{template.name} has {MAX_LESSONS} lessons. Retire some, or teach into another template.")
        saved = collection.save(workspace, replace(template, lessons=tuple(lessons)), "teach")
    if saved.status is not Status.ACTIVE:
        workspace.tell(f"{saved.name} is not active, so no session gets the lesson until you approve it.")
    stored = saved.lessons[at]
    with workspace.ledger() as ledger:
        if old and old.rule != stored.rule:
            withdrawals.forget(ledger, stored.id)
        withdrawals.reinstate(ledger, stored.id, saved.name, stored.rule)
    return saved, stored


def stored(workspace: Workspace, name: str, lesson_id: str) -> Lesson:
    """As its template's file has it now."""
    for lesson in collection.store(workspace).load(name).lessons:
        if lesson.id == lesson_id:
            return lesson
    raise WarmError(f"{name} no longer has this lesson.")


def remove(workspace: Workspace, name: str, lesson_id: str) -> Template:
    """The revision before still has it."""
    with locked(workspace.home):
        gone, template = stored(workspace, name, lesson_id), collection.store(workspace).load(name)
        lessons = tuple(each for each in template.lessons if each.id != gone.id)
        return collection.save(workspace, replace(template, lessons=lessons), "retire a lesson")
