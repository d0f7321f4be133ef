"""A taught lesson as a row and in detail, and how its check does on the history."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from warm_tui.core.checks.calls import SHELL
from warm_tui.core.display import one_line, plural
from warm_tui.core.seeds.composing import tokens_of_lesson
from warm_tui.core.seeds.lesson import Lesson
from warm_tui.core.sessions import holds
from warm_tui.evidence.measures import HELPS, HURTS
from warm_tui.hermes.tools import subject
from warm_tui.history.index.entries import PairEntry
from warm_tui.lessons.rehearsing import STOP, Rehearsal
from warm_tui.lessons.taught import TaughtLesson
from warm_tui.lessons.trying import Tried
from warm_tui.templates.model import Scope
from warm_tui.views.lines import BLANK, Line, age, field, fit, moment, plain
from warm_tui.views.tables import Column

if TYPE_CHECKING:
    from warm_tui.evidence.replays.results import LessonReplay
    from warm_tui.evidence.standing import Standing

LABEL_WIDTH = 8
CALLS_SHOWN = 5
COLUMNS = (
    Column("State", 11, needs=30),
    Column("Last", 6, needs=90),
    Column("Rule", share=4),
    Column("Where", 10, needs=50, lends=True),
)


def _field(label: str, value: str, role: str = "") -> Line:
    return field(label, value, role, LABEL_WIDTH)


def state(shown: "Standing") -> Line:
    lesson, record, held = shown.taught.lesson, shown.record, shown.held
    if shown.withdrawn:
        return plain("! withdrawn", "failed")
    if shown.off:
        return plain("! stop off", "failed")
    if not shown.sent and not lesson.stop:
        return plain("! not sent", "failed")
    if shown.left_its_file:
        return plain("? left file", "unknown")
    if record and record.retire:
        return plain("? retire", "unknown")
    if record and record.conclusion in (HELPS, HURTS):
        return plain("✓ helps", "ok") if record.conclusion == HELPS else plain("! hurts", "failed")
    if lesson.stop:
        return plain(f"stopped {held.stopped:,}", "accent") if held and held.stopped else plain("stop")
    if held and held.held:
        return plain(f"held {held.held:,}", "accent")
    return plain("pinned" if lesson.pinned else "testing" if lesson.sign or lesson.check else "in the seed")


def cells(shown: "Standing", now: float) -> list[Line]:
    taught = shown.taught
    place = ", ".join(map(os.path.basename, taught.folders)) or ("if it fits" if taught.scope is Scope.FIT else "")
    last = age(shown.held.last_at, now) if shown.held else ""
    return [state(shown), plain(last, "dim"), plain(taught.lesson.rule), plain(place, "dim")]


def where(taught: TaughtLesson) -> str:
    if taught.scope is Scope.FIT:
        return f"where {taught.template} fits the first message"
    return ", ".join(taught.folders) or "everywhere"


def effect(lesson: Lesson, in_seed: bool = True) -> str:
    """When the model gets the rule."""
    seed = "Every session starts with it." if lesson.pinned else "Warm sessions start with it."
    parts = [seed if in_seed else "It is left out of the seed."]
    if lesson.is_left_to_hermes:
        parts = ["Hermes's own file gives the words, so the seed does not repeat them."]
    if holds.can_hold(lesson):
        parts.append("A call that breaks it " + ("never runs." if lesson.stop else "is held, once a session."))
    if lesson.sign:
        parts.append("A failure with its sign gets a reminder.")
    return " ".join(parts)


def has_left(lesson: Lesson) -> str:
    path = lesson.written_in.path if lesson.written_in else ""
    return f"The words of lesson {lesson.id} are no longer in {path}. It still holds calls, until you remove it."


def how_it_does(tried: Tried) -> str:
    """Return words such as "broken 7 of 68 times"."""
    return f"{tried}" + (f" (the newest {tried.newest:,} sessions were tried)" if tried.newest else "")


def call_text(entry: PairEntry) -> str:
    return one_line(entry.subject if entry.tool == SHELL else f"{entry.tool}  {entry.subject}")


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


def past_calls(tried: Tried, some: Sequence[PairEntry], width: int, close: Sequence[PairEntry] = ()) -> list[Line]:
    """Return the count, `some` calls that broke the check, and `close` ones that it lets through."""

    def row(entry: PairEntry, sign: str, role: str) -> Line:
        return fit([(f"  {sign:<7}", role), (call_text(entry), "dim")], width)

    return [
        plain(f"In your history: {how_it_does(tried)}.", "" if tried.occasions else "unknown"),
        *(row(entry, "broken", "failed") for entry in some),
        *(row(entry, "kept", "ok") for entry in close),
    ]


def evidence(shown: "Standing") -> list[Line]:
    lines, record, held = [], shown.record, shown.held
    if held:
        counts = [
            f"{name} {plural(count, 'call')}"
            for name, count in (("stopped", held.stopped), ("held", held.held))
            if count
        ]
        said = (
            f"It {' and '.join(counts)} in {plural(len(held.session_ids), 'session')}, last on {moment(held.last_at)}."
        )
        lines.append(_field("So far", said))
    if record and not shown.taught.lesson.pinned:
        cost = f"  It has cost ~{record.tokens:,} tokens." if record.tokens else ""
        lines.append([*_field("Live", record.sentence), (cost, "dim")])
        lines += [_field("", f"It could retire: {record.retire}.", "unknown")] if record.retire else []
    return [*lines, *replay_lines(shown.replay)]


def replay_lines(replay: "LessonReplay | None") -> list[Line]:
    return [[*_field("Replay", replay.sentence), (f"  {replay.model}", "dim")]] if replay else []


def detail(shown: "Standing", findings: Sequence[str] = (), switched_off: bool = False) -> list[Line]:
    taught, lesson = shown.taught, shown.taught.lesson
    example = subject(lesson.example.tool, lesson.example.arguments) if lesson.example else ""
    sign = f"{lesson.sign.tool}: “{lesson.sign.text}”" if lesson.sign else ""
    named = {"Check": str(lesson.check), "Sign": sign, "Example": example}
    named["From"] = lesson.written_in.path if lesson.written_in and not shown.left_its_file else ""
    if shown.sent and switched_off:
        sent = _field("Sent", f"Not until it is switched on. Then: {effect(lesson, shown.in_seed)}", "unknown")
    elif shown.sent:
        sent = _field("Sent", effect(lesson, shown.in_seed))
    else:
        why = "It was withdrawn" if shown.withdrawn else f"{taught.template} is held back"
        sent = _field("Sent", f"{why}, so no new session gets it.", "failed")
        if lesson.stop and not shown.off:
            sent = _field("Sent", f"{why}, so no seed has the rule. The stop holds all the same.", "unknown")
    return [
        _field("Rule", lesson.rule, "strong"),
        *(_field(label, value) for label, value in named.items() if value),
        [*_field("Where", where(taught)), (f"  in {taught.template} · ~{tokens_of_lesson(lesson)} tokens", "dim")],
        sent,
        *([_field("From", has_left(lesson), "unknown")] if shown.left_its_file else []),
        *evidence(shown),
        *(_field("Finding", finding, "unknown") for finding in findings),
        BLANK,
    ]
