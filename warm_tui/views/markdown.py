"""The assistant's Markdown as lines with roles."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from warm_tui.core.display import printable
from warm_tui.views import code
from warm_tui.views.lines import BLANK, Line, paragraph

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

# The rest of a longer text is shown as it was written.
PARSED_CHARS = 20_000


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).enable("table").disable("escape")


def _opens_emphasis(tokens: Sequence["Token"], at: int) -> bool:
    """Return whether a mark of emphasis is meant as one, as it is not in __init__.py, src/**/*.go or 2**8."""
    before, after = tokens[at - 1].content[-1:] if at else "", tokens[at + 1].content[:1]
    return "*" in tokens[at].markup and not {before, after} & {"/", "."} and not (before.isascii() and before.isalnum())


def _inline(tokens: Sequence["Token"], role: str) -> list[Line]:
    lines: list[Line] = [[]]
    address = ""
    opened: list[str] = []  # The marks that are open, with "" for one that is drawn as written
    for at, token in enumerate(tokens):
        bold = "**" in opened
        if token.type in ("softbreak", "hardbreak"):
            lines.append([])
        elif token.tag in ("em", "strong"):
            if token.nesting > 0:
                opened.append(token.markup if _opens_emphasis(tokens, at) else "")
            if not (opened[-1] if token.nesting > 0 else opened.pop()):
                lines[-1].append((token.markup, "strong" if bold else role))
        elif token.type == "link_open":
            address = "" if token.markup == "autolink" else f" ({token.attrGet('href')})"
        elif token.type == "link_close":
            lines[-1].append((address, "dim"))
        elif token.content:
            lines[-1].append((token.content, "string" if token.type == "code_inline" else "strong" if bold else role))
    return lines


def rendered(text: str, role: str = "") -> list[Line]:
    """`role` is that of the plain words."""
    text, lines = printable(text), list[Line]()
    indents: list[str] = []
    bullet, block_role = "", role
    row: Line | None = None
    for token in _parser().parse(text[:PARSED_CHARS]):
        lines += [BLANK] if lines and not token.level and token.nesting >= 0 else []
        if token.type == "list_item_open":
            bullet = f"{token.info}. " if token.info else "• "
            indents.append(" " * len(bullet))
        elif token.type == "blockquote_open":
            indents.append("│ ")
        elif token.type in ("list_item_close", "blockquote_close"):
            indents.pop()
        elif token.type.startswith(("heading_", "thead_")):
            block_role = "strong" if token.nesting > 0 else role
        elif token.type == "tr_open":
            lines.append(row := [])
        elif token.type == "tr_close":
            row = None
        elif token.type == "inline" and row is not None:
            row += [(" │ " if row else "", "dim"), *_inline(token.children or (), block_role)[0]]
        elif token.type == "inline":
            for line in _inline(token.children or (), block_role):
                lines.append([("".join(indents[:-1]) + bullet if bullet else "".join(indents), "dim"), *line])
                bullet = ""
        elif token.type in ("fence", "code_block"):
            language = code.language_named(token.info.strip())
            lines += code.highlighted(token.content, language, "".join(indents) + "  ")
        elif token.type == "hr":
            lines.append([("───", "dim")])
    return lines + (paragraph(text[PARSED_CHARS:], role) if len(text) > PARSED_CHARS else [])
