"""What the plugin runs for the agent's tool. Each command prints the JSON object that the agent receives."""

import os
from dataclasses import replace

import click

from warm_tui.cli import context, options
from warm_tui.cli.output import show_json
from warm_tui.core.errors import WarmError
from warm_tui.core.layout import has_old_copy
from warm_tui.core.ledger import database as ledger
from warm_tui.core.ledger.database import Ledger
from warm_tui.curating import mining
from warm_tui.evidence import stats
from warm_tui.hermes import plugin_copy
from warm_tui.templates import collection, reviewing, stops
from warm_tui.templates.model import Origin, Status, parse_tags
from warm_tui.warming import install

REVIEW_NICENESS = 15
session_option = click.option("--session", required=True)


@click.group(hidden=True)
def agent() -> None:
    """For the Hermes plugin."""


@agent.command()
@click.argument("name")
@session_option
@options.mining_limits
@options.description_option
@options.tags_option
def build(
    name: str,
    session: str,
    min_messages: int,
    max_sessions: int,
    source: str | None,
    description: str | None,
    tags: str | None,
) -> None:
    mined = mining.build(context.browser(), name, "", min_messages, max_sessions, source, purpose=description or "")
    draft = replace(
        mined, description=description or "", tags=parse_tags(tags or ""), status=Status.DRAFT, origin=Origin.AGENT
    )
    saved = collection.save(context.workspace(), draft, "build", ledger.agent(session))
    message = f"{saved.name} is a draft. It can be loaded once the operator approves it."
    show_json(
        {
            "name": saved.name,
            "status": saved.status,
            "examples": len(saved.examples),
            "lessons": len(saved.lessons),
            "message": message,
        }
    )


@agent.command()
@click.argument("name")
@session_option
def delete(name: str, session: str) -> None:
    show_json(reviewing.delete_for_agent(context.workspace(), name, session))


@agent.command()
def review() -> None:
    """Take out of auto whatever is shown to hurt. Nobody waits for this."""
    if hasattr(os, "nice"):
        os.nice(REVIEW_NICENESS)
    _leave_an_upgrade_alone()
    found = stats.review_in_turn(context.browser(refresh=False))
    show_json({"withdrawn": [each.key for each in found.lessons if each.withdrawn] if found else []})


@agent.command()
def publish() -> None:
    """Freeze the seeds of templates that were edited by hand."""
    stops.publish(context.workspace())
    _leave_an_upgrade_alone()
    collection.publish(context.workspace())
    show_json({})


@agent.command()
def supply() -> None:
    """Put the plugin's code beside the loader that Hermes installed."""
    workspace = context.workspace()
    if has_old_copy(workspace.home):
        raise WarmError("An earlier copy is still in charge. Run `warm-tui plugin install`, and restart Hermes.")
    plugin_copy.write(workspace.home)
    install.catch_up(workspace)
    show_json({})


def _leave_an_upgrade_alone() -> None:
    """It needs a gateway to be restarted, so it waits for a command whose words somebody reads."""
    home, leave = context.workspace().home, click.get_current_context().exit
    if has_old_copy(home):
        leave()
    Ledger(home, create=False, before_upgrade=leave).close()
