"""How a command asks a model: its options, the question, and the progress."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import partial, wraps
from typing import TYPE_CHECKING, Any

import click

from warm_tui.cli import context, options
from warm_tui.cli.output import json_option, show_json, show_progress, show_status, tell
from warm_tui.core.display import printable
from warm_tui.core.errors import WarmError

if TYPE_CHECKING:
    from warm_tui.lessons.model.sending import Done, LeftOut, Planner

with_option = click.option(
    "--with", "command", metavar="COMMAND", help="Ask this, which reads a request on stdin and answers it."
)
_OPTIONS = options.together(
    click.option("--show", "only_show", is_flag=True, help="Print the requests, and send nothing."),
    click.option("--again", is_flag=True, help="Ask afresh about what was answered before."),
    click.option(
        "--include-local", is_flag=True, help="Send a hosted model or a command the sessions of a local model too."
    ),
    click.option("--include-chats", is_flag=True, help="Send chats too, with what others typed there."),
    options.yes_option,
    json_option,
)


@dataclass(frozen=True)
class Asking:
    """The options that were given."""

    only_show: bool
    again: bool
    include_local: bool
    include_chats: bool
    yes: bool
    as_json: bool
    command: str | None = None

    def run(self, planner: "Planner[Done]", label: str) -> "Done | None":
        """Say what would be sent, ask, send it, and return what came of it. With --show, print it and return None."""
        from warm_tui.hermes.model import of_command
        from warm_tui.lessons.model.sending import AllLeftOutError, Choices, Watcher
        from warm_tui.warming import asking

        if self.command is not None and not self.command.strip():
            raise click.UsageError("--with needs a command.")
        workspace = context.workspace()
        model = of_command(self.command) if self.command else asking.operators_model(workspace)
        choices = Choices(self.again, self.include_local, self.include_chats)
        watcher = Watcher(on_status=show_status, on_progress=partial(show_progress, label))
        while True:
            try:
                plan = planner(model.route, choices, watcher)
            except AllLeftOutError as error:
                raise WarmError(f"{error}{_how_to_include(error.left_out)}") from error
            finally:
                show_status("")
            tell(asking.announcement(workspace, model, plan) + _how_to_include(plan.left_out))
            if self.only_show:
                self._print([request.text for request in plan.requests])
                return None
            if plan.requests:
                tell("--show prints what would be sent.")
                options.confirm(self.yes, "Send?")
            elif not self.again:
                tell("--again asks afresh.")
            try:
                return asking.send(model, plan, watcher)
            except asking.ReroutedError as error:
                tell(str(error))
            except KeyboardInterrupt:
                raise WarmError("Interrupted. The answers so far are kept, and the same command goes on.") from None

    def _print(self, texts: list[str]) -> None:
        if self.as_json:
            show_json(texts)
        else:
            click.echo("".join(f"{printable(text)}\n" for text in texts), nl=False)


def _how_to_include(left_out: "LeftOut") -> str:
    flags = ["--include-local"] * bool(left_out.local) + ["--include-chats"] * bool(left_out.chats)
    return f" Give {' and '.join(flags)} to send those too." if flags else ""


def asking_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options of a command that asks a model. It gets them, and any `with_option`, as `asking`."""

    @wraps(command)
    def gathered(**given: Any) -> None:
        own = {field.name: given.pop(field.name) for field in fields(Asking) if field.name in given}
        command(asking=Asking(**own), **given)

    return _OPTIONS(gathered)
