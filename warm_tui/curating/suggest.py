"""Choose a few pairs that are worth imitating: ok, informative, short, not alike, harmless."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from warm_tui.core.shell.steps import SETUP, steps
from warm_tui.core.vocabulary import content_words
from warm_tui.curating import traits
from warm_tui.curating.habits import own_commands
from warm_tui.hermes.tools import subject, tool_info
from warm_tui.history.effects import only_looks, shape
from warm_tui.history.likeness import are_alike, likeness
from warm_tui.history.outside import gives_orders, is_from_outside
from warm_tui.history.pairs import Pair
from warm_tui.history.risks import SHORT_CUT, risks_of
from warm_tui.history.verdicts.outcome import OK
from warm_tui.templates.cleaning.origins import secret_read_by
from warm_tui.templates.examples import UnusableError, from_pair, suspects_in
from warm_tui.templates.intents import intent_of
from warm_tui.templates.model import Example
from warm_tui.templates.rendering import seed_of_tidy, tokens_of
from warm_tui.thresholds import Thresholds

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
    repeats_a_read = bool((pair.envelope.fields or {}).get("dedup"))
    return (
        pair.verdict is OK
        and not pair.objected_to
        and pair.arguments is not None
        and len(pair.stored_arguments) <= LONG_ARGUMENTS
        and not tool_info(pair.tool).bookkeeping
        and not (pair.envelope.partial or repeats_a_read or _is_empty(pair) or _only_prepares(pair))
        and "lint error" not in pair.reason
        and all(risk.kind == SHORT_CUT for risk in risks_of(pair.tool, pair.arguments))
        and not secret_read_by(pair.tool, pair.arguments)
    )


class _Candidate(NamedTuple):
    """`serves` has the words of the purpose that it answers to. `habit` is its command that the most sessions ran."""

    place: int
    pair: Pair
    kind: str
    merit: float
    serves: frozenset[str]
    habit: str


def _merit(pair: Pair, wanted: Collection[str]) -> float:
    short = min(1, SHORT_ARGUMENTS / max(1, len(pair.stored_arguments)))
    whole = min(1, 600 / max(1, len(pair.result or b"")))
    explained = bool(intent_of(pair))
    plain = pair.tool != "terminal" or (pair.reason == "exit 0" and " install " not in pair.subject)
    apt = not content_words(f"{pair.subject} {pair.said[:400]}").keys().isdisjoint(wanted)
    trusted = not is_from_outside(pair.tool, pair.arguments)
    works, particular = not only_looks(pair.tool, pair.subject), traits.is_particular(pair.tool, pair.subject)
    return 0.35 * short + 0.2 * (explained + apt) + 0.15 * (whole + plain + trusted) + 0.4 * works + 0.3 * particular


def _candidate(place: int, pair: Pair, wanted: Collection[str], habits: Mapping[str, int]) -> _Candidate:
    repeated = [name for name in own_commands(pair.tool, pair.subject) if habits.get(name, 0) > 1]
    habit = max(repeated, key=habits.__getitem__, default="")
    serves = traits.purposes(pair.tool, pair.subject).intersection(wanted)
    return _Candidate(place, pair, habit or shape(pair.tool, pair.arguments), _merit(pair, wanted), serves, habit)


def _tokens_as_example(pair: Pair, result_chars: int) -> int | None:
    """Return None if it cannot be one."""
    try:
        example = from_pair(replace(pair, earlier=tuple, later=tuple), result_chars)
    except UnusableError:
        return None
    return None if suspects_in(example) or gives_orders(example.result) else tokens_of(example)


def suggest(
    pairs: Iterable[Pair],
    thresholds: Thresholds,
    count: int = DEFAULT_COUNT,
    held: Sequence[Example] = (),
    purpose: str = "",
    habits: Mapping[str, int] = {},
) -> list[Suggestion]:
    """Return up to `count` pairs, in their own order, that fit what the `held` examples leave of the budget.

    They are unlike each other and those examples, and from one kind of system. `habits` has, for each command of the
    project, how many sessions ran it.
    """
    wanted, budget = content_words(purpose), thresholds.seed_budget - seed_of_tidy(held).tokens
    pool = [_candidate(place, pair, wanted, habits) for place, pair in enumerate(pairs) if is_candidate(pair)]
    usual = Counter(candidate.kind for candidate in pool)
    taken = [(each.tool, shape(each.tool, each.arguments), subject(each.tool, each.arguments)) for each in held]
    systems = {traits.system_of(about) for _, _, about in taken} - {""}
    shown = {name for tool, _, about in taken for name in own_commands(tool, about)}
    most_sessions = max(habits.values(), default=1)
    served: set[str] = set()
    chosen: dict[int, Suggestion] = {}

    def worth(candidate: _Candidate) -> float:
        same_kind = sum(candidate.kind == other for _, other, _ in taken)
        same_tool = sum(candidate.pair.tool == tool for tool, _, _ in taken)
        nearest = max((likeness(candidate.pair.subject, about) for _, _, about in taken), default=0)
        commonness = usual[candidate.kind] / max(usual.values())
        unserved = bool(candidate.serves - served)
        habitual = 0.6 + habits[candidate.habit] / most_sessions if candidate.habit not in ("", *shown) else 0
        sameness = 0.6 * same_kind + 0.1 * same_tool + 0.4 * nearest
        return candidate.merit + 1.5 * unserved + habitual + 0.2 * commonness - sameness

    while pool and len(chosen) < count:
        pool.sort(key=worth, reverse=True)
        while pool:
            pair = (candidate := pool.pop(0)).pair
            start = (pair.result or b"")[:600].decode(errors="replace")
            system = {traits.system_of(pair.subject) or traits.system_of(start)} - {""}
            alike = any(tool == pair.tool and are_alike(pair.subject, about) for tool, _, about in taken)
            tokens = None if alike or len(systems | system) > 1 else _tokens_as_example(pair, thresholds.result_chars)
            if tokens is not None and tokens <= budget:
                for_purpose = [word for stem, word in wanted.items() if stem in candidate.serves - served]
                reason = _reason(candidate, usual[candidate.kind], habits.get(candidate.habit, 0), for_purpose, tokens)
                chosen[candidate.place] = Suggestion(pair, reason)
                shown.update(own_commands(pair.tool, pair.subject))
                taken.append((pair.tool, candidate.kind, pair.subject))
                budget, systems, served = budget - tokens, systems | system, served | candidate.serves
                break
    return [chosen[place] for place in sorted(chosen)]


def _reason(candidate: _Candidate, good_calls: int, sessions: int, for_purpose: list[str], tokens: int) -> str:
    pair, kind = candidate.pair, candidate.kind
    if sessions:
        what = f"{sessions:,} sessions here ran {kind}"
    elif traits.is_particular(pair.tool, pair.subject):
        what = f"shows how {kind} is run here"
    else:
        what = f"{'looks around' if only_looks(pair.tool, pair.subject) else 'does the work'} with {kind}"
    parts = (
        what + (f", for “{', '.join(for_purpose)}”" if for_purpose else ""),
        f"the best of {good_calls} such calls" if good_calls > 1 else "the only such call",
        "in the user's own words" if pair.direct and intent_of(pair) == pair.request else "",
        f"~{tokens} tokens",
    )
    return "; ".join(filter(None, parts))
