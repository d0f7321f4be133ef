"""Keep a check from holding the very call that its rule advises."""

import re
from dataclasses import replace

from .calls import SHELL, Call
from .check import Check
from .evaluator import breaks
from .words import without_placeholders

SPAN = re.compile(r"`+([^`]+)`+")


def quoted_in(rule: str) -> list[str]:
    """Return what stands in backticks."""
    return [span.strip() for span in SPAN.findall(rule) if span.strip()]


def call_of(words: str) -> Call:
    return Call(SHELL, {"command": without_placeholders(words)})


def allowing_what_is_advised(check: Check, rule: str) -> Check:
    """Add to its `use` each span of the rule that it catches only because the program is called in another way.

    "Run `uv run pytest`, never `pytest`" gains one. Another spelling of an option, such as `rm -fr`, is no advice.
    """
    as_called = {tuple(run.command.words[0] for run in call_of(words).runs) for words in check.avoid}
    advised = [
        span
        for span in (quoted_in(rule) if check.avoid else ())
        if breaks(call := call_of(span), check)
        and not breaks(call, check, as_typed=True)
        and tuple(run.command.words[0] for run in call.runs) not in as_called
    ]
    return replace(check, use=tuple(dict.fromkeys((*check.use, *advised))))


def check_of_cue(rule: str, cue: dict[str, str] | None, use: str | None, has_sign: bool) -> Check:
    """Return the check for what a lesson had in template format 3 and ledger format 2."""
    tool, words = (cue or {}).get("tool") or SHELL, (cue or {}).get("words") or ""
    avoid = words if tool == SHELL else f"{tool} {words}"
    check = Check.from_data({"avoid": avoid.strip(), "use": use})
    return check if has_sign else allowing_what_is_advised(check, rule)
