"""A fix is a call that failed, and a later one that did the same thing in a way that worked."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from warm_tui.hermes.tools import canonical, tool_info
from warm_tui.history.likeness import words
from warm_tui.history.pairs import Pair
from warm_tui.history.shell import SETUP, Step, steps
from warm_tui.history.verdicts.outcome import FAILED, OK

# How many calls after a failure its fix may come.
REACH = 6
LIKENESS = 0.7
COMPARED_CHARS = 2000

_TOKEN = re.compile(r"\w+|[^\w\s]")
_NOT_FOUND = re.compile(r"([\w.+-]{1,60}): (?:command )?not found|command not found: ([\w.+-]{1,60})")
_PARTICULARS = re.compile(
    r"""(?<!\w)'[^']{0,200}'|"[^"]{0,200}"|‘[^’]{0,200}’|`[^`]{0,200}`|[^\s'"/]{0,80}/\S*|\b[\w-]{1,80}\.[a-z]{1,4}\b"""
)
_LOOKS_ONLY = frozenset("ls which type command cat head tail find grep pwd stat file wc".split())


class Call(NamedTuple):
    """What the index knows of a pair."""

    tool: str
    subject: str
    letter: str


def likely_fixes(calls: Sequence[Call], position: int) -> list[int]:
    """A cheap first pass: the good calls soon after a failure that share much of its subject."""
    failed = calls[position]
    mine = words(failed.subject)
    return [
        after
        for after in range(position + 1, min(position + 1 + REACH, len(calls)))
        if (calls[after].letter, calls[after].tool) == (OK[0], failed.tool)
        and not tool_info(failed.tool).bookkeeping
        and len(mine & words(calls[after].subject)) >= len(mine) // 3
    ]


def _likeness(one: str, other: str) -> float:
    mine, theirs = (_TOKEN.findall(text[:COMPARED_CHARS])[:300] for text in (one, other))
    return SequenceMatcher(None, mine, theirs, autojunk=False).ratio()


def _spelled_alike(one: str, other: str) -> bool:
    return SequenceMatcher(None, one[:200], other[:200]).ratio() >= LIKENESS


def is_fix(failed: Pair, worked: Pair) -> bool:
    """The same call again is no fix: what put it right was something else."""
    if failed.verdict is not FAILED or worked.verdict is not OK or canonical(failed.tool) != canonical(worked.tool):
        return False
    before, after = failed.arguments, worked.arguments
    if before is None or after is None or before == after:
        return False
    if failed.tool == "terminal":
        return _fixes_command(str(before.get("command", "")), str(after.get("command", "")), failed, worked)
    if failed.tool == "execute_code":
        return _likeness(str(before.get("code")), str(after.get("code"))) >= LIKENESS
    if "old_string" in before and "old_string" in after:
        same_edit = _likeness(str(before.get("new_string")), str(after.get("new_string"))) >= LIKENESS
        return same_edit and _file_name(before.get("path")) == _file_name(after.get("path"))
    if failed.tool in ("read_file", "write_file") and before.get("path"):
        return _file_name(before["path"]) == _file_name(after.get("path"))
    if "pattern" in before and before["pattern"] == after.get("pattern"):
        return True
    if tool_info(failed.tool).untrusted and failed.subject != worked.subject:
        return False
    return (
        _spelled_alike(failed.subject, worked.subject)
        and _likeness(failed.stored_arguments, worked.stored_arguments) >= LIKENESS
    )


def _file_name(path: object) -> str:
    return str(path).replace("\\", "/").rstrip("/").rpartition("/")[2].casefold()


def _work(command: str) -> list[Step]:
    return [step for step in steps(command) if step.program not in SETUP and step.joint != "|"]


def _fixes_command(before: str, after: str, failed: Pair, worked: Pair) -> bool:
    if before.split() == after.split():
        return (failed.arguments or {}).get("workdir") != (worked.arguments or {}).get(
            "workdir"
        ) or "timed out" in failed.reason
    if "syntax error" in failed.reason or "unexpected EOF" in failed.reason:
        # A command that the shell could not read has no steps to compare.
        return _likeness(before, after) >= LIKENESS
    mine, theirs = _work(before), _work(after)
    if not mine or not theirs:
        return False
    missing = _NOT_FOUND.search(failed.reason)
    program = (missing[1] or missing[2]) if missing else ""
    if program and re.search(rf"(?:^|[;&|] ?){re.escape(program)}(?: |$)", after):
        return False
    # The failed command's own work must still be there, so that leaving it out does not count as mending it.
    if not all(any(_same_step(step, other, bool(program)) for other in theirs) for step in mine):
        return False
    # A run that fails on its merits, such as a test, is put right by an edit and not by how it is called.
    return bool(program) or _core(before) != _core(after)


def _core(command: str) -> list[tuple[str, list[str]]]:
    """A command without what only changes how much it prints."""
    quiet = re.compile(r"-[qvsx]+$|--(?:quiet|verbose|tb=\w+)$|2>")
    kept = [step for step in steps(command) if step.joint != "|" and step.program not in ("echo", "true")]
    settings = re.findall(r"\b[A-Z_]{2,40}=|\bsudo\b|\S{0,80}bin/\w+|\bpython[\d.]*", command[:COMPARED_CHARS])
    return [("", settings), *((step.program, [w for w in step.words if not quiet.match(w)]) for step in kept)]


def _same_step(step: Step, other: Step, was_missing: bool) -> bool:
    wanted, given = ([word for word in each.words if not word.startswith("2>")] for each in (step, other))
    if step.program == other.program:
        if step.program in _LOOKS_ONLY:
            names = [{_file_name(word.strip("'\"")) for word in each if word[0] != "-"} for each in (wanted, given)]
            return names[0] == names[1]
        if given and not wanted:  # `nginx -T` does not do what `nginx` was to do.
            return False
        if wanted and given and wanted[0].isalpha() and given[0].isalpha() and not _spelled_alike(wanted[0], given[0]):
            return False
        return set(wanted) <= set(given) or _likeness(" ".join(wanted), " ".join(given)) >= LIKENESS
    if step.program in given and other.program not in _LOOKS_ONLY and "install" not in given:
        rest = given[given.index(step.program) + 1 :]
        return set(wanted) <= set(rest) or _likeness(" ".join(wanted), " ".join(rest)) >= LIKENESS
    if given and step.program == f"{other.program}-{given[0]}":
        return set(wanted) <= set(given)
    renamed = _spelled_alike(step.program, other.program) or step.program.startswith(other.program)
    return was_missing and renamed and (not wanted or _likeness(" ".join(wanted), " ".join(given)) >= LIKENESS)


def mistake(tool: str, reason: str) -> str:
    """A failure's reason without its paths, names and numbers, so that the same mistake reads the same."""
    if missing := _NOT_FOUND.search(reason):
        return f"{tool}: {missing[1] or missing[2]}: command not found"
    text = re.sub(r"^exit \d+(?::|, but) ", "", reason)
    _, module, name = text.partition("No module named")
    text = module + name or _PARTICULARS.sub("…", text)
    text = text if text.startswith("exit ") else re.sub(r"(?<!HTTP )(?<!answered )(?<![\w.])\d[\d.]*", "N", text)
    return f"{tool}: {' '.join(text.split()).replace('… …', '…')[:90]}"
