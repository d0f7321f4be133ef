"""Read one session through, and reduce it to what the index keeps. Indexing spends its time in this loop."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from warm_tui.hermes.calls import parse_arguments
from warm_tui.hermes.records import SessionInfo, seconds
from warm_tui.hermes.text import encodable, one_line
from warm_tui.hermes.tools import canonical, subject
from warm_tui.hermes.transcript import Exchange, Request, Transcript
from warm_tui.history.classify import call_kind, category, task_type
from warm_tui.history.index.entries import OPENING_CALLS, OVERRULED, SEPARATOR, Packed, Session
from warm_tui.history.score import Tally
from warm_tui.history.verdicts.judging import judge
from warm_tui.history.verdicts.outcome import OK, Verdict

REQUEST_CHARS = 32_000
TITLE_CHARS = 120
# Before 0.19 Hermes wrote a whole turn at its end, with rows closer together than any model answers.
SHORTEST_REAL_GAP = 0.25

_LETTERS = {verdict: verdict[0] for verdict in Verdict}


def overrule_key(exchange: Exchange, seen: Counter[str]) -> str:
    """Names a pair within its session without row ids, which change. Call it for each pair in turn."""
    seen[exchange.identity] += 1
    return f"{exchange.identity} {seen[exchange.identity]}"


def digest(transcript: Transcript, info: SessionInfo, overrules: Mapping[str, str]) -> tuple[Session, Packed]:
    pairs: list[tuple[str, str, str, str, list[Any]]] = []
    requests: list[str] = []
    seen: Counter[str] = Counter()
    request_id, first_request, first_success = 0, None, None
    for item in transcript:
        if type(item) is Exchange:
            tool, stored = item.tool, item.arguments
            arguments = parse_arguments(stored)
            verdict, reason = judge(tool, arguments, item.result)
            if overrules and (ruled := overrules.get(overrule_key(item, seen))):
                verdict, reason = Verdict(ruled), f"{OVERRULED}; was {verdict}: {reason}"
            if first_success is None and verdict is OK:
                first_success = item
            place = [item.message_id, item.slot, item.call_id, item.result_id, request_id, 0, reason]
            pairs.append((_LETTERS[verdict], call_kind(tool, arguments), tool, subject(tool, arguments, stored), place))
        elif type(item) is Request:
            request_id, first_request = item.message_id, first_request or item
            requests.append(item.text[:REQUEST_CHARS])
        elif pairs and not (place := pairs[-1][4])[5] and place[4] == request_id:
            place[5] = item.message_id

    verdicts, kinds, tools, subjects, places = zip(*pairs, strict=True) if pairs else ((),) * 5
    letters, kind_letters = "".join(verdicts), "".join(kinds)
    ok, failed, unknown = map(letters.count, _LETTERS.values())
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


def _join(texts: Sequence[str]) -> str:
    joined = SEPARATOR.join(texts)
    if joined.count(SEPARATOR) >= len(texts):
        joined = SEPARATOR.join(text.replace(SEPARATOR, " ") for text in texts)
    return encodable(joined)


def _seconds_between(request: Request | None, success: Exchange | None) -> float | None:
    asked = seconds(request.timestamp) if request else 0.0
    if not asked or success is None or seconds(success.timestamp) - asked < SHORTEST_REAL_GAP:
        return None
    return round(max(seconds(success.result_timestamp), seconds(success.timestamp)) - asked, 2)
