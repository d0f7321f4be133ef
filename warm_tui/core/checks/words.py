"""A check's WORDS, such as `git push --force`, and whether a call does what they say."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from itertools import groupby

from ..aliases import canonical
from ..shell.commands import TAKE_TEXT, Command
from ..shell.expansion import value_of
from ..shell.lexer import simples_in
from ..shell.lines import commands_in
from ..shell.programs import PROGRAMS
from .branches import EVERY_BRANCH, THIS_BRANCH, branch_of, may_push_unnamed, push_by
from .calls import SHELL, Call, Run, resolved

# What varies from call to call, as in `git push -u origin <branch>`.
PLACEHOLDER = re.compile(r"<[\w -]{1,30}>|…|(?<!\S)\.\.\.(?!\S)")
_WITH_PLACEHOLDER = re.compile(r"""(?:'[^']*'|"[^"]*"|[^\s'"])+""")
# What follows a package's name in zod@3 and rich[jupyter]>=13, and a user's in kim@prod
_AROUND_A_NAME = re.compile(r"@|[=~!]=|[<>\[]|:(?=[/~]|$)")
LONGEST_PIPE = 12

# True, False, or None where it turns on a branch that is not known.
Answer = bool | None


def without_placeholders(text: str) -> str:
    """A placeholder is no word, and neither is a word that holds one."""
    marked = PLACEHOLDER.sub("\0", text)
    return _WITH_PLACEHOLDER.sub(lambda word: "" if "\0" in word[0] else word[0], marked).replace("\0", "")


@lru_cache(maxsize=2048)
def words_of(text: str) -> tuple[str, ...]:
    """Return the words of a text as a program would get them, with no placeholder."""
    line = without_placeholders(_with_tilde(text))
    return tuple(value_of(word) for command in simples_in(line) for word in command.words)


@lru_cache(maxsize=2048)
def read_words(text: str, as_typed: bool = False, is_required: bool = False) -> "Words":
    return Words(text, as_typed, is_required)


class Words:
    """Words that open with a program or a tool's name. With `as_typed`, no other spelling of a command matches."""

    def __init__(self, text: str, as_typed: bool, is_required: bool) -> None:
        self.text, self.as_typed = text, as_typed
        self.words = words_of(text)
        self.tool = canonical(self.words[0]).casefold() if self.words else ""
        # For each part of `A | B`, the command that does the work.
        by_part = groupby(commands_in(without_placeholders(_with_tilde(text))), lambda command: id(command.simple))
        lasts = ([*commands][-1] for _, commands in by_part)
        stages = [each for each in lasts if each.name or each.settings or each.inputs or each.outputs]
        self.stages = stages if is_required else list(map(_without_listing, stages))

    @cached_property
    def names(self) -> frozenset[str]:
        """What a call that comes near must have: a program, or one with its subcommand. "" is any."""
        return frozenset(map(self._name_of, self.stages))

    @cached_property
    def _last_name(self) -> str:
        """The end of the last operand, which stands in every matching command. It rules most out at a glance."""
        operands = self.stages[-1].operands[self.stages[-1].subcommands :] if self.stages else []
        if not operands or "*" in operands[-1] or self.stages[-1].row.takes_statements:
            return ""
        return re.split("[/:+]", operands[-1].strip("./~"))[-1]

    def _name_of(self, stage: Command) -> str:
        stage = stage.chain[0] if self.as_typed else stage
        has_subcommand = stage.subcommands and not (self.as_typed or PROGRAMS[stage.program].optional_subcommand)
        name = f"{stage.program} {stage.operands[0]}" if has_subcommand else stage.program
        return "" if "*" in name else name

    def names_tool_of(self, call: Call) -> bool:
        return self.tool == call.tool.casefold()

    def in_arguments(self, call: Call) -> bool:
        """Return whether the call is to the tool that they name, and has the rest among its arguments."""
        return self.names_tool_of(call) and _has_arguments(call, self.words[1:], with_command=True)

    def matches(self, call: Call, at: int, base: str = "") -> Answer:
        """Return whether the call's run at that place does what they say. Their paths start from `base`."""
        run = call.runs[at]
        if self.as_typed:
            return self._matches_as_typed(run.command)
        if self._last_name not in " ".join(run.command.words) and not may_push_unnamed(run.command):
            return False
        if len(self.stages) < 2:
            return bool(self.stages) and _does(run, self.stages[0], base or call.place.start, len(self.words) == 1)
        *earlier, last = self.stages
        feeding = iter(_piped_into(call.runs, at))
        return _does(run, last, base, False) and all(
            any(_does(each, stage, base, False) for each in feeding) for stage in reversed(earlier)
        )

    def is_near(self, command: Command) -> bool:
        """Return whether it is the same program and subcommand, whatever its options and operands."""
        if self.as_typed or not self.stages:
            return command.words[:1] == [*self.words[:1]]
        wanted = self.stages[0] if len(self.stages) > 1 else self.stages[-1]
        if not wanted.program or (wanted.row.subcommands and not wanted.subcommands):
            return False  # `git -c NAME=VALUE` is not about every call of git.
        return command.program == wanted.program and _other_operands(command, wanted) is not None

    def stand_in(self, call: Call, command: Command) -> bool:
        """Return whether they stand in their order among the command's words, and then the call's other arguments."""
        outermost = command.chain[0] if command.is_run_by_its_words else command
        return _in_order(self.words, [*command.settings, *_typed(outermost), *call.settings])

    def _matches_as_typed(self, command: Command) -> bool:
        if not self.words or (command.run_by and command.is_run_by_its_words and not command.run_by.row.wraps):
            return False
        words = [*command.settings, *_typed(command)]
        starts = range(len(command.settings) + 1)
        return any(words[at] == self.words[0] and _in_order(self.words[1:], words[at + 1 :]) for at in starts)


def follows(call: Call, right_ways: Iterable[str]) -> bool:
    """Return whether the call is made in one of the right ways, which may name another tool or be a few words."""
    typed = [word for run in call.runs if not run.command.run_by for word in _typed(run.command)]
    settings = [setting for run in call.runs for setting in run.command.settings]
    for right in map(read_words, right_ways):
        if call.tool != SHELL:
            if right.words and _has_arguments(call, right.words[right.names_tool_of(call) :]):
                return True
        elif right.words and (
            _in_order(right.words, [*settings, *typed, *call.settings])
            or any(right.stand_in(call, run.command) for run in call.runs)
        ):
            return True
    return False


def _without_listing(stage: Command) -> Command:
    """To avoid `git tag` is to avoid making one. `git branch -a` names a form that only lists, and so stays."""
    return stage if stage.given and stage.row.lists_with == 0 else replace(stage, idle=stage.idle - {""})


def _does(run: Run, wanted: Command, base: str, by_name: bool) -> Answer:
    command = run.command
    if not _is_called_as(command, wanted, by_name) or (command.idle and command.idle.isdisjoint(wanted.idle)):
        return False
    runners = iter(command.chain[:-1] if wanted.run_by else ())
    for runner in wanted.chain[:-1]:
        if not any(each.title == runner.title and _has_options(each.options, runner) for each in runners):
            return False
    if (operands := _other_operands(command, wanted)) is None:
        return False
    asked, options, unsure = wanted.operands[wanted.subcommands :], command.options, False
    if command.title == "git push" and wanted.subcommands:
        push = push_by(command)
        options, asked = options | push.options, list(map(branch_of, asked))
        operands = [push.remote, *push.branches, *(asked if EVERY_BRANCH in push.branches else ())]
        if asked and THIS_BRANCH in push.branches:
            operands.append(current := run.branch())
            unsure = not current
    if not _has_options(options, wanted):
        return False
    for files, wanted_files in ((command.inputs, wanted.inputs), (command.outputs, wanted.outputs)):
        if not all(any(_is_operand(file, each, run.folder, base) for file in files) for each in wanted_files):
            return False
    if command.row.takes_statements:
        statements = " ".join([*command.words[1:], command.fed]).casefold().split()
        return all(_whole(each.casefold()).search(" ".join(statements)) for each in asked)
    among = operands if command.title == "git push" or command.row.takes_tasks else [*operands, *command.values]
    missing = [each for each in asked if not any(_is_operand(word, each, run.folder, base) for word in among)]
    return not missing or (None if unsure and missing == asked[-1:] else False)


def _is_called_as(command: Command, wanted: Command, by_name: bool) -> bool:
    if wanted.settings:
        given = [*command.settings, *(command.operands if command.program == "export" else ())]
        if not all(any(fnmatchcase(setting, each) for setting in given) for each in wanted.settings):
            return False
    if not wanted.program:
        return True
    path = os.path.normpath(wanted.words[0]) if "/" in wanted.words[0] else ""
    if "/" in path and not f"/{os.path.normpath(command.words[0])}".endswith(f"/{path.lstrip('~/')}"):
        return False
    if "*" in wanted.name:
        return fnmatchcase(command.name, wanted.name)
    return command.name == wanted.name if by_name else command.program == wanted.program


def _other_operands(command: Command, wanted: Command) -> list[str] | None:
    """Return the operands after the wanted subcommands, or None if those do not stand in their own place."""
    if not wanted.subcommands:
        return command.operands
    count = len(wanted.needed_subcommands)
    if count < wanted.subcommands == len(wanted.operands) and count and len(command.needed_subcommands) > count:
        return None  # `git stash pop` is not `git stash push`.
    operands = [*command.needed_subcommands, *command.operands[command.subcommands :]]
    operands = operands or command.row.default_subcommand.split()
    if operands[:count] != wanted.needed_subcommands and not (
        len(operands) >= count and all(map(fnmatchcase, operands, wanted.needed_subcommands))
    ):
        return None
    return operands[count:]


def _has_options(options: set[str], wanted: Command) -> bool:
    return all(
        each in options or ("*" in each and any(fnmatchcase(option, each) for option in options))
        for each in wanted.given
    )


def _is_operand(word: str, wanted: str, folder: str, base: str) -> bool:
    if word == wanted:
        return True
    if "*" in wanted:
        return fnmatchcase(word, wanted) or fnmatchcase(resolved(word, folder), resolved(wanted, base))
    if wanted.strip("./~").rpartition("/")[2] not in word or not word:
        return False
    if _whole(wanted).search(word) if "://" in word else wanted in _AROUND_A_NAME.split(word):
        return True
    # `rm -r data/*` does to the folder what `rm -r data` does.
    path = resolved(word.removesuffix("*") if word.endswith("/*") else word, folder)
    return path in (resolved(wanted, base or folder), resolved(wanted, folder))


def _piped_into(runs: Sequence[Run], at: int) -> list[Run]:
    """Return the runs whose output reaches this one, the nearest first. `sh -c "$(curl)"` and `sh <(curl)` count."""
    own = simple = runs[at].command.chain[0].simple
    feeding = list(runs[at + 1 : at + 2]) if own.words[-1] == "<" else []
    for run in reversed(runs[max(0, at - LONGEST_PIPE) : at]):
        other = run.command.chain[0].simple
        if other is not simple and simple.joint != "|" and not (other.substituted and not own.substituted):
            break
        simple = other
        feeding += [run] if other is not own else []
    return feeding


def _typed(command: Command) -> list[str]:
    """Return its words and its redirections, without the texts that a person wrote into it."""
    pairs = zip(["", *command.words], command.words, strict=False)
    quoted = {value_of(word) for word in command.simple.words if word[0] in "'\""}
    words = [word for before, word in pairs if before not in TAKE_TEXT or word not in quoted]
    signed = (("<", command.inputs), (">", command.outputs))
    redirections = [word for sign, files in signed for file in files for word in (sign, file)]
    return [*map(_with_tilde, words), *redirections]


def _with_tilde(text: str) -> str:
    """A check and a call may each spell the home folder in any way."""
    for spelling in ("$HOME", "${HOME}", os.path.expanduser("~")) if "/" in text or "$" in text else ():
        if len(spelling) > 1 and spelling in text:
            text = re.sub(rf"(?<![\w./-]){re.escape(spelling)}(?![\w.-])", "~", text)
    return text


def _in_order(wanted: Iterable[str], words: Iterable[str]) -> bool:
    """An option or a setting with no value of its own stands for any."""
    rest = iter(words)
    return all(any(word == each or word.startswith(f"{each}=") for word in rest) for each in wanted)


def _has_arguments(call: Call, words: Iterable[str], with_command: bool = False) -> bool:
    """Arguments have no order, and a word may be one part of a path."""
    text = _with_tilde("\n".join([*call.settings, call.line * with_command]))
    return all(_whole(word).search(text) for word in words)


@lru_cache(maxsize=1024)
def _whole(word: str) -> re.Pattern[str]:
    before = r"(?<!\w)(?<!\w[.-])" if word[:1] not in "/=*" else ""
    after = r"(?![.-]?\w)" if word[-1:] not in "/=*" else ""
    return re.compile(before + re.escape(word.strip("*")).replace(r"\*", r"\S*") + after)
