"""Make and store templates, and hand out their seeds."""

from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import replace

from warm_tui.core.ledger import assignments, catalog
from warm_tui.core.seeds import wire
from warm_tui.core.seeds.fitting import fit
from warm_tui.core.seeds.wire import Message
from warm_tui.curating import mining
from warm_tui.evidence import stats
from warm_tui.evidence.stats import Stats
from warm_tui.history.browser import Browser
from warm_tui.history.classify import Category
from warm_tui.library.arguments import (
    Messages,
    checked_filters,
    checked_messages,
    checked_template,
    checked_text,
    opened_history,
)
from warm_tui.templates import collection, reviewing
from warm_tui.templates.checks import refuse_if_withheld
from warm_tui.templates.examples import tidy_template
from warm_tui.templates.model import Status, Template, check_name, parse_tags
from warm_tui.templates.rendering import entry_of, seed_of_template
from warm_tui.thresholds import DEFAULTS
from warm_tui.warming import provisions
from warm_tui.warming.provisions import Provision
from warm_tui.workspace import PathLike, Workspace


def build_from_session_db(
    name: str,
    description: str = "",
    db: PathLike | None = None,
    min_messages: int = mining.MIN_MESSAGES,
    max_sessions: int = mining.MAX_SESSIONS,
    source: str | None = None,
    tags: Iterable[str] = (),
    *,
    home: PathLike | None = None,
) -> Template:
    """A template mined from the best sessions of a state.db or an export. `save_template` stores it."""
    name, description = check_name(checked_text(name, "name")), checked_text(description, "description")
    with opened_history(home, db) as browser:
        template = mining.build(browser, name, "", min_messages, max_sessions, source, purpose=description)
    return tidy_template(
        replace(template, description=description, tags=parse_tags(tags or ())),
        browser.workspace.thresholds.result_chars,
    )


def list_templates(
    category: str = "", task_type: str = "", tags: Iterable[str] = (), *, home: PathLike | None = None
) -> list[Template]:
    """Active templates best first, then drafts and archived ones. A broken file is passed over with a warning."""
    workspace = Workspace.open(home)
    listed, broken = collection.listing(workspace, checked_filters("", category, task_type, tags))
    for each in broken:
        workspace.tell(each.problem)
    return [collection.store(workspace).load(item.name) for item in listed]


def load_template(name: str, *, home: PathLike | None = None) -> Template:
    """Failing that name, the best active template of the category so named."""
    store, name = collection.store(Workspace.open(home)), checked_text(name, "name")
    if not store.has(name) and name.lower() in tuple(Category):
        for template in list_templates(name, home=home):
            if template.status is Status.ACTIVE:
                return template
    return store.load(name)


def save_template(template: Template, *, home: PathLike | None = None) -> Template:
    """Returns the template as stored: cleaned, and with its new revision. Make the next edit on that."""
    return collection.save(Workspace.open(home), checked_template(template))


def delete_template(name: str, *, home: PathLike | None = None) -> None:
    """`warm-tui templates restore` undoes it."""
    reviewing.delete(Workspace.open(home), checked_text(name, "name"))


def build_warm_conversation(template: Template, max_examples: int = 20) -> list[Message]:
    """The template's seed. This is not recorded as a provision."""
    template = replace(checked_template(template), examples=template.examples[: max(0, max_examples)])
    refuse_if_withheld(tidy := tidy_template(template, DEFAULTS.result_chars))
    return wire.render(fit(seed_of_template(tidy))[0])


def inject_into_messages(template: Template, messages: Messages, *, home: PathLike | None = None) -> list[Message]:
    """A new list with the seed after the leading system messages. This is recorded as a provision."""
    workspace = Workspace.open(home)
    template = collection.store(workspace).tidy(checked_template(template))
    provisions.require_sendable(workspace, template)
    seed = seed_of_template(template)
    given = [
        message if isinstance(message, Mapping) else message.model_dump(exclude_none=True)
        for message in checked_messages(messages)
    ]
    with workspace.ledger() as ledger, ledger.transaction():
        catalog.keep_seed(ledger, seed)
        assignments.record(ledger, assignments.WARM, "library", entry_of(template, seed), reason="given by the caller")
    return wire.insert(wire.render(fit(seed)[0]), given)


def provision_session(
    category: str = "",
    task_hint: str = "",
    name: str = "",
    task_type: str = "",
    tags: Iterable[str] = (),
    *,
    home: PathLike | None = None,
) -> Provision:
    want = checked_filters(name, category, task_type, tags, task_hint)
    return provisions.provision(Workspace.open(home), want, via="library")


def get_provision_stats(*, home: PathLike | None = None) -> Stats:
    with closing(Browser(Workspace.open(home))) as browser:
        return stats.current(browser)
