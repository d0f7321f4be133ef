"""Make one change to a template, or take it back, and leave all that has been changed since."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import fields, replace
from typing import Any, TypeVar

from warm_tui.core.errors import WarmError
from warm_tui.templates.model import Example, Lesson, Template
from warm_tui.templates.steps import in_order

_Record = TypeVar("_Record", Template, Lesson, Example)
_APART = ("name", "revision", "created_at", "lessons", "examples")


def with_change(current: Template, old: Template, new: Template) -> Template:
    """`current` with the change that leads from `old` to `new`. If it has changed the same thing, that is an error."""
    if current.created_at != old.created_at:
        raise WarmError(f"{current.name} is now another template, so nothing was changed.")
    lessons = _items(*({each.id: each for each in t.lessons} for t in (current, old, new)))
    examples = _items(*(_by_call(t.examples) for t in (current, old, new)))
    return replace(_fields(current, old, new), lessons=tuple(lessons), examples=in_order(examples))


def _changed_since(what: str) -> WarmError:
    return WarmError(f"{what} has been changed again since, so it is left as it is. The revisions have both.")


def _fields(current: _Record, old: _Record, new: _Record) -> _Record:
    changes = {}
    for name in (each.name for each in fields(current) if each.name not in _APART):
        now, before, after = (getattr(each, name) for each in (current, old, new))
        if before != after:
            if now not in (before, after):
                raise _changed_since(f"The {name.replace('_', ' ')}")
            changes[name] = after
    return replace(current, **changes)


def _by_call(examples: Iterable[Example]) -> dict[Hashable, Example]:
    seen: Counter[str] = Counter()
    found: dict[Hashable, Example] = {}
    for example in examples:
        seen[call := f"{example.source} {example.tool} {example.arguments}"] += 1
        found[call, seen[call]] = example
    return found


def _items(current: dict[Any, _Record], old: dict[Any, _Record], new: dict[Any, _Record]) -> list[_Record]:
    merged = dict(current)
    for key in old.keys() & current.keys():
        if key in new:
            merged[key] = _fields(current[key], old[key], new[key])
        elif merged.pop(key) != old[key]:
            raise _changed_since(f"That {type(old[key]).__name__.lower()}")
    order = list(merged)
    common = [key for key in order if key in old and key in new]
    if common == [key for key in old if key in common]:
        wanted = (key for key in new if key in common)
        order = [next(wanted) if key in common else key for key in order]
    place = 0
    for key, item in new.items():
        if key not in old and key not in merged:
            merged[key] = item
            order.insert(place, key)
        if key in merged:
            place = order.index(key) + 1
    return [merged[key] for key in order]
