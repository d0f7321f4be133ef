"""A lesson as a row and in detail, with how often it is broken and what followed its holds."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from warm_tui.core.display import plural
from warm_tui.core.seeds.composing import tokens_of_lesson
from warm_tui.core.seeds.lesson import Lesson
from warm_tui.core.sessions import holds
from warm_tui.evidence.after_holds import AfterHolds, Hold, Next, Week
from warm_tui.evidence.measures import HELPS, HURTS
from warm_tui.hermes.tools import subject
from warm_tui.lessons.recurring import WEEKS
from warm_tui.lessons.taught import TaughtLesson
from warm_tui.templates.model import Scope
from warm_tui.views import charts, checks, folders, sessions
from warm_tui.views.lines import BLANK, Line, day_of, field, fit, plain, with_code
from warm_tui.views.tables import Column, fitted

if TYPE_CHECKING:
    from warm_tui.evidence.breaches import Breaches, Broken
    from warm_tui.evidence.replays.results import LessonReplay
    from warm_tui.evidence.standing import Episode, Standing

NEVER_CAME_UP = "never came up"
ROOM_TO_SPARE = 120
COLUMNS = (
    Column("Rule", key="rule"),
    Column("Status", 9, needs=44, key="status"),
    Column("Where", 12, needs=68, key="where"),
    Column("Before", 13, right=True, needs=96),
    Column("Broken", 17, right=True, needs=30, key="broken"),
    Column(f"{WEEKS} weeks", 8, needs=60, lends=True),
)
_NEXT = {
    Next.RIGHT_WAY: "then the right way",
    Next.AGAIN: "then the same call again",
    Next.NOTHING: "then nothing",
    Next.UNSEEN: "not in the history",
}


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


def _trend(weeks: Sequence["Broken"], weeks_a_bar: int) -> str:
    return charts.trend([each.matches for each in weeks], [each.occasions for each in weeks], weeks_a_bar)


def _broken_cell(shown: "Standing") -> Line:
    """Return the count since it was taught or, until it comes up, the one from before."""
    if (found := shown.breaches) is None:
        return plain("…" if shown.taught.lesson.check or shown.taught.lesson.sign else "no check", "dim")
    if found.since.occasions:
        return [("✗ " * bool(found.this_week and not shown.withdrawn), "failed"), (_share(found.since), "")]
    if found.before.occasions:
        return plain(_share(found.before)) if shown.is_preset else plain(f"was {_share(found.before)}", "dim")
    return plain(
        "only cold" if found.cold.occasions else "cannot tell" if found.tried.unjudged else NEVER_CAME_UP, "dim"
    )


def cells(shown: "Standing") -> list[Line]:
    taught, found = shown.taught, shown.breaches
    return [
        with_code(taught.lesson.rule),
        state(shown),
        plain("if it fits" if taught.scope is Scope.FIT else folders.in_short(taught.folders), "dim"),
        plain(_share(found.before) if found and found.before.occasions and found.since.occasions else "", "dim"),
        _broken_cell(shown),
        plain(_trend(found.weeks, 2) if found and found.tried.occasions else "", "accent"),
    ]


def columns_for(rows: Sequence[Sequence[Line]]) -> list[Column]:
    """Return the columns for these rows. Where all apply everywhere, only a wide table says so."""
    found = fitted(COLUMNS, rows)
    if all(row[2] == plain(folders.EVERYWHERE, "dim") for row in rows):
        found[2] = found[2]._replace(needs=ROOM_TO_SPARE)
    return found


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
        return [field("From", has_left(lesson), "unknown")]
    return [field("From", folders.written(lesson.written_in.path))] if lesson.written_in else []


def _breaches(found: "Breaches") -> list[Line]:
    """Return a small table of its counts."""
    rows = [(found.before, "in your history")]
    if found.taught_at is not None or found.since.occasions:
        rows = [(found.since, "since it was taught"), (found.before, "before"), (found.cold, "in cold sessions")]
    counts = [(f"{each.matches:,} of {each.occasions:,}", when) for each, when in rows if each.occasions]
    counts[1:1] = [(f"{found.this_week:,}", "of those this week")] if found.this_week else []
    counts += [(f"{found.tried.unjudged:,}", "not judged: no branch is known")] if found.tried.unjudged else []
    if not counts:
        return [plain("It never came up in your history.", "dim")]
    width = max(len(count) for count, _ in counts)
    lines = [[("Broken", "accent"), (f"   {_trend(found.weeks, 1)} ", "accent"), (f"{WEEKS} weeks", "dim")]]
    lines += ([(f"  {count:>{width}} ", "strong"), (f" {when}", "")] for count, when in counts)
    waits = len(rows) > 1 and not found.since.occasions
    return [*lines, plain("  It has not come up since.", "dim")] if waits else lines


def evidence(shown: "Standing") -> list[Line]:
    """Return what it has held, what followed, and what is known of its effect."""
    lines, record, held = [], shown.record, shown.held
    if held:
        counts = [(name, count) for name, count in (("stopped", held.stopped), ("held", held.held)) if count]
        did = " and ".join(f"{name} {plural(count, 'call')}" for name, count in counts).capitalize()
        lines.append([(did, "accent"), (f"  last on {day_of(held.last_at)}", "dim")])
    if shown.breaches:
        followed = vars(AfterHolds.of(shown.breaches.holds))
        lines += ([(f"{followed[name]:>4,} ", "strong"), (f" {_NEXT[name]}", "")] for name in Next if followed[name])
    if record and record.models:
        lines += [plain("Against cold sessions", "accent"), plain(f"  {record.sentence}")]
        lines += [plain(f"  It could retire: {record.retire}.", "unknown")] if record.retire else []
    return [*lines, *replay_lines(shown.replay)]


def replay_lines(replay: "LessonReplay | None") -> list[Line]:
    return [[("Replay", "accent"), (f"  {replay.model}", "dim")], plain(f"  {replay.sentence}")] if replay else []


def _why_it_is_not_sent(shown: "Standing") -> list[Line]:
    if shown.off:
        return [plain(f"This stop is off. {shown.off}", "failed")]
    if shown.sent or shown.is_preset:
        return []
    why = "It was withdrawn" if shown.withdrawn else f"{shown.taught.template} is withheld"
    if shown.taught.lesson.stop:
        return [plain(f"{why}, so no seed has the rule. The stop is in force all the same.", "unknown")]
    return [plain(f"{why}, so no new session gets it.", "failed")]


def detail(shown: "Standing", findings: Sequence[str] = (), switched_off: bool = False) -> list[Line]:
    taught, lesson, found = shown.taught, shown.taught.lesson, shown.breaches
    spent = f", and ~{shown.record.tokens:,} so far" if shown.record and shown.record.tokens else ""
    when = "Once it is added, " if shown.is_preset else "Once it is switched on, " if switched_off else ""
    does = f"{effect(lesson, shown.in_seed or shown.is_preset)} " if shown.sent or shown.is_preset else ""
    does = when + does[0].lower() + does[1:] if when and does and not lesson.is_left_to_hermes else does
    figures = [*(_breaches(found) if found else []), *evidence(shown)]
    return [
        with_code(lesson.rule, "strong"),
        *_why_it_is_not_sent(shown),
        *(plain(f"! A finding: {finding}.", "unknown") for finding in findings),
        *figures,
        BLANK,
        *checks.fields(lesson),
        field("Where", where(taught)),
        *_source(shown),
        *([] if shown.is_preset else [field("Template", taught.template)]),
        *([field("Taught", day_of(found.taught_at))] if found and found.taught_at else []),
        *([field("Example", subject(lesson.example.tool, lesson.example.arguments))] if lesson.example else []),
        plain(f"{does}It costs ~{tokens_of_lesson(lesson)} tokens a request{spent}.", "dim"),
    ]


def after(hold: Hold) -> str:
    return f"{'stopped' if hold.is_stop else 'held'}, {_NEXT[hold.next]}"


def episodes(lesson: Lesson, found: Sequence["Episode"], now: float, width: int) -> list[Line]:
    """Return each call that broke it under its session's title, with what the agent did if it was held."""
    lines: list[Line] = []
    for at, each in enumerate(found):
        if not at or each.session.id != found[at - 1].session.id:
            lines += [BLANK, fit(sessions.dated_title(each.session, now), width)]
        lines.append(fit([("✗ ", "failed"), (checks.call_text(each.call, lesson.check), "")], width))
        if hold := each.hold:
            lines.append(plain(f"  {after(hold)}", "dim"))
            if each.next_call and hold.next is Next.RIGHT_WAY:
                lines.append(fit([("✓ ", "ok"), (checks.call_text(each.next_call, lesson.check), "")], width))
    return lines
