"""Code, diffs and JSON as lines with roles."""

import json
from functools import lru_cache
from typing import Any

from warm_tui.core.display import printable
from warm_tui.views.lines import Line, paragraph

# Lexers are regular expressions that we do not control, so they see only short texts of short lines.
HIGHLIGHTED_CHARS, HIGHLIGHTED_LINE = 8000, 400
FOLDED_DEPTH, FOLDED_ITEMS, FOLDED_CHARS = 3, 8, 300

_LANGUAGES = {
    "py": "python",
    "js": "javascript",
    "jsx": "javascript",
    "ts": "typescript",
    "tsx": "typescript",
    "rs": "rust",
    "sh": "bash",
    "yml": "yaml",
    "rb": "ruby",
    "h": "c",
    "cfg": "ini",
    **{name: name for name in ("go", "c", "cpp", "java", "json", "yaml", "toml", "ini", "sql", "css", "lua", "php")},
}
_ROLES = (
    ("Comment", "dim"),
    ("Keyword", "keyword"),
    ("String", "string"),
    ("Number", "number"),
    ("Builtin", "keyword"),
    ("Function", "accent"),
    ("Tag", "keyword"),
)


def language_of(path: object) -> str:
    return _LANGUAGES.get(str(path).rpartition(".")[2].lower(), "")


def language_named(name: str) -> str:
    """As after a fence in Markdown."""
    return name if name in _LANGUAGES.values() else language_of(name)


@lru_cache
def _lexer(language: str) -> Any:
    from pygments.lexers import get_lexer_by_name

    return get_lexer_by_name(language, stripnl=False, ensurenl=True)


def highlighted(text: str, language: str, indent: str = "  ") -> list[Line]:
    text = printable(text).rstrip("\n")
    if not language or len(text) > HIGHLIGHTED_CHARS or max(map(len, text.split("\n"))) > HIGHLIGHTED_LINE:
        return paragraph(text, indent=indent)
    lines: list[Line] = [[(indent, "")]]
    for kind, piece in _lexer(language).get_tokens(text):
        role = next((role for name, role in _ROLES if name in tuple(kind)), "")
        first, *rest = piece.split("\n")
        lines[-1].append((first, role))
        lines += [[(indent, ""), (part, role)] for part in rest]
    return lines[:-1]


def diff(text: str, indent: str = "  ") -> list[Line]:
    roles = {"+": "ok", "-": "failed", "@": "accent"}
    return [
        [(indent + line, "dim" if line.startswith(("+++", "---", "***")) else roles.get(line[:1], ""))]
        for line in printable(text).rstrip("\n").split("\n")
    ]


def tree(value: Any, folded: bool, indent: str = "  ", depth: int = 0) -> list[Line]:
    """An object or a list, one value a line. Folded, what is deep or long is only counted."""
    items = list(value.items() if isinstance(value, dict) else (("-", item) for item in value))
    shown = items[: FOLDED_ITEMS * (1 if isinstance(value, list) else 3)] if folded else items
    lines: list[Line] = []
    for key, item in shown:
        label = (f"{indent}{key}{':' if isinstance(value, dict) else ''} ", "dim")
        if isinstance(item, (dict, list)) and item:
            if depth + 1 >= (FOLDED_DEPTH if folded else 50):
                lines.append(
                    [label, (f"{{… {len(item)} keys}}" if isinstance(item, dict) else f"[… {len(item)} items]", "dim")]
                )
            else:
                first, *rest = tree(item, folded, indent + "  ", depth + 1)
                beside = [label, (first[0][0].lstrip(), "dim"), *first[1:]]
                lines += [beside, *rest] if isinstance(value, list) else [[label], first, *rest]
        elif isinstance(item, str):
            text = item[:FOLDED_CHARS] + "…" if folded and len(item) > FOLDED_CHARS else item
            lines += (
                [[label], *paragraph(text.rstrip(), indent=indent + "  ")] if "\n" in text else [[label, (text, "")]]
            )
        else:
            lines.append([label, (json.dumps(item), "number")])
    return lines + ([[(f"{indent}… {len(items) - len(shown):,} more", "dim")]] if len(shown) < len(items) else [])
