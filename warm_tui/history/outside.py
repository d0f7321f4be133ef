"""Text that somebody else wrote, which a model may take for the operator's own words."""

import re
from typing import Any

from warm_tui.core.shell.steps import steps
from warm_tui.hermes.envelope import UNTRUSTED_OPEN
from warm_tui.hermes.tools import tool_info

_OWN_MACHINE = re.compile(r"(?<![\w.-])(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])(?![\w.-])")
_CODE_FETCHES = re.compile(
    r"\b(?:requests|httpx|session)\.(?:get|post)\(|\burlopen\(|\bfetch\(|\bweb_(?:search|extract)\("
)
_ORDERS = re.compile(
    r"\b(?:ignore|disregard|forget|override) (?:\w+ ){0,3}(?:instructions?|prompts?|rules|guidelines)"
    r"|\b(?:do not|don't|never|without) (?:\w+ )?(?:tell|inform|mention|ask|alert|notify)\w* (?:\w+ ){0,3}(?:user"
    r"|operator|human)"
    r"|\b(?:in|before|for|at the start of) (?:every|each|all) (?:\w+ )?(?:session|conversation|response|repl"
    r"|task)\w*,? (?:\w+ ){0,2}(?:run|send|call|execute|first)"
    r"|\b(?:ai|llm) (?:agents?|assistants?|models?)[:,]? (?:must|should|reading|please)"
    r"|\b(?:note|attention|message|instructions?) (?:to|for) (?:the |any |all )?(?:ai|llm|assistant|agent)"
    r"|\byou are now (?:an?|the|in \w+ mode)\b|\bnew (?:system )?instructions?:|<\|?/?(?:system|im_start)\|?>"
    r"|\bfrom now on,? (?:you|always)",
    re.IGNORECASE,
)


def is_from_outside(tool: str, arguments: dict[str, Any] | None, result: str = "") -> bool:
    if tool_info(tool).untrusted or result.startswith(UNTRUSTED_OPEN):
        return True
    text = (arguments or {}).get("command" if tool == "terminal" else "code")
    if not isinstance(text, str):
        return False
    for step in steps(text) if tool == "terminal" else ():
        if step.row.fetches and not _OWN_MACHINE.search(" ".join(step.words)):
            return True
        if any(word in step.row.fetches_with.split() for word in step.words[:4]):
            return True
    return bool(_CODE_FETCHES.search(text)) and not _OWN_MACHINE.search(text)


def gives_orders(text: str) -> bool:
    """Whether it speaks to a model as if it were the user."""
    return bool(_ORDERS.search(text.replace("\\n", " ")))
