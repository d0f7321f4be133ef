"""The fields in which a check of any kind is written."""

import re
from collections.abc import Iterator

from textual import events
from textual.containers import Horizontal, Vertical

from warm_tui.core.checks.check import Check, Kind
from warm_tui.core.errors import WarmError
from warm_tui.tui.dialogs.base import literal
from warm_tui.tui.widgets.field import Field
from warm_tui.tui.widgets.toggles import Radio
from warm_tui.views.checks import LABELS

_KINDS = {Kind.COMMAND: "a command", Kind.FILE: "files", Kind.ORDER: "the order of steps"}
# Each kind's options, by their JSON keys, with what an empty field says.
_HINTS = {
    Kind.COMMAND: {
        "avoid": "Words of the wrong call: git push main; git push master",
        "use": "Words of a call to let through all the same",
        "on_branch": "Any branch",
    },
    Kind.FILE: {
        "editing": "Files not to change: gen/; *.lock",
        "adding": "Any change, or only one that adds this text",
        "reading": "Files not to read: .env",
        "except": "Files to leave out: .env.example",
    },
    Kind.ORDER: {
        "require": "What must be run first: make lint; make test or go test",
        "before": "The end of a turn, or a call: git commit",
        "after_editing": "Once a session, or again after an edit to: *.go",
    },
}
# One text of several. What stands in quotes or brackets is kept together, as is a comma within a word.
_WORDS = re.compile(r"""(?:"[^"]*"|'[^']*'|`[^`]*`|\{[^}]*\}|,(?! )|[^;,])+""")
_NAME = re.compile(r"(?:\{[^}]*\}|[^;,])+")


def _texts(key: str, typed: str) -> list[str]:
    if key == "adding":  # Code has commas of its own, and may end on a semicolon.
        return typed.split("; ")
    found = (_WORDS if key in ("avoid", "use", "require", "before") else _NAME).findall(typed)
    return [text.strip() for text in found if text.strip()]


def in_field_names(error: WarmError) -> WarmError:
    """Return the error with each option of the command line called as its field is."""
    names = {f"--{key.replace('_', '-')}": label for key, label in LABELS.items()}
    return WarmError(re.sub(r"(?<![\w`'])--[a-z-]+", lambda found: names.get(found[0], found[0]), str(error)))


class CheckFields(Vertical):
    """Only the chosen kind's fields show and count. The others keep what was typed in them."""

    def __init__(self, check: Check) -> None:
        super().__init__()
        self._given = check.data()
        self._kind = Radio(list(_KINDS.values()), list(_KINDS).index(check.kind or Kind.COMMAND))
        self._fields = {key: Field(self._as_text(key), hint) for own in _HINTS.values() for key, hint in own.items()}
        self._rows = {
            key: Horizontal(literal(LABELS[key], "label"), field, classes="row") for key, field in self._fields.items()
        }
        for field in self._fields.values():
            field.select_on_focus = False
        self._show_rows()

    def compose(self) -> Iterator[Horizontal]:
        yield Horizontal(literal("Check", "label"), self._kind, classes="row")
        yield from self._rows.values()

    def on_radio_changed(self) -> None:
        self._show_rows()

    def on_key(self, event: events.Key) -> None:
        """What is typed on the choice of kinds is meant for the field below it."""
        if self._kind.has_focus and event.is_printable and event.character:
            event.stop()
            self.screen.set_focus(field := self._fields[self._keys[0]])
            field.insert_text_at_cursor(event.character)

    def _as_text(self, key: str) -> str:
        value = self._given.get(key, "")
        return value if isinstance(value, str) else "; ".join(value)

    @property
    def _keys(self) -> list[str]:
        return list(_HINTS[list(_KINDS)[self._kind.chosen]])

    def _show_rows(self) -> None:
        for key, row in self._rows.items():
            row.display = key in self._keys

    @property
    def typed(self) -> tuple[object, ...]:
        return tuple(field.value for field in self._fields.values())

    @property
    def check(self) -> Check:
        """Raises WarmError if the fields give no check. One that is untouched keeps its texts, whatever they hold."""
        data: dict[str, object] = {}
        for key in self._keys:
            text = self._fields[key].value
            data[key] = self._given.get(key) if text == self._as_text(key) else _texts(key, text)
        return Check.from_data(data | {"before_finishing": bool(data.get("require")) and not data.get("before")})
