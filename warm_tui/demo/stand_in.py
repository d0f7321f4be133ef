"""What the demo asks in place of a model. It is a script over the sample history, and says so in its name."""

import json
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from warm_tui.core.cancelling import IsCancelled
from warm_tui.core.checks.calls import Call
from warm_tui.core.checks.words import follows
from warm_tui.core.seeds.lesson import broken_by
from warm_tui.core.seeds.wire import Message
from warm_tui.demo import instructions
from warm_tui.hermes.calls import parse_arguments
from warm_tui.hermes.history import open_history
from warm_tui.hermes.model import Answer, Model, PlainModel
from warm_tui.hermes.model import Request as Question
from warm_tui.hermes.transcript import Exchange, Request, Transcript
from warm_tui.history.index.entries import AUDIT_MARK, DRAFTING_MARK
from warm_tui.history.verdicts.judging import judge
from warm_tui.history.verdicts.outcome import FAILED
from warm_tui.templates.cleaning.cleaner import clean_text

NAME = "a scripted stand-in (no model)"

# What marks an extract, and the rule, cue and use that the stand-in answers with. The check drops the last one.
_RULES = (
    (r"(?m)^\W*USER.*draft", "Open pull requests with `gh pr create --draft`.", "gh pr create", "--draft"),
    (r"CALL read_file.*File not found", "Find a file with `search_files` before you `read_file` it.", "", ""),
    (r"CALL \$ journalctl.*\[failed", "Read the journal with `sudo journalctl`.", "journalctl", "sudo journalctl"),
)

# A request, and the tool of each call that was made for it so far.
Outline = tuple[str, ...]


def for_history(database: Path) -> Model:
    next_calls = cache(lambda: _next_calls(database))

    def answer(question: Question, _: IsCancelled) -> Answer:
        if (request := question.messages[-1]["content"]).startswith(DRAFTING_MARK):
            return Answer(json.dumps(_drafted(request)))
        if request.startswith(AUDIT_MARK):
            return Answer(json.dumps(instructions.found_in(request)))
        return _replayed(question, next_calls().get(_outline(question.messages), []))

    return PlainModel(NAME, answer, hosted=False)


def _drafted(request: str) -> list[dict[str, object]]:
    extracts = re.findall(r"^## (E\d+): (.*?)(?=^#)", request, re.MULTILINE | re.DOTALL)
    found: list[dict[str, object]] = []
    for mark, rule, avoid, use in _RULES:
        if cited := [name for name, text in extracts if re.search(mark, text)]:
            found.append({"rule": rule, "evidence": cited, "check": {"avoid": avoid, "use": use}})
    return found


def _replayed(question: Question, candidates: Sequence[Sequence[Exchange]]) -> Answer:
    """It makes the call that the sample agent made there. If the seed has a rule against that, it skips to the fix."""
    lessons = question.seed.lessons if question.seed else ()
    calls = max(candidates, key=lambda calls: _failed(calls[0]), default=())
    if calls and (broken := broken_by(lessons, calls[0].tool, parse_arguments(calls[0].arguments))):
        calls = [
            each for each in calls if follows(Call(each.tool, parse_arguments(each.arguments)), broken[0].check.use)
        ]
    if not calls:
        return Answer("There is nothing more to do.")
    return Answer("", [(calls[0].tool, json.dumps(parse_arguments(calls[0].arguments)))])


def _failed(call: Exchange) -> bool:
    return judge(call.tool, parse_arguments(call.arguments), call.result)[0] is FAILED


def _outline(messages: Sequence[Message]) -> Outline:
    """From the last request on, since a long conversation is sent without its middle."""
    last = max(at for at, message in enumerate(messages) if message["role"] == "user")
    tools = (call["function"]["name"] for message in messages[last:] for call in message.get("tool_calls", ()))
    return (messages[last]["content"], *tools)


def _next_calls(database: Path) -> dict[Outline, list[list[Exchange]]]:
    """For each point in the sample history, the calls that followed, in each session that came to it."""
    found: dict[Outline, list[list[Exchange]]] = {}
    with open_history(database) as history:
        for session in history.sessions():
            items = list(Transcript.of(history, session))
            outline: Outline = ()
            for at, item in enumerate(items):
                if isinstance(item, Request):
                    outline = (clean_text(item.text),)
                elif isinstance(item, Exchange):
                    found.setdefault(outline, []).append([each for each in items[at:] if isinstance(each, Exchange)])
                    outline += (item.tool,)
    return found
