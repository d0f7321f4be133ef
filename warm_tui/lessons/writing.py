"""A lesson in the operator's own words: what it may hold, and what they should know of it."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields, replace
from typing import Any

from warm_tui.core.checks.cues import PLACEHOLDER, SHELL, Call, Cue, words_of
from warm_tui.core.display import one_line
from warm_tui.core.errors import WarmError
from warm_tui.core.sessions.holds import can_hold
from warm_tui.core.shell.lexer import lex
from warm_tui.core.shell.steps import SETUP, command_in, steps
from warm_tui.hermes.tools import canonical, tool_info
from warm_tui.lessons import taught
from warm_tui.lessons.taught import TaughtLesson
from warm_tui.templates import collection
from warm_tui.templates.cleaning.cleaner import digest_of, personal_details
from warm_tui.templates.locking import locked
from warm_tui.templates.model import Lesson, Template
from warm_tui.workspace import Workspace

WORDS_CHARS = 400
SUGGESTED_WORDS = 6

_TOOL = re.compile(r"[A-Za-z0-9_-]{1,64}")
# A program, a subcommand or an option, as in `git push --force`
_PLAIN_WORD = re.compile(r"-{0,2}[A-Za-z][\w:-]{0,30}")


def _words(text: str, what: str) -> str:
    """People copy them from a rule, backticks and all."""
    if len(text) > WORDS_CHARS:
        raise WarmError(f"{what} may be at most {WORDS_CHARS} characters.")
    return re.sub(r"^`([^`]*)`$", r"\1", " ".join(text.split())).strip()


def cue_of(tool: str, words: str) -> Cue:
    cue = Cue(canonical(tool.strip()) or SHELL, _words(words, "The words to avoid"))
    if not _TOOL.fullmatch(cue.tool):
        raise WarmError(f"'{one_line(tool, 40)}' is no tool's name. Give one such as terminal or write_file.")
    if cue.words and not words_of(cue.words):
        raise WarmError(f"'{one_line(cue.words, 40)}' has no word to look for. Give some, such as: git push main")
    if cue.tool == SHELL and len(lex(PLACEHOLDER.sub("x", cue.words)).commands) > 1:
        raise WarmError("The words to avoid must be those of one command, with no pipe, && or ; among them.")
    return cue


def checked(lesson: Lesson) -> Lesson:
    """Refuses one that could never do what it says."""
    cue, use = cue_of(lesson.cue.tool, lesson.cue.words), _words(lesson.use, "The words to use")
    if lesson.stop and not cue:
        raise WarmError("A stop needs the words to avoid, or a tool, to know which calls to stop.")
    lesson = replace(lesson, rule=taught.check_rule(lesson.rule), cue=cue, use=use)
    itself = Call(SHELL, {"command": PLACEHOLDER.sub("", cue.words)})
    if can_hold(lesson) and cue.tool == SHELL and itself.follows(use):
        raise WarmError(
            f"A call with `{use}` is always let through, and every `{cue.words}` has that."
            " Give words that only the right way has, or none."
        )
    return lesson


def checked_folders(workspace: Workspace, folders: Iterable[str]) -> list[str]:
    found = []
    for folder in folders:
        if not folder.strip() or not folder.isprintable():
            raise WarmError("A folder's name must be one line, and not empty. Leave it out for everywhere.")
        found.append(path := os.path.abspath(os.path.expanduser(folder)))
        if os.path.isfile(path):
            raise WarmError(f"{path} is a file. Give the folder that sessions start in.")
        if not (os.path.isdir(path) or workspace.demo):
            workspace.tell(f"There is no folder {path} yet, so no session starts there.")
    return found


def add(workspace: Workspace, lesson: Lesson, folders: Sequence[str] = ()) -> tuple[Template, Lesson]:
    """The folders come from `checked_folders`."""
    return _put(workspace, lesson, folders)


def edit(
    workspace: Workspace, old: TaughtLesson, change: Callable[[Lesson], Lesson], folders: Sequence[str] | None = None
) -> tuple[Template, Lesson]:
    """`change` is given the lesson as it is now. With other `folders` it moves to their template."""
    with locked(workspace.home):
        lesson = change(taught.stored(workspace, old.template, old.lesson.id))
        saved, lesson = _put(workspace, lesson, folders or (), old.template if folders is None else "")
        if saved.name != old.template:
            taught.remove(workspace, old.template, old.lesson.id)
        return saved, lesson


def _put(workspace: Workspace, lesson: Lesson, folders: Sequence[str], name: str = "") -> tuple[Template, Lesson]:
    """An address that the operator typed is what the rule is about, so it stays. A secret never does."""
    lesson = checked(lesson)
    typed = personal_details(f"{lesson.rule} {lesson.cue.words} {lesson.use}")
    kept = tuple(digest_of(each) for each in typed if "@" in each)
    template = taught.template_for(workspace, folders, name)
    alone = replace(template, lessons=(lesson,), examples=(), kept=(*template.kept, *kept))
    if words_of(collection.store(workspace).tidy(alone).lessons[0].cue.words) != words_of(lesson.cue.words):
        raise WarmError("The words to avoid hold a secret, which is never stored. Leave it out: the rest will match.")
    return taught.put(workspace, lesson, folders, name, kept)


def with_edits(shown: Lesson, written: Lesson, now: Lesson) -> Lesson:
    """What the operator changed in the lesson that they were shown, made to that lesson as it is now."""
    changed = (each.name for each in fields(Lesson) if getattr(written, each.name) != getattr(shown, each.name))
    return replace(now, **{name: getattr(written, name) for name in changed})


def findings(workspace: Workspace, template: Template, lesson: Lesson) -> list[str]:
    """Those about one lesson of a stored template."""
    numbers = [number for number, each in enumerate(template.lessons, 1) if each.id == lesson.id]
    return [each.message for each in collection.findings(workspace, template) if each.lesson in numbers]


def cue_for(tool: str, arguments: dict[str, Any] | None) -> Cue:
    """A first cue for calls like this one: a program with its subcommands and options, or a tool with its target."""
    if canonical(tool) != SHELL:
        values = (str((arguments or {}).get(name) or "") for name in tool_info(tool).subject)
        return Cue(canonical(tool), next((each for each in values if words_of(each) == (each,)), "")[:WORDS_CHARS])
    found = steps(command_in(SHELL, arguments))
    working = [step for step in found if step.program not in SETUP and step.joint != "|"] or found
    if not working:
        return Cue()
    step = working[-1]
    plain = [word.partition("=")[0] for word in step.words if _PLAIN_WORD.fullmatch(word.partition("=")[0])]
    lead = ["sudo"] * ("sudo" in step.lead[:-1]) + [step.lead[-1]]
    return Cue(SHELL, " ".join([*lead, *plain][:SUGGESTED_WORDS]))
