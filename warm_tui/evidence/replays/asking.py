"""Put a replay's requests to the model, and keep each answer as it comes."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import takewhile

from warm_tui.core.cancelling import Cancelled
from warm_tui.core.display import plural
from warm_tui.core.errors import WarmError
from warm_tui.core.ledger import replays
from warm_tui.core.ledger.replays import Answer
from warm_tui.evidence.replays import planning
from warm_tui.evidence.replays.outcomes import Asked
from warm_tui.evidence.replays.planning import Question, Questions, Subject
from warm_tui.evidence.replays.results import LessonReplay, result_of
from warm_tui.hermes.calls import parse_arguments
from warm_tui.hermes.model import Answer as Reply
from warm_tui.hermes.model import Model, ProviderError, Route
from warm_tui.history.browser import Browser
from warm_tui.lessons.model.sending import Choices, Plan, Planner, Watcher
from warm_tui.templates.cleaning.cleaner import clean_excerpt, clean_text
from warm_tui.templates.model import too_deep
from warm_tui.templates.trimming import shorten
from warm_tui.workspace import Workspace

ERRORS_IN_A_ROW = 3
ANSWER_CHARS = 1000


@dataclass(frozen=True)
class Replay:
    """`requests` were answered in this run. `provider_errors` got an error, or an empty, cut-off or garbled reply.

    `answered_by` is what the provider called the model. `keys` name the lessons.
    """

    model: str
    provider: str
    requests: int
    provider_errors: int
    answered_by: list[str]
    results: list[LessonReplay]
    keys: list[str]


def planner(
    browser: Browser, subjects: Callable[[], Sequence[Subject]], points: int = planning.DEFAULT_POINTS
) -> Planner[Replay]:
    """Return what plans a replay of these lessons, at so many past turns each."""

    def plan(route: Route, choices: Choices, watcher: Watcher) -> Plan[Replay]:
        questions = planning.questions_for(browser, route, subjects(), choices, watcher, points)
        kept = f" {plural(questions.answered, 'answer')} from before will be used again." if questions.answered else ""
        about = f"They hold parts of past conversations, cleaned. No tool runs, and no session is stored.{kept}"
        return Plan(route, questions.requests, about, questions.left_out, partial(_send, browser.workspace, questions))

    return plan


def _send(workspace: Workspace, questions: Questions, model: Model, watcher: Watcher) -> Replay:
    """An error or a broken reply is no outcome: the next run asks that again."""
    requests, route, cancelled = questions.requests, model.route, watcher.cancelled
    answered, errors, in_a_row, models = 0, 0, 0, set()
    for question in takewhile(lambda _: not cancelled(), requests):
        try:
            reply = model.ask(question.request, cancelled)
        except Cancelled:
            break
        except ProviderError as error:
            errors, in_a_row = errors + 1, in_a_row + 1
            if in_a_row == min(ERRORS_IN_A_ROW, len(requests)):
                raise WarmError(
                    f"Stopped after {plural(in_a_row, 'request')} that got no answer"
                    f" ({clean_excerpt(str(error), workspace.secrets(), 300)}). Mend that, then replay again to resume."
                ) from error
        else:
            in_a_row = 0
            if (calls := _calls_in(reply)) is None:
                errors += 1
            else:
                answered += 1
                models.add(reply.model)
                asked = [each for each in questions.waiting if each.digest == question.digest]
                _keep(workspace, route, asked, calls, reply.text)
        watcher.on_progress(answered + errors, len(requests))
    with workspace.ledger(create=False) as ledger:
        answers = [answer for answer in replays.every(ledger) if answer.model == route.model]
    results = [result for key in questions.keys if (result := result_of(answers, key))]
    return Replay(route.model, route.provider, answered, errors, sorted(models - {""}), results, questions.keys)


def _calls_in(reply: Reply) -> list[Asked] | None:
    """None if the reply is empty, cut off or garbled, and so does not show what the model would do."""
    calls = []
    for tool, text in reply.calls:
        if not tool or (arguments := parse_arguments(text)) is None or too_deep(arguments):
            return None
        calls.append((tool, arguments))
    return calls if (calls or reply.text.strip()) and not reply.cut_off else None


def _keep(workspace: Workspace, route: Route, asked: list[Question], calls: list[Asked], text: str) -> None:
    said = "\n".join(f"{tool} {json.dumps(arguments, ensure_ascii=False)}" for tool, arguments in calls) or text
    said = shorten(clean_text(said[: 20 * ANSWER_CHARS], workspace.secrets()), ANSWER_CHARS)
    with workspace.ledger() as ledger, ledger.transaction():
        for each in asked:
            outcome = each.judge(calls)
            answer = Answer(
                lesson=each.key,
                model=route.model,
                ref=each.ref,
                arm=each.arm,
                at=ledger.clock(),
                template=each.template,
                rule=each.rule,
                request=each.digest,
                outcome=outcome.name,
                unsure=int(outcome.unsure),
                answer=said,
            )
            replays.keep(ledger, answer)
