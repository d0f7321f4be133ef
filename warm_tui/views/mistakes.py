"""A mistake as a row, and in detail."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import TYPE_CHECKING

from warm_tui.core.composing import tokens_of_lesson
from warm_tui.core.display import one_line, plural
from warm_tui.core.shell import command_in
from warm_tui.history.failures.changes import COMPARED_CHARS
from warm_tui.history.pairs import Pair
from warm_tui.lessons.listing import DISMISSED, NEW, ListedMistake
from warm_tui.lessons.recurring import WEEKS, Way
from warm_tui.views import charts
from warm_tui.views.lines import BLANK, Line, field, heading, plain, shared_start
from warm_tui.views.tables import Column

if TYPE_CHECKING:
    from warm_tui.evidence.lessons import LessonRecord
    from warm_tui.evidence.replays.results import LessonReplay

LABEL_WIDTH = 8
WAYS_SHOWN = 4
CALL_CHARS, CONTEXT_CHARS = 240, 60
COLUMNS = (
    Column("Sessions", 8, right=True, needs=36),
    Column("Failures", 8, right=True, needs=100),
    Column(f"{WEEKS} weeks", WEEKS, needs=84),
    Column("State", 11, needs=30),
    Column("Mistake", share=3),
    Column("What worked", needs=56, share=2),
)


def state(listed: ListedMistake, record: "LessonRecord | None" = None) -> Line:
    if listed.state == DISMISSED:
        return plain("– dismissed", "dim")
    if listed.state == NEW:
        return (
            plain("● new", "accent")
            if listed.is_news
            else plain("· no habit" if listed.mistake.recurs else "· once", "dim")
        )
    if record and record.withdrawn:
        return plain("! withdrawn", "failed")
    if record and record.retire:
        return plain("? retire", "unknown")
    return {"helps": plain("✓ helps", "ok"), "hurts": plain("! hurts", "failed")}.get(
        record.conclusion if record else "", plain("✓ taught")
    )


def way_line(way: Way) -> Line:
    fix = way.fix
    mark = [("! ", "failed")] if fix.safeguard else []
    note = f"  switches a safeguard off ({fix.safeguard})" if fix.safeguard else ""
    return [*mark, (one_line(str(fix.change)), "" if fix.safeguard else "ok"), (note, "failed")]


def cells(listed: ListedMistake, until: float, record: "LessonRecord | None" = None) -> list[Line]:
    mistake = listed.mistake
    return [
        plain(f"{mistake.sessions:,}"),
        plain(f"{mistake.failures:,}", "dim"),
        plain(charts.sparkline(mistake.course(until)), "accent"),
        state(listed, record),
        plain(mistake.name),
        way_line(mistake.ways[0]) if mistake.ways else plain("–", "dim"),
    ]


def _call_text(pair: Pair, other: Pair) -> str:
    """Its subject, and the other arguments that differ, such as workdir."""
    theirs = other.arguments or {}
    differing = [
        f"{name}={one_line(str(value), 60)}"
        for name, value in (pair.arguments or {}).items()
        if theirs.get(name) != value and str(value)[:50] not in pair.subject
    ]
    # A subject is cut short, and what a fix changed may be at the command's end.
    about = command_in(pair.tool, pair.arguments) or f"{pair.tool}  {pair.subject}"
    return one_line("  ".join([about, *differing]), COMPARED_CHARS)


def _from_the_change(before: str, after: str) -> list[str]:
    """Both, short enough to be seen together, and passing over a long start that they share."""
    skipped = shared_start(before, after) - CONTEXT_CHARS
    if before != after and skipped > CONTEXT_CHARS and max(len(before), len(after)) > CALL_CHARS:
        before, after = (f"{text[:CONTEXT_CHARS]} … {text[skipped:]}" for text in (before, after))
    return [one_line(text, CALL_CHARS) for text in (before, after)]


def fix_lines(failed: Pair, worked: Pair | None, error: str) -> list[Line]:
    """What changed is highlighted."""
    before, after = _from_the_change(_call_text(failed, worked or failed), _call_text(worked or failed, failed))
    lines: list[Line] = [[("✗ ", "failed"), (before, "")], plain(f"  {one_line(error)}", "dim")]
    if worked:
        old, new = (re.findall(r"\s+|\S+", text) for text in (before, after))
        changes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        spans = [("".join(new[start:end]), "" if kind == "equal" else "changed") for kind, _, _, start, end in changes]
        lines.append([("✓ ", "ok") if worked.verdict == "ok" else ("→ ", "unknown"), *spans])
        lines += [] if worked.verdict == "ok" else [plain("  It got past that, then failed for another reason.", "dim")]
    return lines


def _field(label: str, value: str, role: str = "") -> Line:
    return field(label, value, role, LABEL_WIDTH)


def evidence(record: "LessonRecord | None", replay: "LessonReplay | None") -> list[Line]:
    lines = []
    if record:
        cost = f"  It has cost ~{record.tokens:,} tokens." if record.tokens else ""
        lines.append([*_field("Live", record.sentence), (cost, "dim")])
        lines += [_field("", "It was withdrawn, so no new session gets it.", "failed")] if record.withdrawn else []
        lines += [_field("", f"It could retire: {record.retire}.", "unknown")] if record.retire else []
    return [*lines, *([[*_field("Replay", replay.sentence), (f"  {replay.model}", "dim")]] if replay else [])]


def detail(listed: ListedMistake, shown: Sequence[Pair], measured: Sequence[Line] = ()) -> list[Line]:
    """`shown` is a failure, and the call that put it right if one did."""
    mistake, taught = listed.mistake, listed.taught
    where = f"in {taught.template} · ~{tokens_of_lesson(taught.lesson)} tokens" if taught else "a draft"
    sign = f"{listed.sign.tool}: “{listed.sign.text}”" if listed.sign.text else "none, so it gives no reminders"
    lines = [[*_field("Rule", listed.rule, "strong"), (f"  {where}", "dim")], _field("Sign", sign), *measured, BLANK]
    error = (mistake.ways[0].occurrence if mistake.ways else mistake.occurrences[0]).failure.cause.line
    lines += fix_lines(shown[0], shown[1] if shown[1:] else None, error) if shown else []
    if not mistake.ways:
        lines.append(plain("Nothing put it right, so the draft only states the failure.", "dim"))
    elif len(mistake.ways) > 1 or mistake.ways[0].fix.safeguard:
        lines += heading("What worked")
        lines += [
            [("  ", ""), *way_line(way), (f"  {plural(way.sessions, 'session')}", "dim")]
            for way in mistake.ways[:WAYS_SHOWN]
        ]
    return lines
