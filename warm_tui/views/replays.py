"""A replay's results, and a turn's two answers side by side."""

from itertools import zip_longest

from warm_tui.core.display import plural
from warm_tui.evidence.measures import HELPS, HURTS
from warm_tui.evidence.replays.results import LessonReplay, Turn
from warm_tui.views.lines import BLANK, Line, fit, paragraph, plain, wrap
from warm_tui.views.tables import Column, table

CAVEAT = "A replay shows one step. An agent often recovers by itself, so the gain over a whole task is smaller."
_COLUMNS = (
    Column("", 8),
    *(Column(title, len(title) + 2, right=True) for title in ("The mistake", "The fix", "Another call", "No call")),
)


def unanswered(count: int) -> str:
    return f"{plural(count, 'request')} got an error, or a reply that was empty, cut off or garbled."


def result(shown: LessonReplay, width: int) -> list[Line]:
    rows = [
        [plain(f"  {arm}"), *(plain(str(count)) for count in counts.values())]
        for arm, counts in (("cold", shown.cold), ("warm", shown.warm))
    ]
    lines = [plain(shown.rule, "strong"), plain(f"  Asked of {shown.model}", "dim"), *table(_COLUMNS, rows, width)]
    lines.append(plain(f"  {shown.sentence}", {HELPS: "ok", HURTS: "failed"}.get(shown.conclusion, "")))
    cold, warm = shown.went_well["cold"], shown.went_well["warm"]
    if turns := sum(cold.values()):
        said = f"At {plural(turns, 'other turn')} the agent had done well. It did the same again at {cold['same']}"
        said += f" of them without the lesson, and at {warm['same']} with it."
        lines.append(plain(f"  {said}", "unknown" if warm["same"] < cold["same"] else "dim"))
    if shown.unsure:
        lines.append(
            plain(
                f"  No rule could tell for {plural(shown.unsure, 'answer')}, counted as another call until marked.",
                "unknown",
            )
        )
    return lines


def results(found: list[LessonReplay], width: int) -> list[Line]:
    return [*(line for shown in found for line in (*result(shown, width), BLANK)), plain(CAVEAT, "dim")]


def side_by_side(turn: Turn, asking: str, width: int) -> list[Line]:
    """`asking` is the arm that the next key marks."""
    half = max(8, (width - 3) // 2)
    sides = []
    for answer in turn:
        title = f"{'▸ ' * (answer.arm == asking)}{answer.arm}: {'?' if answer.unsure else answer.outcome}"
        sides.append([plain(title, "accent" if answer.arm == asking else "dim"), *wrap(paragraph(answer.answer), half)])
    rows = ([*fit(cold, half), (" │ ", "dim"), *fit(warm, half)] for cold, warm in zip_longest(*sides, fillvalue=BLANK))
    return [plain(turn.warm.rule, "strong"), BLANK, *rows]
