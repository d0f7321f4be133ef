"""The forms of the Templates screen."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from warm_tui.core.errors import WarmError
from warm_tui.hermes.files import write_new
from warm_tui.hermes.text import plural
from warm_tui.history.browser import Browser
from warm_tui.history.classify import Category, TaskType
from warm_tui.history.query import one_of, parse
from warm_tui.templates import collection, reviewing, sharing
from warm_tui.templates.model import Template, check_name, parse_tags
from warm_tui.templates.picking import mining
from warm_tui.tui.dialogs.choice import Choice
from warm_tui.tui.dialogs.form import Form
from warm_tui.views import code
from warm_tui.views.lines import Line, moment, plain
from warm_tui.workspace import Workspace


def fields_form(template: Template, accept: Callable[[Template], object]) -> Form:
    one_line_guidance = " ".join(template.guidance.split())

    def submit(description: str, guidance: str, tags: str, category: str, task_type: str) -> None:
        edited = replace(
            template,
            description=description,
            # Guidance of several lines keeps them, unless it is changed here.
            guidance=template.guidance if guidance == one_line_guidance else guidance,
            tags=parse_tags(tags),
            category=Category(one_of("category", category, tuple(Category))),
            task_type=TaskType(one_of("task type", task_type, tuple(TaskType))),
        )
        accept(edited)

    fields = {
        "Description": (template.description, "What it is for"),
        "Guidance": (one_line_guidance, "Advice for the model, sent before the examples"),
        "Tags": (", ".join(template.tags), "a, b"),
        "Category": (template.category.value, ", ".join(Category)),
        "Task type": (template.task_type.value, ", ".join(TaskType)),
    }
    return Form(f"Edit {template.name}", fields, submit)


def revision_choice(workspace: Workspace, name: str, done: Callable[[Template], object]) -> Choice:
    known = reviewing.revisions(workspace, name)[::-1]
    if len(known) < 2:
        raise WarmError(f"{name} has only one revision so far.")
    made = {
        change.detail: f"{moment(change.at)}  {change.actor}: {change.action}"
        for change in reviewing.changes(workspace, name)
    }

    def preview(position: int) -> list[Line]:
        if position + 1 == len(known):
            return [plain("The first revision.", "dim")]
        return code.diff("\n".join(reviewing.diff(known[position + 1], known[position])), "")

    def revert(position: int) -> None:
        if not position:
            raise WarmError("That is the current revision. Choose an earlier one.")
        done(reviewing.revert(workspace, name, known[position].revision))

    options = [
        [(f"Revision {t.revision:<4}", ""), (made.get(f"revision {t.revision}", "edited by hand"), "dim")]
        for t in known
    ]
    return Choice(f"Go back to a revision of {name}", options, revert, preview=preview)


def build_form(browser: Browser, start: Callable[[Callable[[], Template]], object]) -> Form:
    workspace = browser.workspace

    def submit(name: str, query: str, description: str) -> None:
        parse(query, workspace.clock())
        if collection.store(workspace).has(check_name(name)):
            raise WarmError(f"A template named {name} already exists. Choose another name.")
        start(
            lambda: collection.save(
                workspace,
                replace(mining.build(browser, name, query, purpose=description), description=description),
                "build",
            )
        )

    fields = {"Name": ("", ""), "Query": ("", "category:coding since:90d"), "Description": ("", "What it is for")}
    note = f"Mines the {mining.MAX_SESSIONS} best matching sessions of {mining.MIN_MESSAGES} messages or more."
    return Form("Build a template", fields, submit, [plain(note, "dim")])


def import_form(workspace: Workspace, report: Callable[[str, Sequence[str]], object]) -> Form:
    def submit(given: str) -> None:
        name, lines = "", []
        for path in [Path(os.path.expanduser(given))] if given else sharing.older_files(workspace):
            try:
                template, dropped = sharing.import_file(workspace, path)
            except WarmError as error:
                lines.append(str(error))
                continue
            name = template.name
            lines += [
                f"Imported {name}, with {plural(len(template.examples), 'example')}.",
                *(f"Dropped {why}." for why in dropped),
            ]
        if not name:
            raise WarmError(" ".join(lines))
        report(name, lines)

    return Form("Import as a draft", {"File": ("", "Empty looks for older templates in the Hermes home")}, submit)


def export_form(workspace: Workspace, name: str, done: Callable[[str], object]) -> Form:
    def submit(file: str, form: str) -> None:
        done(f"Wrote {write_new(file, sharing.export(workspace, name, one_of('format', form, sharing.FORMATS)))}.")

    fields = {"File": (f"{name}.json", ""), "Format": ("template", "")}
    return Form(f"Export {name}", fields, submit, [plain(f"Formats: {', '.join(sharing.FORMATS)}.", "dim")])
