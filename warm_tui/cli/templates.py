"""`templates`: make, list, show and share them. Changing one is in `reviewing`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from warm_tui.cli import context, options, reviewing
from warm_tui.cli.destination import output_options, write_or_show
from warm_tui.cli.options import choice_of, number_option, query_argument
from warm_tui.cli.output import json_option, show, show_json, show_json_rows, tell, width
from warm_tui.core.display import plural
from warm_tui.core.errors import WarmError
from warm_tui.core.seeds import wire
from warm_tui.curating import mining, traits
from warm_tui.curating.suggest import DEFAULT_COUNT
from warm_tui.history.classify import TaskType
from warm_tui.templates import collection, fileformat, sharing, steps
from warm_tui.templates.checks import Finding
from warm_tui.templates.examples import from_pair
from warm_tui.templates.model import MAX_EXAMPLES, Template, check_name, parse_tags
from warm_tui.views import templates as view
from warm_tui.views.tables import table
from warm_tui.warming import provisions


@click.group(commands=reviewing.COMMANDS)
def templates() -> None:
    """Make, review and share templates."""


def _summary(item: collection.Listed) -> dict[str, Any]:
    summary, entry = item.summary, item.summary.entry
    return {
        "name": item.name,
        **{name: getattr(summary, name) for name in ("status", "tags", "examples", "origin")},
        **{
            name: getattr(entry, name)
            for name in ("category", "task_type", "tokens", "description", "revision", "score")
        },
        "provisions": item.provisions,
        "harmful": item.harmful,
        "delete_requested": bool(item.delete_request),
        "scope": entry.scope,
        "lessons": len(summary.lessons),
    }


def _save_new(template: Template, action: str, description: str | None, tags: str | None, as_json: bool) -> None:
    workspace = context.workspace()
    saved = collection.save(
        workspace, replace(template, description=description or "", tags=parse_tags(tags or "")), action
    )
    opened = collection.open_named(workspace, saved.name)
    show([*view.replacements(saved.examples), *(view.findings(opened.findings) if opened.findings else [])], err=True)
    tell(f"Saved {saved.name}: {view.contents(saved)}, ~{opened.seed.tokens:,} tokens.")
    if as_json:
        show_json(_summary(opened.listed))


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
@click.option("--steps", "as_steps", is_flag=True, help="Keep pairs of one request as one example of several steps.")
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
    as_steps: bool,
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
        template = mining.from_picks(
            browser, name or traits.name_for(examples), steps.joined(examples) if as_steps else examples
        )
    template = replace(template, name=name or collection.store(browser.workspace).free_name(template.name))
    _save_new(
        replace(template, task_type=TaskType(task_type or template.task_type)), "create", description, tags, as_json
    )


@templates.command(cls=options.QueryCommand)
@click.argument("name")
@query_argument
@options.mining_limits
@number_option("--max-examples", DEFAULT_COUNT, 3, 10, "At most this many.")
@options.description_option
@options.tags_option
@json_option
def build(
    name: str,
    query: str,
    min_messages: int,
    max_sessions: int,
    source: str | None,
    max_examples: int,
    description: str | None,
    tags: str | None,
    as_json: bool,
) -> None:
    """Draft lessons from the mistakes that recur in many sessions, and mine them for examples.

    \b
    Example:
      warm-tui templates build coding category:coding since:90d
    """
    template = mining.build(
        context.browser(), name, query, min_messages, max_sessions, source, max_examples, description or ""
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
                min(width(), 63 + max(21, *(len(i.name) for i in listed))),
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
    opened = collection.open_named(workspace, name)
    if as_json:
        show_json(
            {
                **_summary(opened.listed),
                **fileformat.template_data(opened.tidy),
                "seed": wire.render(opened.seed),
            }
        )
    else:
        body = [[], *view.seed(opened.seed)] if exact else view.examples_in_full(opened.tidy)
        show([[(opened.listed.name, "accent")], *view.overview(opened, workspace.thresholds.seed_budget), *body])


@templates.command()
@click.argument("name", required=False, shell_complete=options.template_names)
@json_option
def check(name: str | None, as_json: bool) -> None:
    """Check a template, or with no NAME, name those that today's rules flag. Exits 1 on a serious finding."""
    workspace = context.workspace()
    files = collection.store(workspace)
    listed, broken = ([], []) if name else collection.listing(workspace)
    names = [name] if name else [item.name for item in listed]
    checked = {each: collection.findings(workspace, files.load(each)) for each in names}
    checked |= {each.name: [Finding(True, "broken", 0, each.problem)] for each in broken}
    serious = {each: count for each, found in checked.items() if (count := sum(f.serious for f in found))}
    reports = [{"name": each, "ok": each not in serious, "findings": found} for each, found in checked.items()]
    if as_json:
        show_json(reports[0] if name else reports)
    elif name or not any(checked.values()):
        show(view.findings(checked[name] if name else []))
    else:
        show(line for each, found in checked.items() if found for line in ([(each, "accent")], *view.findings(found)))
    if serious:
        told = ", ".join(f"{each} has {plural(count, 'serious finding')}" for each, count in serious.items())
        raise WarmError(f"{told}. Mend it with `warm-tui templates edit`.")


@templates.command("import")
@click.argument("files", nargs=-1, metavar="[FILE]...", type=click.Path(path_type=Path))
@json_option
def import_templates(files: tuple[Path, ...], as_json: bool) -> None:
    """Import shared or older templates as drafts. With no FILE, look for older ones in the Hermes home.

    The FILE - is stdin.
    """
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
        source = "stdin" if str(path) == "-" else path.name
        tell(f"{source} is the {template.status} template {template.name}, with {view.contents(template)}.")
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
    type=choice_of(sharing.FORMATS),
    default="template",
    show_default=True,
    help="A file to share, its rules as Markdown, or the seed in a provider's form.",
)
@output_options
def export(name: str, form: str, output: Path | None, yes: bool) -> None:
    """Write a template as one file. This is not recorded as a provision."""
    write_or_show(sharing.export(context.workspace(), name, form), output, yes)
