"""Pairs from a list of messages that a caller holds, with no index."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from warm_tui.hermes.calls import parse_arguments
from warm_tui.hermes.records import rows_from_messages
from warm_tui.hermes.tools import canonical
from warm_tui.hermes.transcript import Exchange, Request, Transcript
from warm_tui.history.objections import Made, objected_to
from warm_tui.history.pairs import Pair, assistant_words, in_sequence, make_ref
from warm_tui.history.score import Tally
from warm_tui.history.verdicts.judging import judge
from warm_tui.history.verdicts.outcome import Verdict


def read_messages(messages: Iterable[Any], session_id: str = "") -> tuple[list[Pair], Tally]:
    """The pairs in a list of OpenAI-style messages, and its counts."""
    transcript = Transcript(rows_from_messages(messages))
    turns: list[list[Pair]] = [[]]
    request, items = "", list(transcript)
    calls_in = Counter(item.message_id for item in items if isinstance(item, Exchange))
    for item in items:
        if isinstance(item, Request):
            request = item.text
            turns.append([])
        elif isinstance(item, Exchange):
            verdict, reason = judge(item.tool, parse_arguments(item.arguments), item.result)
            ref = make_ref(session_id, item.message_id, item.slot) if session_id else ""
            said = assistant_words(item.said)
            pair = Pair(item.tool, item.arguments, item.result, verdict, reason, ref, request, said)
            turns[-1].append(replace(pair, shares_turn=calls_in[item.message_id] > 1))
    made = [Made(number, pair.tool, pair.subject) for number, turn in enumerate(turns) for pair in turn]
    objected = objected_to(made, [item.text for item in items if isinstance(item, Request)])
    pairs = [replace(pair, direct=len(turn) == 1) for turn in turns for pair in turn]
    pairs = in_sequence([replace(pair, objected_to=at in objected) for at, pair in enumerate(pairs)])
    ok, failed, unknown = (sum(pair.verdict is verdict for pair in pairs) for verdict in Verdict)
    return pairs, Tally(transcript.messages, ok, failed, unknown, len({canonical(pair.tool) for pair in pairs}))
