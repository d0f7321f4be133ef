"""`plugin`, `doctor` and `completion`."""

from collections.abc import Callable
from dataclasses import replace

import click
from click.shell_completion import get_completion_class

from warm_tui.cli import context
from warm_tui.cli.output import json_option, show, show_json, tell
from warm_tui.core.display import plural
from warm_tui.core.errors import WarmError
from warm_tui.hermes.homes import profiles
from warm_tui.warming import install
from warm_tui.workspace import Workspace

all_option = click.option("--all-profiles", is_flag=True, help="Cover every profile, not only the chosen one.")


@click.group()
def plugin() -> None:
    """Install or remove the Hermes plugin, which puts the seed into each request."""


def _for_each(act: Callable[[Workspace], install.PluginStatus], all_profiles: bool, as_json: bool) -> None:
    workspace = context.workspace()
    homes = profiles(workspace.home).values() if all_profiles else [workspace.home]
    found = []
    for home in homes:
        found.append(status := act(replace(workspace, home=home)))
        if not as_json:
            show([[(f"{home}: ", "dim"), (f"the plugin is {status}.", "")]])
    if as_json:
        reports = [{**status._asdict(), "ready": status.ready} for status in found]
        show_json(reports if all_profiles else reports[0])


@plugin.command("install")
@all_option
@json_option
def install_plugin(all_profiles: bool, as_json: bool) -> None:
    """Copy the plugin into the Hermes home and enable it, or upgrade an older copy."""
    _for_each(install.install, all_profiles, as_json)
    tell(install.RESTART)


@plugin.command("status")
@all_option
@json_option
def plugin_status(all_profiles: bool, as_json: bool) -> None:
    """Tell whether the plugin is present, enabled and current."""
    _for_each(lambda workspace: install.status(workspace.home), all_profiles, as_json)


@plugin.command("uninstall")
@all_option
@json_option
def uninstall_plugin(all_profiles: bool, as_json: bool) -> None:
    """Remove the plugin. Your templates and records stay."""
    _for_each(install.uninstall, all_profiles, as_json)


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Check the set-up, then run Hermes against a stand-in model to prove that a seed arrives.

    That run uses a temporary home and the loopback interface, so it costs nothing. Exits 1 if a check fails.
    """
    from warm_tui.warming.doctor import FAILED, OK, WARNING, examine

    signs = {OK: ("✓", "ok"), WARNING: ("!", "unknown"), FAILED: ("✗", "failed")}
    checks = []
    for check in examine(context.workspace()):
        checks.append(check)
        if not as_json:
            sign, role = signs[check.state]
            show([[(f"{sign} {check.name:<10}", role), (check.detail, "")]])
    failed = [check.name for check in checks if check.state == FAILED]
    if as_json:
        show_json({"ok": not failed, "checks": checks})
    if failed:
        raise WarmError(f"{plural(len(failed), 'check')} failed: {', '.join(failed)}. Each gives its remedy.")


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    """Print a shell's completion script.

    \b
    Example:
      eval "$(warm-tui completion bash)"
    """
    complete = get_completion_class(shell)
    assert complete
    click.echo(complete(ctx.find_root().command, {}, "warm-tui", "_WARM_TUI_COMPLETE").source())
