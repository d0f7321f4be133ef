"""`templates`: make, list, show and share them. Changing one is in `reviewing`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from warm_tui.cli import context, options, reviewing
from warm_tui.cli.destination import write_or_show
from warm_tui.cli.options import query_argument, query_text
from warm_tui.cli.output import json_option, show, show_json, show_json_rows, tell, width
from warm_tui.core import wire
from warm_tui.core.errors import WarmError
from warm_tui.hermes.text import plural
from warm_tui.history.classify import TaskType
from warm_tui.templates import collection, fileformat, sharing
from warm_tui.templates.examples import from_pair, tidy_template
from warm_tui.templates.model import MAX_EXAMPLES, Template, check_name, parse_tags
from warm_tui.templates.picking import mining
from warm_tui.templates.picking.suggest import DEFAULT_COUNT
from warm_tui.templates.rendering import seed_of
from warm_tui.views import templates as view
from warm_tui.views.tables import table
from warm_tui.warming import provisions


@click.group(commands=reviewing.COMMANDS)
def templates() -> None:
    """Make, review and share templates."""


def _summary(item: collection.Listed) -> dict[str, Any]:
    template = item.template
    return {
        **{name: getattr(template, name) for name in ("name", "status", "category", "task_type", "tags")},
        "examples": len(template.examples),
        "tokens": item.seed.tokens,
        "provisions": item.provisions,
        **{name: getattr(template, name) for name in ("description", "revision", "origin", "score")},
        "harmful": item.harmful,
        "delete_requested": bool(item.delete_request),
    }


def _save_new(template: Template, action: str, description: str | None, tags: str | None, as_json: bool) -> None:
    workspace = context.workspace()
    saved = collection.save(
        workspace, replace(template, description=description or "", tags=parse_tags(tags or "")), action
    )
    item = collection.Listed(saved, seed_of(saved, workspace.thresholds))
    found = collection.findings(workspace, saved)
    show([*view.replacements(saved.examples), *(view.findings(found) if found else [])], err=True)
    tell(f"Saved {saved.name}: {plural(len(saved.examples), 'example')}, ~{item.seed.tokens:,} tokens.")
    if as_json:
        show_json(_summary(item))


@templates.command()
@click.argument("name", required=False)
@click.option("--session", metavar="SESSION", help="Take this session's best pairs.")
@click.option("--pair", "refs", multiple=True, metavar="REF", help="Take this pair. Repeat it for more.")
@click.option(
    "--max-examples",
    type=click.IntRange(1, MAX_EXAMPLES),
    metavar="N",
    help="At most this many.  [default: 5 of a session]",
)
@options.type_option
@options.description_option
@options.tags_option
@click.option("--force", is_flag=True, help="Take a session that is not successful, or a failed pair.")
@json_option
def create(
    name: str | None,
    session: str | None,
    refs: tuple[str, ...],
    max_examples: int | None,
    task_type: str | None,
    description: str | None,
    tags: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """Make a template from one session, or from pairs that you name.

    \b
    Examples:
      warm-tui templates create fix-tests --session 20260413_1015
      warm-tui templates create deploy --pair REF --pair REF --tags ops,docker
    """
    if (session is None) == (not refs):
        raise click.UsageError("Give either --session or --pair.")
    if name is not None:
        check_name(name)
    browser = context.browser()
    if session is not None:
        template = mining.from_session(
            browser, name or "", browser.session(session), max_examples or DEFAULT_COUNT, force
        )
    else:
        pairs = mining.named_pairs(browser, refs[:max_examples], force)
        examples = [from_pair(pair, browser.workspace.thresholds.result_chars) for pair in pairs]
        template = mining.from_picks(browser, name or mining.default_name(examples[0].intent), examples)
    template = replace(template, name=name or collection.store(browser.workspace).free_name(template.name))
    _save_new(
        replace(template, task_type=TaskType(task_type or template.task_type)), "create", description, tags, as_json
    )


@templates.command()
@click.argument("name")
@query_argument
@options.mining_limits
@click.option(
    "--max-examples",
    type=click.IntRange(3, 10),
    default=DEFAULT_COUNT,
    show_default=True,
    metavar="N",
    help="At most this many.",
)
@options.description_option
@options.tags_option
@json_option
def build(
    name: str,
    query: tuple[str, ...],
    min_messages: int,
    max_sessions: int,
    source: str | None,
    max_examples: int,
    description: str | None,
    tags: str | None,
    as_json: bool,
) -> None:
    """Mine many sessions for a varied set of good examples.

    \b
    Example:
      warm-tui templates build coding category:coding since:90d
    """
    template = mining.build(
        context.browser(), name, query_text(query), min_messages, max_sessions, source, max_examples, description or ""
    )
    _save_new(template, "build", description, tags, as_json)


@templates.command("list")
@options.category_option
@options.type_option
@options.tags_option
@click.option("--deleted", is_flag=True, help="List the names that `restore` can bring back.")
@json_option
def list_templates(category: str | None, task_type: str | None, tags: str | None, deleted: bool, as_json: bool) -> None:
    """List the templates, best first."""
    workspace = context.workspace()
    if deleted:
        names = collection.store(workspace).deleted()
        return show_json_rows({"name": name} for name in names) if as_json else show([(name, "")] for name in names)
    listed, broken = collection.listing(workspace, provisions.wanted("", category or "", task_type or "", tags or ""))
    if as_json:
        show_json_rows(map(_summary, listed))
    elif listed:
        show(
            table(
                view.COLUMNS,
                map(view.cells, listed),
                min(width(), 54 + max(21, *(len(i.template.name) for i in listed))),
            )
        )
    else:
        tell(
            "No template matches."
            if category or task_type or tags
            else "No templates yet. `warm-tui templates build NAME` mines one."
        )
    for each in broken:
        tell(each.problem)
    return None


@templates.command("show")
@options.name_argument
@click.option("--seed", "exact", is_flag=True, help="Show the exact seed in place of the examples.")
@json_option
def show_template(name: str, exact: bool, as_json: bool) -> None:
    """Show a template with its examples and findings."""
    workspace = context.workspace()
    template = collection.store(workspace).load(name)
    item = next((i for i in collection.listing(workspace)[0] if i.template.name == template.name), None)
    item = item or collection.Listed(template, seed_of(template, workspace.thresholds))
    tidy = tidy_template(template, workspace.thresholds.result_chars)
    if as_json:
        show_json({**_summary(item), **fileformat.template_data(tidy), "seed": wire.render(item.seed)})
    else:
        overview = view.overview(
            replace(item, template=tidy), collection.findings(workspace, template), workspace.thresholds.seed_budget
        )
        show(
            [
                [(template.name, "accent")],
                *overview,
                *([[], *view.seed(item.seed)] if exact else view.examples_in_full(tidy.examples)),
            ]
        )


@templates.command()
@options.name_argument
@json_option
def check(name: str, as_json: bool) -> None:
    """Check a template. Exits 1 on a secret, a failed example, or shortened or masked arguments."""
    workspace = context.workspace()
    found = collection.findings(workspace, collection.store(workspace).load(name))
    serious = sum(finding.serious for finding in found)
    if as_json:
        show_json({"name": name, "ok": not serious, "findings": found})
    else:
        show(view.findings(found))
    if serious:
        raise WarmError(f"{name} has {plural(serious, 'serious finding')}. Mend it with `warm-tui templates edit`.")


@templates.command("import")
@click.argument("files", nargs=-1, metavar="[FILE]...", type=click.Path(path_type=Path))
@json_option
def import_templates(files: tuple[Path, ...], as_json: bool) -> None:
    """Import shared or older templates as drafts. With no FILE, look for older ones in the Hermes home."""
    workspace = context.workspace()
    reports: list[dict[str, Any]] = []
    failures = []
    for path in files or sharing.older_files(workspace):
        try:
            template, dropped = sharing.import_file(workspace, path)
        except WarmError as error:
            failures.append(str(error))
            continue
        reports.append({"file": path, "name": template.name, "examples": len(template.examples), "dropped": dropped})
        tell(
            f"{path.name} is the {template.status} template {template.name},"
            f" with {plural(len(template.examples), 'example')}."
        )
        show([*([(f"Dropped {line}", "")] for line in dropped), *view.replacements(template.examples)], err=True)
    if as_json:
        show_json(reports)
    for failure in failures[:-1]:
        tell(f"Error: {failure}")
    if failures:
        raise WarmError(failures[-1])


@templates.command()
@options.name_argument
@click.option(
    "--format",
    "form",
    type=click.Choice(sharing.FORMATS, case_sensitive=False),
    default="template",
    show_default=True,
    help="A file to share, or the seed in a provider's form.",
)
@click.option(
    "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE", help="Write here, not to stdout."
)
def export(name: str, form: str, output: Path | None) -> None:
    """Write a template as one file. This is not recorded as a provision."""
    write_or_show(sharing.export(context.workspace(), name, form), output)
