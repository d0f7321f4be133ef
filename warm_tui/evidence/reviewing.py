"""A review keeps the outcomes of finished sessions, and takes out of auto whatever is shown to hurt."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from warm_tui.core.ledger import catalog, outcomes, withdrawals
from warm_tui.core.ledger.database import Ledger, ledger_path
from warm_tui.core.ownership import make_file
from warm_tui.evidence.counting import Count
from warm_tui.evidence.lessons import LessonRecord
from warm_tui.evidence.measures import HURTS
from warm_tui.evidence.tallies import Group

WAIT_SECONDS = 120


@contextmanager
def _lock(home: Path, name: str, seconds: float) -> Iterator[bool]:
    """Whether it was got. It is not, in a home with no ledger or one that we may only read."""
    with ExitStack() as stack:
        held = False
        if ledger_path(home).exists():
            from filelock import FileLock

            with suppress(OSError):
                make_file(path := home / "warm" / name)
                held = bool(stack.enter_context(FileLock(path, timeout=seconds, mode=0o600)))
        yield held


@contextmanager
def turn(home: Path, *, wait: bool = False) -> Iterator[bool]:
    """Whether this review may go ahead. One runs at a time, and one may `wait`, to count what the first has missed."""
    with ExitStack() as stack:
        if wait:
            with _lock(home, "review-next.lock", 0) as is_next:
                mine = is_next and stack.enter_context(_lock(home, "review.lock", WAIT_SECONDS))
        else:
            mine = stack.enter_context(_lock(home, "review.lock", 0))
        yield mine


def blamed_seeds(ledger: Ledger, counted: Count, lessons: Sequence[LessonRecord]) -> set[str]:
    """Those that hold a lesson that is shown to hurt."""
    hurting = {each.key for each in lessons if each.conclusion == HURTS} | withdrawals.ids(ledger)
    return {seed for seed, ids in counted.lessons_of_seeds.items() if not hurting.isdisjoint(ids.tested)}


def act(ledger: Ledger, counted: Count, lessons: Sequence[LessonRecord], harmful: Iterable[Group]) -> bool:
    """Returns whether a lesson was withdrawn."""
    outcomes.keep(ledger, counted.to_keep)
    catalog.flag_harmful(ledger, set(harmful))
    in_use, before = counted.tallies.models_in_use(), withdrawals.ids(ledger)
    for lesson in lessons:
        for each in lesson.models:
            if each.conclusion == HURTS and each.model in in_use:
                withdrawals.withdraw(ledger, lesson.key, lesson.template, lesson.rule, each.model)
    return withdrawals.ids(ledger) != before
