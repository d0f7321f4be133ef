"""An instruction as a row and in detail, and what an audit found."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from warm_tui.auditing.counting import BROKEN, KEPT, UNUSED, Counted, Instruction
from warm_tui.auditing.undelivered import Undelivered
from warm_tui.core.checks.check import Check
from warm_tui.core.display import one_line, plural
from warm_tui.core.seeds.lesson import Lesson
from warm_tui.hermes.prompts import Kind
from warm_tui.history.index.entries import PairEntry, Session
from warm_tui.instructions.sources import short_name
from warm_tui.instructions.wording import as_a_rule
from warm_tui.lessons.recurring import WEEKS
from warm_tui.views import charts, checks, folders
from warm_tui.views.lines import BLANK, Line, field, fit, plain, with_code
from warm_tui.views.sessions import dated_title
from warm_tui.views.tables import Column

if TYPE_CHECKING:
    from warm_tui.auditing.asking import Audited

DROPPED_SHOWN = 10
COLUMNS = (
    Column("Instruction"),
    Column("From", 14, needs=72),
    Column("Broken", 14, right=True),
    Column(f"{WEEKS} weeks", 8, needs=60, lends=True),
)


def _file(path: str, kind: Kind = Kind.PROJECT) -> str:
    return {Kind.MEMORY: "memory", Kind.SOUL: os.path.basename(path)}.get(kind) or short_name(path)


def files_in_short(paths: Sequence[str]) -> str:
    return os.path.basename(paths[0]) if len(paths) == 1 else plural(len(paths), "file")


def _standing(own: Instruction) -> Line:
    if own.state == BROKEN or (own.state == KEPT and not own.missing_path):
        return plain(f"{own.matches:,} of {own.occasions:,}", "failed" if own.matches else "ok")
    if own.missing_path:
        return plain("out of date", "unknown")
    untold = "no session yet" if own.sent_by_hermes else "never sent"
    unused = "cannot tell" if own.unjudged else "never came up" if own.told else untold
    return plain(unused if own.state == UNUSED else "no check", "dim")


def cells(counted: Counted) -> list[Line]:
    own, rule = counted.instruction, as_a_rule(counted.instruction.quote)
    marks = {"dismissed": own.dismissed, "enforced": own.lesson, "left the file": not own.line}
    said = [(f"{word}: ", "accent") for word, applies in marks.items() if applies]
    return [
        [*said, *(with_code(rule) if own.check or own.missing_path else plain(rule, "dim"))],
        plain(_file(own.source, own.kind), "dim"),
        [*plain("✗ " * counted.newly_broken, "failed"), *_standing(own)],
        plain(charts.trend(counted.course, counted.came_up) if any(counted.came_up) or own.occasions else "", "accent"),
    ]


def undelivered_cells(found: Undelivered) -> list[Line]:
    return [plain(f"! {short_name(found.source)}", "unknown"), BLANK, plain(found.problem, "unknown"), BLANK]


def how_it_was_kept(own: Instruction) -> str:
    told = f"the {plural(own.told, 'session')} that had it"
    unjudged = f" {plural(own.unjudged, 'call')} could not be judged without the branch." if own.unjudged else ""
    if own.state == BROKEN:
        return f"Broken {own.matches:,} of {plural(own.occasions, 'time')}, in {own.sessions:,} of {told}.{unjudged}"
    if own.state == KEPT:
        return f"Never broken: it came up {plural(own.occasions, 'time')} in {told}.{unjudged}"
    if not own.told:
        return "No past session is known to have had it."
    return unjudged.strip() or f"It never came up in {told}."


def detail(counted: Counted, how_to_give: str, in_full: bool = False) -> list[Line]:
    """`how_to_give` names the key or the command that gives a check. With `in_full`, the file has its path."""
    own = counted.instruction
    lines = [with_code(as_a_rule(own.quote), "strong")]
    lines += [field("So far", how_it_was_kept(own), "failed" if own.matches else "")] if own.check else []
    place = f", line {own.line}" if own.line else ", which no longer has it"
    lines.append(field("From", (folders.written(own.source) if in_full else short_name(own.source)) + place))
    if own.check:
        whose = "Your own check." if own.corrected else f"Your model's check. {how_to_give} corrects it."
        lines += [*checks.fields(Lesson("", check=Check.from_data(own.check))), field("", whose, "dim")]
    elif not own.missing_path:
        lines.append(field("Check", f"None, so nothing is counted. {how_to_give} gives one.", "dim"))
    if own.missing_path:
        lines.append(field("Path", f"Calls keep failing to find {own.missing_path}. Mend the file.", "unknown"))
    if own.lesson:
        lines.append(field("Lesson", f"{own.lesson} enforces it.", "ok"))
    return lines


def calls(counted: Counted, found: Sequence[tuple[Session, list[PairEntry]]], now: float, width: int) -> list[Line]:
    """Each session's day and title, and under that its calls."""
    check = Check.from_data(counted.instruction.check)
    at_the_end = "the turn ended after " if check.before_finishing else ""
    lines: list[Line] = []
    for session, entries in found:
        lines += [BLANK, fit(dated_title(session, now), width)]
        for each in entries:
            lines.append(fit([("✗ ", "failed"), (at_the_end, "dim"), (checks.call_text(each, check), "")], width))
    more = len(counted.calls) - len(found)
    return [*lines, *([BLANK, plain(f"… and in {plural(more, 'earlier session')}", "dim")] if more > 0 else [])]


def audited(done: "Audited") -> list[Line]:
    dropped = [plain(f"  “{one_line(each.quote, 80)}” {each.why}.", "dim") for each in done.dropped[:DROPPED_SHOWN]]
    more = len(done.dropped) - len(dropped)
    dropped += [plain(f"  … and {more:,} more.", "dim")] if more else []
    return [plain(str(done), "strong"), *([plain("Not taken as it was given:"), *dropped] if dropped else [])]
