"""Ask a model for a JSON array, and find that in whatever it answers."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from warm_tui.core.cancelling import Cancelled, IsCancelled
from warm_tui.core.display import plural
from warm_tui.core.errors import WarmError
from warm_tui.hermes import model as models
from warm_tui.hermes.content import DECODER
from warm_tui.lessons.model.sending import Request, Watcher
from warm_tui.templates.cleaning.cleaner import clean_excerpt
from warm_tui.workspace import Workspace

BRACKETS_TRIED = 200
_THINKING = r"(?:think(?:ing)?|thoughts?|reasoning(?:_scratchpad)?|reflection|analysis|scratchpad)"
_END_OF_THINKING = re.compile(rf"[<\[]/{_THINKING}[>\]]|<\|channel\|>final|<channel\|>", re.IGNORECASE)
_START_OF_THINKING = re.compile(rf"\s*[<\[]{_THINKING}[>\]]", re.IGNORECASE)
_OPENING = re.compile(r"\[\s*(?=\{)")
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
    in_part: bool = False,
) -> int:
    """Give `keep` the objects of each answer as it comes, and return how many requests were answered.

    The array is known by an object that has `key`. An answer without one is asked for once more. So is one that was
    cut off, unless its first objects are of use `in_part`.
    """
    for answered, request in enumerate(requests):
        watcher.on_progress(answered, len(requests))
        try:
            items = _ask(workspace, model, request.text, key, in_part, watcher.cancelled)
        except Cancelled:
            return answered
        except WarmError as error:
            so_far = f" What came of the {answered:,} answered before it is kept." if answered else ""
            raise WarmError(f"{error}{so_far} Ask again to go on from there.") from error
        keep(request, items)
    watcher.on_progress(len(requests), len(requests))
    return len(requests)


def _ask(
    workspace: Workspace, model: models.Model, request: str, key: str, in_part: bool, cancelled: IsCancelled
) -> Items:
    for text in (request, f"{request}\n{_AGAIN}\n"):
        if cancelled():
            raise Cancelled
        try:
            answer = model.ask(models.Request([{"role": "user", "content": text}]), cancelled)
        except models.ProviderError as error:
            said = clean_excerpt(str(error), workspace.secrets(), 300).rstrip(".")
            raise WarmError(f"A request got no answer: {said}.") from error
        items, is_whole = _array_in(answer.text, key)
        if items and in_part and not is_whole:
            workspace.tell(f"An answer broke off after {plural(len(items), 'rule')}. Ask afresh for any others.")
        if is_whole or (items and in_part):
            return items
    is_cut_off = answer.cut_off or items
    what = "was cut off" if is_cut_off else f"began “{clean_excerpt(answer.text, workspace.secrets(), 80)}”"
    raise WarmError(
        f"Twice the answer was not a JSON array of rules. The second {what if answer.text else 'was empty'}."
    )


def _array_in(answer: str, key: str) -> tuple[Items, bool]:
    """Return the objects of the answer's last array, and whether that is whole. Words may stand around it."""
    text = _END_OF_THINKING.split(answer)[-1]
    if _START_OF_THINKING.match(text):  # It never came to an answer.
        return [], False
    found: tuple[Items, bool] = [], bool(re.match(r"[^\[]*\[\s*\]", text))
    position = 0
    for _ in range(BRACKETS_TRIED):
        if not (opening := _OPENING.search(text, position)):
            break
        items, position = _objects_at(text, opening.end())
        # A model may echo the form that it was asked for.
        if any(item.get(key, "...") != "..." for item in items):
            found = items, text.startswith("]", position)
        else:
            position = opening.end()
    return found


def _objects_at(text: str, position: int) -> tuple[Items, int]:
    """Return the objects that follow one another there, and where they end."""
    items = []
    with suppress(ValueError, RecursionError):
        while not text.startswith("]", position):
            item, end = DECODER.raw_decode(text, position)
            items += [item] if isinstance(item, dict) else []
            position = len(text) - len(text[end:].lstrip(", \t\r\n"))
    return items, position
