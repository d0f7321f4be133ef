"""`provision`, `run` and `auto`."""

import sys

import click

from warm_tui.cli import context, options
from warm_tui.cli.options import choice_of, folder_option
from warm_tui.cli.output import json_option, show, show_json, tell, width
from warm_tui.core.folders import absolute
from warm_tui.core.seeds import wire
from warm_tui.warming import provisions


@click.command()
@options.selecting
@click.option(
    "--format",
    "form",
    type=choice_of(wire.FORMS),
    default="chat",
    show_default=True,
    help="The provider's form.",
)
@click.option("--json", is_flag=True, expose_value=False, help="Changes nothing: the seed is always JSON.")
def provision(name: str, category: str | None, task_type: str | None, tags: str | None, hint: str, form: str) -> None:
    """Print a template's seed, and record the provision.

    The chat form is the array that Hermes's prefill_messages_file takes.

    \b
    Example:
      warm-tui provision --hint "fix the failing upload test" > seed.json
    """
    given = provisions.provision(
        context.workspace(), provisions.wanted(name, category or "", task_type or "", tags or "", hint), form
    )
    tell(f"Chose {' + '.join(given.templates)}: {given.reason}.")
    show_json(given.messages)


@click.command(context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False})
@options.selecting
@click.argument("hermes_arguments", nargs=-1, type=click.UNPROCESSED)
def run(
    name: str,
    category: str | None,
    task_type: str | None,
    tags: str | None,
    hint: str,
    hermes_arguments: tuple[str, ...],
) -> None:
    """Start Hermes warm, passing its arguments, terminal and exit code through.

    \b
    Examples:
      warm-tui run --template fix-tests
      warm-tui run -- chat -Q -q "why does the upload test fail?"
    """
    from warm_tui.warming import running

    workspace = context.workspace()
    planned = running.prepare(
        workspace, provisions.wanted(name, category or "", task_type or "", tags or "", hint), hermes_arguments
    )
    chosen = planned.choice
    tell(f"Starting Hermes warm with {' + '.join(chosen.names)} (~{chosen.seed.tokens:,} tokens): {chosen.reason}.")
    sys.exit(running.run(workspace, planned))


@click.command()
@click.argument("switch", type=choice_of(["on", "off", "status", "preview"]), default="status")
@click.argument("text", nargs=-1)
@click.option(
    "--holdout",
    type=float,
    metavar="FRACTION",
    help="The share of sessions that stay cold, by chance, for comparison.  [default: 0.2]",
)
@folder_option("For preview: where the session starts.")
@json_option
def auto(switch: str, text: tuple[str, ...], holdout: float | None, folder: str | None, as_json: bool) -> None:
    """Give each new session the templates in scope, or stop doing so.

    `preview` shows what a session that opens with TEXT would get, or with no TEXT, what the recent ones would have.

    \b
    Examples:
      warm-tui auto on --holdout 0.5
      warm-tui auto preview "write a unit test for parse_date"
    """
    from warm_tui.warming import install

    if holdout is not None and switch != "on":
        raise click.UsageError("--holdout goes with `auto on`.")
    if switch == "preview":
        _preview(" ".join(text), absolute(folder) if folder else "", as_json)
        return
    if text or folder:
        raise click.UsageError("A text and --folder go with `auto preview`.")
    workspace = context.workspace()
    mode = provisions.mode(workspace) if switch == "status" else provisions.set_auto(workspace, switch == "on", holdout)
    if as_json:
        show_json(mode)
    else:
        click.echo(f"{mode}.")
    if mode.auto and not workspace.demo:
        status = install.keep_current(workspace) if switch == "on" else install.status(workspace.home)
        if not status.ready:
            tell(status.with_remedy)


def _preview(text: str, folder: str, as_json: bool) -> None:
    from warm_tui.views.templates import previews

    if text:
        openings = [(text, folder or provisions.here())]
    else:
        browser = context.browser()
        openings = provisions.recent_openings(browser, browser.sessions(), folder)
    found = provisions.preview(context.workspace(), openings)
    if as_json:
        show_json(found)
    else:
        show(previews(found, width()))
