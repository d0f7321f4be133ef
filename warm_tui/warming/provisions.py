"""Choose a template and hand out its seed, or switch automatic choosing on and off."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from warm_tui.core.display import one_line
from warm_tui.core.errors import WarmError
from warm_tui.core.folders import absolute
from warm_tui.core.ledger import assignments
from warm_tui.core.ledger.catalog import Selection
from warm_tui.core.ledger.database import OPERATOR, Ledger
from warm_tui.core.notes import typed_request
from warm_tui.core.seeds import wire
from warm_tui.core.seeds.composing import in_seed
from warm_tui.core.seeds.fitting import fit
from warm_tui.core.seeds.lesson import Lesson
from warm_tui.core.seeds.seed import Seed
from warm_tui.core.sessions import selection
from warm_tui.core.sessions.selection import Wanted
from warm_tui.history.browser import Browser
from warm_tui.history.classify import Category, TaskType
from warm_tui.history.index.entries import Session
from warm_tui.history.query import one_of
from warm_tui.templates import stops
from warm_tui.templates.checks import refuse_if_withheld
from warm_tui.templates.cleaning.cleaner import clean_text
from warm_tui.templates.collection import publish, publish_seeds, store
from warm_tui.templates.locking import locked
from warm_tui.templates.model import Status, Template, parse_tags
from warm_tui.workspace import Workspace

MAX_HOLDOUT = 0.9
PREVIEWED = 20


@dataclass(frozen=True)
class Provision:
    """`templates` names all that the seed is made of, `template` is the most specific, and `reason` says why."""

    template: Template
    messages: list[wire.Message]
    reason: str
    templates: tuple[str, ...] = ()


def wanted(
    name: str = "", category: str = "", task_type: str = "", tags: str | tuple[str, ...] = (), hint: str = ""
) -> Wanted:
    return Wanted(
        name,
        one_of("category", category, tuple(Category)) if category else "",
        one_of("task type", task_type, tuple(TaskType)) if task_type else "",
        parse_tags(tags),
        clean_text(hint[: selection.HINT_CHARS]),
    )


def require_sendable(workspace: Workspace, template: Template) -> None:
    if template.status is not Status.ACTIVE:
        state = "a draft" if template.status is Status.DRAFT else "archived"
        raise WarmError(f"{template.name} is {state}, and only active templates are provisioned. Approve it first.")
    refuse_if_withheld(store(workspace).tidy(template))


def here() -> str:
    try:
        return os.getcwd()
    except OSError:
        return ""


def choose(workspace: Workspace, want: Wanted, alone: bool = False) -> Selection:
    """The pinned lessons in scope here go with a named template, unless it is wanted `alone`."""
    if want.name:
        require_sendable(workspace, template := store(workspace).load(want.name))
        want = want._replace(name=template.name)
    publish(workspace)
    with workspace.ledger(create=False) as ledger:
        chosen = selection.choose(ledger, want, here())
        return chosen if alone else selection.with_pinned(ledger, chosen, here()) or chosen


def record(workspace: Workspace, chosen: Selection, via: str, hint: str = "", ticket: str | None = None) -> int:
    with workspace.ledger() as ledger:
        return assignments.record(ledger, assignments.WARM, via, chosen, hint=one_line(hint), ticket=ticket)


def provision(workspace: Workspace, want: Wanted, form: str = "chat", via: str = "provision") -> Provision:
    if not store(workspace).files():
        choose(workspace, want)
    with locked(workspace.home):
        chosen = choose(workspace, want)
        with workspace.ledger() as ledger:
            seed, left_out = fit(chosen.seed)
            template = store(workspace).load(chosen.entry.template)
            assignments.update(
                ledger, record(workspace, chosen, via, want.hint), form=form, left_out="\n".join(left_out)
            )
    for line in left_out:
        workspace.tell(f"Left out {line}.")
    return Provision(template, wire.render(seed, form), chosen.reason, tuple(chosen.names))


def mode(workspace: Workspace) -> assignments.Mode:
    with workspace.ledger(create=False) as ledger:
        return assignments.mode(ledger)


def set_auto(workspace: Workspace, on: bool, holdout: float | None = None) -> assignments.Mode:
    if holdout is not None and not 0 <= holdout <= MAX_HOLDOUT:
        raise WarmError(
            f"The share of sessions that stay cold must be a fraction from 0 to {MAX_HOLDOUT}, such as 0.2."
        )
    with workspace.ledger() as ledger, ledger.transaction():
        before = assignments.mode(ledger)
        ledger.set("auto", on)
        ledger.set("holdout", before.holdout if holdout is None else holdout)
        ledger.log(OPERATOR, "auto", detail=str(now := assignments.mode(ledger)))
    publish(workspace)
    if before.auto and not on:
        stops.tell_of_ending(workspace, stops.every(workspace))
    return now


@dataclass(frozen=True)
class Preview:
    """What `auto` would give a session that opens with `message`, before the coin is tossed."""

    message: str
    templates: list[str]
    reason: str
    tokens: int


@contextmanager
def _as_the_files_are(workspace: Workspace) -> Iterator[Ledger]:
    """A copy of the ledger with the templates as they are now, so that nothing in the home changes."""
    with workspace.ledger(create=False) as stored, stored.scratch_copy() as ledger:
        publish_seeds(workspace, ledger)
        yield ledger


@dataclass(frozen=True)
class Told:
    """What a new local session in a folder gets under `auto`, beside a template that fits its first message.

    `seed` is None if it gets nothing. The `waiting` lessons are not in it, and wait for their sign or their check.
    """

    seed: Seed | None = None
    in_seed: Sequence[Lesson] = ()
    waiting: Sequence[Lesson] = ()
    left_out: Sequence[str] = ()
    templates: tuple[str, ...] = ()


def told_in(workspace: Workspace, folder: str | os.PathLike[str]) -> Told:
    """It records nothing."""
    with _as_the_files_are(workspace) as ledger:
        chosen = selection.for_session(ledger, "", lambda: absolute(folder))
    if chosen is None:
        return Told()
    seed, left_out = fit(chosen.seed)
    sent = in_seed(seed.lessons)
    return Told(seed, sent, [each for each in seed.lessons if each not in sent], left_out, tuple(chosen.names))


def preview(workspace: Workspace, openings: Iterable[tuple[str, str]]) -> list[Preview]:
    """Each opening is a first message and a folder. This goes by the templates as they are now, and records nothing."""
    found = []
    with _as_the_files_are(workspace) as ledger:
        for message, folder in openings:
            chosen = selection.for_session(ledger, typed_request(message), partial(str, folder))
            given = (
                (chosen.names, chosen.reason, chosen.seed.tokens)
                if chosen
                else ([], "no template is in scope or fits", 0)
            )
            found.append(Preview(one_line(message), *given))
    return found


def recent_openings(browser: Browser, sessions: Sequence[Session], folder: str = "") -> list[tuple[str, str]]:
    fresh = [session for session in browser.without_trials(sessions) if not session.info.lineage][:PREVIEWED]
    asked = ((request, session) for session, pairs in browser.scan(fresh) for request in pairs.requests[:1])
    return [(request, folder or session.info.cwd) for request, session in asked if request]
