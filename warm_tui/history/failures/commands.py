"""Whether a later shell command does a failed one's work, and what it changed."""

import re
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import NamedTuple

from warm_tui.core.shell.steps import SETUP, program_name, steps
from warm_tui.history.failures import changes, records
from warm_tui.history.failures.changes import Change, file_name, names_alike
from warm_tui.history.failures.records import Cause
from warm_tui.history.likeness import likeness

# The same work, done in the same way.
SAME = Change("same")
REWRITTEN_LIKENESS = 0.6
LOOKS_ONLY = frozenset(
    "ls dir which whereis type command cat head tail less find grep rg pwd stat file wc test [ ps du df tree man env"
    " printenv whoami id date uname diff ss netstat lsof".split()
)
# These take the same files as a missing program did, and do something else to them.
_HANDLES_ANY_FILE = frozenset("git rm cp mv chmod chown touch mkdir sed awk nl vi vim nano code open tee".split())
_SUBCOMMAND = re.compile(r"-m|[a-z][a-z-]*")
_INTERPRETERS = frozenset("python node bash sh zsh ruby perl uv poetry".split())
_LOOKING_WORDS = frozenset("help version list ls show status log diff info search clean branch".split())
# Programs that can stand in for one another.
_FAMILIES = [
    frozenset(family.split())
    for family in (
        "source .", "rg grep ag ack egrep", "fd fdfind find locate", "tree ls find exa eza", "bat cat less more type",
        "hexdump xxd od", "netstat ss lsof", "ifconfig ip", "curl wget", "npm pnpm yarn bun", "docker podman",
        "dig nslookup host getent", "md5 md5sum", "shasum sha256sum", "apt apt-get dnf yum apk brew", "top htop ps",
    )
]  # fmt: skip
_NOISE = re.compile(
    r"\d?[<>]&\d|[2&]>.*|--(?:quiet|verbose|silent|no-pager|(?:no-)?colou?r\S*|tb=\w+|debug)$|-(?:q+|v+)$"
)
_DOES_LESS = re.compile(
    r"(?:-h|--(?:help|version|dry-?run\S*|collect-only|co|list\S*|deselect\S*|ignore(?:=.*)?|check|syntax-only"
    r"|no-run|simulate|passWithNoTests|exclude\S*)|-k)$"
)
_RUNS_INLINE = re.compile(r"\b(?:python[\d.]*|node|ruby|perl) (?:-[ce] |-? ?<<)")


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
        looks = self.program in LOOKS_ONLY or self.verb in _LOOKING_WORDS - {"clean"}
        return looks and not any(word.startswith(">") for word in self.words)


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
    """A file's name, in lower case, that every command doing the same work has too; "" if none is sure to be there.

    Looking for it is much cheaper than `compare`.
    """
    if cause.kind in (records.MODULE, records.WORD, records.OPTION) or cause.key == "shell syntax":
        return ""
    files = [name for run in blamed(parse(failed), cause) for name in run.operands if "." in name]
    if not files or _RUNS_INLINE.search(failed):
        return ""
    # What the error names may be the very thing that a fix changes.
    said = error.casefold()
    return next((name for name in files if name not in said), "")


def compare(failed: str, later: str, cause: Cause, error: str) -> Change | None:
    """None if the later command is other work."""
    if failed.split() == later.split():
        return SAME
    if cause.key == "shell syntax":
        return Change(changes.REWRITTEN) if likeness(failed, later) >= REWRITTEN_LIKENESS else None
    before, after = parse(failed), parse(later)
    wanted = blamed(before, cause)
    if not wanted:
        return None
    inline = bool(_RUNS_INLINE.search(failed))
    if inline and (not _RUNS_INLINE.search(later) or likeness(failed, later) < REWRITTEN_LIKENESS):
        return None
    found = []
    for run in wanted:
        others = [other._replace(words=run.words) if inline else other for other in (*after.runs, *after.setup)]
        matches = [reworded(run, other, cause) for other in others if _does_its_work(run, other, cause, error)]
        if not matches:
            return None
        found.append(SAME if SAME in matches else matches[0])
    if changed := next((change for change in found if change is not SAME), None):
        return changed
    if added := [step for step in after.setup if step not in before.setup]:
        return Change(changes.STEP, new=added[0].as_typed)
    if after.folder and after.folder != before.folder:
        return Change(changes.FOLDER, new=(after.folder,))
    ahead = after.runs[: after.runs.index(wanted[0])] if wanted[0] in after.runs else ()
    if step := next((run for run in reversed(ahead) if run not in before.runs and not run.only_looks), None):
        return Change(changes.STEP, new=step.as_typed)
    return Change(changes.REWRITTEN) if (inline and before.runs != after.runs) or "<<" in failed else SAME


def reworded(run: Run, other: Run, cause: Cause) -> Change:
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
    return Change(changes.WORDS, _telling(old, run, other)[shared:], _telling(new, other, run)[shared:])


def _telling(words: list[str], run: Run, other: Run) -> tuple[str, ...]:
    """How it was called, its subcommands, and each word that the other lacks, with the option before that."""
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
    return same and not any(
        _DOES_LESS.match(word) and word not in run.words and not _is_own_flag(word, other) for word in other.words
    )


def _wraps(run: Run, other: Run) -> bool:
    """One is the other, called through another program."""
    if run.program == f"{other.program}-{other.verb}" and run.operands == other.operands[1:]:
        return True
    # `python3 ./run.py` wraps a program that is named by its path, and `mkdir /run/sshd` does not.
    names = [
        program_name(word) if "/" not in word or other.program in _INTERPRETERS else "" for word in other.words[:4]
    ]
    if run.program in names and not other.only_looks | ("install" in names[: names.index(run.program)]):
        inner = other._replace(words=other.words[names.index(run.program) + 1 :])
        if sorted(run.operands) == sorted(inner.operands):
            return True
    return (
        other.program.isalpha()
        and other.program in run.words[:3]
        and run.operands[run.operands.index(other.program.casefold()) + 1 :] == other.operands
    )


def _is_own_flag(word: str, run: Run) -> bool:
    """To these programs the letter means something else than help or a choice of tests."""
    return len(word) == 2 and run.program in ("curl", "df", "du", "ls", "sort", "psql", "mysql", "free", "grep")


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
        same_files = set(run.operands) - {cause.culprit} <= set(other.operands) and len(run.operands) > 1
        return culprit_gone and (same_files or other.verb == "unittest")
    if cause.kind == records.WORD and culprit_gone:
        return len(lost) == 1 and len(new) <= 2 and _LOOKING_WORDS.isdisjoint(new)
    if run.verb in gone and not (lost == [run.verb] and _stands_in(run.verb, new, error)):
        return False
    if cause.kind == records.OPTION:
        values = {after for before, after in pairwise(run.words) if before in gone}
        return (culprit_gone or len(cause.culprit) == 2) and set(lost) <= values
    if lost:
        return len(lost) == 1 and _error_names(lost, error) and _stands_in(lost[0], new, error)
    if not _error_names(gone, error):
        return False
    if cause.kind == records.PATH:
        return bool(gone) or new[0][0] == "-"
    # `nginx -T` does not do what `nginx` was to do, unless the error asked for that flag.
    return bool(run.words) or any(word.partition("=")[0] in error for word in new)


def _error_names(words: list[str], error: str) -> bool:
    return all(word.strip("'\"") in error for word in words)


def _stands_in(old: str, new: list[str], error: str) -> bool:
    offered = re.findall(r"[\w./:@-]+", error)
    return any(
        names_alike(old, word) or (word[0] != "-" and (word in offered or f"{word}." in offered)) for word in new
    )


def _other_program(run: Run, other: Run, cause: Cause, error: str) -> bool:
    runs_the_module = cause.kind == records.MODULE and run.words[:2] == ("-m", cause.culprit)
    absent = cause.kind in (records.PROGRAM, records.BROKEN) or runs_the_module
    # gsed and gwc are GNU's sed and wc.
    related = run.program[1:] == other.program or any({run.program, other.program} <= family for family in _FAMILIES)
    if cause.kind in (records.WORK, records.PATH) or (other.only_looks and not (related and absent)):
        return False
    offered = other.program in error and other.program in re.findall(r"[\w.+-]*\w", error)
    mine, theirs = set(run.operands[runs_the_module:]), set(other.operands)
    if related or offered or names_alike(run.program, other.program):
        return mine - {run.verb if len(mine) > 1 else ""} <= theirs or (offered and not mine - {run.verb})
    if other.program in _HANDLES_ANY_FILE:
        return False
    return bool(mine) and (
        mine <= theirs and len(theirs) <= len(mine) + 1 if absent else len(mine) > 1 and mine == theirs
    )
