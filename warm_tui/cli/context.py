"""What the global options select, opened when a command first needs it and closed when the command ends."""

from contextlib import closing
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from warm_tui.history.browser import Browser
    from warm_tui.workspace import Workspace


@dataclass
class Target:
    home: str | None = None
    profile: str | None = None
    db: str | None = None
    demo: bool = False
    opened: "Workspace | None" = None


def workspace() -> "Workspace":
    from warm_tui.cli.output import tell
    from warm_tui.core.layout import awaits_code
    from warm_tui.workspace import Workspace

    ctx = click.get_current_context().find_root()
    target: Target = ctx.obj
    if target.opened is None and target.demo:
        from warm_tui.demo import demo_workspace
        from warm_tui.settings import load_settings

        target.opened = replace(ctx.with_resource(demo_workspace(settings=load_settings())), tell=tell)
        if ctx.invoked_subcommand:
            tell("This is sample data, in a temporary home.")
    elif target.opened is None:
        target.opened = replace(Workspace.open(target.home, target.profile, target.db), tell=tell)
        if ctx.invoked_subcommand != "agent" and (target.opened.has_plugin_to_move or awaits_code(target.opened.home)):
            from warm_tui.warming import install

            install.catch_up(target.opened)
    return target.opened


def browser(*, refresh: bool = True) -> "Browser":
    from warm_tui.cli.output import show_progress
    from warm_tui.history.browser import Browser

    opened = Browser(workspace())
    opened.index.on_progress = lambda progress: show_progress("Indexing", *progress)
    click.get_current_context().with_resource(closing(opened))
    if refresh:
        opened.refresh()
    return opened


def browser_if_any() -> "Browser":
    """For what is of use before Hermes has had a session."""
    return browser(refresh=workspace().database.exists())
