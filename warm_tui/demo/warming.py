"""The demo's lessons, and what the sample agent makes of them. Each session is assigned as the plugin would do it."""

import json
import random
from collections import Counter
from collections.abc import Iterator
from functools import partial

from warm_tui.core.checks.check import Check
from warm_tui.core.checks.failures import ending_of
from warm_tui.core.checks.signs import Sign
from warm_tui.core.ledger import assignments, catalog, interventions
from warm_tui.core.ledger.database import Ledger
from warm_tui.core.seeds.composing import pinned_part, says_something
from warm_tui.core.seeds.lesson import Lesson, broken_by
from warm_tui.core.sessions import holds, in_force, reminders, selection
from warm_tui.core.sessions.guard import Guard
from warm_tui.demo.history import SampleSession
from warm_tui.demo.work import NO_MATCH, Step, Task, pull_request

COMPOSE = Lesson(
    "Use `docker compose`, not `docker-compose`.",
    Sign("terminal", "docker-compose: command not found"),
    check=Check(avoid=("docker-compose",), use=("docker compose",)),
)
# It reads well, but the agent then copies the line numbers too.
COPY = Lesson("Copy `old_string` exactly as `read_file` shows it.", Sign("patch", NO_MATCH))
NOT_TO_MAIN = Lesson("Never push to `main`. Open a pull request.", check=Check(avoid=("git push main",)), stop=True)
READ_THE_DIFF = Lesson(
    "Read `git diff` before you commit.",
    check=Check(require=("git diff",), before="git commit", after_editing=("*.py",)),
    pinned=True,
)
BE_BRIEF = Lesson("Keep commit messages to one line.", pinned=True)
# How often the agent acts on a rule that it was given at the start, on one about shipping, and on a hold.
HEEDED, HEEDED_IN_SHIPPING, HOLD_HEEDED = 0.92, 0.5, 0.8
_DIFF = Step("", "terminal", {"command": "git diff"}, {"output": " 1 file changed", "exit_code": 0, "error": None})


def warmed(ledger: Ledger, session: SampleSession) -> SampleSession:
    """Toss the session's coin, play it with the lessons that it gets, and keep the plugin's receipts."""
    first, ledger.clock = session.tasks[0], lambda: session.at
    # Its own chances, so that what one session is sent changes nothing in the next.
    folder, rng = partial(str, first.folder), random.Random(session.id.rpartition("_")[2])
    if chosen := selection.for_session(ledger, first.request, folder, chat=session.source == "telegram"):
        number = assignments.draw(ledger, chosen, assignments.mode(ledger).holdout, rng)
    else:
        number = assignments.record(ledger, assignments.COLD, "auto", reason=assignments.NOTHING_FITS)
    assignments.bind(ledger, session.id, number)
    given = assignments.of_session(ledger, session.id)
    if not (chosen and given):
        return session
    found = in_force.lessons(ledger, given, folder(), lambda seed: catalog.load_seed(ledger, seed).lessons)
    agent = _Agent(rng, Guard(first.folder, found), tuple(each.lesson for each in found if not each.elsewhere))
    tasks = list(agent.play(session.tasks))
    interventions.count_holds(ledger, session.id, agent.held_by, session.at)
    interventions.count_reminders(ledger, number, session.id, agent.reminded.elements())
    if says_something(sent := chosen.seed if given.seeding else pinned_part(chosen.seed)):
        requests, digest = sum(len(task.steps) + 1 for task in tasks), catalog.keep_seed(ledger, sent)
        assignments.update(ledger, number, sent_seed=digest, form="chat", attempts=requests, deliveries=requests)
    return session._replace(tasks=tasks)


class _Agent:
    def __init__(self, rng: random.Random, guard: Guard, lessons: tuple[Lesson, ...]) -> None:
        self._rng, self._guard, self._lessons = rng, guard, lessons
        self.held_by: list[Lesson] = []
        self.reminded: Counter[str] = Counter()

    def play(self, tasks: list[Task]) -> Iterator[Task]:
        waiting = iter(tasks)
        for task in waiting:
            last = task.steps[-1]
            if stops := [each for each in broken_by(self._lessons, last.tool, last.arguments) if each.stop]:
                # The work goes on in the right way, and the user has nothing to object to.
                next(waiting)
                steps, answer = pull_request(self._rng, task.folder.rpartition("/")[2], draft=True)
                tried = [self._refused(last, list(map(holds.Breach, stops)))] if self._forgets() else []
                task = task._replace(steps=[*task.steps[:-1], *tried, *steps], answer=answer)
            steps = [made for step in task.steps for meant in self._in_place_of(step) for made in self._in_order(meant)]
            yield task._replace(steps=list(map(self._told, steps)))

    def _forgets(self) -> bool:
        return self._rng.random() > HEEDED_IN_SHIPPING

    def _refused(self, step: Step, breaches: list[holds.Breach]) -> Step:
        self.held_by += [each.lesson for each in breaches]
        return step._replace(result=json.loads(holds.refusal(breaches)))

    def _in_order(self, step: Step) -> list[Step]:
        """Return the step, after what the agent does about one that is due before it."""
        conversation, steps = self._guard.conversation, [step]
        breaches = self._guard.breaches(conversation.read(step.tool, step.arguments))
        if due := [each for each in breaches if each.next_step]:
            steps = [_DIFF, step]
            if self._forgets():
                steps = [self._refused(step, due), *[_DIFF] * (self._rng.random() < HOLD_HEEDED), step]
        for each in steps:
            ending = partial(ending_of, json.dumps(each.result))
            conversation.record(conversation.read(each.tool, each.arguments), ending)
        return steps

    def _in_place_of(self, step: Step) -> list[Step]:
        if self._rng.random() > HEEDED:
            return [step]
        if any(each.sign for each in broken_by(self._lessons, step.tool, step.arguments)):
            return []
        if step.tool == "patch" and step.result["success"] and any(each.rule == COPY.rule for each in self._lessons):
            numbered = step.arguments | {"old_string": f"7|    {step.arguments['old_string']}"}
            return [Step("", "patch", numbered, {"success": False, "error": NO_MATCH}), step]
        return [step]

    def _told(self, step: Step) -> Step:
        result = json.dumps(step.result)
        borne = reminders.lessons_for(self._lessons, step.tool, result, step.arguments)
        if not (due := [each for each in borne if self.reminded[each.id] < reminders.MOST_PER_SESSION]):
            return step
        self.reminded.update(each.id for each in due)
        return step._replace(result=json.loads(reminders.with_reminder(result, reminders.wording(due))))
