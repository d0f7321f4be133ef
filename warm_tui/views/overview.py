"""Stats at a glance: what is switched on, each lesson, and the latest sessions."""

from collections import Counter

from warm_tui.core.display import cold_share, plural
from warm_tui.core.ledger.assignments import HOLDOUT, WARM
from warm_tui.evidence.lessons import NOT_TESTED, LessonRecord
from warm_tui.evidence.measures import HELPS, HURTS, TOO_LITTLE, Comparison, on_model
from warm_tui.evidence.recent import SessionRecord
from warm_tui.evidence.stats import Stats
from warm_tui.views.lessons import week_line
from warm_tui.views.lines import Line, age, bar, plain
from warm_tui.views.stats import amount
from warm_tui.views.tables import Column
from warm_tui.warming import stops_off

CHART_CELLS = 5
LESSON_COLUMNS = (
    Column("Status", 12),
    Column("Rule"),
    Column("Warm", CHART_CELLS + 5, needs=64),
    Column("Cold", CHART_CELLS + 5, needs=64),
    Column("Sessions", 9, right=True, needs=110),
    Column("Tokens", 7, right=True, needs=48),
)
SESSION_COLUMNS = (
    Column("When", 6, needs=60),
    Column("Session", share=5),
    Column("Sent", share=4, needs=48),
    Column("Arrived", share=2),
    Column("How it went", share=5, needs=70),
)
LESSONS_NOTE = "the share of sessions that made each one's mistake"
_ROLES = {HELPS: "ok", HURTS: "failed"}


def switched_on(stats: Stats) -> Line:
    if stats.plugin_problem:
        return [("✗ Nothing is being sent. ", "failed"), (stats.plugin_problem, "")]
    if not stats.auto:
        return [("○ Auto is off", "unknown"), (", so only a session that is warmed by hand gets a template.", "")]
    return [
        ("● Auto is on", "ok"),
        (f", and {cold_share(stats.holdout)}{', for comparison' * bool(stats.holdout)}.", ""),
    ]


def summary(stats: Stats) -> list[Line]:
    """What is switched on, what has arrived, and the one claim about all of it."""
    lines = [*(plain(f"✗ {said}", "failed") for said in stops_off.sentences(stats.stops_off))]
    lines += [week_line(stats.week), switched_on(stats)]
    counts = {"left cold": stats.total_held_out, "matched no template": stats.total_unmatched}
    others = "".join(f", {count:,} {name}" for name, count in counts.items() if count)
    if stats.total_provisions or others:
        lines.append(plain(f"{stats.total_delivered:,} of {plural(stats.total_provisions, 'seed')} arrived{others}."))
    if overall := next((each for each in stats.comparisons if each.randomised), None):
        lines.append(_claim(overall))
    elif stats.total_provisions:
        lines.append(plain("Whether that helps shows once auto has left some sessions cold, or in a replay.", "dim"))
    return lines + [plain(f"! The plugin left a session cold: {reason}", "unknown") for reason in stats.problems[:1]]


def _claim(overall: Comparison) -> Line:
    rate = next((each for each in overall.measures if each.name == "error_rate"), None)
    if overall.conclusion != TOO_LITTLE or rate is None:
        return plain(overall.sentence, _ROLES.get(overall.conclusion, "dim"))
    rates = f"Failed calls{on_model(overall.model)}: {rate.warm:.1%} warm, {rate.cold:.1%} cold."
    return [(rates, ""), (f" About {plural(overall.sessions_needed, 'more session')} to tell.", "dim")]


def in_order(stats: Stats) -> list[LessonRecord]:
    """Those with a verdict come first."""
    return sorted(stats.lessons, key=lambda each: (each.conclusion not in _ROLES, each.conclusion, each.template))


def verdict(record: LessonRecord) -> Line:
    if record.off:
        return plain("! stop OFF", "failed")
    if record.stop:
        return plain(f"■ stopped {record.stopped:,}" if record.stopped else "■ stop", "accent")
    if record.pinned:
        return plain(f"● held {record.held:,}" if record.held else "always sent", "accent")
    if record.withdrawn:
        return plain("! withdrawn", "failed")
    if record.retire:
        return plain("? retire", "unknown")
    marks = {HELPS: "✓ helps", HURTS: "! hurts", TOO_LITTLE: "· testing", NOT_TESTED: "· untested"}
    return plain(marks[record.conclusion], _ROLES.get(record.conclusion, "dim"))


def _share(hit: int, sessions: int, role: str) -> Line:
    if not sessions:
        return plain("–", "dim")
    return [(bar(hit / sessions, CHART_CELLS, "·"), role), (f" {hit / sessions:>4.0%}", "")]


def lesson_cells(record: LessonRecord) -> list[Line]:
    sessions = record.warm_sessions + record.cold_sessions
    return [
        verdict(record),
        plain(record.rule),
        _share(record.warm_hit, record.warm_sessions, "accent"),
        _share(record.cold_hit, record.cold_sessions, "number"),
        plain(f"{sessions:,}" if sessions else "–", "dim"),
        plain(amount(record.tokens, "") if record.tokens >= 1000 else str(record.tokens), "dim"),
    ]


def lesson_note(record: LessonRecord) -> str:
    """Return the claim with its model, and what else is known of the lesson."""
    said = [record.sentence]
    said += [
        f"It {each.conclusion}{on_model(each.model)}."
        for each in record.models
        if each.model != record.model and each.conclusion in _ROLES
    ]
    said += ["It was withdrawn, so no new session gets it."] if record.withdrawn else []
    said += [f"It could retire: {record.retire}."] if record.retire else []
    return " ".join(said)


def _sent(record: SessionRecord) -> Line:
    if record.arm == WARM:
        return plain(", ".join(record.templates))
    if record.arm == HOLDOUT:
        return plain("cold: own rules" if record.delivered else "cold: nothing", "number")
    return plain("nothing fits", "dim")


def _arrived(record: SessionRecord) -> Line:
    if record.delivery.startswith(("went cold", "not delivered")):
        return [("✗ ", "failed"), (record.delivery, "")]
    if record.delivered:
        return [("✓ ", "ok"), (record.delivery.replace("delivered", "yes", 1), "")]
    return plain("· unseen" if record.arm == WARM else "–", "dim")


def _went(record: SessionRecord) -> Line:
    if record.calls is None:
        return plain("–", "dim")
    counts = +Counter(stopped=record.stopped, held=record.held, failed=record.failed, reminded=record.reminders)
    notes = [(f"{count:,} {name}, ", "failed" if name == "failed" else "accent") for name, count in counts.items()]
    return [*notes, (plural(record.calls, "call"), "dim")]


def session_cells(record: SessionRecord, now: float) -> list[Line]:
    name = plain(record.title) if record.title else plain(record.session_id or record.delivery, "dim")
    return [plain(age(record.at, now), "dim"), name, _sent(record), _arrived(record), _went(record)]


def session_notes(record: SessionRecord) -> list[str]:
    """The whole of what its row has no room for."""
    return [] if record.delivery in ("", "delivered") else [f"The seed of this session: {record.delivery}."]
