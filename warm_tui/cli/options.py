"""Options that several commands share."""

import re
import sys
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any, TypeVar

import click

from warm_tui.core.errors import WarmError
from warm_tui.history.classify import Category, TaskType

Command = TypeVar("Command", bound=Callable[..., Any])


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """Return one decorator for several options, which --help lists in this order."""
    return lambda command: reduce(lambda decorated, option: option(decorated), reversed(options), command)


def number_option(name: str, default: int, least: int, most: int | None, about: str) -> Callable[[Command], Command]:
    kind = click.IntRange(least, most)
    return click.option(name, type=kind, default=default, show_default=True, metavar="N", help=about)


def choice_of(values: Iterable[object]) -> click.Choice[str]:
    return click.Choice(list(map(str, values)), case_sensitive=False)


def folder_option(about: str) -> Callable[[Command], Command]:
    return click.option("--folder", type=click.Path(), metavar="DIR", help=about)


def folders_option(about: str) -> Callable[[Command], Command]:
    return click.option("--folder", "folders", multiple=True, type=click.Path(), metavar="DIR", help=about)


def template_names(ctx: click.Context, _: click.Parameter, start: str) -> list[str]:
    from warm_tui.hermes.homes import resolve_home
    from warm_tui.templates.store import Store

    given = ctx.find_root().params
    try:
        return [
            name
            for name in Store(resolve_home(given.get("home"), given.get("profile"))).files()
            if name.startswith(start)
        ]
    except WarmError:
        return []


name_argument = click.argument("name", shell_complete=template_names)
template_option = click.option(
    "--template", "name", default="", metavar="NAME", shell_complete=template_names, help="This template."
)
category_option = click.option("--category", type=choice_of(Category), help="The category.")
type_option = click.option("--type", "task_type", type=choice_of(TaskType), help="The task type.")
tags_option = click.option("--tags", metavar="a,b", help="Tags, separated by commas.")
description_option = click.option("--description", metavar="TEXT", help="What the template is for.")
hint_option = click.option("--hint", default="", metavar="TEXT", help="The task, to find the template that fits it.")
selecting = together(template_option, category_option, type_option, tags_option, hint_option)
mining_limits = together(
    number_option("--min-messages", 20, 0, None, "Skip shorter sessions."),
    number_option("--max-sessions", 20, 1, 10**9, "Mine this many of the best."),
    click.option("--source", metavar="S", help="Only sessions from this source, such as cli."),
)


class QueryCommand(click.Command):
    """Takes a negated term, such as -model:qwen, as part of its query and not as options."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        valued = {name for param in self.params if not getattr(param, "is_flag", True) for name in param.opts}
        terms = [
            at for at in range(end) if re.match(r'-(?:[a-z]+:|")', args[at]) and not (at and args[at - 1] in valued)
        ]
        if terms:
            args = [
                *(args[at] for at in range(end) if at not in terms),
                "--",
                *(args[at] for at in terms),
                *args[end + 1 :],
            ]
        return super().parse_args(ctx, args)


yes_option = click.option("-y", "--yes", is_flag=True, help="Do not ask first.")


def confirm(yes: bool, question: str) -> None:
    """The one way in which a command asks. What a pipe holds was not written in answer to the question."""
    if yes:
        return
    if not sys.stdin.isatty():
        raise WarmError(f"{question} With no terminal to ask on, the answer is no. Give --yes to go ahead.")
    click.confirm(question, abort=True, err=True)


query_argument = click.argument("query", nargs=-1, callback=lambda _context, _parameter, words: " ".join(words))
