"""How fast warm-tui reads a history: python -m benchmarks.reading [--help]"""

import argparse
import json
import os
import random
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from benchmarks.generate import generate
from benchmarks.terminal import on_terminal
from tests.support.prompts import prompt
from warm_tui.core.checks.signs import Sign
from warm_tui.core.ledger import assignments
from warm_tui.core.sessions import selection
from warm_tui.hermes import launch, standin
from warm_tui.history import search
from warm_tui.history.browser import Browser
from warm_tui.templates import collection
from warm_tui.templates.model import Lesson, Scope, Template
from warm_tui.workspace import Workspace

SIZES = (100, 10_000)
HEADING = "| Measure | warm-tui | Against | Ratio |\n|---|--:|--:|--:|"
BARE_APP = (
    "from textual.app import App\nfrom textual.widgets import Static\nclass A(App):\n def compose(s):"
    " yield Static('ready')\nA().run()"
)
APP_WITH_BARS = (
    "from textual.app import App\nfrom textual.widgets import Footer, Static, Tabs\nclass A(App):\n"
    " BINDINGS = [(key, key, f'Act-{key}') for key in 'abcdefgh']\n def compose(s):\n"
    "  yield from (Tabs(*'12345'), Static('ready'), Footer())\nA().run()"
)
LESSONS = 20
TEXTS, TEXT_CHARS = 20, 20_000
AUDITED = {
    "Never prune images.": {"avoid": ["docker image prune"]},
    "Leave `changes/` alone.": {"editing": ["changes/"]},
    "Run the tests before you finish.": {"require": ["pytest"], "before_finishing": True, "after_editing": ["*.py"]},
}
ROUNDS = 7
WRITES, WRITE_GAP = 1200, 0.005

Pair = tuple[float, float]


def timed(task: Callable[[], object], runs: int = 5, before: Callable[[], object] = lambda: None) -> float:
    seconds = []
    for _ in range(runs):
        before()
        start = time.perf_counter()
        task()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def row(what: str, ours: float, theirs: float, unit: str) -> None:
    print(f"| {what} | {ours:.3g} {unit} | {theirs:.3g} {unit} | {ours / theirs:.2f} |", flush=True)


def fetch_everything(database: Path) -> None:
    with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as db:
        for _ in db.execute("SELECT content, tool_calls FROM messages"):
            pass


class Bench:
    def __init__(self, scratch: Path, files: dict[int, Path]) -> None:
        self.scratch, self.files, self.large = scratch, files, files[SIZES[-1]]
        self.cache = scratch / "cache"
        self.variables = {
            "PATH": os.environ["PATH"],
            "HOME": str(scratch),
            "XDG_CACHE_HOME": str(self.cache),
            "LANG": "C.UTF-8",
        }

    def warm(self, database: Path, *words: str) -> list[str]:
        return [sys.executable, "-m", "warm_tui", "--db", str(database), *words]

    def run(self, database: Path, *words: str) -> None:
        subprocess.run(self.warm(database, *words), env=self.variables, capture_output=True, check=True)

    def listing(self, database: Path) -> None:
        self.run(database, "sessions", "list", "--limit", "50")

    def forget(self) -> None:
        shutil.rmtree(self.cache, ignore_errors=True)

    def floor(self) -> None:
        fetch_everything(self.large)

    def against_the_floor(self, task: Callable[[], object], before: Callable[[], object] = lambda: None) -> Pair:
        """The task's time and the floor's, taken in turn, since a shared machine's speed drifts within a minute."""
        rounds = [(timed(task, 1, before), timed(self.floor, 1)) for _ in range(ROUNDS)]
        return statistics.median(ours for ours, _ in rounds), statistics.median(floor for _, floor in rounds)

    def first_paint(self, words: list[str], text: bytes) -> float:
        start = time.perf_counter()
        with on_terminal(words, self.variables) as terminal:
            terminal.wait_for(text)
            return time.perf_counter() - start

    def first_paints(self) -> list[float]:
        """A bare app's, one with Textual's bars, and ours with an index and without, in turn so that all are alike."""
        self.listing(self.large)
        aside, rounds = self.scratch / "aside", []
        for _ in range(15):
            bare = self.first_paint([sys.executable, "-c", BARE_APP], b"ready")
            bars = self.first_paint([sys.executable, "-c", APP_WITH_BARS], b"Act-h")
            indexed = self.first_paint(self.warm(self.large), b"1 of ")
            self.cache.rename(aside)
            rounds.append((bare, bars, indexed, self.first_paint(self.warm(self.large), b"1 of ")))
            self.forget()
            aside.rename(self.cache)
        return [statistics.median(times) for times in zip(*rounds, strict=True)]

    def cursor_move(self, database: Path) -> float:
        """From the key to the next session's id in the preview."""
        self.listing(database)
        with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as db:
            ids = [
                name for (name,) in db.execute("SELECT id FROM sessions ORDER BY started_at DESC, id DESC LIMIT 100")
            ]
        seconds = []
        with on_terminal(self.warm(database), self.variables) as terminal:
            terminal.wait_for(ids[0].encode())
            terminal.wait_for_quiet(2)
            for name in ids[1:]:
                start = time.perf_counter()
                terminal.press(b"j")
                terminal.wait_for(name.encode())
                seconds.append(time.perf_counter() - start)
                terminal.wait_for_quiet(0.05)
        return statistics.quantiles(seconds, n=20)[-1]

    def peak_memory(self) -> float:
        self.forget()
        with on_terminal(self.warm(self.large), self.variables) as terminal:
            terminal.wait_for(b"indexing")
            peak, quiet_since = 0.0, time.monotonic()
            while time.monotonic() < quiet_since + 3:
                peak = max(peak, terminal.megabytes())
                quiet_since = time.monotonic() if terminal.read(0.02) else quiet_since
        return peak

    def word_filter(self) -> float:
        with closing(Browser(Workspace(self.scratch / ".hermes", self.large, self.cache / "warm-tui"))) as browser:
            browser.refresh()
            sessions = browser.sessions()
            return timed(lambda: search.matches(browser, "pytest", sessions))

    def text_search(self, database: Path) -> float:
        """The 50 newest sessions with a phrase, in a history that has Hermes's own search tables."""
        self.listing(database)
        return timed(lambda: self.run(database, "sessions", "list", "--limit", "50", 'text:"command not found"'))

    def stats(self) -> float:
        """With a coin tossed for every session, over 20 lessons, and the outcomes counted once before."""
        workspace, coin = Workspace(self.scratch / ".hermes", self.large, self.cache / "warm-tui"), random.Random(1)
        signs = ["command not found", *(f"failure {number}" for number in range(1, LESSONS))]
        lessons = tuple(Lesson(f"Avoid {sign}.", Sign("terminal", sign)) for sign in signs)
        collection.save(workspace, Template("lessons", lessons=lessons, scope=Scope.ALWAYS))
        with closing(Browser(workspace)) as browser, workspace.ledger() as ledger:
            browser.refresh()
            sessions, chosen = browser.sessions(), selection.choose(ledger, selection.Wanted("lessons"))
            with ledger.transaction():
                for session in reversed(sessions):
                    ledger.clock = lambda session=session: session.info.started_at
                    assignments.bind(ledger, session.id, assignments.draw(ledger, chosen, 0.2, coin))
        self.run(self.large, "stats")
        return timed(lambda: self.run(self.large, "stats"))

    def audit(self) -> tuple[int, Pair, Pair, Pair]:
        """On a copy whose sessions were sent 20 texts: the requests, the audit, and `audit list` changed and not."""
        database, answer = shutil.copyfile(self.large, self.scratch / "told.db"), self.scratch / "answer"
        with closing(sqlite3.connect(database)) as db, db:
            if "system_prompt" not in (column[1] for column in db.execute("PRAGMA table_info(sessions)")):
                db.execute("ALTER TABLE sessions ADD system_prompt TEXT")
            for number in range(TEXTS):
                rules = [*AUDITED, *(f"Module {number}.{line} keeps its own tests." for line in range(1000))]
                text = prompt("\n".join(rules)[:TEXT_CHARS])
                db.execute(f"UPDATE sessions SET system_prompt = ? WHERE rowid % {TEXTS} = ?", (text, number))
        answer.write_text(json.dumps([{"quote": quote, "check": check} for quote, check in AUDITED.items()]))
        asking = self.warm(database, "audit", "run", "--with", f"cat {answer}", "--yes", "--json")
        self.listing(database)
        start = time.perf_counter()
        done = subprocess.run(asking, env=self.variables, capture_output=True, check=True)
        first = time.perf_counter() - start
        listing = partial(self.run, database, "audit", "list")

        def go_on() -> None:
            with closing(sqlite3.connect(database)) as db, db:
                db.execute(
                    "INSERT INTO messages (session_id, role, timestamp, content)"
                    " SELECT id, 'user', started_at, 'Go on' FROM sessions LIMIT 1"
                )

        changed = self.against_the_floor(listing, go_on)
        return json.loads(done.stdout)["requests"], (first, changed[1]), changed, self.against_the_floor(listing)

    def writing(self, database: Path, reader: bool) -> float:
        """The largest WAL of a writer that commits a row at a time. Any failed write ends the benchmark."""
        self.forget()
        words = self.warm(database, "sessions", "list") if reader else ["true"]
        with closing(sqlite3.connect(database, timeout=1, isolation_level=None)) as db:
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            with subprocess.Popen(words, env=self.variables, stdout=subprocess.DEVNULL):
                for _ in range(WRITES):
                    row_values = (time.time(), "word " * 400)
                    db.execute(
                        "INSERT INTO messages (session_id, role, timestamp, content) VALUES ('live', 'user', ?, ?)",
                        row_values,
                    )
                    time.sleep(WRITE_GAP)
            return os.path.getsize(f"{database}-wal") / 1e6

    def hermes(self, source: Path) -> tuple[float, float, Path]:
        """Hermes rewrites what it opens, so it gets a copy, and a first run that is not timed."""
        home = self.scratch / "hermes" / ".hermes"
        version = ".".join(map(str, launch.version(launch.find_hermes(), home) or ()))
        variables = standin.make_quiet_home(home, "http://127.0.0.1:9/v1", version)
        shutil.copyfile(source, home / "state.db")

        def run(*words: str) -> None:
            subprocess.run(["hermes", *words], env=variables, stdout=subprocess.DEVNULL, check=True)

        run("sessions", "list")
        insights = timed(lambda: run("insights", "--days", "3650"), 3)
        return insights, timed(lambda: run("sessions", "list", "--limit", "50")), home / "state.db"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="histories of 100 and 10,000 sessions; else generated")
    parser.add_argument("--for-hermes", type=Path, help="the largest again, with Hermes's search tables already built")
    parser.add_argument("--first-look", action="store_true", help="time only the first scores and the first mistakes")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        files = dict(zip(SIZES, (path.resolve() for path in given.files), strict=False))
        for size in SIZES[len(files) :]:
            files[size] = Path(folder) / f"{size}.db"
            print(f"{size:,} sessions: {generate(files[size], size)}", file=sys.stderr)
        bench = Bench(Path(folder), files)
        large = bench.large
        bench.floor()
        print(HEADING)
        full, floor = bench.against_the_floor(lambda: bench.listing(large), bench.forget)
        row("First scores, against the floor", full, floor, "s")
        mistakes = partial(bench.run, large, "mistakes", "list")
        row("First mistakes, with no index, against the floor", *bench.against_the_floor(mistakes, bench.forget), "s")
        row("`mistakes list` again, against the floor", *bench.against_the_floor(mistakes), "s")
        if given.first_look:
            return
        drafting = partial(bench.run, large, "mistakes", "draft", "--with", "true", "--show", "--include-chats")
        row("Preparing a drafting request, against the floor", timed(drafting, 1), timed(bench.floor, 3), "s")
        size = sum(path.stat().st_size for path in bench.cache.rglob("*.db*"))
        row("Index size, against the database", size / 1e9, large.stat().st_size / 1e9, "GB")
        insights, hermes_list, copy = bench.hermes(given.for_hermes or large)
        row("First scores, against `hermes insights --days 3650`", full, insights, "s")
        again = timed(lambda: bench.listing(large))
        row("`sessions list --limit 50`, against the floor", again, floor, "s")
        row("… against `hermes sessions list`", again, hermes_list, "s")
        row("A word filter over all pairs, against the floor", bench.word_filter(), floor, "s")
        row("`text:` with Hermes's tables, against the floor", bench.text_search(copy), floor, "s")
        moves = [bench.cursor_move(files[size]) * 1000 for size in reversed(SIZES)]
        row("Cursor move to preview (95th percentile), against 100 sessions", *moves, "ms")
        bare, bars, indexed, unindexed = bench.first_paints()
        row("First rows, against a bare Textual app", indexed, bare, "s")
        row("… with no index", unindexed, bare, "s")
        row("What Textual's footer and tabs would add, against first rows", bars - bare, indexed, "s")
        row("Peak memory to scores and mistakes, with workers, against 200 MB", bench.peak_memory(), 200, "MB")
        row("A writer's WAL, against no reader", bench.writing(copy, True), bench.writing(copy, False), "MB")
        row("`stats` with 20 lessons, against `sessions list`", bench.stats(), again, "s")
        requests, first, changed, kept = bench.audit()
        row("An audit's requests, against its 20 texts of 20,000 characters", requests, TEXTS, "")
        row("The first audit, with 3 checks and no wait for a model, against the floor", *first, "s")
        row("`audit list`, against the floor", *kept, "s")
        row("… after a session has gone on", *changed, "s")


if __name__ == "__main__":
    main()
