"""A conversation's requests, calls and replies, each folded to a few lines."""

from collections.abc import Sequence

from warm_tui.core.display import one_line, plural
from warm_tui.history import words
from warm_tui.history.index.entries import PairEntry
from warm_tui.history.outline import Item
from warm_tui.history.verdicts.outcome import Verdict
from warm_tui.views import markdown
from warm_tui.views.lines import Line, at_most, fit, mark, paragraph, text_of, width_of
from warm_tui.views.pairs import brief

REQUEST_LINES, SAID_LINES, REPLY_LINES = 3, 2, 8
TOOL_CELLS = 12
# A folded text never shows more than this.
FOLDED_CHARS = 3000


def _beside(line: Line, note: Line, width: int) -> Line:
    """The note stands at the right end, where there is room for it."""
    room = width_of(note) + 2 if note and width > 2 * width_of(note) else 0
    return [*fit(line, width - room), *fit(note, room, right=True)]


def request(item: Item, verdicts: list[Verdict], width: int) -> list[Line]:
    """Return the lines of a request, with the count of the calls made for it, which had these `verdicts`."""
    failed = verdicts.count(Verdict.FAILED)
    note: Line = [(plural(len(verdicts), "call"), "dim"), (f", {failed:,} failed" if failed else "", "failed")]
    note = note if verdicts else []
    room = width - 2 - (width_of(note) + 2 if width > 2 * width_of(note) else 0)
    first, *rest = at_most(paragraph(item.text[:FOLDED_CHARS], "strong"), room, REQUEST_LINES) or [[]]
    return [_beside([("› ", "accent"), *first], note, width), *([("  ", ""), *line] for line in rest)]


def reply(item: Item, width: int, most: int = REPLY_LINES, role: str = "") -> list[Line]:
    lines = markdown.rendered(item.text[:FOLDED_CHARS], role) if item.text else []
    return [[("  ", ""), *line] for line in at_most(lines, width - 2, most)]


def said(item: Item, width: int) -> list[Line]:
    return reply(item, width, SAID_LINES, "dim")


def call(item: Item, entry: PairEntry, picked: bool, width: int) -> Line:
    tool = one_line(entry.tool, 2 * TOOL_CELLS).ljust(TOOL_CELLS if width > 60 else 0)
    line: Line = [("●   " if picked else "    ", "accent"), mark(entry.verdict)]
    line += [(f" {tool} ", "accent" if picked else "dim"), (brief(entry.subject), "strong" if picked else "")]
    if item.lines_changed:
        line += [(f"  +{item.lines_changed[0]}", "ok"), (f" -{item.lines_changed[1]}", "failed")]
    reason = [] if entry.verdict == "ok" else [(one_line(entry.place.reason, width // 4), str(entry.verdict))]
    return _beside(line, reason, width)


def marked(line: Line, sought: Sequence[str]) -> Line:
    """With the sought words standing out."""
    spans: Line = []
    for text, role in line:
        done = 0
        for start, end in words.places(sought, text):
            spans += [(text[done:start], role), (text[max(start, done) : end], "changed")]
            done = max(done, end)
        spans.append((text[done:], role))
    return spans


def with_match(lines: Sequence[Line], sought: Sequence[str], snippet: str, width: int) -> list[Line]:
    """A match in text that is folded away gets a line of its own."""
    shown = words.held(sought, " ".join(map(text_of, lines)))
    hidden = set(words.held(sought, snippet)).difference(shown)
    below = [fit([("      ⌕ ", "accent"), (snippet, "dim")], width)] if hidden else []
    return [marked(line, sought) for line in (*lines, *below)]
