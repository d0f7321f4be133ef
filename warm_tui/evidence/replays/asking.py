"""Put a replay's requests to the model through Hermes, and keep each answer as it comes."""

import json
import tempfile
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from warm_tui.core import catalog, replays
from warm_tui.core.display import encodable
from warm_tui.core.errors import WarmError
from warm_tui.core.layout import REPLAY_COMMAND
from warm_tui.core.replays import Answer
from warm_tui.evidence.replays.planning import Plan, Question
from warm_tui.evidence.replays.results import LessonReplay, result_of
from warm_tui.hermes import launch
from warm_tui.hermes.calls import parse_arguments
from warm_tui.history.cancelling import IsCancelled, never
from warm_tui.templates.cleaning.cleaner import Cleaner
from warm_tui.templates.trimming import shorten
from warm_tui.warming import install
from warm_tui.workspace import Workspace

ERRORS_IN_A_ROW = 3
ANSWER_CHARS = 1000


@dataclass(frozen=True)
class Replay:
    """`requests` were answered in this run. `answered_by` is what the provider called the model."""

    model: str
    provider: str
    requests: int
    provider_errors: int
    answered_by: list[str]
    results: list[LessonReplay]


def announcement(workspace: Workspace, plan: Plan) -> str:
    needed = "" if install.status(workspace.home).ready else " It installs the plugin, through which Hermes is asked."
    return f"{plan}{needed}"


def run(
    workspace: Workspace,
    plan: Plan,
    on_progress: Callable[[int, int], object] = lambda *_: None,
    cancelled: IsCancelled = never,
) -> Replay:
    """A provider's error is no outcome: that request is asked again by the next run."""
    requests = list(plan.requests.values())
    answered, errors, in_a_row, models = 0, 0, 0, set()
    with closing(_lines(workspace, plan, requests, cancelled)) as lines:
        for line in lines:
            if "error" in line:
                errors, in_a_row = errors + 1, in_a_row + 1
                if in_a_row == min(ERRORS_IN_A_ROW, len(requests)):
                    raise WarmError(
                        f"Stopped after {in_a_row} requests that got no answer "
                        f"({_cleaned(workspace, line['error'], 300)})."
                        " Mend that, then replay again to resume."
                    )
            else:
                answered, in_a_row = answered + 1, 0
                models.add(str(line["model"]))
                _keep(workspace, plan, requests[line["number"]], line)
            on_progress(answered + errors, len(requests))
    with workspace.ledger(create=False) as ledger:
        answers = [answer for answer in replays.every(ledger) if answer.model == plan.model]
    results = [result for key in plan.keys if (result := result_of(answers, key))]
    return Replay(plan.model, plan.provider, answered, errors, sorted(models - {""}), results)


def _lines(
    workspace: Workspace, plan: Plan, requests: list[Question], cancelled: IsCancelled
) -> Generator[dict[str, Any], None, None]:
    if not requests:
        return
    hermes = launch.find_hermes()
    if not install.status(workspace.home).ready:
        install.install(workspace)
    with workspace.ledger() as ledger:
        job = {"provider": plan.provider, "model": plan.model, "schemas": catalog.tools(ledger)}
    with tempfile.TemporaryDirectory(prefix="warm-replay-") as folder:
        (file := Path(folder, "requests.json")).write_text(
            json.dumps(job | {"requests": [q.request for q in requests]})
        )
        words = launch.command(hermes, workspace.home, [REPLAY_COMMAND, str(file)])
        heard, last_words = 0, "no output"
        with closing(launch.run_reading(words, launch.home_variables(workspace.home), cancelled)) as output:
            for text in output:
                line = json.loads(text.removeprefix(REPLAY_COMMAND)) if text.startswith(f"{REPLAY_COMMAND} {{") else {}
                if "number" in line:
                    heard += 1
                    yield line
                last_words = line.get("fatal") or text.strip() or last_words
    if heard < len(requests) and not cancelled():
        raise WarmError(
            f"Hermes could not ask the model: {_cleaned(workspace, last_words, 300)}. Run `warm-tui doctor`."
        )


def _cleaned(workspace: Workspace, text: str, chars: int) -> str:
    cleaner = Cleaner()
    cleaner.know(workspace.secrets())
    return shorten(cleaner.text(encodable(text)[: 20 * chars], "the answer"), chars)


def _keep(workspace: Workspace, plan: Plan, asked: Question, line: dict[str, Any]) -> None:
    calls = [(str(tool), parse_arguments(str(arguments)) or {}) for tool, arguments in line["calls"]]
    said = "\n".join(f"{tool} {json.dumps(arguments, ensure_ascii=False)}" for tool, arguments in calls) or line["text"]
    said = _cleaned(workspace, said, ANSWER_CHARS)
    with workspace.ledger() as ledger, ledger.transaction():
        for each in (question for question in plan.questions if question.digest == asked.digest):
            outcome, about = each.judge(calls), (each.template, each.rule, each.digest)
            replays.keep(
                ledger,
                Answer(
                    each.key,
                    plan.model,
                    each.ref,
                    each.arm,
                    ledger.clock(),
                    *about,
                    outcome.name,
                    int(outcome.unsure),
                    said,
                ),
            )
