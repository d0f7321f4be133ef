"""A check in words, how it does on the history, and what it would do to a command."""

import re
from collections.abc import Sequence

from warm_tui.core.checks.calls import SHELL
from warm_tui.core.checks.check import Check
from warm_tui.core.checks.signs import Sign
from warm_tui.core.display import one_line
from warm_tui.core.seeds.lesson import Lesson
from warm_tui.history.index.entries import PairEntry
from warm_tui.lessons.rehearsing import STOP, Rehearsal
from warm_tui.lessons.trying import Tried
from warm_tui.views.lines import Line, field, fit, plain, with_code
from warm_tui.views.pairs import brief

CALLS_SHOWN = 5
# A line opens with at most so many characters before its step, and a step with so many before the check's words.
SHOWN_BEFORE, SHOWN_OF_A_STEP = 16, 40
SEARCHED_CHARS = 100_000
# What may stand between a program and its subcommand, as in `git -C shop push`
_OPTIONS = r" (?:-\S+ (?:\S+ )?){0,4}"
# What an operator calls each of a check's options, by its JSON key.
LABELS = {
    "avoid": "Avoid",
    "use": "Allow",
    "on_branch": "On branch",
    "editing": "Editing",
    "adding": "Adding",
    "reading": "Reading",
    "except": "Except",
    "require": "Needs",
    "before": "Before",
    "before_finishing": "Before",
    "after_editing": "After edit",
}


def failing_with(sign: Sign) -> str:
    return f"“{sign.text}”" + ("" if sign.tool == SHELL else f", from {sign.tool}")


def fields(lesson: Lesson) -> list[Line]:
    """Return a line for each option of its check, and one for its sign."""
    lines = []
    for key, value in lesson.check.data().items():
        text = "the end of a turn" if value is True else value if isinstance(value, str) else "; ".join(value)
        lines.append(field(LABELS[key], text, "string"))
    return lines + ([field("Fails with", failing_with(lesson.sign))] if lesson.sign else [])


def how_it_does(tried: Tried) -> str:
    """Return words such as "broken 7 of 68 times"."""
    return f"{tried}" + (f" (the newest {tried.newest:,} sessions were tried)" if tried.newest else "")


def call_text(entry: PairEntry, check: Check | None = None) -> str:
    """Return the call in one line. A long command starts at the step that the check is about."""
    if entry.tool != SHELL:
        return one_line(f"{entry.tool}  {brief(entry.subject)}")
    text = entry.subject[:SEARCHED_CHARS]
    found = min((match.start() for each in _patterns_of(check) if (match := re.search(each, text))), default=0)
    start = max((joint.end() for joint in re.finditer(r"(?:&&|\|\||;|\n)\s*", text[:found])), default=0)
    start = found if found - start > SHOWN_OF_A_STEP else start
    return one_line(f"… {text[start:]}" if start > SHOWN_BEFORE else text)


def _patterns_of(check: Check | None) -> list[str]:
    """Return patterns for the steps that a check may be about: its commands' first words, and its files' names."""
    if check is None:
        return []
    commands = (map(re.escape, words.split()[:2]) for words in (*check.avoid, check.before) if words)
    names = (max(re.split(r"[*?/\[\]{},]", glob), key=len) for glob in (*check.editing, *check.reading))
    return [*(r"(?<![\w-])" + _OPTIONS.join(each) for each in commands), *map(re.escape, filter(None, names))]


def past_calls(
    check: Check, tried: Tried, some: Sequence[PairEntry], close: Sequence[PairEntry], width: int
) -> list[Line]:
    """Return the check as a sentence, its count, `some` calls that broke it, and `close` ones that it lets through."""

    def row(entry: PairEntry, sign: str, role: str) -> Line:
        return fit([(f"  {sign:<9}", role), (call_text(entry, check), "dim")], width)

    said = f"In your history: {how_it_does(tried)}." if tried.occasions or tried.unjudged else ""
    return [
        with_code(f"The rule counts as broken by {check}.", "strong"),
        plain(said or f"In your history it {how_it_does(tried)}.", "" if tried.occasions else "unknown"),
        *(row(entry, "✗ broken", "failed") for entry in some),
        *(row(entry, "✓ kept", "ok") for entry in close),
    ]


def rehearsal(found: Rehearsal) -> list[Line]:
    """Return what would happen to a command, and why."""
    stopped = any(each.action == STOP for each in found.actions)
    outcome = "It would be stopped." if stopped else "It would be held, once." if found.actions else "It would run."
    lines = [plain(outcome, "failed" if found.actions else "ok")]
    for lead, actions in (("", found.actions), ("After an edit, a ", found.after_an_edit)):
        for each in actions:
            lines += [
                [(f"{lead}{each.action}: ".capitalize(), "accent"), (each.rule, "")],
                plain(f"  {each.why}", "dim"),
            ]
    return lines
