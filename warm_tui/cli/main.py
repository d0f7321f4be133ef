"""The `warm-tui` command. A subcommand's module is imported only when it runs, which keeps start-up short."""

import atexit
import gc
import os
import sys
from importlib import import_module
from typing import Any

import click

from warm_tui import __version__
from warm_tui.cli.context import Target, workspace
from warm_tui.core.errors import WarmError

# Each command's module, and its line in --help.
COMMANDS = {
    "sessions": ("sessions", "List past sessions, or show one."),
    "pairs": ("pairs", "List, show and overrule tool calls."),
    "mistakes": ("mistakes", "List recurring mistakes, and teach lessons against them."),
    "lessons": ("lessons", "List lessons, and write rules of your own."),
    "audit": ("audit", "See which rules in your own files get broken."),
    "templates": ("templates", "Make, review and share templates."),
    "provision": ("warming", "Print a template's seed, and record that."),
    "run": ("warming", "Start Hermes warm."),
    "auto": ("warming", "Give each new session its lessons and templates."),
    "plugin": ("setup", "Install or remove the Hermes plugin."),
    "doctor": ("setup", "Check the set-up, and prove that a seed arrives."),
    "stats": ("stats", "Show whether it helps, lesson by lesson."),
    "insights": ("insights", "Test the premises of warming on your history."),
    "replay": ("replay", "Ask your model again at past mistakes, cold and warm."),
    "trial": ("trial", "Run your own tasks cold and warm."),
    "completion": ("setup", "Print a shell's completion script."),
}
HIDDEN_COMMANDS = {"agent": ("agent", "")}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        known = (COMMANDS | HIDDEN_COMMANDS).get(cmd_name)
        return getattr(import_module(f"warm_tui.cli.{known[0]}"), cmd_name) if known else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, line) for name, (_, line) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except WarmError as error:
            from warm_tui.core.display import one_line

            raise click.ClickException(one_line(str(error), 2000)) from error
        except click.NoSuchOption as error:
            if any(error.option_name in param.opts for param in self.params):
                raise click.UsageError(f"{error.option_name} goes before the command.") from error
            raise
        except MemoryError as error:
            raise click.ClickException(
                "There is not enough memory. If --db is an export, give it the state.db itself, which is read in parts."
            ) from error
        except BrokenPipeError:
            # The reader has all that it wants. Python would otherwise complain as it flushes on exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(0)
        except OSError as error:
            where = f" ({error.filename})" if error.filename else ""
            raise click.ClickException(
                f"{error.strerror or error}{where}. Check the permissions and free space."
            ) from error


@click.group(
    "warm-tui",
    cls=_Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option(
    "--home", type=click.Path(), metavar="DIR", help="The Hermes home. By default, the one that Hermes would use."
)
@click.option("--profile", metavar="NAME", help="A Hermes profile.")
@click.option("--db", type=click.Path(), metavar="FILE", help="A state.db, or a file from `hermes sessions export`.")
@click.option("--demo", is_flag=True, help="Use sample data in a temporary home.")
@click.version_option(__version__, prog_name="warm-tui")
@click.pass_context
def cli(ctx: click.Context, home: str | None, profile: str | None, db: str | None, demo: bool) -> None:
    """Start Hermes Agent sessions warm with lessons from their own mistakes, and see whether it helps.

    With no command, this opens the app.

    \b
    Examples:
      warm-tui --demo
      warm-tui mistakes list
      warm-tui run --template fix-tests -- chat
    """
    if home and profile:
        raise click.UsageError("Give --home or --profile, not both.")
    if demo and (home or profile or db):
        raise click.UsageError("--demo has a home and a database of its own, so it takes no --home, --profile or --db.")
    ctx.obj = Target(home, profile, db, demo)
    if ctx.invoked_subcommand is None:
        _open_app(ctx)


def _open_app(ctx: click.Context) -> None:
    if not sys.stdin.isatty():
        raise WarmError("The app needs a terminal. In a script, use a command: `warm-tui --help` lists them.")
    # While a worker computes, each step of answering a key waits this long for its turn. The default is 5 ms.
    sys.setswitchinterval(0.0002)
    from warm_tui.hermes.homes import profiles
    from warm_tui.tui.app import WarmApp
    from warm_tui.tui.themes import has_sixteen_colours

    app = WarmApp(workspace(), sixteen_colours=has_sixteen_colours())
    if reopen := app.run():
        home = None if reopen.profile is None else str(profiles(workspace().home)[reopen.profile])
        ctx.obj = Target(home, demo=reopen.demo)
        _open_app(ctx)
    ctx.exit(app.return_code or 0)


def main() -> None:
    # Starting, listing and drawing make many objects, and by default Python would stop to collect every 700.
    # The middle generation is collected sooner than by default, since a large one would hold up a key.
    gc.set_threshold(30_000, 1, 70)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
    # Nor is there any need for a last collection, of everything, as the process ends.
    atexit.register(gc.freeze)
    cli(prog_name="warm-tui")
