"""Put a replay's requests to the model, and keep each answer as it comes."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile

from warm_tui.core.display import encodable, plural
from warm_tui.core.errors import WarmError
from warm_tui.core.ledger import replays
from warm_tui.core.ledger.replays import Answer
from warm_tui.evidence.replays.outcomes import Asked
from warm_tui.evidence.replays.planning import Plan, Question
from warm_tui.evidence.replays.results import LessonReplay, result_of
from warm_tui.hermes.calls import parse_arguments
from warm_tui.hermes.model import Answer as Reply
from warm_tui.hermes.model import Model, ProviderError, Stopped
from warm_tui.history.cancelling import IsCancelled, never
from warm_tui.templates.cleaning.cleaner import Cleaner
from warm_tui.templates.model import too_deep
from warm_tui.templates.trimming import shorten
from warm_tui.warming.asking import what_it_installs
from warm_tui.workspace import Workspace

ERRORS_IN_A_ROW = 3
ANSWER_CHARS = 1000


@dataclass(frozen=True)
class Replay:
    """`requests` were answered in this run. `provider_errors` got an error, or an empty, cut-off or garbled reply.

    `answered_by` is what the provider called the model.
    """

    model: str
    provider: str
    requests: int
    provider_errors: int
    answered_by: list[str]
    results: list[LessonReplay]


def announcement(workspace: Workspace, model: Model, plan: Plan) -> str:
    return f"{plan}{what_it_installs(workspace, model)}"


def run(
    workspace: Workspace,
    model: Model,
    plan: Plan,
    on_progress: Callable[[int, int], object] = lambda *_: None,
    cancelled: IsCancelled = never,
) -> Replay:
    """The model must be connected. An error or a broken reply is no outcome: the next run asks that again."""
    requests = list(plan.requests.values())
    answered, errors, in_a_row, models = 0, 0, 0, set()
    for question in takewhile(lambda _: not cancelled(), requests):
        try:
            reply = model.ask(question.request, cancelled)
        except Stopped:
            break
        except ProviderError as error:
            errors, in_a_row = errors + 1, in_a_row + 1
            if in_a_row == min(ERRORS_IN_A_ROW, len(requests)):
                raise WarmError(
                    f"Stopped after {plural(in_a_row, 'request')} that got no answer"
                    f" ({_cleaned(workspace, str(error), 300)}). Mend that, then replay again to resume."
                ) from error
        else:
            in_a_row = 0
            if (calls := _calls_in(reply)) is None:
                errors += 1
            else:
                answered += 1
                models.add(reply.model)
                _keep(workspace, plan, question, calls, reply.text)
        on_progress(answered + errors, len(requests))
    with workspace.ledger(create=False) as ledger:
        answers = [answer for answer in replays.every(ledger) if answer.model == plan.route.model]
    results = [result for key in plan.keys if (result := result_of(answers, key))]
    return Replay(plan.route.model, plan.route.provider, answered, errors, sorted(models - {""}), results)


def _calls_in(reply: Reply) -> list[Asked] | None:
    """None if the reply is empty, cut off or garbled, and so does not show what the model would do."""
    calls = []
    for tool, text in reply.calls:
        if not tool or (arguments := parse_arguments(text)) is None or too_deep(arguments):
            return None
        calls.append((tool, arguments))
    return calls if (calls or reply.text.strip()) and not reply.cut_off else None


def _cleaned(workspace: Workspace, text: str, chars: int) -> str:
    cleaner = Cleaner()
    cleaner.know(workspace.secrets())
    return shorten(cleaner.text(encodable(text)[: 20 * chars], "the answer"), chars)


def _keep(workspace: Workspace, plan: Plan, asked: Question, calls: list[Asked], text: str) -> None:
    said = "\n".join(f"{tool} {json.dumps(arguments, ensure_ascii=False)}" for tool, arguments in calls) or text
    said = _cleaned(workspace, said, ANSWER_CHARS)
    with workspace.ledger() as ledger, ledger.transaction():
        for each in (question for question in plan.questions if question.digest == asked.digest):
            outcome, about = each.judge(calls), (each.template, each.rule, each.digest)
            replays.keep(
                ledger,
                Answer(
                    each.key,
                    plan.route.model,
                    each.ref,
                    each.arm,
                    ledger.clock(),
                    *about,
                    outcome.name,
                    int(outcome.unsure),
                    said,
                ),
            )
