"""A check: the record that says which calls break a rule."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import Any

from ..display import one_line
from ..errors import WarmError


class Kind(StrEnum):
    COMMAND = "command"
    FILE = "file"
    ORDER = "order"


@dataclass(frozen=True)
class Check:
    """Which calls break a rule. Each field is the option of `lessons add` with that name, `excepting` being --except.

    It is false if no call can break it. With `use` alone it only names the right way.
    """

    avoid: tuple[str, ...] = ()
    use: tuple[str, ...] = ()
    on_branch: tuple[str, ...] = ()
    editing: tuple[str, ...] = ()
    adding: tuple[str, ...] = ()
    reading: tuple[str, ...] = ()
    excepting: tuple[str, ...] = ()
    require: tuple[str, ...] = ()
    before: str = ""
    before_finishing: bool = False
    after_editing: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return self.kind is not None

    def __str__(self) -> str:
        """Words that follow "broken by"."""
        if self.kind is Kind.COMMAND:
            parts = [_listed(self.avoid), _listed(self.on_branch, "on"), _listed(self.use, "unless it has")]
        elif self.kind is Kind.FILE:
            editing = f"{_listed(self.adding, 'adding')} to" if self.adding else "editing"
            acts = filter(None, [_listed(self.editing, editing), _listed(self.reading, "reading")])
            parts = [", or ".join(acts), _listed(self.excepting, "except")]
        elif self.kind is Kind.ORDER:
            when = "ending a turn" if self.before_finishing else f"`{self.before}`"
            steps = " and ".join(_listed(alternatives(each)) for each in self.require)
            parts = [when, f"without {steps}", _listed(self.after_editing, "since the last edit to") or "first"]
        else:
            parts = []
        return " ".join(filter(None, parts))

    @property
    def kind(self) -> Kind | None:
        if self.require:
            return Kind.ORDER
        return Kind.FILE if self.editing or self.reading else Kind.COMMAND if self.avoid else None

    @property
    def texts(self) -> list[str]:
        """All that the operator wrote in it."""
        values = (value for value in self.data().values() if value is not True)
        return [text for value in values for text in ([value] if isinstance(value, str) else value)]

    def data(self) -> dict[str, Any]:
        """Return its JSON, with the options that are given."""
        given = {key: value for key, name in KEYS.items() if (value := getattr(self, name))}
        return {key: list(value) if isinstance(value, tuple) else value for key, value in given.items()}

    @classmethod
    def from_data(cls, data: Mapping[str, Any] | None) -> "Check":
        """Read its JSON, in which one text stands for a list of one. Raises WarmError for what is not a check's."""
        if not isinstance(data, Mapping | None):
            raise WarmError('A check must be an object, such as {"avoid": ["git push main"]}.')
        given: dict[str, Any] = {}
        for key, value in (data or {}).items():
            if key not in KEYS:
                raise WarmError(f"A check has no key '{one_line(str(key), 40)}'. Its keys are {', '.join(KEYS)}.")
            if value:
                given[KEYS[key]] = _value_for(key, value)
        return cls(**given)


# The keys of a check's JSON, each with its field.
KEYS = {each.name.replace("excepting", "except"): each.name for each in fields(Check)}


def alternatives(required: str) -> tuple[str, ...]:
    """Return the calls of which one will do, as `make test or go test` names two."""
    return tuple(each.strip().strip("`") for each in required.split(" or "))


def _value_for(key: str, value: Any) -> Any:
    texts = [value] if isinstance(value, str) else value
    if key == "before_finishing":
        if value is not True:
            raise WarmError("A check's before_finishing must be true or false.")
        return True
    if not isinstance(texts, list | tuple) or not all(isinstance(text, str) for text in texts):
        raise WarmError(f"A check's {key} must be {'a text' if key == 'before' else 'a list of texts'}.")
    if key != "before":
        return tuple(text for text in texts if text.strip())
    if len(texts) > 1:
        raise WarmError("A check takes one call as its before. Write a lesson for each.")
    return texts[0]


def _listed(texts: tuple[str, ...], lead: str = "") -> str:
    return f"{lead} {' or '.join(f'`{text}`' for text in texts)}".strip() if texts else ""
