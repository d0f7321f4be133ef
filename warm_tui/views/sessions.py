"""A session as a row, and as a preview."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from warm_tui.core.display import one_line, plural, printable
from warm_tui.core.signs import plain_text
from warm_tui.hermes.content import readable_text
from warm_tui.hermes.transcript import Exchange, Reply, Request
from warm_tui.history.classify import category_shares, task_type_shares
from warm_tui.history.index.entries import Session, SessionPairs
from warm_tui.history.score import WEIGHTS
from warm_tui.history.verdicts.outcome import BY_LETTER
from warm_tui.thresholds import Thresholds
from warm_tui.views.lines import BLANK, Line, age, bar, field, heading, mark, moment, plain, shared_start
from warm_tui.views.pairs import brief
from warm_tui.views.tables import Column

STRIP_LINES = 4
WORDS_CHARS = 600
RESULT_LINES, RESULT_CHARS = 12, 400

COLUMNS = (
    Column("", 5, needs=104, key="score"),
    Column("Score", 5, right=True, key="score"),
    Column("Category", 8, needs=92, key="category"),
    Column("Type", 8, needs=126, key="type"),
    Column("Source", 9, needs=140, key="source"),
    Column("Calls", 6, right=True, needs=34, key="calls"),
    Column("Failed", 7, right=True, needs=42, key="failed"),
    Column("When", 7, right=True, needs=50, key="when"),
    Column("Title", key="title"),
)
_ARMS = {"warm": ("● ", "accent"), "cold": ("○ ", "number"), "": ("", "")}
# Titles that start alike for this long are told apart by what follows.
SHARED_CHARS, KEPT_CHARS = 28, 10
_STRIP = {"o": "▪", "f": "✗", "u": "?"}


def title(session: Session) -> str:
    return session.title or f"{session.id} (no request)"


def cells(session: Session, now: float, arm: str = "", shown_title: str = "") -> list[Line]:
    tally, lineage = session.tally, session.info.lineage
    return [
        plain(bar(session.score or 0, 5), "accent"),
        plain("–", "dim") if session.score is None else plain(f"{session.score:.2f}"),
        plain(session.category),
        plain(session.task_type, "dim"),
        plain(session.info.source, "dim"),
        plain(f"{tally.calls:,}"),
        plain(f"{tally.failed:,}", "failed" if tally.failed else "dim"),
        plain(age(session.info.started_at, now), "dim"),
        [
            _ARMS[arm],
            (f"↳ {lineage} " if lineage else "", "dim"),
            (shown_title or title(session), "" if session.title else "dim"),
        ],
    ]


def telling_titles(sessions: Sequence[Session], kept: int = KEPT_CHARS) -> dict[str, str]:
    """For each title that starts as another does, its first `kept` characters and then what differs."""
    titles = sorted({session.title for session in sessions})
    telling: dict[str, str] = {}
    for _, group in groupby(titles, key=lambda text: text[:SHARED_CHARS]):
        if len(alike := list(group)) > 1:
            skipped = alike[0].rfind(" ", 0, shared_start(alike[0], alike[-1])) + 1
            if skipped > 2 * KEPT_CHARS:
                telling |= {text: f"{text[:kept].rpartition(' ')[0]} … {text[skipped:]}".lstrip() for text in alike}
    return telling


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
            ("  ✓ proficient" if tally.is_proficient(thresholds) else "", "ok"),
        ],
        *([plain(why[0].upper() + why[1:] + ".", "dim")] if why else []),
        BLANK,
    ]
    size = max(4, min(30, width - 26))
    for name, part, weight in zip(WEIGHTS._fields, tally.parts or (), WEIGHTS, strict=False):
        lines.append(
            [*field(name, bar(part / weight, size), "accent"), (f" {part:.2f}", ""), (f" of {weight:.1f}", "dim")]
        )
    kinds, verdicts = pairs.packed.kinds, pairs.packed.verdicts
    lines += [BLANK] if tally.parts else []
    lines.append(_shares("category", session.category, {str(k): v for k, v in category_shares(kinds).items()}))
    lines.append(_shares("task type", session.task_type, {str(k): v for k, v in task_type_shares(kinds).items()}))
    lines += [field("", "Shares of its calls. A read is both coding and research.", "dim")] if kinds else []
    counts = " · ".join(f"{getattr(tally, name):,} {name}" for name in BY_LETTER.values() if getattr(tally, name))
    lines.append(field("calls", f"{counts or 'none'}, in {plural(tally.messages, 'message')}"))
    if verdicts:
        most = max(10, STRIP_LINES * (width - 11) - 1)
        strip = [(_STRIP[key] * len(list(run)), str(BY_LETTER[key])) for key, run in groupby(verdicts[:most])]
        lines.append([*field("", ""), *strip, ("…" if len(verdicts) > most else "", "dim")])
        lines.append(
            field("tools", " · ".join(f"{one_line(t, 40)}\xa0{n:,}" for t, n in Counter(pairs.tools).most_common(8)))
        )
    lines.append(field("started", " · ".join(filter(None, (moment(info.started_at), info.source, info.model)))))
    lines += (
        [[*field("seed", ""), _ARMS[arm], ("warm" if arm == "warm" else "cold: held out by chance", "")]] if arm else []
    )
    lines += [field("folder", info.cwd)] if info.cwd else []
    lines.append(field("id", session.id))
    lines += [field("lineage", f"{info.lineage} of {info.parent_id}")] if info.lineage else []
    if session.undecodable:
        lines.append(field("skipped", f"{plural(session.undecodable, 'row')} that cannot be decoded", "unknown"))
    return lines


def _words(text: str, whole: bool) -> list[str]:
    return printable(text).split("\n") if whole else [one_line(text, WORDS_CHARS)]


def _result(exchange: Exchange) -> list[Line]:
    """Its start and its end. Curate shows all of it."""
    text = plain_text(readable_text(exchange.result)).strip()
    lines = [line[:RESULT_CHARS] for line in printable(text).split("\n") if line.strip()]
    if len(lines) > RESULT_LINES + 1:
        half = RESULT_LINES // 2
        lines = [*lines[:half], f"… {len(lines) - RESULT_LINES:,} lines", *lines[-half:]]
    return [[("    │ ", "dim"), (line, "dim")] for line in lines]


def conversation(
    items: Iterable[Request | Reply | Exchange], pairs: SessionPairs, width: int, whole: bool = False
) -> Iterator[Line]:
    yield from heading("Conversation")
    position = 0
    for item in items:
        if isinstance(item, Request):
            yield from ([("› ", "accent"), (line, "strong")] for line in _words(item.text, whole))
        elif isinstance(item, Reply):
            yield from (plain(f"  {line}") for line in _words(readable_text(item.content), whole))
        elif position < len(pairs):
            entry = pairs[position]
            position += 1
            tool = one_line(entry.tool, 40)
            yield [
                ("  ", ""),
                mark(entry.verdict),
                (f" {tool} ", ""),
                (
                    one_line(entry.subject if whole else brief(entry.subject), max(10, width - 5 - len(tool))),
                    "" if whole else "dim",
                ),
            ]
            yield from _result(item) if whole else ()
