"""Bring a template in from one file, or write one out."""

import os
import shlex
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from warm_tui.core.errors import WarmError
from warm_tui.core.seeds import wire
from warm_tui.core.seeds.composing import NOTES_HEADING
from warm_tui.core.seeds.fitting import fit
from warm_tui.core.seeds.seed import examples_in
from warm_tui.hermes.history import open_history
from warm_tui.templates import fileformat, older, summaries
from warm_tui.templates.checks import refuse_if_withheld
from warm_tui.templates.cleaning.cleaner import HOME, Cleaner, digest_of, personal_details, texts_in
from warm_tui.templates.cleaning.personal_numbers import personal_numbers
from warm_tui.templates.cleaning.suspects import suspects
from warm_tui.templates.collection import save, store
from warm_tui.templates.examples import call_alone
from warm_tui.templates.local_paths import homes_in, name_of, without_folders
from warm_tui.templates.locking import locked
from warm_tui.templates.model import Example, Origin, Scope, Template
from warm_tui.templates.rendering import seed_of_template
from warm_tui.workspace import Workspace

FORMATS = ("template", "markdown", *wire.FORMS)
MEMORY_STAYS = "Lessons from Hermes's memory are personal, and are left out."


def older_files(workspace: Workspace) -> list[Path]:
    if found := older.find_older(workspace.home):
        return found
    raise WarmError(f"There are no older templates in {', '.join(older.FOLDERS)} under {workspace.home}. Name a file.")


def import_file(workspace: Workspace, path: Path) -> older.Imported:
    """Makes a draft under a free name. The file is left alone, and importing it again adds nothing."""
    template, dropped = older.read(path, workspace.thresholds.result_chars)
    files = store(workspace)
    template = files.tidy(replace(template, folders=tuple(map(_found_here, template.folders))))
    with locked(workspace.home):
        for summary in summaries.of_all(workspace)[0]:
            if summary.origin is Origin.IMPORTED and summary.name.startswith(template.name[:54]):
                other = files.load(summary.name)
                if all(getattr(other, part) == getattr(template, part) for part in ("examples", "lessons", "guidance")):
                    workspace.tell(f"{path.name} was imported before, as {other.name}.")
                    return older.Imported(other, dropped)
        saved = save(workspace, replace(template, name=files.free_name(template.name), chats=False), "import")
    tell_of_missing_folders(workspace, saved)
    return older.Imported(saved, dropped)


def _found_here(folder: str) -> str:
    """An export has only a folder's name, which stands for the one of that name that the import is run in or beside."""
    if os.path.isabs(os.path.expanduser(folder)):
        return folder
    near = (Path.cwd(), *Path.cwd().parents, Path.cwd() / folder)
    return next((str(each) for each in near if each.name == folder and each.is_dir()), folder)


def tell_of_missing_folders(workspace: Workspace, template: Template) -> None:
    missing = [folder for folder in template.folders if not os.path.isdir(os.path.expanduser(folder))]
    if missing and template.scope is Scope.FOLDERS and not workspace.demo:
        workspace.tell(
            f"{template.name} is for {', '.join(missing)}, which this machine does not have. Point it at your own:"
            f" `warm-tui templates edit {shlex.quote(template.name)} --folder DIR`, or e in Templates."
        )


def export(workspace: Workspace, name: str, form: str = "template") -> str:
    template = store(workspace).tidy(store(workspace).load(name))
    refuse_if_withheld(template)
    if form not in wire.FORMS:
        template = _for_another_machine(workspace, template)
    if form == "markdown":
        point_out_personal_details(workspace, [template.guidance, *(lesson.rule for lesson in template.lessons)])
        return _markdown(template)
    shared = _without_requests(_without_calls_that_name_a_home(workspace, template) if form == "template" else template)
    parts: list[object] = [shared.guidance, *(each.rule for each in shared.lessons)]
    parts += [(each.intent, each.arguments, each.result) for each in shared.every_example]
    if form == "template":
        checks = [each.check.texts for each in shared.lessons]
        point_out_personal_details(workspace, [*shared.folders, shared.description, *parts, checks])
        return fileformat.dumps(shared)
    point_out_personal_details(workspace, parts)
    seed, left_out = fit(seed_of_template(template))
    for line in left_out:
        workspace.tell(f"Left out {line}.")
    return fileformat.as_json(wire.render(seed, form))


def _for_another_machine(workspace: Workspace, template: Template) -> Template:
    """Its folders keep only their names, and paths in them become relative. Its checks are cleaned only here."""
    lessons = tuple(replace(each, written_in=None) for each in template.lessons if not each.is_personal)
    if len(lessons) < len(template.lessons):
        workspace.tell(MEMORY_STAYS)
    data = fileformat.template_data(replace(template, lessons=lessons))
    cleaner = Cleaner(kept=template.kept, secrets=workspace.secrets())
    cleaner.learn(data["lessons"])
    data = without_folders(data, _stand_ins(workspace, template))
    for lesson in data["lessons"]:
        lesson["check"] = cleaner.clean(lesson["check"], "a check")
        if any(digest_of(key) not in template.kept for _, text in texts_in(lesson["check"]) for key in suspects(text)):
            raise WarmError(f"The check of lesson {lesson['id']} holds what looks like a key. Take that out first.")
        lesson["rule"], lesson["sign"] = cleaner.clean([lesson["rule"], lesson["sign"]], "an export")
    folders = list(dict.fromkeys(map(name_of, template.folders)))
    return fileformat.loads(fileformat.as_json(data | {"folders": folders}), template.name, template.name)


def _stand_ins(workspace: Workspace, template: Template) -> dict[str, str]:
    """Return what to write for each folder that is known here: "." for its own, and the name of any other."""
    others = {folder for each in summaries.of_all(workspace)[0] for folder in each.entry.folders.splitlines()}
    own, sources = list(template.folders), {each.session_id for each in template.every_example} - {""}
    if sources and not own:
        with suppress(WarmError), open_history(workspace.database) as history:
            # A folder at the top, such as /tmp or /app, is on any machine.
            own = [each.cwd for each in history.sessions() if each.id in sources and len(Path(each.cwd).parts) > 2]
            own = [folder for folder in own if not HOME.fullmatch(folder)]
    hermes = {str(workspace.home): "~/.hermes"}
    return hermes | {folder: name_of(folder) for folder in others} | dict.fromkeys(own, ".")


def _without_calls_that_name_a_home(workspace: Workspace, template: Template) -> Template:
    """Cleaning has left a home folder only where ~ or $HOME would not mean the same, so those examples are left out."""

    def can_go(steps: list[Example]) -> bool:
        homes = (home for step in steps for _, text in texts_in(step.arguments) for home in homes_in(text))
        kept = {*template.kept, *(digest for step in steps for digest in step.kept)}
        if home := next((home for home in homes if digest_of(home) not in kept), ""):
            workspace.tell(
                f"Left out the example “{steps[0].intent}”, whose call needs {home}. To share it as it is:"
                f" `warm-tui templates keep {shlex.quote(template.name)} {shlex.quote(home)}`."
            )
        return not home

    examples = tuple(step for steps in examples_in(template.examples) if can_go(steps) for step in steps)
    lessons = (
        replace(each, example=None) if each.example and not can_go([each.example]) else each
        for each in template.lessons
    )
    if template.examples and not (examples or template.lessons or template.guidance):
        raise WarmError(
            f"Every example of {template.name} needs a home folder of this machine, so nothing is left to share."
        )
    return replace(template, examples=examples, lessons=tuple(lessons))


def _markdown(template: Template) -> str:
    """For an AGENTS.md or a skill."""
    if not (template.lessons or template.guidance):
        raise WarmError(f"{template.name} has no rules or guidance to write as Markdown. Give another format.")
    rules = "\n".join(f"- {lesson.rule}" for lesson in sorted(template.lessons, key=lambda lesson: -lesson.sessions))
    return "\n\n".join(filter(None, (f"## {NOTES_HEADING.rstrip(':')}", rules, template.guidance))) + "\n"


def _without_requests(template: Template) -> Template:
    """What the operator asked for is never sent or reviewed, so it is not shared either. Nor is a lesson's output."""
    lessons = (replace(each, example=each.example and call_alone(each.example)) for each in template.lessons)
    examples = (
        replace(example, request="", work_before="", work_before_source="", work_after="")
        for example in template.examples
    )
    return replace(template, examples=tuple(examples), lessons=tuple(lessons))


def point_out_personal_details(workspace: Workspace, parts: list[object]) -> None:
    texts = [text for _, text in texts_in(parts)]
    if found := dict.fromkeys(detail for text in texts for detail in personal_details(text)):
        workspace.tell(f"It names {', '.join(found)}, which cannot be replaced without changing what a call does.")
    if found := dict.fromkeys(str(number) for text in texts for number in personal_numbers(text)):
        workspace.tell(f"It holds {', '.join(found)}. Read it before you share it.")
