"""The one line that says what an example's call is for."""

import re
from typing import Any

from warm_tui.hermes.text import one_line
from warm_tui.hermes.tools import subject, tool_info
from warm_tui.history.pairs import Pair

INTENT_CHARS = 200
# In bytes, so that it is fair to every script. Shorter requests, such as "go on", say nothing of the task.
SHORTEST_REQUEST = 10
SAID_CHARS = 60_000

_LEAD_IN = re.compile(
    r"(?:(?:ok(?:ay)?|sure|good|great|now|next|first|then|so)[,!.:]? )*"
    r"(?:let me|let's|i'll|i will|i need to|i'm going to|i am going to|i should) (?:now |first |also |just )?",
    re.IGNORECASE,
)
_THINKING = re.compile(r"</?(?:think|thinking|reasoning|REASONING_SCRATCHPAD)>")
# What follows these is a further step, which this call does not take.
_FURTHER_STEP = re.compile(
    r",? and (?:then|try|see|check|verify|run|install|test|fix)\b|,? then\b| so (?:that|it|we|I)\b"
)
_NARRATION = re.compile(r"\b(?:I|we|my|me|is|are|was|were|has|seems)\b", re.IGNORECASE)
_CARRYING_ON = re.compile(r"(?:and|then|again|continue|go on|same|yes|no)\b", re.IGNORECASE)


def intent_of(pair: Pair) -> str:
    says_the_task = len(pair.request.encode()) >= SHORTEST_REQUEST and not _CARRYING_ON.match(pair.request)
    if pair.direct and says_the_task and len(pair.request) <= INTENT_CHARS:
        return pair.request
    words = _THINKING.split(pair.said[:SAID_CHARS])[-1].strip()
    last = re.split(r"(?<=[.!?])\s+|\n+", words)[-1].strip(" :*#")
    lead = _LEAD_IN.match(last)
    last = _FURTHER_STEP.split(last[lead.end() if lead else 0 :])[0]
    if len(last) > INTENT_CHARS or len(last.split()) < 2 or "```" in last or (not lead and _NARRATION.search(last)):
        return ""
    return last[0].upper() + last[1:] + ("." if last[-1].isalnum() else "")


def describe(tool: str, arguments: dict[str, Any]) -> str:
    about, verb = subject(tool, arguments).strip(), tool_info(tool).verb
    if "\n" in about or len(about) > INTENT_CHARS // 2:
        # An intent that held half a command would teach the model to make up the rest.
        first = about.split()[0][:40]
        return f"Run a {first} command." if tool == "terminal" else f"Use {tool} for this step."
    if not about:
        return f"Use {tool}."
    return one_line(f"{verb} {about}" if verb else f"Use {tool}: {about}", 2 * INTENT_CHARS)
