"""Examples of several steps: picks that followed one another under one request."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

from warm_tui.core.errors import WarmError
from warm_tui.templates.intents import describe, intent_of_run
from warm_tui.templates.model import Example


def _place(ref: str) -> list[int]:
    return [int(part) for part in ref.rsplit(":", 2)[1:] if part.isdecimal() and len(part) < 20]


def can_follow(before: Example, after: Example) -> bool:
    one_request = bool(after.session_id) and (before.session_id, before.request) == (after.session_id, after.request)
    return one_request and _place(before.source) < _place(after.source)


def _skips_work(before: Example, after: Example) -> bool:
    return bool(after.work_before) and _place(after.work_before_source) > _place(before.source)


def _has_the_request(example: Example) -> bool:
    return example.intent_as_typed and example.intent == intent_of_run(example.request)


def _leads(examples: Sequence[Example], at: int) -> bool:
    return not examples[at].follows and at + 1 < len(examples) and examples[at + 1].follows


def _with_request(example: Example) -> Example:
    """The user's real request is the intent of a run, unless the operator has written one."""
    request = "" if example.intent_as_typed else intent_of_run(example.request)
    return replace(example, intent=request, intent_as_typed=True) if request else example


def toggled(examples: Sequence[Example], at: int) -> tuple[Example, ...]:
    """With that example made a further step of the one before it, or one of its own again."""
    changed = list(examples)
    if not changed[at].follows and not (at and can_follow(changed[at - 1], changed[at])):
        raise WarmError("Only a call that came after the one above it, under the same request, can be its next step.")
    changed[at] = replace(changed[at], follows=not changed[at].follows)
    if at and _leads(changed, at - 1):
        changed[at - 1] = _with_request(changed[at - 1])
    return in_order(changed)


def joined(examples: Sequence[Example]) -> tuple[Example, ...]:
    """With every example that can be made a further step, and each run under its real request."""
    chained = [
        replace(each, follows=bool(at) and can_follow(examples[at - 1], each)) for at, each in enumerate(examples)
    ]
    return in_order([_with_request(each) if _leads(chained, at) else each for at, each in enumerate(chained)])


def joined_where_unbroken(examples: Sequence[Example]) -> tuple[Example, ...]:
    """For calls that were chosen one by one, which need not add up to what the user asked for."""
    return tuple(
        replace(
            each, follows=bool(at) and can_follow(examples[at - 1], each) and not _skips_work(examples[at - 1], each)
        )
        for at, each in enumerate(examples)
    )


def without(examples: Sequence[Example], dropped: Container[int]) -> tuple[Example, ...]:
    """Less those positions. A run that loses its first step keeps its intent."""
    changed = list(examples)
    for at, each in enumerate(changed):
        if at in dropped and _leads(changed, at):
            handed_on = replace(changed[at + 1], intent=each.intent, intent_as_typed=True)
            changed[at + 1] = replace(handed_on if each.intent_as_typed else changed[at + 1], follows=False)
    return in_order([each for at, each in enumerate(changed) if at not in dropped])


def in_order(examples: Sequence[Example]) -> tuple[Example, ...]:
    """After a move or a drop: a step that no longer comes after its own stands alone, and asks only for itself."""
    placed = [
        replace(each, follows=False)
        if each.follows and each.source and not (at and can_follow(examples[at - 1], each))
        else each
        for at, each in enumerate(examples)
    ]
    return tuple(
        replace(each, intent=describe(each.tool, each.arguments), intent_as_typed=False)
        if _has_the_request(each) and not _leads(placed, at)
        else each
        for at, each in enumerate(placed)
    )


def gaps(examples: Sequence[Example]) -> Iterator[tuple[int, str]]:
    """Where a run leaves out a call that changed something: a step's position, and what to say of it."""
    is_asked_for = False
    for at, each in enumerate(examples):
        if not each.follows:
            is_asked_for = _leads(examples, at) and _has_the_request(each)
        if _skips_work(examples[at - 1], each) if at and each.follows else is_asked_for and each.work_before:
            yield at, f"`{each.work_before}` ran before it and is left out, so the run may not make sense"
        is_last = at + 1 == len(examples) or not examples[at + 1].follows
        if is_asked_for and is_last and each.work_after:
            yield at, f"`{each.work_after}` came after it and is left out, so the run may not do what was asked"


def request_for(steps: Sequence[Example]) -> str:
    """The user's turn before several steps, which must ask for them all."""
    first, *rest = (step.intent.rstrip(".") for step in steps)
    if not rest or steps[0].intent_as_typed:
        return steps[0].intent
    return ", then ".join([first, *(each[:1].lower() + each[1:] for each in rest)]) + "."
