"""A mistake and its draft as a row, and in detail."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from warm_tui.core.display import one_line, plural
from warm_tui.core.seeds.composing import tokens_of_lesson
from warm_tui.core.seeds.lesson import Basis
from warm_tui.lessons.listing import DISMISSED, TAUGHT, ListedMistake
from warm_tui.lessons.recurring import WEEKS
from warm_tui.views import charts, checks, fixes, folders, lessons
from warm_tui.views.lines import BLANK, Line, field, heading, paragraph, plain, with_code
from warm_tui.views.sessions import dated_title
from warm_tui.views.tables import Column

if TYPE_CHECKING:
    from warm_tui.evidence.standing import Standing
    from warm_tui.lessons.model.asking import Drafted
    from warm_tui.lessons.preview import Preview

WAYS_SHOWN = 4
SAID_CHARS = 300
COLUMNS = (
    Column("Rule"),
    Column("Where", 10, needs=64),
    Column("Sessions", 9, right=True),
    Column(f"{WEEKS} weeks", 8, needs=56),
)


class Keys(NamedTuple):
    """What the operator presses or types to ask the model, to write the rule, and to take a counted one."""

    ask: str
    write: str
    choose: str


class Rows(NamedTuple):
    """The `single` mistakes get a row each. The `folded` share one, which says `fold`."""

    single: Sequence[ListedMistake]
    folded: Sequence[ListedMistake]
    fold: str


def state(listed: ListedMistake, standing: "Standing | None" = None) -> Line:
    if listed.state == TAUGHT:
        return lessons.state(standing) if standing else plain("taught")
    if listed.state == DISMISSED:
        return plain("– dismissed", "dim")
    return plain("● new", "accent") if listed.is_news else plain(f"· {listed.why_hidden}", "dim")


def _doubts(listed: ListedMistake) -> str:
    doubts = ["from chats"] * listed.rests_on_chats + ["contradicts a lesson"] * bool(listed.contradicted)
    doubts += [f"contradicts {os.path.basename(each.source)}" for each in listed.contradicted_instructions[:1]]
    if listed.broken_instruction:
        doubts.append(f"in {os.path.basename(listed.broken_instruction.source)}, and broken")
    return ", ".join(doubts)


def cells(listed: ListedMistake, until: float, marked: bool = True) -> list[Line]:
    """Return a mistake's row, whose chart ends at `until`. With `marked`, one that is usually hidden says why."""
    why = [*state(listed), ("  ", "")] if marked and not listed.is_usually_shown else []
    why += [(f"{doubts}: ", "unknown")] if listed.is_news and (doubts := _doubts(listed)) else []
    if listed.taught or listed.basis:
        text = with_code((listed.broken_instruction or listed).rule)
    else:
        text = [*[("needs a rule: ", "unknown")] * listed.is_news, (listed.mistake.name, "dim")]
    return [
        [*why, *text],
        plain(folders.in_short(listed.folders), "dim"),
        plain(f"{listed.mistake.sessions:,}"),
        plain(charts.trend(listed.mistake.course(until)), "accent"),
    ]


def with_a_fold(found: Sequence[ListedMistake], may_fold: bool) -> Rows:
    """Return the rows of a list, in which those with no rule share one."""
    lacking = [each for each in found if not (each.basis or each.taught)]
    if len(lacking) < 2 or not may_fold:
        return Rows(found, [], "")
    single = [each for each in found if each.basis or each.taught]
    return Rows(single, lacking, f"{len(lacking):,} with no rule and no known remedy")


def folded(found: Sequence[ListedMistake], keys: Keys, key_to_unfold: str) -> list[Line]:
    how = f"The history shows no remedy for these. Press {keys.ask} to ask your model, or {key_to_unfold} to list them."
    rows = ([(f"{each.mistake.sessions:>5,}  ", "dim"), (one_line(each.mistake.name), "")] for each in found)
    return [plain(how), *heading("Sessions, and what went wrong"), *rows]


def basis(listed: ListedMistake) -> str:
    """Return words that follow "From"."""
    sessions = plural(listed.mistake.sessions, "session")
    if listed.basis is Basis.MODEL:
        return f"your model{f', {listed.written.model}' if listed.written else ''}, on the evidence of {sessions}"
    if listed.basis is Basis.VOTES:
        return f"the fixes in {sessions}"
    return f"the error's own words, in {sessions}" if listed.basis else f"{sessions}, with no clear remedy"


def cautions(listed: ListedMistake) -> list[str]:
    """Return what the operator should know of a draft before they teach it."""
    if listed.taught:
        return []
    found = [f"It contradicts the lesson “{each.lesson.rule}”" for each in listed.contradicted]
    found += [
        f"It contradicts “{each.rule}” in {folders.written(each.source)}." for each in listed.contradicted_instructions
    ]
    if broken := listed.broken_instruction:
        way = f"`warm-tui audit enforce {broken.id}`" if broken.id and broken.check else "An audit, on Lessons,"
        source = folders.written(broken.source)
        found.append(f"“{broken.rule}” in {source} says this already, and is broken. {way} can enforce it.")
    if listed.rests_on_chats:
        found.append("It rests on chats, where others may have typed. Unless you choose, it is not always sent.")
    if listed.written and (why := listed.draft.check_left_off):
        found.append(f"The model's check is left off. {why}")
    return found


def detail(
    listed: ListedMistake, shown: "Preview", now: float, keys: Keys, measured: Sequence[Line] = ()
) -> list[Line]:
    lesson = shown.lesson
    lines = [with_code(lesson.rule, "strong"), field("From", basis(listed))]
    if not (listed.taught or listed.basis):
        lines.append(
            field("", f"Use {keys.ask} to ask your model for a rule, or {keys.write} to write one.", "unknown")
        )
    lines += [field("", f"! {each}", "unknown") for each in cautions(listed)]
    if unheard := () if listed.taught else listed.draft.unheard:
        lines.append(field("Careful", f"The history holds no {', '.join(unheard)}.", "unknown"))
    lines += [*checks.fields(lesson), field("Where", folders.in_full(listed.folders))]
    lines += [field("So far", checks.how_it_does(shown.tried))] if lesson.check else []
    lines += measured
    for other in (each for each in listed.replaces if each.basis):
        lines.append([*field("Or else", other.rule), (f"  {other.mistake.id}, by {keys.choose}", "dim")])
    return [*lines, *_sent(listed, shown), *_episodes(shown, now), *_ways(listed)]


def _sent(listed: ListedMistake, shown: "Preview") -> list[Line]:
    sends = "It sends" if listed.taught else "Teaching it sends"
    lines = [*heading(sends, f"~{tokens_of_lesson(shown.lesson)} tokens"), *paragraph(shown.seed.opening, indent="  ")]
    for shot in shown.seed.shots:
        call = f"{shot.tool} {shot.arguments_json}"
        turns = {"user": shot.intent, "call": call, "result": shot.result, "reply": shot.closing}
        lines += [field(f"  {name}", text, width=9) for name, text in turns.items() if text]
    return [*lines, plain(lessons.effect(shown.lesson), "dim")]


def _episodes(shown: "Preview", now: float) -> list[Line]:
    lines = []
    for session, request in shown.said:
        lines += [BLANK, dated_title(session, now), [("› ", "accent"), (one_line(request.text, SAID_CHARS), "")]]
    for each in shown.episodes:
        lines += [BLANK, dated_title(each.session, now), *fixes.fix_lines(each.call, each.fix, each.error)]
    return lines


def _ways(listed: ListedMistake) -> list[Line]:
    ways = listed.mistake.ways
    shown = ways[:WAYS_SHOWN] + [way for way in ways[WAYS_SHOWN:] if way.fix.risk][:WAYS_SHOWN]
    rows = [[("  ", ""), *fixes.way_line(way), (f"  {plural(way.sessions, 'session')}", "dim")] for way in shown]
    return [*heading("What worked"), *rows] if rows else []


def drafted(done: "Drafted") -> list[Line]:
    dropped = [[("✗ ", "failed"), (each.rule or "(empty)", ""), (f"  It {each.why}.", "dim")] for each in done.dropped]
    return [plain(str(done), "strong"), *dropped]
