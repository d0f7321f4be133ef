"""Write docs/keys.md and docs/commands.md from the code: `make docs`."""

import json
from pathlib import Path

import click
from click.testing import CliRunner

from tests.support import histories
from warm_tui.cli.main import cli
from warm_tui.demo import demo_workspace
from warm_tui.tui.keys import KEYS, SECTIONS, Keymap

DOCS = Path(__file__).parents[2] / "docs"
WITH_JSON = {
    **dict.fromkeys(("sessions list", "pairs list", "mistakes list", "lessons list", "templates list"), ()),
    **dict.fromkeys(("templates check", "auto preview", "stats"), ()),
    "mistakes draft": ("--with", "echo []", "--yes"),
    "replay": ("--yes",),
}
MADE_BY = "<!-- Written by `make docs`. -->"


def keys():
    lines = [
        "# Keys",
        "",
        MADE_BY,
        "",
        "The mouse works too. The [config file](guide.md#config-file) changes a key by its name.",
    ]
    for section, title in SECTIONS.items():
        lines += ["", f"## {title}", "", "| Key | Action | Name |", "|---|---|---|"]
        for key in KEYS[section]:
            name = f"{section}.{key.action}"
            lines.append(f"| {' '.join(f'`{k}`' for k in Keymap({}).all(name).split())} | {key.help} | `{name}` |")
    return "\n".join(lines) + "\n"


def walk(command=cli, name="warm-tui", parent=None):
    context = click.Context(command, parent, name)
    yield context
    for child in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from walk(command.get_command(context, child), child, context)


def json_keys():
    """As the commands print them for the sample data."""
    found = {}
    with demo_workspace(histories.NOW) as workspace:
        for command, more in WITH_JSON.items():
            words = ["--home", str(workspace.home), *command.split(), *more, "--json"]
            if command == "replay":
                words[:2] = ["--demo"]
            cache = {"XDG_CACHE_HOME": str(workspace.cache)}
            printed = json.loads(CliRunner().invoke(cli, words, env=cache).stdout)
            found[command] = list(printed[0] if isinstance(printed, list) else printed)
    return found


def commands():
    lines = [
        *("# Commands", "", MADE_BY, ""),
        "Data goes to stdout, and progress and messages to stderr. The exit code is 0; 1 with a line that names the",
        "cause and the way out; or 2 for wrong usage. Nothing prompts unless stdin is a terminal."
        " `--help` has examples.",
    ]
    for context in walk():
        command = context.command
        if isinstance(command, click.Group) and context.parent:
            continue
        usage = " ".join(
            [context.command_path, *(piece for piece in command.collect_usage_pieces(context) if piece != "[OPTIONS]")]
        )
        about = " ".join(command.help.partition("\b")[0].split())
        lines += ["", f"### `{usage}`", "", about]
        records = [
            record
            for param in command.params
            if isinstance(param, click.Option) and (record := param.get_help_record(context))
        ]
        lines += [""] * bool(records) + [f"- `{flags}`: {' '.join(text.split())}" for flags, text in records]
    lines += ["", "## JSON keys", "", "With `--json`, a list prints an array of objects with these keys.", ""]
    lines += [f"- `{command}`: {', '.join(f'`{key}`' for key in keys)}" for command, keys in json_keys().items()]
    lines += ["", "With words in the query, `sessions list` also has `match`. `stats`, `replay` and `mistakes draft`"]
    lines += ["print one object."]
    return "\n".join(lines) + "\n"


PAGES = {"keys.md": keys, "commands.md": commands}

if __name__ == "__main__":
    for page, write in PAGES.items():
        (DOCS / page).write_text(write(), "utf-8")
