"""Read one session through, and reduce it to what the index keeps. This is the loop that indexing spends its time in."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import msgspec

from warm_tui.analysis.classify import call_kind, category, task_type
from warm_tui.analysis.outcome import OK, Verdict
from warm_tui.analysis.score import Tally
from warm_tui.analysis.verdict import judge
from warm_tui.hermes.calls import parse_arguments
from warm_tui.hermes.records import SessionInfo, seconds
from warm_tui.hermes.text import encodable, one_line
from warm_tui.hermes.tools import canonical, subject
from warm_tui.hermes.transcript import Exchange, Request, Transcript
from warm_tui.index.entries import OPENING_CALLS, OVERRULED, SEPARATOR, Packed, Session

REQUEST_CHARS = 32_000
TITLE_CHARS = 120
# Before 0.19 Hermes wrote a whole turn at its end, with rows closer together than any model answers.
SHORTEST_REAL_GAP = 0.25


def overrule_key(exchange: Exchange, seen: Counter[str]) -> str:
    """Names a pair within its session without row ids, which change. Call it for each pair in turn."""
    seen[exchange.identity] += 1
    return f"{exchange.identity} {seen[exchange.identity]}"


def digest(transcript: Transcript, info: SessionInfo, overrules: Mapping[str, str]) -> tuple[Session, Packed]:
    verdicts, kinds, tools, subjects, requests = [], [], [], [], []
    places: list[list[Any]] = []
    seen: Counter[str] = Counter()
    request_id, first_request, first_success = 0, None, None
    for item in transcript:
        if type(item) is Exchange:
            tool, arguments = item.tool, parse_arguments(item.arguments)
            verdict, reason = judge(tool, arguments, item.result)
            if overrules and (ruled := overrules.get(overrule_key(item, seen))):
                verdict, reason = Verdict(ruled), f"{OVERRULED}; was {verdict}: {reason}"
            if first_success is None and verdict is OK:
                first_success = item
            verdicts.append(verdict[0])
            kinds.append(call_kind(tool, arguments))
            tools.append(tool)
            subjects.append(subject(tool, arguments, item.arguments))
            places.append([item.message_id, item.slot, item.call_id, item.result_id, request_id, 0, reason])
        elif type(item) is Request:
            request_id, first_request = item.message_id, first_request or item
            requests.append(item.text[:REQUEST_CHARS])
        elif places and not places[-1][5] and places[-1][4] == request_id:
            places[-1][5] = item.message_id

    letters, kind_letters = "".join(verdicts), "".join(kinds)
    ok, failed, unknown = (letters.count(verdict[0]) for verdict in Verdict)
    tally = Tally(transcript.messages, ok, failed, unknown, len(set(map(canonical, set(tools)))))
    session = Session(
        info,
        one_line(info.title.strip() or (requests[0] if requests else ""), TITLE_CHARS),
        tally,
        tally.score,
        category(kind_letters).value,
        task_type(kind_letters).value,
        letters[:OPENING_CALLS],
        letters.find(OK[0]) + 1 or None,
        _seconds_between(first_request, first_success),
        transcript.undecodable,
    )
    packed = msgspec.msgpack.encode(places)
    return session, Packed(letters, kind_letters, _join(tools), _join(subjects), _join(requests), packed)


def _join(texts: list[str]) -> str:
    joined = SEPARATOR.join(texts)
    if joined.count(SEPARATOR) >= len(texts):
        joined = SEPARATOR.join(text.replace(SEPARATOR, " ") for text in texts)
    return encodable(joined)


def _seconds_between(request: Request | None, success: Exchange | None) -> float | None:
    asked = seconds(request.timestamp) if request else 0.0
    if not asked or success is None or seconds(success.timestamp) - asked < SHORTEST_REAL_GAP:
        return None
    return round(max(seconds(success.result_timestamp), seconds(success.timestamp)) - asked, 2)
