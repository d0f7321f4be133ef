"""Find the rows that compaction and branching stored a second time.

A copy has no link to its original, its result may be a stub, and some providers give every call the same id. So
copies are found by shape. Compaction stores the first messages of the context, a summary, and then the last
messages; a branch stores the whole context. Tool rows are not looked at: a result goes with its call.
"""

import re
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from warm_tui.core.notes import is_summary, typed_request
from warm_tui.hermes.calls import parse_arguments, parse_calls
from warm_tui.hermes.content import readable_text
from warm_tui.hermes.records import COMPACTED, UNDONE, Row

MAX_HEAD = 20
# Compaction shortens long arguments and flattens images, so only the start of a text is compared.
KEY_CHARS = 80
# Counters, and the hashes that Hermes makes up, come round again when a call is repeated.
_REPEATABLE_ID = re.compile(r"|.{0,80}\D\d{1,4}|\d{1,4}|call_[0-9a-f]{12}")


class _Turn(NamedTuple):
    row_id: int
    key: Hashable
    call_ids: tuple[str, ...]
    compacted: bool
    summary: bool
    injected: bool


def _turns(rows: Iterable[Row]) -> list[_Turn]:
    turns = []
    for row_id, role, content, _, stored_calls, _, state in rows:
        if state == UNDONE or role == "tool":
            continue
        text = readable_text(content)
        try:
            calls = parse_calls(stored_calls) if stored_calls else []
        except ValueError:
            calls = []
        summary = is_summary(text)
        typed = typed_request(text) if role == "user" else ""
        key: Hashable = (role, text if summary and not typed else (typed or text).lstrip()[:KEY_CHARS].split("\n")[0])
        if calls:
            key = tuple((call_id, tool, _arguments_key(arguments)) for call_id, tool, arguments in calls)
        injected = not calls and not typed and (summary or role != "assistant")
        turns.append(_Turn(row_id, key, tuple(call[0] for call in calls), state == COMPACTED, summary, injected))
    return turns


def _arguments_key(stored: str) -> Hashable:
    arguments = parse_arguments(stored) or {}
    return frozenset(
        (name, str(value)[:KEY_CHARS]) for name, value in arguments.items() if not isinstance(value, (dict, list))
    )


def find_copies(rows: Iterable[Row], parent_rows: Iterable[Row] = ()) -> set[int]:
    """The ids of the user and assistant rows that repeat earlier ones, here or in the parent."""
    turns = _turns(rows)
    context = [turn.key for turn in _turns(parent_rows)]
    starts = _generation_starts(turns)
    copies = _same_as_compacted(turns)
    for start, end in zip(starts, [*starts[1:], len(turns)], strict=True):
        generation = turns[start:end]
        copies.update(_carried_over(generation, context))
        context = [turn.key for turn in generation]
    return copies


def _generation_starts(turns: list[_Turn]) -> list[int]:
    """Where each context begins. The flags show only the last; the others are found by their summaries."""
    starts = [0]
    for place, turn in enumerate(turns):
        if place and turns[place - 1].compacted and not turn.compacted:
            starts.append(place)
        elif turn.summary and turn.compacted:
            earlier = [t.key for t in turns[starts[-1] : place]]
            sizes = range(min(MAX_HEAD, len(earlier) // 2), 0, -1)
            head = next((size for size in sizes if earlier[:size] == earlier[-size:]), 0)
            # A continuation opens with its parent's head and a summary, which is no boundary of its own.
            opens = len(starts) == 1 and not head and place <= MAX_HEAD and not any(t.summary for t in turns[:place])
            if place - head > starts[-1] and not (opens and _opens_continuation(turns, place)):
                starts.append(place - head)
    return starts


def _opens_continuation(turns: list[_Turn], summary: int) -> bool:
    following = turns[summary + 1 : summary + 2]
    return not following or all(turn.key != following[0].key for turn in turns[:summary])


def _carried_over(generation: list[_Turn], context: list[Hashable]) -> list[int]:
    if not context:
        return []
    summary = next((place for place, turn in enumerate(generation[: MAX_HEAD + 1]) if turn.summary), None)
    if summary is None:
        return _in_order(generation, context)
    head = _in_order(generation[:summary], context)
    if len(head) < summary - sum(turn.injected for turn in generation[:summary]) - 1:
        return head
    tail = generation[summary + generation[summary].injected :]
    rest, keys = context[len(head) :], [turn.key for turn in tail]
    for size in range(min(len(rest), len(keys)), 0, -1):
        if rest[-size] == keys[0] and rest[-size:] == keys[:size]:
            return head + [turn.row_id for turn in tail[:size]]
    return head + _in_order(tail, rest)


def _in_order(turns: list[_Turn], context: list[Hashable]) -> list[int]:
    """The leading turns that the context holds in the same order, perhaps with gaps."""
    found, after = [], 0
    for turn in turns:
        try:
            after = context.index(turn.key, after) + 1
            found.append(turn.row_id)
        except ValueError:
            if not turn.injected:
                break
    return found


def _same_as_compacted(turns: list[_Turn]) -> set[int]:
    """Turns that identity alone shows to be copies: calls with a one-off id, or any turn if no summary gives shape."""
    shapeless = not any(turn.summary for turn in turns)
    keys_of: dict[tuple[str, ...], set[Hashable]] = {}
    for turn in turns:
        keys_of.setdefault(turn.call_ids, set()).add(turn.key)
    compacted, copies = set(), set()
    for turn in turns:
        one_off = len(keys_of[turn.call_ids]) == 1 and not all(map(_REPEATABLE_ID.fullmatch, turn.call_ids))
        if turn.key in compacted and (shapeless or one_off):
            copies.add(turn.row_id)
        if turn.compacted:
            compacted.add(turn.key)
    return copies
