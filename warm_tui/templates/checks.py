"""What is wrong with a template, or worth a second look."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from warm_tui.core.display import encodable
from warm_tui.core.errors import WarmError
from warm_tui.core.seeds.fitting import goes_through_bridge, mended, offered_name
from warm_tui.core.seeds.lesson import broken_by
from warm_tui.core.seeds.seed import MAX_SEED_TOKENS
from warm_tui.hermes.envelope import unwrap_text
from warm_tui.hermes.tools import subject
from warm_tui.history.advice import risks_in_advice
from warm_tui.history.likeness import are_alike
from warm_tui.history.outside import gives_orders, is_from_outside
from warm_tui.history.risks import DESTRUCTIVE, SAFEGUARD, risks_of
from warm_tui.history.verdicts.judging import judge
from warm_tui.history.verdicts.outcome import Verdict
from warm_tui.templates.cleaning.cleaner import ARGUMENTS, RULE, Cleaner, digest_of
from warm_tui.templates.cleaning.origins import secret_read_by
from warm_tui.templates.cleaning.suspects import suspects
from warm_tui.templates.examples import call_alone, flaw, suspects_in, tidy_template
from warm_tui.templates.intents import says_nothing
from warm_tui.templates.model import MANY_EXAMPLES, Example, Lesson, Scope, Template
from warm_tui.templates.rendering import seed_of_template
from warm_tui.templates.steps import gaps
from warm_tui.templates.trimming import payload
from warm_tui.thresholds import Thresholds

MOST_SUSPECTS = 3


class Finding(NamedTuple):
    """`example` and `lesson` count from 1. Both are 0 for the template as a whole."""

    serious: bool
    kind: str
    example: int
    message: str
    lesson: int = 0

    def __str__(self) -> str:
        where = f"example {self.example}: " if self.example else f"lesson {self.lesson}: " if self.lesson else ""
        return where + self.message


def check(
    template: Template, thresholds: Thresholds, schemas: Mapping[str, Any], secrets: Mapping[str, str] | None = None
) -> list[Finding]:
    """Serious findings first. `schemas` has the tools that the plugin has seen, and `secrets` the home's own."""
    cleaner = Cleaner(kept=template.kept, secrets=secrets)
    tidy = tidy_template(template, thresholds.result_chars, secrets)
    texts = {"the description": template.description, "the guidance": template.guidance, "the tags": template.tags}
    findings = [*_uncleaned(Cleaner(cleaner), texts), *_suspect_prose(tidy)]
    for number, (lesson, sent) in enumerate(zip(template.lessons, tidy.lessons, strict=True), 1):
        found = [*_uncleaned(Cleaner(cleaner), {RULE: lesson.rule}), *_rule_findings(sent, template.kept)]
        if lesson.example and sent.example:
            found += _example_findings(lesson.example, call_alone(sent.example), cleaner, template.kept, schemas)
        findings += (finding._replace(lesson=number) for finding in found)
    seen: list[tuple[str, str]] = []
    for number, (example, shown) in enumerate(zip(template.examples, tidy.examples, strict=True), 1):
        found = list(_example_findings(example, shown, cleaner, template.kept, schemas))
        mine = subject(example.tool, example.arguments)
        alike = (at for at, (tool, theirs) in enumerate(seen, 1) if tool == example.tool and are_alike(mine, theirs))
        if twin := next(alike, 0):
            found.append(Finding(False, "duplicate", 0, f"a near-duplicate of example {twin}"))
        seen.append((example.tool, mine))
        findings += (finding._replace(example=number) for finding in found)
    return sorted(
        [*findings, *gap_findings(tidy.examples), *_conflicts(tidy), *_size_findings(tidy, thresholds)],
        key=lambda finding: not finding.serious,
    )


def why_withheld(tidy: Template) -> Finding | None:
    """The first serious finding about text that would travel as it is."""
    examples = [(0, number, each) for number, each in enumerate(tidy.examples, 1)]
    examples += [(number, 0, call_alone(each.example)) for number, each in enumerate(tidy.lessons, 1) if each.example]
    found = list(_suspect_prose(tidy))
    for number, lesson in enumerate(tidy.lessons, 1):
        found += (each._replace(lesson=number) for each in _serious_in_rule(lesson, tidy.kept))
    for of_lesson, number, example in examples:
        found += (each._replace(lesson=of_lesson, example=number) for each in _serious_in_example(example, tidy.kept))
    return next(iter(found), None)


def refuse_if_withheld(tidy: Template) -> None:
    if why := why_withheld(tidy):
        raise WarmError(withheld_message(tidy.name, why))


def withheld_message(name: str, why: Finding | str) -> str:
    return f"{name} is neither sent nor exported: {why}. `warm-tui templates keep` keeps a value, and `edit` drops one."


def gap_findings(examples: Sequence[Example]) -> Iterator[Finding]:
    return (Finding(False, "gap", at + 1, message) for at, message in gaps(examples))


def _conflicts(tidy: Template) -> Iterator[Finding]:
    numbers = {lesson.id: number for number, lesson in enumerate(tidy.lessons, 1)}

    def found(call: Example | None, message: str, example: int = 0, lesson: int = 0) -> Iterator[Finding]:
        for broken in broken_by(tidy.lessons, call.tool, call.arguments)[:1] if call else ():
            yield Finding(False, "conflict", example, message.format(numbers[broken.id]), lesson)

    left_out = "breaks lesson {}, so it is left out of the seed"
    for number, lesson in enumerate(tidy.lessons, 1):
        for advised in lesson.check.use:
            yield from found(
                Example("terminal", {"command": advised}), "what it advises breaks lesson {}", lesson=number
            )
        yield from found(lesson.example, f"its call {left_out}", lesson=number)
    for number, example in enumerate(tidy.examples, 1):
        yield from found(example, f"it {left_out}", example=number)


def _size_findings(tidy: Template, thresholds: Thresholds) -> Iterator[Finding]:
    tokens = seed_of_template(tidy).tokens
    if tokens > thresholds.seed_budget:
        cut = f"; past {MAX_SEED_TOKENS:,} the rest is left out" if tokens > MAX_SEED_TOKENS else ""
        message = f"the seed is ~{tokens:,} tokens, over the budget of {thresholds.seed_budget:,}{cut}"
        yield Finding(False, "budget", 0, message)
    if (count := sum(not example.follows for example in tidy.examples)) > MANY_EXAMPLES:
        yield Finding(False, "many", 0, f"it has {count} examples, where 3 to 5 do best")
    if tidy.is_empty:
        yield Finding(False, "empty", 0, "it has no lessons, examples or guidance")
    if tidy.scope is Scope.FOLDERS and not tidy.folders:
        yield Finding(False, "scope", 0, "its scope is folders, but it names none, so auto never gives it")


def _suspects_among(text: str, kept: Collection[str]) -> list[str]:
    return [value for value in suspects(text) if digest_of(value) not in kept]


def _suspect(values: Sequence[str]) -> Iterator[Finding]:
    for value in values[:MOST_SUSPECTS]:
        message = f"{value[:4]}… ({len(value)} characters) looks like a key; take it out, or keep it if it is none"
        yield Finding(True, "suspect", 0, message)


def _suspect_prose(tidy: Template) -> Iterator[Finding]:
    return _suspect(_suspects_among(f"{tidy.guidance}\n{tidy.description}", tidy.kept))


def _serious_in_rule(lesson: Lesson, kept: Collection[str]) -> Iterator[Finding]:
    yield from _suspect(_suspects_among(lesson.rule, kept))
    if gives_orders(lesson.rule):
        yield Finding(True, "orders", 0, "its rule tries to overrule the user, or to keep something from them")


def _serious_in_example(sent: Example, kept: Collection[str]) -> Iterator[Finding]:
    yield from _suspect(suspects_in(sent, kept))
    if gives_orders(sent.result):
        yield Finding(True, "orders", 0, "its result gives the model orders, and would do so in every request")


def _rule_findings(lesson: Lesson, kept: Collection[str]) -> Iterator[Finding]:
    yield from _serious_in_rule(lesson, kept)
    if not (lesson.sign or lesson.check or lesson.pinned):
        yield Finding(
            False, "sign", 0, "it has no check and names no failure, so it gives no reminders and cannot be measured"
        )
    if risk := next(risks_in_advice(lesson.rule, lesson.check), ""):
        yield Finding(False, "safeguard", 0, f"its rule gives advice that {risk}")


def _uncleaned(cleaner: Cleaner, parts: Mapping[str, Any], read_from_store: str = "") -> Iterator[Finding]:
    for where, value in parts.items():
        cleaner.clean(value, where, read_from_store=read_from_store if where == "the result" else "")

    for note in cleaner.replaced:
        what = note.partition(" → ")[0]
        if what.startswith("a secret"):
            yield Finding(True, "secret", 0, f"{what}; any edit in warm-tui replaces it")
        elif what == "a mask in the arguments":
            yield Finding(True, "masked", 0, f"{what}, which models copy; any edit in warm-tui replaces it")
        elif not what.startswith("a mask"):
            yield Finding(False, "personal", 0, what)


def _example_findings(
    example: Example, sent: Example, taught: Cleaner, kept: Collection[str], schemas: Mapping[str, Any]
) -> Iterator[Finding]:
    """`sent` is the example once it is tidy."""
    tool, arguments = example.tool, example.arguments
    parts = {ARGUMENTS: arguments, "the result": payload(unwrap_text(example.result)), "the intent": example.intent}
    yield from _uncleaned(Cleaner(taught, example.kept), parts, secret_read_by(tool, arguments))
    yield from _serious_in_example(sent, kept)
    if problem := flaw(tool, arguments):
        yield Finding(True, "arguments", 0, f"{problem}, so it is left out of the seed")
    verdict, reason = judge(tool, arguments, encodable(example.result).encode())
    if example.verdict is Verdict.FAILED or (verdict is Verdict.FAILED and not example.overruled):
        why = f" ({Cleaner(taught).text(reason, '')})" if verdict is Verdict.FAILED else ""
        yield Finding(True, "failed", 0, f"the call failed{why}")
    elif example.verdict is Verdict.UNKNOWN:
        yield Finding(False, "unknown", 0, "the call's outcome is not known")
    risks = {risk.kind: risk for risk in reversed(risks_of(tool, arguments))}
    if DESTRUCTIVE in risks:
        yield Finding(False, "destructive", 0, f"a destructive command: it {risks[DESTRUCTIVE]}")
    if SAFEGUARD in risks:
        yield Finding(False, "safeguard", 0, f"it {risks[SAFEGUARD]}, and models copy that")
    if is_from_outside(tool, arguments, example.result) and not gives_orders(sent.result):
        yield Finding(False, "untrusted", 0, "untrusted text from outside goes with every request; read it first")
    if says_nothing(sent.intent) and not sent.follows:
        yield Finding(False, "intent", 0, "its intent does not say what the call is for")
    name = offered_name(tool, schemas)
    if problem := mended(arguments, schemas[name]).problem if name else "":
        yield Finding(False, "schema", 0, f"it no longer fits {name} and will be left out: {problem}")
    elif schemas and not name and not goes_through_bridge(tool, schemas):
        yield Finding(False, "schema", 0, f"no session has offered {tool} yet, so it may be left out")
