"""Choose a few pairs that are worth imitating: ok, informative, short, not alike, harmless."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from warm_tui.core.selection import content_words
from warm_tui.hermes.tools import subject, tool_info
from warm_tui.history.likeness import are_alike, overlap, shape
from warm_tui.history.pairs import Pair
from warm_tui.history.shell import SETUP, steps
from warm_tui.history.verdicts.harm import harm
from warm_tui.history.verdicts.outcome import OK

DEFAULT_COUNT = 5
SHORT_ARGUMENTS = 300
# Arguments this long would take most of a default budget.
LONG_ARGUMENTS = 4000

_CONTENT_KEYS = ("output", "content", "matches", "files", "results", "data", "result", "diff", "counts")


class Suggestion(NamedTuple):
    pair: Pair
    reason: str


def _is_empty(pair: Pair) -> bool:
    fields = pair.envelope.fields
    if fields is None:
        return pair.envelope.text.strip() in ("", "[]", "null")
    held = [fields[key] for key in _CONTENT_KEYS if key in fields]
    if held and not any(value.strip() if isinstance(value, str) else value for value in held):
        return True
    return all(value in (None, "", [], {}) for value in fields.values()) or fields.get("total_count") == 0


def _only_prepares(pair: Pair) -> bool:
    command = (pair.arguments or {}).get("command")
    if pair.tool != "terminal" or not isinstance(command, str):
        return False
    return ">" not in command and all(step.program in SETUP or step.program == "pwd" for step in steps(command))


def is_candidate(pair: Pair) -> bool:
    return (
        pair.verdict is OK
        and pair.arguments is not None
        and len(pair.stored_arguments) <= LONG_ARGUMENTS
        and not tool_info(pair.tool).bookkeeping
        and not (pair.envelope.partial or _is_empty(pair) or _only_prepares(pair))
        and "lint error" not in pair.reason
        and not harm(pair.tool, pair.arguments)
    )


def _merit(pair: Pair, wanted: set[str]) -> float:
    """From 0 to 1, and half as much again for a call that serves the purpose."""
    short = min(1, SHORT_ARGUMENTS / max(1, len(pair.stored_arguments)))
    whole = min(1, 600 / max(1, len(pair.result or b"")))
    explained = pair.direct or bool(pair.said)
    plain = pair.tool != "terminal" or (pair.reason == "exit 0" and " install " not in pair.subject)
    apt = bool(wanted and wanted & content_words(f"{pair.subject} {pair.said[:400]}").keys())
    trusted = not tool_info(pair.tool).untrusted
    return 0.35 * short + 0.15 * whole + 0.2 * explained + 0.15 * plain + 0.15 * trusted + 0.5 * apt


def suggest(
    pairs: Iterable[Pair],
    cost: Callable[[Pair], int | None],
    budget: int,
    count: int = DEFAULT_COUNT,
    held: Sequence[tuple[str, dict[str, Any]]] = (),
    purpose: str = "",
) -> list[Suggestion]:
    """Up to `count` pairs, in their own order, unlike each other and the `held` calls.

    `cost` gives a pair's tokens as an example, or None if it cannot be one.
    """
    wanted = set(content_words(purpose))
    pool = [
        (place, pair, shape(pair.tool, pair.arguments), _merit(pair, wanted))
        for place, pair in enumerate(pairs)
        if is_candidate(pair)
    ]
    usual = Counter(kind for _, _, kind, _ in pool)
    taken = [(tool, shape(tool, arguments), subject(tool, arguments)) for tool, arguments in held]
    chosen: dict[int, Suggestion] = {}

    def worth(candidate: tuple[int, Pair, str, float]) -> float:
        _, pair, kind, merit = candidate
        same_kind = sum(kind == other for _, other, _ in taken)
        same_tool = sum(pair.tool == tool for tool, _, _ in taken)
        nearest = max((overlap(pair.subject, about) for _, _, about in taken), default=0)
        return merit + 0.3 * usual[kind] / max(usual.values()) - 0.6 * same_kind - 0.1 * same_tool - 0.4 * nearest

    while pool and len(chosen) < count:
        pool.sort(key=worth, reverse=True)
        while pool:
            place, pair, kind, _ = pool.pop(0)
            if any(tool == pair.tool and are_alike(pair.subject, about) for tool, _, about in taken):
                continue
            if (tokens := cost(pair)) is not None and tokens <= budget:
                first = all(kind != other for _, other, _ in taken)
                chosen[place] = Suggestion(pair, _reason(kind, usual[kind], first, tokens))
                taken.append((pair.tool, kind, pair.subject))
                budget -= tokens
                break
    return [chosen[place] for place in sorted(chosen)]


def _reason(kind: str, good_calls: int, first: bool, tokens: int) -> str:
    variety = f"the set's first {kind} call" if first else f"unlike the other {kind} calls"
    usual = f", best of {good_calls}" if first and good_calls > 1 else ""
    return f"ok, informative, harmless; {variety}{usual}; ~{tokens} tokens"
