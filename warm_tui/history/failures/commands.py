"""Whether a later shell command does a failed one's work, and what it changed."""

import re
from functools import lru_cache
from typing import NamedTuple

from warm_tui.core.shell import SETUP, program_name, steps
from warm_tui.history.failures import changes, records
from warm_tui.history.failures.changes import Change, file_name, likeness, names_alike
from warm_tui.history.failures.records import Cause

# The same work, done in the same way.
SAME = Change("same")
REWRITTEN_LIKENESS = 0.6
LOOKS_ONLY = frozenset(
    "ls dir which whereis type command cat head tail less find grep rg pwd stat file wc test [ ps du df tree man env"
    " printenv whoami id date uname diff ss netstat lsof".split()
)
_INTERPRETERS = frozenset("python node bash sh zsh ruby perl uv poetry".split())
_LOOKING_WORDS = frozenset("help version list ls show status log diff info search clean branch".split())
# Programs that can stand in for one another.
_FAMILIES = [
    frozenset(family.split())
    for family in (
        "rg grep ag ack egrep", "fd fdfind find locate", "tree ls find exa eza", "bat cat less more type",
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
    setup: tuple[str, ...]


@lru_cache(maxsize=4096)
def parse(command: str) -> Command:
    runs, folder, setup = [], "", []
    for step in steps(command):
        if step.program in ("cd", "pushd"):
            folder = step.words[0].strip("'\"") if step.words else "~"
        elif step.program in ("export", "source", ".", "unset"):
            setup.append(" ".join([step.program, *step.words]))
        elif step.program not in SETUP:
            words = tuple(word for word in step.words if not _NOISE.match(word))
            runs.append(Run(step.program, step.lead, words, step.joint == "|"))
    return Command(tuple(runs), folder, tuple(setup))


def blamed(command: Command, cause: Cause) -> tuple[Run, ...]:
    """The run that the error points at, or else all that could have failed."""
    if len(command.runs) == 1:
        return command.runs
    for run in command.runs if cause.culprit and cause.kind != records.PATH else ():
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
        others = [other._replace(words=run.words) if inline else other for other in after.runs]
        matches = [change for other in others if (change := _compare_runs(run, other, cause, error))]
        if not matches:
            return None
        found.append(SAME if SAME in matches else matches[0])
    if changed := next((change for change in found if change is not SAME), None):
        return changed
    if added := [step for step in after.setup if step not in before.setup]:
        return Change(changes.STEP, new=added[0])
    if after.folder and after.folder != before.folder:
        return Change(changes.FOLDER, before.folder, after.folder)
    ahead = after.runs[: after.runs.index(wanted[0])] if wanted[0] in after.runs else ()
    if step := next((run for run in reversed(ahead) if run not in before.runs and not run.only_looks), None):
        return Change(changes.STEP, new=" ".join((*step.lead, *step.words)))
    return Change(changes.REWRITTEN) if (inline and before.runs != after.runs) or "<<" in failed else SAME


def _compare_runs(run: Run, other: Run, cause: Cause, error: str) -> Change | None:
    change = _difference(run, other, cause, error)
    does_less = change and any(
        _DOES_LESS.match(word) and word not in run.words and not _is_own_flag(word, other) for word in other.words
    )
    return None if does_less else change


def _difference(run: Run, other: Run, cause: Cause, error: str) -> Change | None:
    if run.program == other.program:
        return _same_program(run, other, cause, error)
    old = _as_called(run, cause)
    if run.program == f"{other.program}-{other.verb}" and run.operands == other.operands[1:]:
        return Change(changes.PROGRAM, old, " ".join((*other.lead, other.verb)))
    # `python3 ./run.py` wraps a program that is named by its path, and `mkdir /run/sshd` does not.
    names = [
        program_name(word) if "/" not in word or other.program in _INTERPRETERS else "" for word in other.words[:4]
    ]
    if run.program in names and not other.only_looks | ("install" in names[: names.index(run.program)]):
        at = names.index(run.program) + 1
        inner = other._replace(words=other.words[at:])
        if sorted(run.operands) == sorted(inner.operands):
            return Change(changes.PROGRAM, old, " ".join((*other.lead, *other.words[:at])))
    if (
        other.program.isalpha()
        and other.program in run.words[:3]
        and run.operands[run.operands.index(other.program.casefold()) + 1 :] == other.operands
    ):
        return Change(
            changes.PROGRAM, " ".join((old, *run.words[: run.words.index(other.program) + 1])), " ".join(other.lead)
        )
    return _other_program(run, other, cause, error)


def _is_own_flag(word: str, run: Run) -> bool:
    """To these programs the letter means something else than help or a choice of tests."""
    return len(word) == 2 and run.program in ("curl", "df", "du", "ls", "sort", "psql", "mysql", "free", "grep")


def _as_called(run: Run, cause: Cause) -> str:
    """The program, and the wrapper before it if that is what is missing."""
    wrapper = cause.kind == records.PROGRAM and cause.culprit in run.lead[:-1]
    return cause.culprit if wrapper else run.lead[-1] if run.lead[-1].startswith(".") else file_name(run.lead[-1])


def _same_program(run: Run, other: Run, cause: Cause, error: str) -> Change | None:
    absent = cause.kind in (records.PROGRAM, records.BROKEN)
    if run.lead == other.lead and (absent or cause.kind == records.WORK):
        return SAME if set(run.words) == set(other.words) else None
    gone = [word for word in run.words if word not in other.words]
    new = [word for word in other.words if word not in run.words]
    lost = [word for word in gone if word[0] != "-" and file_name(word) not in other.operands]
    if (
        run.lead != other.lead
        and not (lost if absent else gone)
        and (run.verb, len(run.operands)) == (other.verb, len(other.operands))
    ):
        old = _as_called(run, cause)
        unwrapped = old in run.lead[:-1] and len(other.lead) == 1
        lead = other.lead if old not in run.lead[:-1] else other.lead[:-1]
        return Change(changes.PROGRAM, old, "" if unwrapped else " ".join(lead))
    if not gone and not new:
        return SAME
    if absent or cause.kind == records.WORK:
        return None
    if cause.kind not in (records.MODULE, records.WORD, records.OPTION) and not _error_names(lost, error):
        return None
    within = " ".join(
        filter(None, (file_name(run.lead[-1]), run.verb if run.verb == other.verb and "-m" not in run.words else ""))
    )
    change = Change(changes.WORDS, " ".join(gone), " ".join(new), within)
    culprit_gone = any(word.partition("=")[0] == cause.culprit or cause.culprit in word.split(",") for word in gone)
    if cause.kind == records.MODULE:
        same_files = set(run.operands) - {cause.culprit} <= set(other.operands) and len(run.operands) > 1
        return change if culprit_gone and (same_files or other.verb == "unittest") else None
    if cause.kind == records.WORD and culprit_gone:
        return change if len(lost) == 1 and len(new) <= 2 and _LOOKING_WORDS.isdisjoint(new) else None
    if run.verb in gone and not (lost == [run.verb] and _stands_in(run.verb, new, error)):
        return None
    if cause.kind == records.OPTION:
        values = {after for before, after in zip(run.words, run.words[1:], strict=False) if before in gone}
        return change if (culprit_gone or len(cause.culprit) == 2) and set(lost) <= values else None
    if lost:
        return change if len(lost) == 1 and _error_names(lost, error) and _stands_in(lost[0], new, error) else None
    if not _error_names(gone, error):
        return None
    if cause.kind == records.PATH:
        return change if gone or (new and new[0][0] == "-") else None
    # `nginx -T` does not do what `nginx` was to do, unless the error asked for that flag.
    return change if run.words or any(word.partition("=")[0] in error for word in new) else None


def _error_names(words: list[str], error: str) -> bool:
    return all(word.strip("'\"") in error for word in words)


def _stands_in(old: str, new: list[str], error: str) -> bool:
    offered = re.findall(r"[\w./:@-]+", error)
    return any(
        names_alike(old, word) or (word[0] != "-" and (word in offered or f"{word}." in offered)) for word in new
    )


def _other_program(run: Run, other: Run, cause: Cause, error: str) -> Change | None:
    related = any(run.program in family and other.program in family for family in _FAMILIES)
    absent = cause.kind in (records.PROGRAM, records.BROKEN)
    if cause.kind in (records.WORK, records.PATH) or (other.only_looks and not (related and absent)):
        return None
    offered = other.program in error and other.program in re.findall(r"[\w.+-]*\w", error)
    mine, theirs = set(run.operands), set(other.operands)
    if related or offered or names_alike(run.program, other.program):
        same = mine - {run.verb if len(mine) > 1 else ""} <= theirs or (offered and not mine - {run.verb})
    else:
        same = bool(mine) and (
            mine <= theirs and len(theirs) <= len(mine) + 1 if absent else len(mine) > 1 and mine == theirs
        )
    if not same:
        return None
    old, new = [_as_called(run, cause)], list(other.lead)
    if run.verb != other.verb and run.verb not in other.words:
        old, new = [*old, run.verb], [*new, other.verb if other.verb not in run.words else ""]
    elif other.verb and other.verb not in run.words:
        new.append(other.verb)
    elif not run.verb and (flags := [word for word in other.words[:2] if word[0] == "-" and word not in run.words]):
        new += flags
    return Change(changes.PROGRAM, " ".join(filter(None, old)), " ".join(filter(None, new)))


def replacement(failed: str, later: str, cause: Cause) -> Change | None:
    """For a command that is known to do the failed one's work: the two without the operands that they end on."""
    wanted, given = blamed(parse(failed), cause), parse(later).runs
    if not wanted or not given:
        return None
    old, new = ([*run.lead, *run.words] for run in (wanted[0], given[0]))
    while min(len(old), len(new)) > 1 and old[-1] == new[-1]:
        del old[-1], new[-1]
    return Change(changes.PROGRAM, " ".join(old), " ".join(new))
