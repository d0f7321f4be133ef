"""Whether a later shell command does a failed one's work, and what it changed."""

import re
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import NamedTuple

from warm_tui.core.shell.lines import commands_in
from warm_tui.core.shell.programs import LOOKING_SUBCOMMANDS, PROGRAMS, UNKNOWN
from warm_tui.core.shell.row import Operands, Program
from warm_tui.core.shell.steps import SETUP, steps
from warm_tui.history import effects
from warm_tui.history.failures import changes, records
from warm_tui.history.failures.changes import Change, file_name, names_alike
from warm_tui.history.failures.records import Cause
from warm_tui.history.likeness import likeness

# The same work, done in the same way.
SAME = Change("same")
REWRITTEN_LIKENESS = 0.6
_SUBCOMMAND = re.compile(r"-m|[a-z][a-z-]*")
_NOISE = re.compile(
    r"\d?[<>]&\d|[2&]>.*|--(?:quiet|verbose|silent|no-pager|(?:no-)?colou?r\S*|tb=\w+|debug)$|-(?:q+|v+)$"
)
_DOES_LESS = re.compile(
    r"--(?:help|version|dry-?run\S*|collect-only|co|list\S*|deselect\S*|ignore(?:=.*)?|check|syntax-only|no-run"
    r"|simulate|passWithNoTests|exclude\S*)$"
)


class Run(NamedTuple):
    """One program at work. `lead` is how it was called, and `words` are free of what only changes its printing."""

    program: str
    lead: tuple[str, ...]
    words: tuple[str, ...]
    filters: bool

    @property
    def operands(self) -> tuple[str, ...]:
        return _operands(self.words)

    @property
    def verb(self) -> str:
        """Its subcommand, or the module that it runs."""
        return _verb(self.words)

    @property
    def as_typed(self) -> tuple[str, ...]:
        return (*self.lead, *self.words)

    @property
    def only_looks(self) -> bool:
        return effects.only_looks("terminal", " ".join(self.as_typed))

    @property
    def row(self) -> Program:
        return PROGRAMS.get(self.program, UNKNOWN)


@lru_cache(maxsize=1024)
def _operands(words: tuple[str, ...]) -> tuple[str, ...]:
    return tuple([file_name(word) for word in words if word[0] != "-"])


@lru_cache(maxsize=1024)
def _verb(words: tuple[str, ...]) -> str:
    first = words[1 if words[:1] == ("-m",) else 0 :][:1]
    return first[0] if first and first[0].replace("-", "").isalpha() and first[0][0] != "-" else ""


class Command(NamedTuple):
    """`setup` has the steps that set variables or activate an environment."""

    runs: tuple[Run, ...]
    folder: str
    setup: tuple[Run, ...]


@lru_cache(maxsize=4096)
def parse(command: str) -> Command:
    runs, folder, setup = [], "", []
    for step in steps(command):
        if step.program in ("cd", "pushd"):
            folder = step.words[0].strip("'\"") if step.words else "~"
        elif step.program in ("export", "source", ".", "unset"):
            setup.append(Run(step.program, step.lead, tuple(step.words), False))
        elif step.program not in SETUP:
            words = tuple(word for word in step.words if not _NOISE.match(word))
            runs.append(Run(step.program, step.lead, words, step.joint == "|"))
    return Command(tuple(runs), folder, tuple(setup))


def blamed(command: Command, cause: Cause) -> tuple[Run, ...]:
    """The run that the error points at, or else all that could have failed."""
    if len(command.runs) == 1 and not command.setup:
        return command.runs
    for run in (*command.runs, *command.setup) if cause.culprit and cause.kind != records.PATH else ():
        called = (*map(file_name, run.lead), run.program, *run.words)
        if any(word.partition("=")[0] == cause.culprit for word in called):
            return (run,)
    working = [run for run in command.runs if not run.filters] or list(command.runs)
    return tuple([run for run in working if not run.only_looks] or working)


def kept_file(failed: str, cause: Cause, error: str) -> str:
    """Return a file's name, case-folded, that every command doing the same work has too, or "" if none is sure to.

    Looking for it is much cheaper than `compare`. What the error names may be the very thing that a fix changes.
    """
    if cause.kind in (records.MODULE, records.WORD, records.OPTION) or cause.key == "shell syntax":
        return ""
    said, names = error.casefold(), (name for run in blamed(parse(failed), cause) for name in run.operands)
    return next((name for name in names if "." in name and name not in said), "")


def compare(failed: str, later: str, cause: Cause, error: str) -> Change | None:
    """None if the later command is other work."""
    if failed.split() == later.split():
        return SAME
    if cause.key == "shell syntax":
        return Change(changes.REWRITTEN) if likeness(failed, later) >= REWRITTEN_LIKENESS else None
    before, after = parse(failed), parse(later)
    # A here-document is not among a command's words, and another one may be any other work.
    if not (wanted := blamed(before, cause)) or ("<<" in failed and likeness(failed, later) < REWRITTEN_LIKENESS):
        return None
    found, others = [], (*after.runs, *after.setup)
    for run in wanted:
        matches = [_reworded(run, other, cause) for other in others if _does_its_work(run, other, cause, error)]
        if not matches:
            return None
        found.append(SAME if SAME in matches else matches[0])
    if changed := next((change for change in found if change is not SAME), None):
        return changed
    if after.folder and after.folder != before.folder:
        return Change(changes.FOLDER, new=(after.folder,))
    ahead = after.runs[: after.runs.index(wanted[0])] if wanted[0] in after.runs else ()
    if step := next((run for run in reversed(ahead) if run not in before.runs and not run.only_looks), None):
        return Change(changes.STEP, new=step.as_typed)
    return Change(changes.REWRITTEN) if "<<" in failed else SAME


def _reworded(run: Run, other: Run, cause: Cause) -> Change:
    """The two commands, each cut down to its program and to the words that differ."""
    old, new = list(run.as_typed), list(other.as_typed)
    if set(old) == set(new):
        return SAME
    while min(len(old), len(new)) > 1 and old[-1] == new[-1]:
        del old[-1], new[-1]
    shared = 0
    while shared < min(len(run.lead), len(other.lead), len(old), len(new)) - 1 and old[shared] == new[shared]:
        shared += 1
    if cause.kind in (records.OPTION, records.WORD) and cause.culprit in old[shared:] and not set(new) <= set(old):
        del old[old.index(cause.culprit, shared) + 1 :]  # What followed had no part in the failure.
    return Change(
        changes.WORDS, _distinguishing_words(old, run, other)[shared:], _distinguishing_words(new, other, run)[shared:]
    )


def _distinguishing_words(words: list[str], run: Run, other: Run) -> tuple[str, ...]:
    """Return how it was called, its subcommands, and each word that the other lacks, with the option before that."""
    subcommands = len(list(takewhile(_SUBCOMMAND.fullmatch, run.words[:2])))
    differs = [word not in other.as_typed for word in words] + [False]
    return tuple(
        word
        for at, word in enumerate(words)
        if at < len(run.lead) + subcommands or differs[at] or (word[0] == "-" and differs[at + 1])
    )


def _does_its_work(run: Run, other: Run, cause: Cause, error: str) -> bool:
    if run.program == other.program:
        same = _same_program(run, other, cause, error)
    else:
        same = _wraps(run, other) or _other_program(run, other, cause, error)
    return same and not any(_does_less(word, other) for word in other.words if word not in run.words)


def _does_less(word: str, run: Run) -> bool:
    """True if the word asks for help or leaves tests out. In `df -h`, `psql -h db` and `curl -k` it does neither."""
    if word == "-k" or (word == "-h" and run.words[-1] == word):
        return not (run.row.only_looks or run.row.fetches)
    return bool(_DOES_LESS.match(word))


def _wraps(run: Run, other: Run) -> bool:
    """True if one is the other, called through another program: `pytest` and `uv run pytest`."""
    if run.program == f"{other.program}-{other.verb}":
        return run.operands == other.operands[1:]
    if run.program not in other.operands and other.program not in run.operands:
        return False
    mine, theirs = (commands_in(" ".join(each.as_typed))[-1] for each in (run, other))
    return mine.program == theirs.program and sorted(mine.operands) == sorted(theirs.operands)


def _same_program(run: Run, other: Run, cause: Cause, error: str) -> bool:
    absent = cause.kind in (records.PROGRAM, records.BROKEN)
    gone = [word for word in run.words if word not in other.words]
    new = [word for word in other.words if word not in run.words]
    lost = [word for word in gone if word[0] != "-" and file_name(word) not in other.operands]
    called_anew = run.lead != other.lead and (run.verb, len(run.operands)) == (other.verb, len(other.operands))
    if not (gone or new) or (called_anew and not (lost if absent else gone)):
        return True
    if absent or cause.kind == records.WORK:
        return False
    culprit_gone = any(word.partition("=")[0] == cause.culprit or cause.culprit in word.split(",") for word in gone)
    if cause.kind == records.MODULE:
        return culprit_gone and len(run.operands) > 1 and set(run.operands) - {cause.culprit} <= set(other.operands)
    if cause.kind == records.WORD and culprit_gone:
        return len(lost) == 1 and len(new) <= 2 and LOOKING_SUBCOMMANDS.isdisjoint(new) and "clean" not in new
    if run.verb in gone:
        return False
    if cause.kind == records.OPTION:
        values = {after for before, after in pairwise(run.words) if before in gone}
        return (culprit_gone or len(cause.culprit) == 2) and set(lost) <= values
    if lost or not all(word.strip("'\"") in error for word in gone):
        return False
    # `nginx -T` does not do what `nginx` was to do, unless the error asked for that flag.
    return bool(run.words) or any(word.partition("=")[0] in error for word in new)


def _other_program(run: Run, other: Run, cause: Cause, error: str) -> bool:
    """True if the other program stands in for one that is not there, or that the error sent the agent to."""
    runs_the_module = cause.kind == records.MODULE and run.words[:2] == ("-m", cause.culprit)
    absent = cause.kind in (records.PROGRAM, records.BROKEN) or runs_the_module
    offered = other.program in error and other.program in re.findall(r"[\w.+-]*\w", error)
    if cause.kind in (records.WORK, records.PATH) or not (absent or offered):
        return False
    mine, theirs = set(run.operands[runs_the_module:]), set(other.operands)
    # gsed and gwc are GNU's sed and wc.
    namesake = absent and (run.program[1:] == other.program or names_alike(run.program, other.program))
    if offered or namesake or (run.row.installs and other.row.installs) or (run.row.job or None) == other.row.job:
        return mine - {run.verb if offered or len(mine) > 1 else ""} <= theirs and (absent or not other.only_looks)
    # To look at a program's files, or to move them, is not to do its work.
    if other.only_looks or other.row.writes is not Operands.NONE or other.program == "git":
        return False
    return bool(mine) and mine <= theirs and len(theirs) <= len(mine) + 1
