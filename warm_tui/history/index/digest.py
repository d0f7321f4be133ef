"""Read one session through, and reduce it to what the index keeps. Indexing spends its time in this loop."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from operator import attrgetter

import msgspec

from warm_tui.core.checks.calls import EDITING_TOOLS, READING_TOOLS, SHELL, without_text
from warm_tui.core.display import encodable, one_line
from warm_tui.hermes.calls import parse_arguments
from warm_tui.hermes.records import SessionInfo, seconds
from warm_tui.hermes.tools import SUBJECT_CHARS, canonical, subject
from warm_tui.hermes.transcript import Exchange, Reply, Request, Transcript
from warm_tui.history.classify import call_kind, category, task_type
from warm_tui.history.index.entries import (
    AUDIT_MARK,
    DRAFTING_MARK,
    OPENING_CALLS,
    OVERRULED,
    SEPARATOR,
    Digest,
    Packed,
    Place,
    Session,
    Turn,
    overrule_key,
)
from warm_tui.history.score import Tally
from warm_tui.history.verdicts.judging import judge
from warm_tui.history.verdicts.outcome import OK, Verdict

REQUEST_CHARS = 32_000
TITLE_CHARS = 400
# Before 0.19 Hermes wrote a whole turn at its end, with rows closer together than any model answers.
SHORTEST_REAL_GAP = 0.25

_RESULT_ID = attrgetter("result_id")
_LETTERS = {verdict: verdict[0] for verdict in Verdict}


def digest(transcript: Transcript, info: SessionInfo, overrules: Mapping[str, str]) -> Digest:
    letters: list[str] = []
    kinds: list[str] = []
    tools: list[str] = []
    subjects: list[str] = []
    places: list[Place] = []
    requests: dict[int, str] = {}
    beyond_subjects: dict[int, str] = {}
    turns: list[Turn] = []
    item: Request | Reply | Exchange | None = None
    seen: Counter[str] = Counter()
    request_id, first_request, first_success = 0, None, None
    first_id = None
    for item in transcript:
        if first_id is None:
            first_id = item.message_id
        if type(item) is Exchange:
            tool, stored = item.tool, item.arguments
            arguments = parse_arguments(stored)
            verdict, reason = judge(tool, arguments, item.result)
            if overrules and (ruled := overrules.get(overrule_key(item, seen))):
                verdict, reason = Verdict(ruled), f"{OVERRULED}; was {verdict}: {reason}"
            if first_success is None and verdict is OK:
                first_success = item
            letters.append(_LETTERS[verdict])
            kinds.append(call_kind(tool, arguments))
            tools.append(tool)
            subjects.append(subject(tool, arguments, stored))
            if tool == SHELL:
                if not arguments or len(arguments) > 1 or subjects[-1] != arguments.get("command"):
                    beyond_subjects[len(places)] = stored
            elif tool in EDITING_TOOLS and (not arguments or subjects[-1] != arguments.get("path")):
                beyond_subjects[len(places)] = json.dumps(without_text(arguments or {}))
            elif tool in READING_TOOLS and len(subjects[-1]) == SUBJECT_CHARS:
                beyond_subjects[len(places)] = stored
            places.append(
                Place(item.message_id, item.slot, item.call_id, item.result_id, request_id, 0, reason, len(requests))
            )
        elif type(item) is Request:
            if requests and len(places) < OPENING_CALLS:
                turns.append(Turn(seconds(item.timestamp), len(places)))
            request_id, first_request = item.message_id, first_request or item
            requests[request_id] = item.text[:REQUEST_CHARS]
        elif places and not places[-1].reply_id and places[-1].request_id == request_id:
            places[-1].reply_id = item.message_id

    verdicts, kind_letters, texts = "".join(letters), "".join(kinds), list(requests.values())
    ok, failed, unknown = map(verdicts.count, _LETTERS.values())
    tally = Tally(transcript.messages, ok, failed, unknown, len(set(map(canonical, set(tools)))))
    session = Session(
        info,
        one_line(info.title.strip() or (texts[0] if texts else ""), TITLE_CHARS),
        tally,
        tally.score,
        category(kind_letters).value,
        task_type(kind_letters).value,
        verdicts[:OPENING_CALLS],
        verdicts.find(OK[0]) + 1 or None,
        _seconds_between(first_request, first_success),
        transcript.undecodable,
        tuple(turns),
        type(item) is Reply,
        (first_id or 0, max([item.message_id, *map(_RESULT_ID, places)]) if item else 0),
        any(DRAFTING_MARK in text or AUDIT_MARK in text for text in texts),
    )
    encoded = map(msgspec.msgpack.encode, (places, beyond_subjects))
    packed = Packed(verdicts, kind_letters, _join(tools), _join(subjects), _join(texts), *encoded)
    return Digest(session, packed)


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
