"""Data goes to stdout, and everything else to stderr."""

import json
import os
import shutil
import sys
from collections.abc import Iterable
from typing import Any

import click

from warm_tui.core.display import printable
from warm_tui.views.data import json_text
from warm_tui.views.lines import Line, bar, safe, wrap

PIPED_WIDTH = 160

_STYLES: dict[str, dict[str, Any]] = {
    "dim": {"dim": True},
    "strong": {"bold": True},
    "accent": {"fg": "cyan"},
    "ok": {"fg": "green"},
    "failed": {"fg": "red"},
    "unknown": {"fg": "yellow"},
    "changed": {"fg": "green", "bold": True, "underline": True},
    "keyword": {"fg": "magenta"},
    "string": {"fg": "green"},
    "number": {"fg": "blue"},
}

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
limit_option = click.option(
    "--limit", type=click.IntRange(0, 10**9), default=50, show_default=True, metavar="N", help="How many; 0 means all."
)


def width() -> int:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else PIPED_WIDTH


def show(lines: Iterable[Line], *, err: bool = False) -> None:
    terminal = (sys.stderr if err else sys.stdout).isatty()
    coloured = terminal and not os.environ.get("NO_COLOR")
    for line in wrap(lines, shutil.get_terminal_size().columns) if terminal else map(safe, lines):
        text = "".join(click.style(text, **_STYLES[role]) if coloured and role else text for text, role in line)
        click.echo(text.rstrip(), err=err)


def tell(message: str) -> None:
    click.echo(printable(message), err=True)


def show_json(value: Any) -> None:
    click.echo(json_text(value), nl=False)


def show_json_rows(rows: Iterable[dict[str, Any]]) -> None:
    """An array, one row a line, written as it is made."""
    separator = "[\n  "
    for row in rows:
        sys.stdout.write(separator + json.dumps(row).replace("\x7f", "\\u007f"))
        separator = ",\n  "
    click.echo("[]" if separator.startswith("[") else "\n]")


def show_progress(label: str, done: int, total: int) -> None:
    """The bar goes when the work is done."""
    show_status(f"{label} {bar(done / total, 24, '·')} {done:,} of {total:,}" if done < total else "")


def show_status(line: str) -> None:
    """On a terminal only, in place of the one before."""
    if sys.stderr.isatty():
        click.echo(f"\r{line:<60}\r", err=True, nl=False)
