"""Find the call that put each of a session's failures right."""

import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from warm_tui.core.checks.calls import EDITING_TOOLS
from warm_tui.hermes.tools import SUBJECT_CHARS, canonical
from warm_tui.history.failures import calls, changes, commands, instructions, records
from warm_tui.history.failures.calls import Call
from warm_tui.history.failures.changes import Change, file_name
from warm_tui.history.failures.commands import SAME
from warm_tui.history.failures.particulars import without_label
from warm_tui.history.failures.records import Cause, Fix
from warm_tui.history.likeness import kept_share
from warm_tui.history.risks import DROPS_TRUST, ROUND_A_REFUSAL, Risk, drops_trust, risks_of, risks_of_command
from warm_tui.history.verdicts.outcome import FAILED, OK

# How many calls after a failure are compared with it whatever they are, and how many that share a word with it.
NEAR, MOST_COMPARED = 4, 12
# Where the later call is known only by resembling the failed one, a long way between them is too much of a doubt.
REACH_OF_A_GUESS = 10
STEP_WORDS = 20
_KNOWN_BY_SUBJECT = frozenset(("terminal", *calls.ABOUT_A_FILE))
_INSTALLS = re.compile(r"\b(?:install|add|i|ensurepip|sync|get)\b")
# With one of these, the later call never reached the obstacle.
_NEVER_RAN = (records.PROGRAM, records.BROKEN, records.OPTION, records.WORD, records.BLIP)


class Error(NamedTuple):
    cause: Cause
    text: str


def _clues(failed: Call, cause: Cause, kept_file: str) -> set[str]:
    """Return the words, case-folded, of which a far-off call must have one to be compared with the failed one."""
    if kept_file:
        words = [kept_file]
    elif failed.command:
        runs = commands.blamed(commands.parse(failed.command), cause)[:1]
        words = [word for run in runs for word in (run.program, max(run.operands, key=len, default="")[:60])]
    else:
        words = [file_name(failed.subject) if failed.tool in calls.ABOUT_A_FILE else failed.subject]
    return {word.casefold() for word in (*words, file_name(cause.culprit)) if word}


class FixFinder:
    """`calls` and `errors` are by position. `tools` and `subjects` have every call's, as the index keeps them."""

    def __init__(
        self, calls: Mapping[int, Call], tools: Sequence[str], subjects: Sequence[str], errors: Mapping[int, Error]
    ) -> None:
        self._calls, self._errors, self._count = calls, errors, len(tools)
        self._tools, self._subjects = tools, subjects
        self._first = min(errors, default=0)
        # One text of all the calls, so that those which share a word with a failure are found by a plain search.
        texts = [f"{subject}\n".casefold() for subject in subjects[self._first : self._count]]
        self._text, self._ends = "".join(texts), list(accumulate(map(len, texts)))

    def _candidates(self, at: int) -> list[int]:
        failed, (cause, error) = self._calls[at], self._errors[at]
        kept_file = commands.kept_file(failed.command, cause, error) if failed.command else ""
        found = set(range(at + 1, min(at + 1 + NEAR, self._count)))
        reach = range(at + 1, min(at + 1 + REACH_OF_A_GUESS, self._count))
        if failed.tool not in _KNOWN_BY_SUBJECT:
            found.update(later for later in reach if self._tools[later] == self._tools[at])
        for clue in _clues(failed, cause, kept_file):
            start = self._ends[at - self._first]
            for _ in range(MOST_COMPARED):
                if (hit := self._text.find(clue, start)) < 0:
                    break
                found.add((later := bisect_right(self._ends, hit)) + self._first)
                start = self._ends[later]
        return [later for later in sorted(found) if self._may_bear_on(at, later, kept_file)]

    def _may_bear_on(self, at: int, later: int, kept_file: str) -> bool:
        """False if the index alone shows that the later call is other work, as most are."""
        failed, (cause, error), tool = self._calls[at], self._errors[at], canonical(self._tools[later])
        subject = self._subjects[later]
        if tool == failed.tool and (kept_file in subject.casefold() or len(subject) >= SUBJECT_CHARS):
            return True
        if tool == "terminal" and cause.kind in (records.PROGRAM, records.MODULE) and _INSTALLS.search(subject):
            return True
        return calls.may_stand_in(tool, failed, error) or (tool in EDITING_TOOLS and "CONFLICT" in cause.line)

    def fix_of(self, at: int) -> Fix | None:
        failed, (cause, error) = self._calls[at], self._errors[at]
        past_the_obstacle = None
        for position in self._candidates(at):
            later = self._calls[position]
            change = _compare(failed, later, cause, error)
            if change is None:
                if later.verdict is OK and (change := self._clears_the_way(at, position)):
                    return self._fix(at, position, change)
            elif later.verdict is OK:
                if change is SAME or self._mended_by_an_edit(at, position, change):
                    return self._step_between(at, position) or past_the_obstacle
                if position - at <= REACH_OF_A_GUESS or not _is_a_guess(change, cause):
                    return self._fix(at, position, change)
            elif past_the_obstacle is None and change is not SAME and self._gets_past(at, position, change):
                past_the_obstacle = self._fix(at, position, change, went_on_to_fail=True)
        return past_the_obstacle

    def advice_failed(self, at: int) -> bool:
        """Return whether the next calls tried something that the error names, and it failed each time."""
        cause, reach = self._errors[at].cause, range(at + 1, min(at + 1 + REACH_OF_A_GUESS, self._count))
        named = (*instructions.named_in(without_label(cause.line)), *instructions.named_in(cause.instruction))
        new = [words for words in named if words not in self._subjects[at]]
        tries = [later for later in reach if any(words in self._subjects[later] for words in new)] if new else []
        return bool(tries) and all(later in self._errors for later in tries)

    def _fix(self, at: int, position: int, change: Change, went_on_to_fail: bool = False) -> Fix:
        return Fix(position, change, self._risk(at, position, change), went_on_to_fail)

    def _risk(self, at: int, position: int, change: Change) -> str:
        """Return why the fix must not be taught, or "". A risk that the failed call had too is not the fix's."""
        cause, error = self._errors[at]
        if cause.kind in (records.REFUSED, records.DECLINED):
            return ROUND_A_REFUSAL
        if new := next((risk for risk in _risks(self._calls[position]) if risk not in _risks(self._calls[at])), None):
            return str(new)
        by_a_check = cause.kind in (records.OTHER, records.PERMISSION, records.BLIP)
        return DROPS_TRUST if by_a_check and drops_trust(error, str(change)) else ""

    def _gets_past(self, at: int, position: int, change: Change) -> bool:
        failed, later, cause = self._calls[at], self._calls[position], self._errors[at].cause
        if (
            later.verdict is not FAILED
            or position - at > REACH_OF_A_GUESS
            or cause.kind in (records.WORK, records.BLIP)
        ):
            return False
        then = self._errors[position].cause
        if then.key == cause.key or then.kind in _NEVER_RAN or change.kind == changes.TOOL:
            return False
        if change.kind == changes.REWRITTEN:
            # Code that was only added to is the same work. Code that was written anew may be anything.
            code = [str(call.arguments.get("code") or call.command) for call in (failed, later)]
            return cause.kind == records.MODULE and kept_share(*code) > 0.95
        same_program = change.kind == changes.WORDS and change.old[0] == change.new[0]
        other_words = change.kind == changes.ARGUMENTS or (same_program and not set(change.old) <= set(change.new))
        return cause.kind in _NEVER_RAN or not other_words

    def _mended_by_an_edit(self, at: int, position: int, change: Change) -> bool:
        """True if a file was edited between the failure and the retry, so that how the retry differs is no cure."""
        if self._errors[at].cause.kind != records.WORK or change.kind == changes.REWRITTEN:
            return False
        between = (self._calls[each] for each in range(at + 1, position))
        return any(call.tool in EDITING_TOOLS and call.verdict is OK for call in between)

    def _clears_the_way(self, at: int, position: int) -> Change | None:
        """Return the later call as a step, if it removes the obstacle whether or not the first is made again."""
        later, (cause, error) = self._calls[position], self._errors[at]
        if later.tool in EDITING_TOOLS:
            resolves = "CONFLICT" in cause.line and file_name(later.arguments.get("path")) in error.casefold()
            return _as_step(later) if resolves else None
        if cause.kind not in (records.PROGRAM, records.MODULE):
            return None
        run = next((run for run in commands.parse(later.command).runs if _installs_what_is_missing(run, cause)), None)
        if run is None or any(other > position and then.cause == cause for other, then in self._errors.items()):
            return None
        return Change(changes.STEP, new=run.as_typed[:STEP_WORDS])

    def _step_between(self, at: int, retry: int) -> Fix | None:
        """Return the step that bears on the error, among those between a failure and the same call working."""
        failed, (cause, error) = self._calls[at], self._errors[at]
        if cause.kind in (records.BLIP, records.REFUSED, records.DECLINED):
            return None
        about = f"{error} {failed.command}".casefold()
        for position in reversed(range(max(at + 1, retry - 2 * MOST_COMPARED), retry)):
            step = self._calls[position]
            if step.verdict is not OK or not (step.tool in EDITING_TOOLS or _changes_things(step.command)):
                continue
            runs = commands.parse(step.command).runs
            if cause.kind in (records.PROGRAM, records.MODULE) and any(map(_installs, runs)):
                return self._fix(at, position, _as_step(step))
            names = (
                [file_name(step.arguments.get("path"))]
                if step.tool in EDITING_TOOLS
                else [word for run in runs for word in run.operands]
            )
            stems = (name.partition(".")[0] for name in names)
            if any(len(stem) > 3 and stem in about for stem in stems) or (cause.program or "\n") in step.command:
                return self._fix(at, position, _as_step(step))
        return None


def _compare(failed: Call, later: Call, cause: Cause, error: str) -> Change | None:
    if not (failed.command and later.command) or calls.MISROUTED in error:
        return calls.compare(failed, later, cause, error)
    change = commands.compare(failed.command, later.command, cause, error)
    if change is SAME:
        # More time or the background is a fix only where time was the trouble.
        slow = cause.line == "timed out" or "background" in error
        return calls.changed_arguments(failed, later, ("command",) if slow else ("command", "timeout", "background"))
    return change


def _risks(call: Call) -> Sequence[Risk]:
    return risks_of_command(call.command) if call.command else risks_of(call.tool, call.arguments)


def _is_a_guess(change: Change, cause: Cause) -> bool:
    return change.kind in (changes.REWRITTEN, changes.TOOL) or cause.kind in (records.WORD, records.WORK, records.BLIP)


def _changes_things(command: str) -> bool:
    parsed = commands.parse(command)
    if parsed.setup or " > " in command:
        return True
    asks = any(run.filters and run.program in ("grep", "rg") for run in parsed.runs) and not any(
        map(_installs, parsed.runs)
    )
    return not asks and any(not (run.only_looks or run.filters) for run in parsed.runs)


def _installs(run: commands.Run) -> bool:
    return (run.row.installs or run.verb in ("pip", "ensurepip")) and bool(_INSTALLS.search(" ".join(run.words[:4])))


def _installs_what_is_missing(run: commands.Run, cause: Cause) -> bool:
    packages = (re.split(r"[=<>@\[]", name.removeprefix("python3-"))[0] for name in run.operands)
    return _installs(run) and any(changes.names_alike(name, cause.culprit) for name in packages)


def _as_step(call: Call) -> Change:
    if call.tool in EDITING_TOOLS:
        return Change(changes.REWRITTEN, new=(f"version of {file_name(call.arguments.get('path'))}",))
    words = re.sub(r"^cd \S+ && | 2>&1(?: \| (?:tail|head)\b.*)?$", "", call.command).split()
    return Change(changes.STEP, new=tuple(words[:STEP_WORDS]))
