"""Lines of text with roles. `fit` and `wrap` are the only ways to a screen, and both make text safe for a terminal."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import accumulate, islice

from rich.cells import cell_len, split_graphemes

from warm_tui.core.display import printable

# A text, and its role: "", dim, strong, accent, ok, failed, unknown, changed, keyword, string or number.
Span = tuple[str, str]
Line = list[Span]

LONGEST_GRAPHEME, LONGEST_LABEL = 6, 14
_FLAG = re.compile("[\U0001f1e6-\U0001f1ff]{2}")
MARKS = {"ok": "✓", "failed": "✗", "unknown": "?"}
BLANK: Line = []


def plain(text: str, role: str = "") -> Line:
    return [(text, role)]


def with_code(text: str, role: str = "") -> Line:
    """Return the text with what stands in backticks set off. No part ends on a space, which would mark a label."""
    return [(part, "string" if at % 2 else role) for at, part in enumerate(re.split("( ?`[^`]+`)", text)) if part]


def heading(text: str, note: str = "") -> list[Line]:
    return [BLANK, [(text, "accent"), (f"  {note}" if note else "", "dim")]]


def paragraph(text: str, role: str = "", indent: str = "") -> list[Line]:
    return [[(indent + line, role)] for line in printable(text).split("\n")]


def field(label: str, value: str, role: str = "", width: int = 11) -> Line:
    return [(label.ljust(width), "dim"), (value, role)]


def mark(verdict: str) -> Span:
    return MARKS[verdict], str(verdict)


def bar(share: float, width: int, rest: str = " ") -> str:
    halves = round(max(0.0, min(1.0, share)) * width * 2)
    return ("━" * (halves // 2) + "╸" * (halves % 2)).ljust(width, rest)


def age(at: float, now: float) -> str:
    if not at:
        return "–"
    gone, then = now - at, datetime.fromtimestamp(at)
    for limit, unit, name in ((3600, 60, "min"), (86400, 3600, "h")):
        if -60 < gone < limit:
            return f"{int(gone // unit)} {name}" if gone >= 60 else "now"
    if 0 < gone < 6 * 86400:
        return f"{then:%a}"
    return f"{then.day} {then:%b}" if 0 < gone < 330 * 86400 else f"{then:%Y-%m}"


def day_of(at: float) -> str:
    return f"{datetime.fromtimestamp(at):%Y-%m-%d}"


def moment(at: float) -> str:
    return f"{datetime.fromtimestamp(at):%Y-%m-%d %H:%M}" if at else "–"


def safe(line: Line) -> Line:
    return [(printable(text).replace("\t", "    ").replace("\n", " "), role) for text, role in line if text]


def text_of(line: Line) -> str:
    return "".join(text for text, _ in line)


def width_of(line: Line) -> int:
    return sum(cell_len(text) for text, _ in line)


def _chars_within(text: str, start: int, cells: int) -> int:
    """How many characters from `start` fit, in whole graphemes."""
    if (piece := text[start : start + max(0, cells) + 1]).isascii():
        return min(len(piece), max(0, cells))
    piece, end = text[start : start + LONGEST_GRAPHEME * (max(0, cells) + 1)], 0
    for first, last, size in split_graphemes(piece)[0]:
        # Rich counts the two letters of a flag apart.
        flag = _FLAG.match(piece, first) if first >= end else None
        last, size = (flag.end(), 2) if flag else (last, size)
        if first >= end:
            if (cells := cells - size) < 0:
                break
            end = last
    return end


def fit(line: Line, width: int, right: bool = False) -> Line:
    """Exactly `width` cells: padded, or cut with an ellipsis."""
    line = safe([(text[: width * LONGEST_GRAPHEME + 80], role) for text, role in line])
    if (used := width_of(line)) > width:
        cut, room = [], width - 1
        for text, role in line:
            kept = text[: _chars_within(text, 0, room)]
            cut.append((kept, role))
            room -= cell_len(kept)
            if kept != text:
                break
        line = [*cut, ("…", "dim")] if width > 0 else []
        used = width_of(line)
    padding = (" " * (width - used), "")
    return [padding, *line] if right else [*line, padding]


def wrap(lines: Iterable[Line], width: int) -> Iterator[Line]:
    """Break lines at spaces where that can be done. Those that continue one keep its indent, or pass its label."""
    width = max(width, 4)
    for line in map(safe, lines):
        first = line[0] if line else ("", "")
        label = first[1] != "" and first[0].endswith(" ") and len(line) > 1 and len(first[0]) <= LONGEST_LABEL
        indent = min(len(first[0]) if label else len(first[0]) - len(first[0].lstrip(" ")), width // 3)
        text, starts = text_of(line), [0, *accumulate(len(part) for part, _ in line)]
        start = margin = 0
        while (count := _chars_within(text, start, width - margin)) < len(text) - start:
            space = text.rfind(" ", (start or indent) + 1, start + count + 1)
            end = space if space > 0 else start + max(1, count)
            yield [(" " * margin, ""), *_between(line, starts, start, end)]
            start, margin = end + text.startswith(" ", end), indent
        yield [(" " * margin, ""), *_between(line, starts, start, len(text))] if start else line


def _between(line: Line, starts: Sequence[int], start: int, end: int) -> Line:
    """Return the part of a line between two of its characters. `starts` has where each span begins."""
    spans = range(bisect_right(starts, start) - 1, bisect_left(starts, end))
    return [(line[at][0][max(0, start - starts[at]) : end - starts[at]], line[at][1]) for at in spans]


def at_most(lines: Iterable[Line], width: int, most: int) -> list[Line]:
    """Return the lines wrapped, without the blank ones, and cut off with an ellipsis after `most`."""
    shown = list(islice(wrap((line for line in lines if text_of(line).strip()), width), most + 1))
    if len(shown) > most:
        last = shown[most - 1]
        shown[most - 1 :] = [fit([*last, (" …", "dim")], min(width, width_of(last) + 2))]
    return shown


def shared_start(one: str, other: str) -> int:
    """How many characters the two begin with."""
    differing = (at for at, (mine, theirs) in enumerate(zip(one, other, strict=False)) if mine != theirs)
    return next(differing, min(len(one), len(other)))


def telling(text: str, shared: int, width: int) -> str:
    """If it does not fit, and others have its first `shared` characters too: its start, and what differs."""
    if cell_len(text) <= width or shared < width // 2:
        return text
    word_start = max(text.rfind(gap, max(0, shared - 16), shared) for gap in " /") + 1
    rest = text[word_start or shared :]
    head = text[: _chars_within(text, 0, max(width // 3, width - cell_len(rest) - 3))]
    whole_words = head[: max(head.rfind(" "), head.rfind("/")) + 1]
    return f"{whole_words.rstrip()} … {rest}".lstrip() if rest else text
