"""The dialogs of Templates. Each makes its change in a worker, and hands `then` what was done."""

import os
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from warm_tui.core.errors import WarmError
from warm_tui.curating import mining
from warm_tui.hermes.files import write_new
from warm_tui.history.browser import Browser
from warm_tui.history.classify import Category, TaskType
from warm_tui.history.query import parse
from warm_tui.templates import collection, differences, reviewing, sharing
from warm_tui.templates.model import Scope, Template, check_name, parse_tags, scoped
from warm_tui.tui import undoing
from warm_tui.tui.dialogs.base import Then
from warm_tui.tui.dialogs.choice import Choice
from warm_tui.tui.dialogs.form import Form, OneOf, Text
from warm_tui.tui.lessons import where
from warm_tui.tui.undoing import Done
from warm_tui.views import code
from warm_tui.views import folders as folder_view
from warm_tui.views import templates as view
from warm_tui.views.lines import BLANK, Line, moment, plain
from warm_tui.workspace import Workspace

_CHATS = {False: "get only its rules", True: "get all of it"}


def fields_form(workspace: Workspace, template: Template, then: Then) -> Form:
    def submit(
        description: str, guidance: str, tags: str, category: str, task_type: str, scope: str, folders: str, chats: str
    ) -> Done:
        named = where.as_edited(folders, template.folders)
        if named and scope != Scope.FOLDERS and template.scope is not Scope.FOLDERS:
            raise WarmError("Folders go with the scope folders. Choose that, or leave them out.")
        edited = replace(
            template,
            description=description,
            guidance=guidance,
            tags=parse_tags(tags),
            category=Category(category),
            task_type=TaskType(task_type),
            chats=chats == _CHATS[True],
            **scoped(Scope(scope), named),
        )
        return undoing.revised(workspace, template.revision, collection.save(workspace, edited))

    fields: dict[str, Text | OneOf] = {
        "Description": Text(template.description, "What it is for"),
        "Guidance": Text(template.guidance, "Advice for the model, sent before the examples", several_lines=True),
        "Tags": Text(", ".join(template.tags), "a, b"),
        "Category": OneOf(template.category, list(Category)),
        "Task type": OneOf(template.task_type, list(TaskType)),
        "Scope": OneOf(template.scope, list(Scope)),
        "Folders": Text(folder_view.listed(template.folders), where.SCOPE_HINT),
        "Chats": OneOf(_CHATS[template.chats], list(_CHATS.values())),
    }
    return Form(f"Edit {template.name}", fields, submit, then=then)


def revision_choice(workspace: Workspace, known: list[Template], then: Then) -> Choice:
    """`known` has the revisions, oldest first."""
    name, known = known[-1].name, known[::-1]
    if len(known) < 2:
        raise WarmError(f"{name} has only one revision so far.")
    made = {change.detail: f"{moment(change.at)}  {change.actor}" for change in reviewing.changes(workspace, name)}
    said = [*(differences.in_words(old, new) for new, old in pairwise(known)), "made it"]

    def preview(position: int) -> list[Line]:
        if position + 1 == len(known):
            return [plain("The first revision.", "dim")]
        changed = "\n".join(differences.diff(known[position + 1], known[position])[2:])
        return [plain(f"{said[position].capitalize()}.", "strong"), BLANK, *code.diff(changed, "")]

    def revert(position: int) -> Done:
        if not position:
            raise WarmError("That is the current revision. Choose an earlier one.")
        return undoing.revised(
            workspace, known[0].revision, reviewing.revert(workspace, name, known[position].revision), "Went back."
        )

    options = [
        [(f"Revision {t.revision:<4}", ""), (f"{made.get(f'revision {t.revision}', 'by hand')}: ", "dim"), (words, "")]
        for t, words in zip(known, said, strict=True)
    ]
    return Choice(f"Go back to a revision of {name}", options, revert, preview=preview, then=then)


def rename_form(workspace: Workspace, old: str, then: Then) -> Form:
    def rename(new: str) -> Done:
        def forth() -> str:
            return reviewing.rename(workspace, old, new).name

        return Done(forth(), "", lambda: reviewing.rename(workspace, new, old).name, forth)

    return Form(f"Rename {old}", {"Name": Text(old)}, rename, then=then)


def duplicate_form(workspace: Workspace, name: str, then: Then) -> Form:
    def duplicate(new: str) -> Done:
        return undoing.created(workspace, reviewing.duplicate(workspace, name, new).name, f"Made {new}.")

    return Form(f"Duplicate {name}", {"Name": Text(collection.store(workspace).free_name(name))}, duplicate, then=then)


def restore_choice(workspace: Workspace, then: Then) -> Choice:
    if not (names := collection.store(workspace).deleted()[::-1]):
        raise WarmError("No template has been deleted.")

    def restore(position: int) -> Done:
        return Done(reviewing.restore(workspace, names[position]), f"Restored {names[position]}.")

    return Choice("Restore a deleted template", [plain(name) for name in names], restore, then=then)


def build_form(browser: Browser, then: Then) -> Form:
    workspace = browser.workspace

    def submit(name: str, query: str, description: str) -> Done:
        parse(query, workspace.clock())
        if collection.store(workspace).has(check_name(name)):
            raise WarmError(f"A template named {name} already exists. Choose another name.")
        mined = replace(mining.build(browser, name, query, purpose=description), description=description)
        return undoing.created(workspace, collection.save(workspace, mined, "build").name, f"Made {name}.")

    fields = {
        "Name": Text(""),
        "Query": Text("", "category:coding since:90d"),
        "Description": Text("", "What it is for"),
    }
    note = (
        f"Drafts lessons from the matching sessions' mistakes, and mines the {mining.MAX_SESSIONS} best for examples."
    )
    return Form("Build a template", fields, submit, [plain(note, "dim")], then=then)


def import_form(workspace: Workspace, then: Then) -> Form:
    def submit(given: str) -> Done:
        name, lines = "", []
        for path in [Path(os.path.abspath(os.path.expanduser(given)))] if given else sharing.older_files(workspace):
            try:
                template, dropped = sharing.import_file(workspace, path)
            except WarmError as error:
                lines.append(str(error))
                continue
            name = template.name
            lines += [f"Imported {name}, with {view.contents(template)}.", *(f"Dropped {why}." for why in dropped)]
        if not name:
            raise WarmError(" ".join(lines))
        return Done(name, "\n".join(lines))

    return Form(
        "Import as a draft", {"File": Text("", "Empty looks for older templates in the Hermes home")}, submit, then=then
    )


def export_form(workspace: Workspace, name: str, then: Then) -> Form:
    def submit(file: str, form: str) -> Done:
        return Done(name, f"Wrote {write_new(file, sharing.export(workspace, name, form))}.")

    fields: dict[str, Text | OneOf] = {"File": Text(f"{name}.json"), "Format": OneOf("template", sharing.FORMATS)}
    return Form(f"Export {name}", fields, submit, then=then)
