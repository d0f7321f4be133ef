"""Ask a model for a JSON array, and find that in whatever it answers."""

import json
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from warm_tui.core.errors import WarmError
from warm_tui.hermes import model as models
from warm_tui.history.cancelling import IsCancelled
from warm_tui.lessons.model.sending import Request, Watcher
from warm_tui.templates.cleaning.cleaner import clean_excerpt
from warm_tui.workspace import Workspace

BRACKETS_TRIED = 40
_AGAIN = "Your last answer was not a JSON array. Give the array alone, with no other words, and [] if there is no rule."

Items = list[dict[str, Any]]
Asked = TypeVar("Asked", bound=Request)


def ask_each(
    workspace: Workspace,
    model: models.Model,
    requests: Sequence[Asked],
    key: str,
    keep: Callable[[Asked, Items], object],
    watcher: Watcher,
) -> int:
    """Give `keep` the objects of each answer as it comes, and return how many requests were answered.

    The array is known by an object that has `key`. An answer without one is asked for once more.
    """
    for answered, request in enumerate(requests):
        watcher.on_progress(answered, len(requests))
        try:
            items = _ask(workspace, model, request.text, key, watcher.cancelled)
        except models.Stopped:
            return answered
        except WarmError as error:
            so_far = f" What came of the {answered:,} answered before it is kept." if answered else ""
            raise WarmError(f"{error}{so_far} Ask again to go on from there.") from error
        keep(request, items)
    watcher.on_progress(len(requests), len(requests))
    return len(requests)


def _ask(workspace: Workspace, model: models.Model, request: str, key: str, cancelled: IsCancelled) -> Items:
    for text in (request, f"{request}\n{_AGAIN}\n"):
        if cancelled():
            raise models.Stopped
        try:
            answer = model.ask(models.Request([{"role": "user", "content": text}]), cancelled)
        except models.ProviderError as error:
            said = clean_excerpt(str(error), workspace.secrets(), 300).rstrip(".")
            raise WarmError(f"A request got no answer: {said}.") from error
        if (items := array_in(answer.text, key)) is not None:
            return items
    what = "was cut off" if answer.cut_off else f"began “{clean_excerpt(answer.text, workspace.secrets(), 80)}”"
    raise WarmError(
        f"Twice the answer was not a JSON array of rules. The second {what if answer.text else 'was empty'}."
    )


def array_in(answer: str, key: str) -> Items | None:
    """Return the array's objects, or None if there is no array. Words, a code fence or thinking may stand around it."""
    text, start = answer.rpartition("</think>")[2], -1
    for tried in range(BRACKETS_TRIED):
        if (start := text.find("[", start + 1)) < 0:
            break
        try:
            items, _ = json.JSONDecoder(strict=False).raw_decode(text, start)
        except (ValueError, RecursionError):
            continue
        # An empty array after another bracket is a piece of one that was cut off.
        if any(isinstance(item, dict) and key in item for item in items) or (not items and not tried):
            return [item for item in items if isinstance(item, dict)]
    return None
