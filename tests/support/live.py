"""Sessions that the coin was tossed for, in a real history and a real ledger."""

from tests.support import histories
from tests.support.histories import NOW, reply, shell, user
from warm_tui.core.checks.check import Check
from warm_tui.core.checks.signs import Sign
from warm_tui.core.ledger import assignments
from warm_tui.core.sessions import selection
from warm_tui.templates import collection
from warm_tui.templates.model import Lesson, Scope, Template

FINE = [user("Install it"), *shell("python3 -m pip install x"), reply("Done.")]
WRONG = histories.broken_pip()
PIP = Lesson("Use `python3 -m pip`.", Sign("terminal", "bad interpreter"), check=Check(("pip",), ("python3 -m pip",)))


def teach(workspace, *lessons, name="lessons"):
    return collection.save(workspace, Template(name, scope=Scope.ALWAYS, lessons=lessons)).lessons


def draw(workspace, count, in_warm, in_cold, **columns):
    """Warm and cold in turn. Each arm's sessions are these messages, or what a function of their number gives."""
    sessions = {}
    with workspace.ledger() as ledger, ledger.transaction():
        start, chosen = assignments.draws(ledger), selection.for_session(ledger, "hi")
        for number in range(start, start + count):
            ledger.clock = lambda number=number: NOW - 50_000 + number
            given = assignments.record(ledger, ("warm", "holdout")[number % 2], "auto", chosen, holdout=0.5)
            assignments.bind(ledger, f"s{number}", given)
            assignments.update(ledger, given, deliveries=2 * (number % 2 == 0))
            messages = (in_warm, in_cold)[number % 2]
            sessions[f"s{number}"] = messages(number // 2) if callable(messages) else messages
    histories.write(workspace.database, sessions, **columns)
