"""A template as a row, in detail, and as its exact seed."""

from collections.abc import Sequence

from warm_tui.core.display import one_line, plural
from warm_tui.core.ledger.database import Change
from warm_tui.core.seeds import wire
from warm_tui.core.seeds.composing import tokens_of_lesson
from warm_tui.core.seeds.seed import Seed
from warm_tui.templates.checks import Finding
from warm_tui.templates.collection import Listed, Opened
from warm_tui.templates.model import ADVISED_EXAMPLES, MANY_EXAMPLES, Example, Lesson, Scope, Status, Template
from warm_tui.templates.rendering import as_sent
from warm_tui.templates.store import Broken
from warm_tui.views import checks, folders, pairs
from warm_tui.views.lines import BLANK, Line, bar, field, heading, moment, paragraph, plain
from warm_tui.views.tables import Column
from warm_tui.warming.provisions import Preview

COLUMNS = (
    Column("Name"),
    Column("Status", 10, needs=26),
    Column("Scope", 7, needs=50),
    Column("Lessons", 7, right=True, needs=64),
    Column("Examples", 9, right=True, needs=72),
    Column("Tokens", 7, right=True, needs=38),
    Column("Provisions", 11, right=True, needs=84),
)
EXAMPLE_COLUMNS = (
    Column("#", 4, right=True),
    Column("Tool", 12, needs=50),
    Column("Intent"),
    Column("Tokens", 6, right=True, needs=30),
)
_FLAGS = {"failed": "✗ ", "unknown": "! ", "": ""}
GOES_TO = {
    Scope.ALWAYS: "every session",
    Scope.FOLDERS: "the sessions that start in or under these folders",
    Scope.FIT: "the sessions whose first message it fits best",
}
_STATUSES = {
    Status.ACTIVE: ("● active", "ok"),
    Status.DRAFT: ("○ draft", "unknown"),
    Status.ARCHIVED: ("– archived", "dim"),
}


def cells(item: Listed | Broken) -> list[Line]:
    if isinstance(item, Broken):
        return [plain(item.name), plain("✗ broken", "failed"), [], [], [], [], []]
    summary, status = item.summary, _STATUSES[item.summary.status]
    status = ("? delete", "unknown") if item.delete_request else ("! hurts", "failed") if item.harmful else status
    status = ("✗ withheld", "failed") if summary.withheld and summary.status is Status.ACTIVE else status
    counts = (f"{len(summary.lessons)}", f"{summary.examples}", f"~{summary.entry.tokens:,}", f"{item.provisions:,}")
    return [plain(item.name), [status], plain(summary.entry.scope), *map(plain, counts)]


def lesson_cells(lesson: Lesson, flag: str = "") -> list[Line]:
    tokens = tokens_of_lesson(as_sent(lesson))
    return [[(_FLAGS[flag], flag)], plain("lesson", "accent"), plain(lesson.rule), plain(f"~{tokens:,}", "dim")]


def example_cells(number: int, example: Example, tokens: int, flag: str = "") -> list[Line]:
    flag = flag or ("failed" if example.verdict == "failed" else "unknown" if example.replaced else "")
    return [
        [(_FLAGS[flag], flag), (str(number), "dim")],
        plain(example.tool, "dim"),
        [("↳ " if example.follows else "", "accent"), (example.intent, "")],
        plain(f"~{tokens:,}", "dim"),
    ]


def cost_advice(examples: Sequence[Example], tokens: int, budget: int) -> tuple[str, bool]:
    """A word on a set of examples, and whether the set is too much."""
    count = sum(not example.follows for example in examples)
    if tokens > budget or count > MANY_EXAMPLES:
        return "over budget" if tokens > budget else f"over {MANY_EXAMPLES} examples", True
    # Several steps are one example, but they teach as much as several.
    fine = len(examples) >= ADVISED_EXAMPLES[0] and count <= ADVISED_EXAMPLES[-1]
    return "" if fine else f"{ADVISED_EXAMPLES[0]} to {ADVISED_EXAMPLES[-1]} do best", False


def cost(examples: Sequence[Example], tokens: int, budget: int, advise: bool = True) -> Line:
    """What a set of examples adds to every request."""
    advice, too_much = cost_advice(examples, tokens, budget)
    gauge = (bar(tokens / budget, 8, "·"), "failed" if tokens > budget else "accent")
    said = f"  {advice}" if advice and (advise or too_much) else ""
    return [gauge, (f" ~{tokens:,} of {budget:,} tokens", ""), (said, "failed" if too_much else "dim")]


def findings(found: Sequence[Finding]) -> list[Line]:
    signs = {True: ("✗ serious ", "failed"), False: ("! warning ", "unknown")}
    return [[signs[finding.serious], (str(finding), "")] for finding in found] or [
        plain("✓ checked: no findings", "ok")
    ]


def replacements(examples: Sequence[Example]) -> list[Line]:
    return [
        plain(f"Replaced in example {n}: {note}", "unknown") for n, e in enumerate(examples, 1) for note in e.replaced
    ]


def overview(opened: Opened, budget: int) -> list[Line]:
    item, template, found = opened.listed, opened.tidy, opened.findings
    lines = [plain(template.description or "No description.", "strong" if template.description else "dim"), BLANK]
    if item.delete_request:
        lines.append(plain(f"? The {item.delete_request} asks to delete this template.", "unknown"))
    if template.status is Status.DRAFT:
        lines.append(plain("○ No session gets a draft until you approve it.", "unknown"))
    if item.summary.withheld:
        lines.append(plain("✗ It is neither sent nor exported until you keep or remove what is marked.", "failed"))
    if item.harmful:
        lines.append(plain("! A random comparison shows that this seed hurts, so auto passes it over.", "failed"))
    score = "" if template.score is None else f", score {template.score:.2f}"
    sources = f" from {plural(len(template.source_sessions), 'session')}" if template.source_sessions else ""
    lines += [
        *findings(found),
        BLANK,
        field("status", f"{template.status} · revision {template.revision} · {plural(item.provisions, 'provision')}"),
        field("scope", f"{template.scope}: {folders.listed(template.folders) or GOES_TO[template.scope]}"),
        field("chats", "open: a chat gets all of it" if template.chats else "closed: a chat gets only its rules"),
        field("classes", f"{template.category} · {template.task_type}"),
        field("tags", ", ".join(template.tags) or "none"),
        field("origin", f"{template.origin}{sources}{score}"),
        field("created", template.created_at[:10] or "not recorded"),
        [*field("seed", ""), *cost(template.examples, opened.seed.tokens, budget, advise=not template.lessons)],
    ]
    if template.lessons:
        lines += [
            *heading("Lessons"),
            *([(f"{n:>3} ", "dim"), (each.rule, "")] for n, each in enumerate(template.lessons, 1)),
        ]
    return lines + ([*heading("Guidance"), *paragraph(template.guidance, indent="  ")] if template.guidance else [])


def lesson(shown: Lesson) -> list[Line]:
    lines = [plain(shown.rule, "strong"), *checks.fields(shown)]
    example = as_sent(shown).example
    return [*lines, BLANK, *pairs.example(example)] if example else lines


def contents(template: Template) -> str:
    counts = {"lesson": len(template.lessons), "example": len(template.examples)}
    return " and ".join(plural(count, noun) for noun, count in counts.items() if count) or "no examples"


def examples_in_full(template: Template) -> list[Line]:
    """In the seed's order, and numbered as in the lists and the findings."""
    named = [
        (f"The call of lesson {n}", each.example)
        for n, each in enumerate(map(as_sent, template.lessons), 1)
        if each.example
    ]
    named += [
        (f"Example {n}, the next step" if each.follows else f"Example {n}", each)
        for n, each in enumerate(template.examples, 1)
    ]
    lines: list[Line] = []
    for name, example in named:
        lines += [BLANK, plain(f"── {name} ──", "dim"), *filter(None, pairs.example(example))]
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
            (f"{c.actor}: " + ("" if c.detail.startswith(f"{c.action} ") else f"{c.action} "), ""),
            (c.template and f"{c.template} ", "strong"),
            (c.detail, "dim"),
        ]
        for c in log
    ] or [plain("Nothing has been changed yet.", "dim")]


def previews(found: Sequence[Preview], width: int) -> list[Line]:
    lines: list[Line] = []
    for each in found:
        given = (f"  ● {' + '.join(each.templates)}", "ok") if each.templates else ("  ○ nothing", "dim")
        lines += [plain(one_line(each.message, width)), [given, (f"  {each.reason}", "dim")]]
    given_any = sum(bool(each.templates) for each in found)
    return [
        *lines,
        BLANK,
        plain(f"{given_any} of {plural(len(found), 'session')} would get a seed, unless left cold.", "dim"),
    ]
