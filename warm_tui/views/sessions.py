"""A session as a row, and as a preview."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby, zip_longest

from warm_tui.core.display import one_line, plural
from warm_tui.hermes.content import readable_text
from warm_tui.hermes.transcript import Exchange, Reply, Request
from warm_tui.history.classify import category_shares, task_type_shares
from warm_tui.history.index.entries import Session, SessionPairs
from warm_tui.history.projects import without_worktree
from warm_tui.history.score import WEIGHTS
from warm_tui.history.verdicts.outcome import Verdict
from warm_tui.thresholds import Thresholds
from warm_tui.views import folders
from warm_tui.views.lines import (
    BLANK,
    Line,
    age,
    bar,
    field,
    fit,
    heading,
    mark,
    moment,
    plain,
    shared_start,
    telling,
    width_of,
    wrap,
)
from warm_tui.views.pairs import brief
from warm_tui.views.tables import Column

STRIP_LINES = 2
DATED_TITLE_CHARS = 60
WORDS_CHARS, PREVIEWED_CHARS = 600, 200
# From this width on, the summary and the conversation stand side by side.
TWO_COLUMNS_WIDTH = 104

COLUMNS = (
    Column("", 5, needs=150, key="score"),
    Column("Score", 6, right=True, key="score"),
    Column("Category", 9, needs=92, key="category"),
    Column("Type", 8, needs=150, key="type"),
    Column("Source", 9, needs=160, key="source"),
    Column("Folder", 14, needs=100, key="folder"),
    Column("Calls", 6, right=True, needs=34, key="calls"),
    Column("Failed", 7, right=True, needs=42, key="failed"),
    Column("Cost", 7, right=True, needs=84, key="cost"),
    Column("When", 7, right=True, needs=50, key="when"),
    Column("Title", key="title"),
)
MATCH_COLUMNS = (
    *(column._replace(needs=2 * column.needs + 20) for column in COLUMNS[:-1]),
    COLUMNS[-1]._replace(share=2, needs=50),
    Column("Match", share=3),
)
_ARMS = {"warm": ("● ", "accent"), "cold": ("○ ", "number"), "": ("", "")}
# Titles that start alike for this long are told apart by what follows.
SHARED_CHARS = 20
_STRIP = {Verdict.OK: "▪", Verdict.FAILED: "✗", Verdict.UNKNOWN: "?"}


def title(session: Session) -> str:
    return session.title or f"{session.id} (no request)"


def dated_title(session: Session, now: float) -> Line:
    """Return the line that stands above calls from this session."""
    return [(f"{age(session.info.started_at, now)}  ", "dim"), (one_line(title(session), DATED_TITLE_CHARS), "accent")]


def cost(session: Session) -> str:
    dollars = session.info.cost
    return "–" if dollars is None else "<$0.01" if dollars < 0.005 else f"${dollars:,.{2 if dollars < 1000 else 0}f}"


def cells(session: Session, now: float, arm: str = "", shared: int = 0, title_width: int = 0) -> list[Line]:
    """Other titles have the first `shared` characters of this one."""
    tally, lineage = session.tally, session.info.lineage
    marks: Line = [_ARMS[arm], (f"↳ {lineage} " if lineage else "", "dim")]
    shown = telling(title(session), shared, title_width - width_of(marks)) if shared else title(session)
    return [
        plain(bar(session.score or 0, 5), "accent"),
        plain("–", "dim") if session.score is None else plain(f"{session.score:.2f}"),
        plain(session.category),
        plain(session.task_type, "dim"),
        plain(session.info.source, "dim"),
        plain(without_worktree(session.info.cwd).replace("\\", "/").rpartition("/")[2] or session.info.cwd, "dim"),
        plain(f"{tally.calls:,}"),
        plain(f"{tally.failed:,}", "failed" if tally.failed else "dim"),
        plain(cost(session), "dim"),
        plain(age(session.info.started_at, now), "dim"),
        [*marks, (shown, "" if session.title else "dim")],
    ]


def shared_starts(sessions: Sequence[Session]) -> dict[str, int]:
    """For each title that starts as others do, how many characters they all share."""
    shared: dict[str, int] = {}
    for _, group in groupby(sorted({session.title for session in sessions}), key=lambda text: text[:SHARED_CHARS]):
        if len(alike := list(group)) > 1:
            shared |= dict.fromkeys(alike, shared_start(alike[0], alike[-1]))
    return shared


def _shares(label: str, chosen: str, shares: Mapping[str, float]) -> Line:
    parts = " · ".join(f"{name} {share:.0%}" for name, share in shares.items() if share)
    return [*field(label, chosen, "strong"), (f"  ({parts})" if parts else "", "dim")]


def summary(session: Session, pairs: SessionPairs, thresholds: Thresholds, width: int, arm: str = "") -> list[Line]:
    tally, info = session.tally, session.info
    why = tally.why_unsuccessful(thresholds)
    lines = [
        [
            ("no score" if session.score is None else f"{session.score:.3f}", "strong"),
            ("  ✗ not successful", "unknown") if why else ("  ✓ successful", "ok"),
            ("  proficient (long enough)" if tally.is_proficient(thresholds) else "", "dim"),
        ],
        *([plain(why[0].upper() + why[1:] + ".", "dim")] if why else []),
    ]
    size = max(4, min(30, width - 26))
    for name, part, weight in zip(WEIGHTS._fields, tally.parts or (), WEIGHTS, strict=False):
        lines.append(
            [*field(name, bar(part / weight, size), "accent"), (f" {part:.2f}", ""), (f" of {weight:.1f}", "dim")]
        )
    kinds, verdicts = pairs.kinds, pairs.verdicts
    lines.append(_shares("category", session.category, {str(k): v for k, v in category_shares(kinds).items()}))
    lines.append(_shares("task type", session.task_type, {str(k): v for k, v in task_type_shares(kinds).items()}))
    counts = " · ".join(f"{getattr(tally, name):,} {name}" for name in Verdict if getattr(tally, name))
    lines.append(field("calls", f"{counts or 'none'}, in {plural(tally.messages, 'message')}"))
    if verdicts:
        most = max(10, STRIP_LINES * (width - 11) - 1)
        strip = [(_STRIP[key] * len(list(run)), str(key)) for key, run in groupby(verdicts[:most])]
        lines.append([*field("", ""), *strip, ("…" if len(verdicts) > most else "", "dim")])
        lines.append(
            field("tools", " · ".join(f"{one_line(t, 40)}\xa0{n:,}" for t, n in Counter(pairs.tools).most_common(8)))
        )
    lines.append(field("started", " · ".join(filter(None, (moment(info.started_at), info.source, info.model)))))
    lines += (
        [
            [
                *field("seed", ""),
                _ARMS[arm],
                ("warm" if arm == "warm" else "cold: left without a seed by chance, for comparison", ""),
            ]
        ]
        if arm
        else []
    )
    lines += [field("folder", folders.written(info.cwd))] if info.cwd else []
    lines += [] if info.cost is None else [field("cost", cost(session))]
    lines.append(field("id", session.id))
    lines += [field("lineage", f"{info.lineage} of {info.parent_id}")] if info.lineage else []
    if session.undecodable:
        lines.append(field("skipped", f"{plural(session.undecodable, 'row')} that cannot be decoded", "unknown"))
    return lines


def conversation(
    items: Iterable[Request | Reply | Exchange], pairs: SessionPairs, width: int, chars: int = WORDS_CHARS
) -> Iterator[Line]:
    position = 0
    for item in items:
        if isinstance(item, Request):
            yield [("› ", "accent"), (one_line(item.text, chars), "strong")]
        elif isinstance(item, Reply):
            yield plain(f"  {one_line(readable_text(item.content), chars)}")
        elif position < len(pairs):
            entry = pairs[position]
            position += 1
            tool = one_line(entry.tool, 40)
            subject = one_line(brief(entry.subject), max(10, width - 5 - len(tool)))
            yield [("  ", ""), mark(entry.verdict), (f" {tool} ", ""), (subject, "dim")]


def preview(summary_at: Callable[[int], list[Line]], talk_at: Callable[[int], list[Line]], width: int) -> list[Line]:
    """Each part is drawn for its own width."""
    if width < TWO_COLUMNS_WIDTH:
        return [*summary_at(width), *heading("Conversation"), *talk_at(width)]
    left, right = width // 2 - 3, width - width // 2
    sides = zip_longest(wrap(summary_at(left), left), wrap(talk_at(right), right), fillvalue=BLANK)
    return [[*fit(one, left), (" │ ", "dim"), *other] for one, other in sides]
