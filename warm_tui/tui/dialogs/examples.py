"""The forms that change one example, in the tray or in a template."""

from collections.abc import Callable
from dataclasses import replace

from warm_tui.core.errors import WarmError
from warm_tui.templates.examples import tidy
from warm_tui.templates.model import Example
from warm_tui.tui.dialogs.form import Form
from warm_tui.views.lines import plain

SHORTEST_RESULT = 20


def intent_form(example: Example, result_chars: int, accept: Callable[[Example], object]) -> Form:
    def submit(intent: str) -> None:
        accept(tidy(replace(example, intent=intent), result_chars))

    note = plain("The user's turn before this call: one line that asks for just this step.", "dim")
    return Form("Edit the intent", {"Intent": (example.intent, "Empty gives a plain description")}, submit, [note])


def trim_form(example: Example, accept: Callable[[Example], object]) -> Form:
    def submit(chars: str) -> None:
        if not (chars.isdecimal() and len(chars) < 7 and int(chars) >= SHORTEST_RESULT):
            raise WarmError(f"Give a number of characters, {SHORTEST_RESULT} or more.")
        accept(tidy(example, int(chars)))

    note = plain(f"The result has {len(example.result):,} characters. JSON stays valid.", "dim")
    return Form(
        "Trim the result", {"Characters": (str(max(SHORTEST_RESULT, len(example.result) // 2)), "")}, submit, [note]
    )
