"""The dialogs that change one example, in the tray or in a template. `accept` runs in a worker, and `then` after it."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from warm_tui.core.display import one_line
from warm_tui.core.errors import WarmError
from warm_tui.templates.examples import UNTRIMMED, tidy
from warm_tui.templates.model import Example
from warm_tui.templates.rendering import tokens_of
from warm_tui.tui.dialogs.base import Then
from warm_tui.tui.dialogs.choice import Choice
from warm_tui.tui.dialogs.form import Form, Text
from warm_tui.views.lines import BLANK, Line, paragraph, plain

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


class TrimForm(Form):
    """Shows the result as it would be sent."""

    def __init__(self, example: Example, accept: Callable[[Example], object], then: Then) -> None:
        self._example = example
        fields = {"Characters": Text(str(max(SHORTEST_RESULT, len(example.result) // 2)))}
        super().__init__("Trim the result", fields, lambda chars: accept(self._trimmed(chars)), [BLANK], then=then)
        self.add_class("-trim")

    def _trimmed(self, chars: str) -> Example:
        if not (chars.isdecimal() and len(chars) < 7 and int(chars) >= SHORTEST_RESULT):
            raise WarmError(f"Give a number of characters, {SHORTEST_RESULT} or more.")
        return tidy(self._example, int(chars))

    def on_input_changed(self) -> None:
        (chars,), before = self.values, self._example

        def preview(_: object) -> list[Line]:
            after = self._trimmed(chars)
            sizes = f"{len(after.result):,} of {len(before.result):,} characters"
            cost = f"~{tokens_of(after):,} tokens, from ~{tokens_of(before):,}"
            return [plain(f"{sizes}; {cost}", "dim"), *paragraph(after.result)]

        if notes := self.notes:
            self.work("preview", preview, notes.show, lambda error: notes.show([plain(str(error), "dim")]))


def original_choice(values: Mapping[str, str], keep: Callable[[str], object], then: Then) -> Choice:
    """`values` has each original with the note on it."""
    if not values:
        raise WarmError("Nothing here is suspected, and nothing was replaced in a pair that the history still has.")
    options = [[(one_line(value, 32), "strong"), (f"  {note}", "dim")] for value, note in values.items()]
    return Choice("Keep a value as it was, and send it", options, lambda at: keep(list(values)[at]), then=then)
