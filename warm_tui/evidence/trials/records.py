"""A trial's plan and runs as the ledger keeps them, and the report made from them."""

from collections import defaultdict
from dataclasses import dataclass

import msgspec

from warm_tui.core.display import plural
from warm_tui.core.ledger import trials as stored
from warm_tui.core.ledger.assignments import COLD, WARM
from warm_tui.core.ledger.database import Ledger
from warm_tui.evidence import measures
from warm_tui.evidence.measures import MEASURES, Comparison, Difference, Outcome, roughly, with_delivery
from warm_tui.evidence.statistics.contrast import (
    PASS_RATE_GAIN,
    Stratum,
    is_clear,
    p_value,
    paired,
    runs_needed,
    shows_no_difference,
)

PASSED, FAILED, TIMED_OUT, PROVIDER_ERROR = "passed", "failed", "timed out", "provider error"
FEWEST_TASKS = 10


@dataclass(frozen=True)
class Plan:
    """`order` has the task's name and the arm of each run. Prompts are not kept, since they may hold secrets."""

    tasks_file: str
    template: str
    revision: int
    seed: str
    repeats: int
    random_seed: int
    order: list[tuple[str, str]]


@dataclass(frozen=True)
class Run:
    position: int
    task: str
    arm: str
    result: str
    seconds: float
    session_id: str | None
    delivered: bool
    outcome: Outcome
    detail: str = ""


@dataclass(frozen=True)
class Trial:
    id: int
    at: float
    plan: Plan
    finished: bool
    provider_errors: int
    comparison: Comparison
    runs: list[Run]


def begin(ledger: Ledger, digest: str, plan: Plan) -> int:
    return stored.begin(ledger, digest, msgspec.json.encode(plan).decode())


def keep(ledger: Ledger, trial: int, run: Run) -> None:
    stored.keep(ledger, trial, run.position, msgspec.json.encode(run).decode())


def read_trials(ledger: Ledger, digest: str | None = None) -> list[Trial]:
    """Newest first; only those of one set-up, if its digest is given."""
    trials = []
    for number, at, plan_json in stored.every(ledger, digest):
        try:
            plan = msgspec.json.decode(plan_json, type=Plan)
            runs = [msgspec.json.decode(run, type=Run) for run in stored.runs(ledger, number)]
        except (msgspec.MsgspecError, TypeError) as error:
            raise ledger.damaged(f"Trial {number}") from error
        counted = [run for run in runs if run.result != PROVIDER_ERROR]
        # A trial that is stopped when it looks good would mislead, so only one that has made all its runs can claim.
        comparison = _compare(plan, counted, left=len(plan.order) - len(counted))
        trials.append(
            Trial(number, at, plan, len(counted) == len(plan.order), len(runs) - len(counted), comparison, runs)
        )
    return trials


def _compare(plan: Plan, runs: list[Run], left: int) -> Comparison:
    by_task: defaultdict[str, dict[str, list[Run]]] = defaultdict(lambda: {WARM: [], COLD: []})
    for run in runs:
        by_task[run.task][run.arm].append(run)
    tasks = [(own[WARM], own[COLD]) for own in by_task.values()]
    passes = [Stratum(*([(run.result == PASSED, 1) for run in arm] for arm in arms)) for arms in tasks]
    found = paired(passes, shares=True)
    differences = [Difference.of("passed", "Tasks passed", "%", found)] if found else []
    for name, measure in MEASURES.items():
        strata = [Stratum(*([measure.of(run.outcome) for run in arm] for arm in arms)) for arms in tasks]
        if each := paired(strata, shares=measure.unit == "%"):
            differences.append(Difference.of(name, measure.label, measure.unit, each))
    p = p_value(passes) if found else None
    more = roughly(max(0, runs_needed((found.warm + found.cold) / 2 if found else 0.5) - len(runs)))
    shares = (
        f"the share of tasks passed is {differences[0].in_words}" if found else "no task has run both warm and cold"
    )
    if left:
        conclusion, sentence = measures.TOO_LITTLE, f"Unfinished, with {plural(left, 'run')} to go: {shares}."
    elif found and is_clear(found, p):
        conclusion, more = measures.HELPS if found.difference.value > 0 else measures.HURTS, 0
        sentence = f"Warming {conclusion}: {shares}."
    elif len(by_task) < FEWEST_TASKS or not (more or shows_no_difference(found, PASS_RATE_GAIN)):
        # The interval comes from how tasks differ, so repeats cannot make up for a lack of them.
        conclusion, more = measures.TOO_LITTLE, 0
        sentence = f"Not enough data: {shares}, and it takes more tasks to tell."
    elif more and not shows_no_difference(found, PASS_RATE_GAIN):
        conclusion = measures.TOO_LITTLE
        sentence = (
            f"No clear difference yet: {shares}, and it takes about {plural(more, 'more run')} to find a gain"
            " of 20 points."
        )
    else:
        conclusion, more = measures.NO_DIFFERENCE, 0
        sentence = f"Warming makes no clear difference: {shares}."
    warm = sum(run.arm == WARM for run in runs)
    sentence = with_delivery(sentence, sum(run.delivered for run in runs if run.arm == WARM), warm)
    return Comparison(
        plan.template, plan.revision, True, warm, len(runs) - warm, differences, conclusion, sentence, p, more
    )
