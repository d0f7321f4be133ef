"""The `templates` commands that change a template, or look into its past."""

import sys
from dataclasses import replace
from typing import Any

import click

from warm_tui.cli import context, options
from warm_tui.cli.options import choice_of, folders_option
from warm_tui.cli.output import json_option, show, show_json, tell
from warm_tui.core.display import plural
from warm_tui.core.errors import WarmError
from warm_tui.curating import mining
from warm_tui.history.classify import Category, TaskType
from warm_tui.templates import collection, differences, editing, keeping, reviewing, steps
from warm_tui.templates.examples import from_pair, tidy
from warm_tui.templates.model import Scope, Template, parse_tags, scoped
from warm_tui.views import code
from warm_tui.views import templates as view
from warm_tui.warming import purging


def _report(template: Template) -> None:
    tell(f"{template.name} is {template.status}, at revision {template.revision}, with {view.contents(template)}.")


@click.command()
@options.name_argument
@options.description_option
@click.option("--guidance", metavar="TEXT", help="Advice for the model, sent before the examples.")
@options.tags_option
@options.category_option
@options.type_option
@click.option(
    "--intent", "intents", type=(int, str), multiple=True, metavar="N TEXT", help="Set the intent of example N."
)
@click.option(
    "--trim",
    "trims",
    type=(int, click.IntRange(20)),
    multiple=True,
    metavar="N CHARS",
    help="Trim the result of example N.",
)
@click.option("--drop", "drops", type=int, multiple=True, metavar="N", help="Drop example N.")
@click.option(
    "--join",
    "joins",
    type=int,
    multiple=True,
    metavar="N",
    help="Make example N a step of the one before, or undo that.",
)
@click.option("--scope", type=choice_of(Scope), help="The sessions that get it under auto.")
@folders_option("Give it to sessions that start in or under DIR.")
@click.option("--chats/--no-chats", default=None, help="Let chats have all of it, or only its rules.")
@click.option("--revision", type=int, metavar="N", help="Refuse unless the template is still at this revision.")
def edit(
    name: str,
    intents: tuple[tuple[int, str], ...],
    trims: tuple[tuple[int, int], ...],
    drops: tuple[int, ...],
    joins: tuple[int, ...],
    folders: tuple[str, ...],
    revision: int | None,
    chats: bool | None,
    **given: str | None,
) -> None:
    """Change a template's fields or examples. With no option, open it in $EDITOR."""
    workspace = context.workspace()
    template = collection.store(workspace).load(name)
    readers: dict[str, Any] = {"tags": parse_tags, "category": Category, "task_type": TaskType, "scope": Scope}
    changes = {key: readers.get(key, str)(value) for key, value in given.items() if value is not None}
    changes |= {} if chats is None else {"chats": chats}
    if folders and changes.get("scope", Scope.FOLDERS) is not Scope.FOLDERS:
        raise click.UsageError("Give --scope or --folder, not both.")
    if folders or "scope" in changes:
        changes |= scoped(changes.get("scope", Scope.FOLDERS), folders or template.folders)
    if not (changes or intents or trims or drops or joins):
        if not sys.stdin.isatty():
            raise click.UsageError("Give an option that says what to change, since there is no terminal for an editor.")
        return _report(editing.edit_template(workspace, template))
    examples = dict(enumerate(template.examples, 1))
    for number in (*drops, *joins, *(n for n, _ in intents), *(n for n, _ in trims)):
        if number not in examples:
            raise WarmError(f"{template.name} has no example {number}. Give a number from 1 to {len(examples)}.")
    for number, intent in intents:
        examples[number] = replace(examples[number], intent=intent, intent_as_typed=bool(intent.strip()))
    for number, chars in trims:
        examples[number] = tidy(examples[number], chars)
    for number in joins:
        examples = dict(enumerate(steps.toggled(list(examples.values()), number - 1), 1))
    kept = steps.without(list(examples.values()), [number - 1 for number in drops])
    return _report(
        collection.save(workspace, replace(template, examples=kept, revision=revision or template.revision, **changes))
    )


@click.command()
@options.name_argument
@click.option("--pair", "refs", multiple=True, required=True, metavar="REF", help="Add this pair. Repeat it for more.")
@click.option("--force", is_flag=True, help="Take a failed pair too.")
def add(name: str, refs: tuple[str, ...], force: bool) -> None:
    """Add pairs to a template."""
    browser = context.browser()
    picks = [
        from_pair(pair, browser.workspace.thresholds.result_chars) for pair in mining.named_pairs(browser, refs, force)
    ]
    show(view.replacements(picks), err=True)
    _report(
        collection.save(
            browser.workspace, mining.with_picks(browser, collection.store(browser.workspace).load(name), picks), "add"
        )
    )


@click.command()
@options.name_argument
@click.argument("new_name")
def rename(name: str, new_name: str) -> None:
    """Rename a template. Its revisions and its record follow."""
    _report(reviewing.rename(context.workspace(), name, new_name))


@click.command()
@options.name_argument
@click.argument("new_name")
def duplicate(name: str, new_name: str) -> None:
    """Copy a template under a new name."""
    _report(reviewing.duplicate(context.workspace(), name, new_name))


@click.command()
@options.name_argument
def approve(name: str) -> None:
    """Make a draft or an archived template active."""
    _report(reviewing.approve(context.workspace(), name))


@click.command()
@options.name_argument
def deny(name: str) -> None:
    """Turn down a draft, or the agent's request to delete a template."""
    tell(reviewing.deny(context.workspace(), name))


@click.command()
@options.name_argument
def archive(name: str) -> None:
    """Keep a template, but send it to no session."""
    _report(reviewing.archive(context.workspace(), name))


@click.command()
@options.name_argument
def delete(name: str) -> None:
    """Delete a template. `restore` brings it back."""
    tell(f"Deleted {reviewing.delete(context.workspace(), name)}. `warm-tui templates restore` brings it back.")


@click.command()
@click.argument("name")
def restore(name: str) -> None:
    """Bring back a deleted or an archived template."""
    tell(f"Restored {reviewing.restore(context.workspace(), name)}.")


@click.command()
@click.argument("name", required=False)
@json_option
def log(name: str | None, as_json: bool) -> None:
    """Show who did what and when, to one template or to all."""
    changes = reviewing.changes(context.workspace(), name)
    if as_json:
        show_json(changes)
    else:
        show(view.changes(changes))


@click.command()
@options.name_argument
@click.argument("revision", type=int, required=False)
def diff(name: str, revision: int | None) -> None:
    """Show what has changed since a revision; by default, since the one before."""
    workspace = context.workspace()
    known = reviewing.revisions(workspace, name)
    old = known[-2:][0] if revision is None else reviewing.revision(workspace, name, revision)
    if changed := differences.diff(old, known[-1]):
        tell(f"Since revision {old.revision}: {differences.in_words(old, known[-1])}.")
        show(code.diff("\n".join(changed), ""))
    else:
        tell(f"Nothing has changed since revision {old.revision}.")


@click.command()
@options.name_argument
@click.argument("revision", type=int)
def revert(name: str, revision: int) -> None:
    """Go back to a revision's content, as a new revision."""
    _report(reviewing.revert(context.workspace(), name, revision))


@click.command()
@options.name_argument
@click.argument("value", required=False)
def keep(name: str, value: str | None) -> None:
    """Keep a value that cleaning replaced or suspects. With no VALUE, list those with their originals."""
    browser = context.browser_if_any()
    if value is not None:
        _report(keeping.keep_value(browser, name, value))
        return
    template = collection.store(browser.workspace).load(name)
    found = {
        value: note
        for e in template.every_example
        for value, note in keeping.doubtful_values(browser, e, template.kept).items()
    }
    show(
        [[(value, "strong"), (f"  {note}", "dim")] for value, note in found.items()]
        or [[("Nothing was replaced.", "dim")]]
    )


@click.command()
@click.argument("name", required=False)
@click.option(
    "--value",
    is_flag=False,
    flag_value="",
    metavar="[TEXT]",
    help="One leaked value, in every template. With no TEXT it is asked for, unseen.",
)
@options.yes_option
def purge(name: str | None, value: str | None, yes: bool) -> None:
    """Remove a deleted template's text, or one value, from all that warm-tui keeps. Counts survive."""
    if (name is None) == (value is None):
        raise click.UsageError("Give a deleted template's NAME, or --value.")
    workspace = context.workspace()
    if name is not None:
        collection.store(workspace).remains_of(name)
        options.confirm(yes, f"Remove all the text of {name}? This cannot be undone.")
        tell(f"Purged {purging.purge_template(workspace, name)}.")
        return
    value = value or (
        click.prompt("The value", hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.readline().strip()
    )
    purging.check_value(value)
    options.confirm(yes, "Replace that value in all that warm-tui keeps? This cannot be undone.")
    tell(f"Purged it from {plural(purging.purge_value(workspace, value), 'file')} and the record of what was sent.")
    tell("Hermes's own history still has it, and a provider may have. Change the secret too.")


COMMANDS = [keep, purge, edit, add, rename, duplicate, approve, deny, archive, delete, restore, log, diff, revert]
