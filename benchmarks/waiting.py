"""Whether many templates, large inputs and background work make the operator wait: python -m benchmarks.waiting"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from benchmarks.reading import HEADING, row, timed
from benchmarks.terminal import Terminal, on_terminal
from tests.support import histories, samples
from warm_tui.core.checks.check import Check
from warm_tui.templates import fileformat
from warm_tui.templates.locking import locked
from warm_tui.templates.model import Lesson, Scope, Template

ROUNDS, MOVES = 5, 12
LINE = "2026-04-13 10:15:02 INFO worker finished batch 17 of the nightly upload in 0.42 s\n"


def output_of(megabytes: float) -> str:
    return LINE * int(megabytes * 1e6 / len(LINE))


def work(calls: int) -> list[dict]:
    steps = [histories.shell(f"python3 tools/job_{n}.py --day {n % 28}", f"{n} rows written") for n in range(calls)]
    return [histories.user("Run the nightly jobs"), *(message for step in steps for message in step)]


class Home:
    """A Hermes home of one session, with some templates."""

    def __init__(self, folder: Path, messages: list[dict], templates: int = 0) -> None:
        self.path = folder / ".hermes"
        self.variables = {"PATH": os.defpath, "HOME": str(folder), "HERMES_HOME": str(self.path), "LANG": "C.UTF-8"}
        histories.write(self.path / "state.db", {"s": messages})
        (self.path / "warm" / "templates").mkdir(parents=True)
        for number in range(templates):
            self.write_template(number)
        self.run("sessions", "list")
        if templates:
            self.run("provision", "--template", f"t{templates - 1:03}")

    def write_template(self, number: int, description: str = "") -> None:
        examples = [samples.example(f"make job-{number}-{n}", LINE * 5, f"Build job {n}.") for n in range(5)]
        template = samples.template(f"t{number:03}", *examples, description=description)
        (self.path / "warm" / "templates" / f"{template.name}.json").write_text(fileformat.dumps(template))

    def run(self, *words: str) -> float:
        """Returns the peak memory, in MB."""
        command = [sys.executable, "-m", "warm_tui", *words]
        process = subprocess.Popen(command, env=self.variables, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0, words
        return usage.ru_maxrss / 1e3

    def answers(self, script: Callable[[Terminal], Iterable[float]]) -> float:
        """The 95th percentile, in ms, of the answers that `script` times in newly started apps."""
        seconds: list[float] = []
        for _ in range(ROUNDS):
            (self.path / "warm" / "tray.json").unlink(missing_ok=True)
            with on_terminal([sys.executable, "-m", "warm_tui"], self.variables) as terminal:
                terminal.wait_for(b"Templates")
                terminal.press(b"1")
                terminal.wait_for_quiet(1)
                seconds += script(terminal)
        return statistics.quantiles(seconds, n=20)[-1] * 1000


def answer(terminal: Terminal, drawn: str) -> float:
    start = time.perf_counter()
    terminal.press(b"j")
    terminal.wait_for(drawn.encode())
    seconds = time.perf_counter() - start
    time.sleep(0.05)
    return seconds


def in_curate(key: bytes = b"", row_after: int = 1, at_once: bool = False) -> Callable[[Terminal], list[float]]:
    """Open the session, press `key`, and move down from `row_after` while its work goes on."""

    def script(terminal: Terminal) -> list[float]:
        terminal.press(b"\r")
        terminal.wait_for(b"Tray")
        if not at_once:
            terminal.wait_for_quiet(1)
        terminal.press(key)
        return [answer(terminal, f" {row_after + move} of ") for move in range(1, MOVES + 1)]

    return script


def in_templates(home: Home, drawn: str) -> Callable[[Terminal], Iterable[float]]:
    """Move down the list while another program changes a template before every key. `drawn` takes the row."""

    def script(terminal: Terminal) -> Iterable[float]:
        terminal.press(b"3")
        terminal.wait_for(b"job-0-0")
        terminal.wait_for_quiet(1)
        for move in range(1, MOVES + 1):
            home.write_template(499, f"Edited at {time.time()}")
            yield answer(terminal, drawn.format(move))

    return script


def in_lessons(terminal: Terminal) -> list[float]:
    """Open Lessons, and move down while they are counted."""
    terminal.press(b"6")
    terminal.wait_for(b"Counting")
    return [answer(terminal, f"rule-{move}") for move in range(1, MOVES + 1)]


def with_lessons(home: Home, count: int) -> Home:
    """Every call of its work concerns each of them."""
    checks = (Check(avoid=(f"python3 tools/job_{number}.py --force",)) for number in range(count))
    lessons = tuple(Lesson(f"Rule {n}", id=f"rule-{n}", check=check, pinned=True) for n, check in enumerate(checks))
    template = Template("lessons", scope=Scope.ALWAYS, lessons=lessons)
    (home.path / "warm" / "templates" / "lessons.json").write_text(fileformat.dumps(template))
    return home


def importing(home: Home, megabytes: float) -> float:
    result = json.dumps({"output": output_of(megabytes / 10), "exit_code": 0})
    examples = [{"tool": "terminal", "arguments": {"command": f"make job-{n}"}, "result": result} for n in range(10)]
    file = home.path.parent / "shared.json"
    file.write_text(json.dumps({"format_version": 1, "examples": examples}))
    return timed(lambda: home.run("templates", "import", str(file)), 3, lambda: shutil.rmtree(home.path / "warm"))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        few, many = (Home(Path(folder, str(count)), work(40), count) for count in (5, 500))
        print(HEADING)
        for words in (("templates", "list"), ("stats",)):
            seconds = [timed(lambda home=home, words=words: home.run(*words)) for home in (many, few)]
            row(f"`{' '.join(words)}`, 500 templates against 5", *seconds, "s")

        large = [*histories.shell("make 2", output_of(2)), *work(40), *histories.shell("make 10", output_of(10))]
        heavy, long = Home(Path(folder, "heavy"), large), Home(Path(folder, "long"), work(10_000))
        row("Importing 7.6 MB, against a tenth of it", importing(heavy, 7.6), importing(heavy, 0.76), "s")
        showing = [lambda ref=ref: heavy.run("pairs", "show", ref) for ref in ("s:84:0", "s:4:0")]
        row("`pairs show` on 10 MB, against a small result", *map(timed, showing), "s")
        row("… its peak memory, against 200 MB", showing[0](), 200, "MB")

        idle = few.answers(in_curate())
        row("A key while Curate opens on 20,000 messages", long.answers(in_curate(at_once=True)), idle, "ms")
        row("… while 2 MB is picked", heavy.answers(in_curate(b" ", row_after=2)), idle, "ms")
        row("… while `a` suggests from 10,000 pairs", long.answers(in_curate(b"a")), idle, "ms")
        row("… while 30 lessons are counted on them", with_lessons(long, 30).answers(in_lessons), idle, "ms")
        with locked(few.path):
            row("… while a pick waits for a held lock", few.answers(in_curate(b"j ", row_after=3)), idle, "ms")
        row("… among 500 templates that keep changing", many.answers(in_templates(many, "t{:03}")), idle, "ms")
        details = [
            home.answers(in_templates(home, "job-{}-0")) for home in (many, Home(Path(folder, "20"), work(40), 20))
        ]
        row("… and until the next one's examples show, against 20 templates", *details, "ms")


if __name__ == "__main__":
    main()
