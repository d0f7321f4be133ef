"""What is wrong with a template, or worth a second look."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from warm_tui.core.fitting import misfit, offered_name
from warm_tui.core.seed import MAX_SEED_TOKENS
from warm_tui.hermes.envelope import UNTRUSTED_OPEN, unwrap_text
from warm_tui.hermes.text import encodable
from warm_tui.hermes.tools import subject, tool_info
from warm_tui.history.likeness import are_alike
from warm_tui.history.verdicts.harm import harm
from warm_tui.history.verdicts.judging import judge
from warm_tui.history.verdicts.outcome import Verdict
from warm_tui.templates.cleaning.cleaner import Cleaner
from warm_tui.templates.examples import flaw
from warm_tui.templates.model import MANY_EXAMPLES, Example, Template
from warm_tui.templates.rendering import seed_of
from warm_tui.templates.trimming import payload
from warm_tui.thresholds import Thresholds


class Finding(NamedTuple):
    """`example` counts from 1, and is 0 for the template as a whole."""

    serious: bool
    kind: str
    example: int
    message: str

    def __str__(self) -> str:
        return f"example {self.example}: {self.message}" if self.example else self.message


def check(template: Template, thresholds: Thresholds, schemas: Mapping[str, Any]) -> list[Finding]:
    """Serious findings first. `schemas` has the tools that the plugin has seen."""
    texts = {"the description": template.description, "the guidance": template.guidance, "the tags": template.tags}
    findings = list(_uncleaned(0, texts))
    for number, example in enumerate(template.examples, 1):
        findings += _example_findings(number, example, template.examples[: number - 1], schemas)
    tokens = seed_of(template, thresholds).tokens
    if tokens > thresholds.seed_budget:
        cut = f"; past {MAX_SEED_TOKENS:,} examples are left out" if tokens > MAX_SEED_TOKENS else ""
        message = f"the seed is ~{tokens:,} tokens, over the budget of {thresholds.seed_budget:,}{cut}"
        findings.append(Finding(False, "budget", 0, message))
    if len(template.examples) > MANY_EXAMPLES:
        findings.append(Finding(False, "many", 0, f"it has {len(template.examples)} examples, where 3 to 5 do best"))
    if not template.examples:
        findings.append(Finding(False, "empty", 0, "it has no examples"))
    return sorted(findings, key=lambda finding: not finding.serious)


def _uncleaned(number: int, parts: Mapping[str, Any]) -> Iterator[Finding]:
    cleaner = Cleaner()
    for where, value in parts.items():
        cleaner.clean(value, where)
    for note in cleaner.replaced:
        what = note.partition(" → ")[0]
        if what.startswith("a secret"):
            yield Finding(True, "secret", number, f"{what}; any edit in warm-tui replaces it")
        elif what == "a mask in the arguments":
            yield Finding(True, "masked", number, f"{what}, which models copy; any edit in warm-tui replaces it")
        elif not what.startswith("a mask"):
            yield Finding(False, "personal", number, what)


def _example_findings(
    number: int, example: Example, earlier: Sequence[Example], schemas: Mapping[str, Any]
) -> Iterator[Finding]:
    result = payload(unwrap_text(example.result))
    yield from _uncleaned(
        number, {"the arguments": example.arguments, "the result": result, "the intent": example.intent}
    )
    if problem := flaw(example.tool, example.arguments):
        yield Finding(True, "arguments", number, f"{problem}, so it is left out of the seed")
    verdict, reason = judge(example.tool, example.arguments, encodable(example.result).encode())
    if example.verdict is Verdict.FAILED or (verdict is Verdict.FAILED and not example.overruled):
        yield Finding(
            True,
            "failed",
            number,
            "the call failed" + (f" ({Cleaner().text(reason, '')})" if verdict is Verdict.FAILED else ""),
        )
    elif example.verdict is Verdict.UNKNOWN:
        yield Finding(False, "unknown", number, "the call's outcome is not known")
    if danger := harm(example.tool, example.arguments):
        yield Finding(False, "destructive", number, f"a destructive command: it {danger}")
    if tool_info(example.tool).untrusted or example.result.startswith(UNTRUSTED_OPEN):
        yield Finding(False, "untrusted", number, "untrusted web text goes with every request; read it first")
    about = subject(example.tool, example.arguments)
    for position, other in enumerate(earlier, 1):
        if other.tool == example.tool and are_alike(about, subject(other.tool, other.arguments)):
            yield Finding(False, "duplicate", number, f"a near-duplicate of example {position}")
            break
    name = offered_name(example.tool, schemas)
    if problem := misfit(example.arguments, schemas[name]) if name else "":
        yield Finding(False, "schema", number, f"it no longer fits {name} and will be left out: {problem}")
    elif schemas and not name:
        yield Finding(False, "schema", number, f"no session has offered {example.tool} yet, so it may be left out")
