"""The dialogs that change one example, in the tray or in a template. `accept` runs in a worker, and `then` after it."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from warm_tui.core.display import one_line
from warm_tui.core.errors import WarmError
from warm_tui.templates.examples import UNTRIMMED, tidy
from warm_tui.templates.model import Example
from warm_tui.tui.dialogs.base import Then
from warm_tui.tui.dialogs.choice import Choice
from warm_tui.tui.dialogs.form import Form, Text
from warm_tui.views.lines import plain

SHORTEST_RESULT = 20


def intent_form(example: Example, accept: Callable[[Example], object], then: Then) -> Form:
    def submit(intent: str) -> object:
        return accept(tidy(replace(example, intent=intent, intent_as_typed=bool(intent)), UNTRIMMED))

    note = plain("The user's turn before this call: one line that asks for it, and for any steps that follow.", "dim")
    return Form(
        "Edit the intent",
        {"Intent": Text(example.intent, "Empty gives a plain description")},
        submit,
        [note],
        then=then,
    )


def trim_form(example: Example, accept: Callable[[Example], object], then: Then) -> Form:
    def submit(chars: str) -> object:
        if not (chars.isdecimal() and len(chars) < 7 and int(chars) >= SHORTEST_RESULT):
            raise WarmError(f"Give a number of characters, {SHORTEST_RESULT} or more.")
        return accept(tidy(example, int(chars)))

    note = plain(f"The result has {len(example.result):,} characters. JSON stays valid.", "dim")
    fields = {"Characters": Text(str(max(SHORTEST_RESULT, len(example.result) // 2)))}
    return Form("Trim the result", fields, submit, [note], then=then)


def original_choice(values: Mapping[str, str], keep: Callable[[str], object], then: Then) -> Choice:
    """`values` has each original with the note on it."""
    if not values:
        raise WarmError("Nothing here is suspected, and nothing was replaced in a pair that the history still has.")
    options = [[(one_line(value, 32), "strong"), (f"  {note}", "dim")] for value, note in values.items()]
    return Choice("Keep a value as it was, and send it", options, lambda at: keep(list(values)[at]), then=then)
