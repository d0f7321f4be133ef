"""A pair or an example, drawn by its tool."""

import difflib
import re
from typing import Any

from warm_tui.core.display import one_line
from warm_tui.hermes.envelope import Envelope, unwrap_text
from warm_tui.hermes.tools import tool_info
from warm_tui.history.index.entries import PairEntry
from warm_tui.history.pairs import Pair
from warm_tui.templates.model import MAX_NESTING, Example
from warm_tui.templates.trimming import capped
from warm_tui.views import code, markdown
from warm_tui.views.lines import MARKS, Line, heading, mark, paragraph, plain
from warm_tui.views.tables import Column

PREVIEW_CHARS = 6000
# Nobody reads more than this, and drawing it would take seconds.
WHOLE_CHARS = 200_000
WORDS_CHARS = 400
COMPARED_LINES = 300

COLUMNS = (Column("", 3), Column("Tool", 12, needs=30), Column("Call", share=2), Column("Verdict", needs=56))
COLUMNS_ACROSS_SESSIONS = (
    Column("", 3),
    Column("Times", 5, right=True, needs=40),
    Column("Tool", 10, needs=60),
    Column("Call", share=7),
    Column("When", 7, right=True, needs=90),
    Column("Session", needs=90, share=2),
)
_LEADING_CD = re.compile(r"""^cd (?:"[^"]*"|\S+) && """)
_LONG_PATH = re.compile(r"(?<![\w/:.-])(?:[A-Z]:)?(?:[/\\][\w.-]+){3,}((?:[/\\][\w.-]+){2})")
_NUMBERED = re.compile(r"^ {0,8}(\d+)\|", re.MULTILINE)


def brief(subject: str) -> str:
    """For a list: without a leading `cd`, or the start of a long path, which would hide what tells calls apart."""
    return _LONG_PATH.sub(r"…\1", _LEADING_CD.sub("… ", one_line(subject)))


def cells(entry: PairEntry, picked: bool = False) -> list[Line]:
    return [
        [("● " if picked else "  ", "accent"), mark(entry.verdict)],
        plain(entry.tool, "accent" if picked else "dim"),
        plain(brief(entry.subject), "strong" if picked else ""),
        plain(entry.place.reason, "dim" if entry.verdict == "ok" else str(entry.verdict)),
    ]


def _cut(text: str, whole: bool, limit: int = PREVIEW_CHARS) -> tuple[str, list[Line]]:
    if len(text) <= (WHOLE_CHARS if whole else limit):
        return text, []
    if whole:
        half, note = WHOLE_CHARS // 2, "`pairs show REF --json` has them all"
        return f"{text[:half]}\n…\n{text[-half:]}", [
            plain(f"  {len(text) - 2 * half:,} characters are left out. {note}.", "unknown")
        ]
    return text[:limit], [plain(f"  … {len(text) - limit:,} more characters in the full text", "dim")]


def _call(tool: str, arguments: dict[str, Any], has_diff: bool, whole: bool) -> list[Line]:
    info, rest = tool_info(tool), dict(arguments)
    body: list[Line] = []
    if isinstance(rest.get(info.code), str):
        text, more = _cut(rest.pop(info.code), whole)
        body = code.highlighted(text, info.language or code.language_of(rest.get("path"))) + more
        if info.language == "bash":
            body[0] = [("$ ", "dim"), (body[0][0][0][2:], ""), *body[0][1:]]
    elif isinstance(rest.get("old_string"), str) and isinstance(rest.get("new_string"), str):
        old, new = (_cut(rest.pop(key), whole)[0].splitlines() for key in ("old_string", "new_string"))
        changes = [f"-{line}" for line in old] + [f"+{line}" for line in new]
        if len(changes) <= COMPARED_LINES:
            changes = list(difflib.unified_diff(old, new, lineterm="", n=COMPARED_LINES))[3:] or changes
        body = [] if has_diff and not whole else code.diff("\n".join(changes))
    elif isinstance(rest.get("patch"), str):
        text, more = _cut(rest.pop("patch"), whole)
        body = code.diff(text) + more
    return [*code.tree(rest, not whole), *body] or [plain("  no arguments", "dim")]


def _file(text: str, language: str) -> list[Line]:
    """Hermes numbers a file's lines, and the numbers would confuse the highlighter."""
    numbers = _NUMBERED.findall(text)
    lines = code.highlighted(_NUMBERED.sub("", text), language, "")
    if len(numbers) != len(lines):
        return paragraph(text.rstrip(), indent="  ")
    return [[(f"{number:>5} ", "dim"), *line] for number, line in zip(numbers, lines, strict=True)]


def _result(tool: str, arguments: dict[str, Any], envelope: Envelope, whole: bool) -> list[Line]:
    notes = [plain("  untrusted content", "unknown")] if envelope.wrapper else []
    notes += [plain("  Hermes stored only the start of this result", "unknown")] if envelope.partial else []
    if envelope.fields is None:
        text, more = _cut(envelope.text, whole)
        return [*notes, *(paragraph(text, indent="  ") if text else [plain("  empty", "dim")]), *more]
    key = tool_info(tool).output
    rest = {name: value for name, value in envelope.fields.items() if whole or value not in (None, "")}
    body: list[Line] = []
    if isinstance(rest.get(key), str):
        text, more = _cut(rest.pop(key), whole)
        if key == "diff":
            body = code.diff(text)
        elif tool == "read_file":
            body = _file(text, code.language_of(arguments.get("path")))
        else:
            body = paragraph(text.rstrip(), indent="  ")
        body += more
    rest = capped(rest, WHOLE_CHARS, WHOLE_CHARS // 100, MAX_NESTING) if whole else rest
    return [*notes, *body, *code.tree(rest, not whole)] or [plain("  empty", "dim")]


def _exchange(tool: str, arguments: dict[str, Any], envelope: Envelope, whole: bool) -> list[Line]:
    has_diff = bool((envelope.fields or {}).get("diff"))
    return [*_call(tool, arguments, has_diff, whole), *heading("Result"), *_result(tool, arguments, envelope, whole)]


def _words(title: str, text: str, whole: bool) -> list[Line]:
    return [*heading(title), *paragraph(text if whole else one_line(text, WORDS_CHARS), indent="  ")] if text else []


def words(text: str, is_markdown: bool, whole: bool) -> list[Line]:
    text, more = _cut(text, whole)
    return [*(markdown.rendered(text) if is_markdown else paragraph(text)), *more]


def pair(shown: Pair, whole: bool = False) -> list[Line]:
    verdict = (f"  {MARKS[shown.verdict]} {shown.verdict}  ", str(shown.verdict))
    lines = [[(one_line(shown.tool, 80), "accent"), verdict, (shown.reason, "dim")]]
    if shown.arguments is None:
        text, more = _cut(shown.stored_arguments, whole)
        lines += [plain("  arguments that are not a JSON object:", "unknown"), *paragraph(text, indent="  "), *more]
        lines += [*heading("Result"), *_result(shown.tool, {}, shown.envelope, whole)]
    else:
        lines += _exchange(shown.tool, shown.arguments, shown.envelope, whole)
    lines += _words("Request", shown.request, whole) + _words("Said before", shown.said, whole)
    return lines + _words("Said after", shown.then_said, whole)


def example(shown: Example) -> list[Line]:
    lines = [[("› ", "accent"), (shown.intent, "strong")]]
    lines += [] if shown.verdict == "ok" else [[mark(shown.verdict), (f" {shown.verdict}", str(shown.verdict))]]
    lines += heading(one_line(shown.tool, 80)) + _exchange(
        shown.tool, shown.arguments, unwrap_text(shown.result), False
    )
    if shown.replaced:
        lines += [*heading("Replaced"), *(plain(f"  {note}", "unknown") for note in shown.replaced)]
    return lines
