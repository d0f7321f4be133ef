"""Examples of several steps: picks that followed one another under one request."""

from collections.abc import Sequence
from dataclasses import replace

from warm_tui.core.errors import WarmError
from warm_tui.templates.model import Example


def _place(example: Example) -> list[int]:
    return [int(part) for part in example.source.rsplit(":", 2)[1:] if part.isdecimal()]


def can_follow(before: Example, after: Example) -> bool:
    one_request = bool(after.session_id) and (before.session_id, before.request) == (after.session_id, after.request)
    return one_request and _place(before) < _place(after)


def toggled(examples: Sequence[Example], at: int) -> tuple[Example, ...]:
    """With that example made a further step of the one before it, or one of its own again."""
    changed = list(examples)
    if not changed[at].follows and not (at and can_follow(changed[at - 1], changed[at])):
        raise WarmError("Only a call that came after the one above it, under the same request, can be its next step.")
    changed[at] = replace(changed[at], follows=not changed[at].follows)
    return tuple(changed)


def joined(examples: Sequence[Example]) -> tuple[Example, ...]:
    """With every example that can be made a further step."""
    return tuple(
        replace(each, follows=bool(at) and can_follow(examples[at - 1], each)) for at, each in enumerate(examples)
    )


def in_order(examples: Sequence[Example]) -> tuple[Example, ...]:
    """After a move or a drop: a step that no longer comes after its own stands alone."""
    return tuple(
        replace(each, follows=False)
        if each.follows and each.source and not (at and can_follow(examples[at - 1], each))
        else each
        for at, each in enumerate(examples)
    )


def request_for(steps: Sequence[Example]) -> str:
    """The user's turn before several steps, which must ask for them all."""
    first, *rest = (step.intent.rstrip(".") for step in steps)
    if not rest:
        return steps[0].intent
    return ", then ".join([first, *(each[:1].lower() + each[1:] for each in rest)]) + "."
