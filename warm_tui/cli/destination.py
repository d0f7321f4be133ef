"""Where an export goes: a file, or stdout."""

import sys
from pathlib import Path

import click

from warm_tui.cli.context import workspace
from warm_tui.cli.options import confirm, together
from warm_tui.cli.output import tell
from warm_tui.core.display import printable
from warm_tui.hermes.files import write_atomically

output_options = together(
    click.option(
        "-o",
        "--output",
        type=click.Path(dir_okay=False, path_type=Path),
        metavar="FILE",
        help="Write here, not to stdout.",
    ),
    click.option("-y", "--yes", is_flag=True, help="Replace FILE without asking."),
)


def write_or_show(text: str, path: Path | None, yes: bool) -> None:
    if path is None or str(path) == "-":
        click.echo(printable(text) if sys.stdout.isatty() else text.encode(), nl=False)
    elif path.exists() and not path.is_file():
        path.write_text(text, "utf-8")
    else:
        workspace().refuse_to_replace(path)
        if path.exists():
            confirm(yes, f"Replace {path}, which exists?")
        write_atomically(path, text)
        tell(f"Wrote {path}.")
