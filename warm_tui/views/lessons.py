"""A lesson as a row and in detail, with how often it is broken and what followed its holds."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from warm_tui.core.display import one_line, plural
from warm_tui.core.seeds.composing import tokens_of_lesson
from warm_tui.core.seeds.lesson import Lesson
from warm_tui.core.sessions import holds
from warm_tui.evidence.after_holds import AfterHolds, Hold, Next, Week
from warm_tui.evidence.measures import HELPS, HURTS
from warm_tui.hermes.tools import subject
from warm_tui.lessons.recurring import WEEKS
from warm_tui.lessons.taught import TaughtLesson
from warm_tui.templates.model import Scope
from warm_tui.views import charts, checks, folders
from warm_tui.views.lines import BLANK, Line, age, day_of, field, fit, plain
from warm_tui.views.tables import Column

if TYPE_CHECKING:
    from warm_tui.evidence.breaches import Breaches, Broken
    from warm_tui.evidence.replays.results import LessonReplay
    from warm_tui.evidence.standing import Episode, Standing

NEVER_CAME_UP = "never came up"
COLUMNS = (
    Column("Rule", key="rule"),
    Column("Status", 9, needs=44, key="status"),
    Column("Where", 10, needs=72, key="where"),
    Column("Before", 11, right=True, needs=104),
    Column("Broken", 13, right=True, needs=30, key="broken"),
    Column(f"{WEEKS} weeks", 8, needs=60),
)
_NEXT = {
    Next.RIGHT_WAY: "the right way",
    Next.AGAIN: "the same call again",
    Next.NOTHING: "nothing",
    Next.UNSEEN: "not in the history",
}


def _field(label: str, value: str, role: str = "") -> Line:
    return field(label, value, role, checks.LABEL_WIDTH)


def state(shown: "Standing") -> Line:
    lesson, record = shown.taught.lesson, shown.record
    if shown.is_preset:
        return plain("not added", "dim")
    if shown.withdrawn:
        return plain("withdrawn", "failed")
    if shown.off:
        return plain("stop OFF", "failed")
    if not shown.sent and not lesson.stop:
        return plain("not sent", "failed")
    if shown.left_its_file:
        return plain("left file", "unknown")
    if record and record.retire:
        return plain("? retire", "unknown")
    if record and record.conclusion in (HELPS, HURTS):
        return plain("✓ helps", "ok") if record.conclusion == HELPS else plain("! hurts", "failed")
    if holds.can_hold(lesson):
        return plain("stop" if lesson.stop else "hold", "accent")
    return plain("reminder" if lesson.sign else "rule only", "dim")


def _share(broken: "Broken") -> str:
    counts = (broken.matches, broken.occasions)
    return " of ".join(f"{count / 1000:.0f}k" if count >= 10_000 else str(count) for count in counts)


def _broken_cell(shown: "Standing") -> Line:
    """Return the count since it was taught or, until it comes up, the one from before."""
    if (found := shown.breaches) is None:
        return plain("…" if shown.taught.lesson.check or shown.taught.lesson.sign else "no check", "dim")
    if found.since.occasions:
        return [("✗ " * bool(found.this_week), "failed"), (_share(found.since), "")]
    if found.before.occasions:
        return plain(_share(found.before)) if shown.is_preset else plain(f"was {_share(found.before)}", "dim")
    return plain(
        "only cold" if found.cold.occasions else "cannot tell" if found.tried.unjudged else NEVER_CAME_UP, "dim"
    )


def cells(shown: "Standing") -> list[Line]:
    taught, found = shown.taught, shown.breaches
    return [
        plain(taught.lesson.rule),
        state(shown),
        plain("if it fits" if taught.scope is Scope.FIT else folders.in_short(taught.folders), "dim"),
        plain(_share(found.before) if found and found.before.occasions and found.since.occasions else "", "dim"),
        _broken_cell(shown),
        plain(charts.trend(found.weeks) if found and found.tried.occasions else "", "accent"),
    ]


def where(taught: TaughtLesson) -> str:
    if taught.scope is Scope.FIT:
        return f"where {taught.template} fits the first message"
    return folders.in_full(taught.folders)


def week_line(week: Week) -> Line:
    counts = [(count, name) for count, name in ((week.held, "held"), (week.stopped, "stopped")) if count]
    said = "No call was held or stopped."
    if counts:
        (first, did), *others = counts
        said = " and ".join([f"{plural(first, 'call')} {did}", *(f"{count:,} {name}" for count, name in others)])
        total, right = week.held + week.stopped, week.after.right_way
        if week.after.unseen == total:
            said += "."
        elif total == 1:
            said += f"; after it the agent {'did' if right else 'did not do'} it the right way."
        else:
            said += f"; after {right:,} of the {total:,} the agent did it the right way."
    return [("This week:", "strong"), (f" {plural(week.sessions, 'session')}. {said}", "")]


def effect(lesson: Lesson, in_seed: bool = True) -> str:
    """Return sentences that say when the model gets the rule."""
    seed = "Every session starts with the rule." if lesson.pinned else "Warm sessions start with the rule."
    parts = [seed if in_seed else "The rule is given only when it is needed."]
    if lesson.is_left_to_hermes:
        parts = ["Hermes's own file gives the words, so the seed does not repeat them."]
    if holds.can_hold(lesson) and lesson.check.before_finishing:
        parts.append("An agent that finishes too soon is sent back, once.")
    elif holds.can_hold(lesson):
        once = "each time that the step falls due" if lesson.check.after_editing else "a session"
        parts.append(f"A call that breaks it {'never runs' if lesson.stop else f'is held, once {once}'}.")
    if lesson.sign:
        parts.append("When a call fails in that way, the model is reminded.")
    return " ".join(parts)


def has_left(lesson: Lesson) -> str:
    path = folders.written(lesson.written_in.path) if lesson.written_in else ""
    return f"The words of lesson {lesson.id} are no longer in {path}. It still holds calls, until you remove it."


def _source(shown: "Standing") -> list[Line]:
    lesson = shown.taught.lesson
    if shown.left_its_file:
        return [_field("From", has_left(lesson), "unknown")]
    return [_field("From", folders.written(lesson.written_in.path))] if lesson.written_in else []


def _breaches(found: "Breaches") -> list[Line]:
    def times(broken: "Broken") -> str:
        return f"{broken.matches:,} of {plural(broken.occasions, 'time')}"

    before, since, unjudged = found.before, found.since, found.tried.unjudged
    if not found.tried.occasions:
        lines = [_field("Broken", "It never came up in your history.", "dim")] if not unjudged else []
    elif found.taught_at is None and not since.occasions:
        lines = [_field("Broken", f"{times(before)} in your history", "strong")]
    else:
        day = f" on {day_of(found.taught_at)}" if found.taught_at else ""
        lately = f", {found.this_week:,} this week" if found.this_week else ""
        now_said = f"{times(since)} since it was taught{day}{lately}"
        lines = [
            _field(
                "Broken", now_said if since.occasions else f"It has not come up since it was taught{day}.", "strong"
            ),
            _field("", f"{times(before)} before" if before.occasions else "It never came up before."),
        ]
        lines += [_field("", f"{times(found.cold)} in cold sessions, which were not told")] * bool(found.cold.occasions)
    if unjudged:
        said = f"{plural(unjudged, 'call')} cannot be judged, since the history does not show the branch."
        lines.append(_field("" if lines else "Broken", said, "dim"))
    return lines + ([_field(f"{WEEKS} weeks", charts.sparkline(found.weeks), "accent")] if any(found.weeks) else [])


def evidence(shown: "Standing") -> list[Line]:
    lines, record, held = [], shown.record, shown.held
    if held:
        counts = [(name, count) for name, count in (("stopped", held.stopped), ("held", held.held)) if count]
        did = " and ".join(f"{name} {plural(count, 'call')}" for name, count in counts)
        sessions = plural(len(held.session_ids), "session")
        lines.append(_field("So far", f"It {did} in {sessions}, last on {day_of(held.last_at)}."))
    if shown.breaches and shown.breaches.holds:
        followed = vars(AfterHolds.of(shown.breaches.holds))
        said = ", ".join(f"{words}: {followed[name]:,}" for name, words in _NEXT.items() if followed[name])
        lines.append(_field("After that", said))
    if record and not shown.taught.lesson.pinned and (shown.taught.lesson.check or shown.taught.lesson.sign):
        lines.append(_field("Compared", record.sentence))
        lines += [_field("", f"It could retire: {record.retire}.", "unknown")] if record.retire else []
    return [*lines, *replay_lines(shown.replay)]


def replay_lines(replay: "LessonReplay | None") -> list[Line]:
    return [[*_field("Replay", replay.sentence), (f"  {replay.model}", "dim")]] if replay else []


def _sent(shown: "Standing", switched_off: bool) -> Line:
    taught, lesson = shown.taught, shown.taught.lesson
    if shown.is_preset:
        return _field("Once added", effect(lesson))
    if shown.sent and switched_off:
        return _field("Sent", f"Not until it is switched on. Then: {effect(lesson, shown.in_seed)}", "unknown")
    if shown.sent:
        return _field("Sent", effect(lesson, shown.in_seed))
    why = "It was withdrawn" if shown.withdrawn else f"{taught.template} is withheld"
    if lesson.stop and not shown.off:
        return _field("Sent", f"{why}, so no seed has the rule. The stop is in force all the same.", "unknown")
    return _field("Sent", f"{why}, so no new session gets it.", "failed")


def detail(shown: "Standing", findings: Sequence[str] = (), switched_off: bool = False) -> list[Line]:
    taught, lesson = shown.taught, shown.taught.lesson
    spent = f", and ~{shown.record.tokens:,} so far" if shown.record and shown.record.tokens else ""
    return [
        *([plain(f"This stop is off. {shown.off}", "failed")] if shown.off else []),
        plain(lesson.rule, "strong"),
        *(_field("Finding", finding, "unknown") for finding in findings),
        *(_breaches(shown.breaches) if shown.breaches else []),
        *evidence(shown),
        *checks.fields(lesson),
        _field("Where", where(taught)),
        *_source(shown),
        _sent(shown, switched_off),
        *([_field("Example", subject(lesson.example.tool, lesson.example.arguments))] if lesson.example else []),
        _field("Costs", f"~{tokens_of_lesson(lesson)} tokens a request{spent}", "dim"),
    ]


def after(hold: Hold) -> str:
    return f"{'stopped' if hold.is_stop else 'held'}, then {_NEXT[hold.next]}"


def episodes(found: Sequence["Episode"], now: float, width: int) -> list[Line]:
    """Return each call that broke it under its session's title, with what the agent did if it was held."""
    lines = []
    for each in found:
        title = [(f"{age(each.session.info.started_at, now)}  ", "dim"), (one_line(each.session.title), "accent")]
        lines += [BLANK, fit(title, width), fit([("✗ ", "failed"), (checks.call_text(each.call), "")], width)]
        if hold := each.hold:
            lines.append(plain(f"  {after(hold)}", "dim"))
            if each.next_call and hold.next is Next.RIGHT_WAY:
                lines.append(fit([("✓ ", "ok"), (checks.call_text(each.next_call), "")], width))
    return lines
