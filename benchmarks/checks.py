"""How fast 200 checks are counted on a history: python -m benchmarks.checks [HISTORY]"""

import sys
import tempfile
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks.generate import generate
from benchmarks.reading import HEADING, SIZES, Bench, row
from warm_tui.core.checks.check import Check
from warm_tui.core.checks.judge import Placed
from warm_tui.core.seeds.lesson import Lesson
from warm_tui.history.browser import Browser
from warm_tui.lessons import presets, remembered, trying
from warm_tui.templates.model import MAX_LESSONS
from warm_tui.workspace import Workspace


def _check(number: int) -> Check:
    name = "".join(chr(ord("k") + int(digit)) for digit in f"{number:03}")
    return (
        Check(avoid=(f"git push release-{name}",)),
        Check(avoid=(f"deploy{name} --force",), use=(f"deploy{name} --check",)),
        Check(editing=(f"generated/{name}/**",), excepting=("*.md",)),
        Check(require=(f"make lint-{name}",), before="git commit", after_editing=(f"*.{name}",)),
    )[number % 4]


# The presets, and checks of all three kinds in turn. Half of them are about `git push` or `git commit`.
_OTHERS = range(MAX_LESSONS - len(presets.PRESETS))
LESSONS = (*presets.PRESETS.values(), *(Lesson(f"Rule {n}.", check=_check(n), pinned=True) for n in _OTHERS))
# These concern over a third of a generated history's calls.
BUSY = (
    Check(avoid=("pytest",), use=("uv run pytest",)),
    Check(avoid=("git log --all",)),
    Check(require=("pytest",), before_finishing=True, after_editing=("*.py",)),
)


def count_as_the_app_does(browser: Browser, placed: list[Placed]) -> None:
    sessions = browser.sessions()
    trying.in_order(remembered.judge(browser, "lessons", placed, sessions), sessions)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        if not (database := Path(*sys.argv[1:2] or (folder, "state.db")).resolve()).exists():
            generate(database, SIZES[-1])
        bench = Bench(Path(folder), {SIZES[-1]: database})
        busy = [*(replace(LESSONS[0], check=check) for check in BUSY), *LESSONS[len(BUSY) :]]
        print(HEADING)
        with closing(Browser(Workspace(Path(folder), database, bench.cache))) as browser:
            browser.refresh()
            for lessons in (LESSONS, busy):
                placed = [lesson.placed() for lesson in lessons]
                occasions = sum(each.occasions for each in trying.try_checks(browser, placed))
                times = bench.against_the_floor(lambda placed=placed: trying.try_checks(browser, placed))
                row(f"Counting {len(placed)} checks that come up {occasions:,} times, against the floor", *times, "s")
                again = partial(count_as_the_app_does, browser, placed)
                again()
                row("… and again, from what is remembered", *bench.against_the_floor(again), "s")


if __name__ == "__main__":
    main()
