"""A template as a row, in detail, and as its exact seed."""

from collections.abc import Sequence

from warm_tui.core import wire
from warm_tui.core.ledger import Change
from warm_tui.core.seed import Seed
from warm_tui.hermes.text import plural
from warm_tui.templates.checks import Finding
from warm_tui.templates.collection import Listed
from warm_tui.templates.model import ADVISED_EXAMPLES, MANY_EXAMPLES, Example, Status
from warm_tui.templates.store import Broken
from warm_tui.views import pairs
from warm_tui.views.lines import BLANK, Line, bar, field, heading, moment, paragraph, plain
from warm_tui.views.tables import Column

COLUMNS = (
    Column("Name"),
    Column("Status", 10, needs=26),
    Column("Category", 8, needs=54),
    Column("Examples", 9, right=True, needs=64),
    Column("Tokens", 7, right=True, needs=38),
    Column("Provisions", 11, right=True, needs=75),
)
EXAMPLE_COLUMNS = (
    Column("#", 4, right=True),
    Column("Tool", 12, needs=50),
    Column("Intent"),
    Column("Tokens", 6, right=True, needs=30),
)
_STATUSES = {
    Status.ACTIVE: ("● active", "ok"),
    Status.DRAFT: ("○ draft", "unknown"),
    Status.ARCHIVED: ("– archived", "dim"),
}


def cells(item: Listed | Broken) -> list[Line]:
    if isinstance(item, Broken):
        return [plain(item.name), plain("✗ broken", "failed"), [], [], [], []]
    status = (
        ("? delete", "unknown")
        if item.delete_request
        else ("! hurts", "failed")
        if item.harmful
        else _STATUSES[item.template.status]
    )
    counts = (f"{len(item.template.examples)}", f"~{item.seed.tokens:,}", f"{item.provisions:,}")
    return [plain(item.template.name), [status], plain(item.template.category), *map(plain, counts)]


def example_cells(number: int, example: Example, tokens: int, flag: str = "") -> list[Line]:
    flag = flag or ("failed" if example.verdict == "failed" else "unknown" if example.replaced else "")
    sign = {"failed": "✗ ", "unknown": "! ", "": ""}[flag]
    return [
        [(sign, flag), (str(number), "dim")],
        plain(example.tool, "dim"),
        plain(example.intent),
        plain(f"~{tokens:,}", "dim"),
    ]


def cost(count: int, tokens: int, budget: int) -> Line:
    """What a set of examples adds to every request."""
    over = tokens > budget
    advice = ("", "")
    if over or count > MANY_EXAMPLES:
        advice = ("  over budget" if over else f"  over {MANY_EXAMPLES} examples", "failed")
    elif count not in ADVISED_EXAMPLES:
        advice = (f"  {ADVISED_EXAMPLES[0]} to {ADVISED_EXAMPLES[-1]} do best", "dim")
    gauge = bar(tokens / budget, 8, "·")
    return [(gauge, "failed" if over else "accent"), (f" ~{tokens:,} of {budget:,} tokens", ""), advice]


def findings(found: Sequence[Finding]) -> list[Line]:
    signs = {True: ("✗ serious ", "failed"), False: ("! warning ", "unknown")}
    return [[signs[finding.serious], (str(finding), "")] for finding in found] or [
        plain("✓ checked: no findings", "ok")
    ]


def replacements(examples: Sequence[Example]) -> list[Line]:
    return [
        plain(f"Replaced in example {n}: {note}", "unknown") for n, e in enumerate(examples, 1) for note in e.replaced
    ]


def overview(item: Listed, found: Sequence[Finding], budget: int) -> list[Line]:
    template = item.template
    lines = [plain(template.description or "No description.", "strong" if template.description else "dim"), BLANK]
    if item.delete_request:
        lines.append(plain(f"? The {item.delete_request} asks to delete this template.", "unknown"))
    if template.status is Status.DRAFT:
        lines.append(plain("○ A draft is not provisioned until you approve it.", "unknown"))
    if item.harmful:
        lines.append(plain("! A random comparison shows that this seed hurts, so auto passes it over.", "failed"))
    score = "" if template.score is None else f", score {template.score:.2f}"
    sources = f" from {plural(len(template.source_sessions), 'session')}" if template.source_sessions else ""
    lines += [
        *findings(found),
        BLANK,
        field("status", f"{template.status} · revision {template.revision} · {plural(item.provisions, 'provision')}"),
        field("classes", f"{template.category} · {template.task_type}"),
        field("tags", ", ".join(template.tags) or "none"),
        field("origin", f"{template.origin}{sources}{score}"),
        field(
            "created",
            template.created_at[:10] or "not recorded",
        ),
        [*field("seed", ""), *cost(len(template.examples), item.seed.tokens, budget)],
    ]
    return lines + ([*heading("Guidance"), *paragraph(template.guidance, indent="  ")] if template.guidance else [])


def examples_in_full(examples: Sequence[Example]) -> list[Line]:
    lines: list[Line] = []
    for number, example in enumerate(examples, 1):
        lines += [BLANK, plain(f"── Example {number} ──", "dim"), *filter(None, pairs.example(example))]
    return lines


def seed(shown: Seed) -> list[Line]:
    lines: list[Line] = []
    for message in wire.render(shown):
        lines += heading(message["role"], message.get("tool_call_id", ""))
        lines += paragraph(message["content"], indent="  ") if message["content"] else []
        for call in message.get("tool_calls", ()):
            lines.append([(f"  {call['function']['name']} ", "keyword"), (call["id"], "dim")])
            lines.append(plain(f"  {call['function']['arguments']}", "string"))
    return lines[1:]


def changes(log: Sequence[Change]) -> list[Line]:
    return [
        [
            (f"{moment(c.at)}  ", "dim"),
            (f"{c.actor}: {c.action} ", ""),
            (c.template and f"{c.template} ", "strong"),
            (c.detail, "dim"),
        ]
        for c in log
    ] or [plain("Nothing has been changed yet.", "dim")]
