"""The options that write a lesson's check, for every command that takes one."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import click

from warm_tui.cli.options import Command, folders_option, together
from warm_tui.core.checks.check import Check
from warm_tui.core.errors import WarmError
from warm_tui.core.seeds.lesson import Lesson
from warm_tui.lessons import wording


def _repeated(name: str, metavar: str, about: str) -> Callable[[Command], Command]:
    return click.option(name, multiple=True, metavar=metavar, help=about)


where_option = folders_option("Only for what is done in and under this folder. Repeat it for more.")


# The options of the three kinds of check
check_options = together(
    _repeated("--avoid", "WORDS", "A command that breaks the rule, however it is spelled, such as 'git push main'."),
    _repeated("--use", "WORDS", "Allow an avoided command that has these words."),
    _repeated("--on-branch", "NAME", "Avoid the command only on this branch."),
    click.option("--tool", metavar="NAME", help="Look for --avoid among this tool's arguments.  [default: terminal]"),
    _repeated("--editing", "GLOB", "Files that must not be changed, as in .gitignore."),
    _repeated("--adding", "TEXT", "Only a change that adds this text to those files breaks the rule."),
    _repeated("--reading", "GLOB", "Files that must not be read."),
    _repeated("--except", "GLOB", "Files that --editing and --reading leave out."),
    _repeated("--require", "WORDS", "A call that must come first. 'A or B' takes either."),
    _repeated("--before", "WORDS", "The call that must wait for the required ones."),
    click.option("--before-finishing", is_flag=True, default=None, help="Require them before a turn ends."),
    _repeated("--after-editing", "GLOB", "Require them after each change to such a file, not once a session."),
)
lesson_options = together(
    check_options,
    click.option("--stop/--no-stop", default=None, help="Never let such a call run. Otherwise it is held once."),
    click.option("--pin/--no-pin", default=None, help="Always send it, cold sessions too.  [default: pin]"),
)


def added_to(check: Check, options: dict[str, Any]) -> dict[str, Any]:
    """Return the options of a new lesson, each after what its preset has for it. An empty one has nothing to clear."""
    for key, texts in options.items():
        if isinstance(texts, tuple) and key != "use" and not all(text.strip() for text in texts):
            raise WarmError(f"--{key.replace('_', '-')} is empty, so it would match nothing.")
    return options | {key: (*texts, *options[key]) for key, texts in check.data().items()}


def with_check_options(check: Check, tool: str | None, **options: Any) -> Check:
    """Return the check with the options that were given. Those of another kind start it afresh."""
    given = {key: value for key, value in options.items() if value not in (None, ())}
    written = Check.from_data(given)
    kept = check.data() if written.kind in (None, check.kind) or (written.avoid and not check) else {}
    if "before" in given or "before_finishing" in given:
        kept = {key: value for key, value in kept.items() if not key.startswith("before")}
    changed = Check.from_data(kept | given)
    if tool is None:
        return changed
    own_words = changed.avoid if "avoid" in given else tuple(wording.split_tool(each)[1] for each in changed.avoid)
    return wording.for_tool(replace(changed, avoid=own_words), tool)


def with_options(lesson: Lesson, stop: bool | None, pin: bool | None, **options: Any) -> Lesson:
    """Return the lesson with the options that were given."""
    stop = lesson.stop if stop is None else stop
    if stop and pin is False:
        raise WarmError("A stop is always sent, so it takes no --no-pin.")
    check = with_check_options(lesson.check, **options)
    return replace(lesson, check=check, stop=stop, pinned=lesson.pinned if pin is None else pin)
