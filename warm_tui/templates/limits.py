"""Rules and guidance cannot give way as examples do, so a change that takes them past the seed's limit is refused."""

from collections.abc import Sequence

from warm_tui.core.errors import WarmError
from warm_tui.core.ledger.catalog import Entry
from warm_tui.core.seeds.seed import MAX_SEED_TOKENS, SURELY_TOO_LONG
from warm_tui.core.sessions.selection import why_in_scope
from warm_tui.templates import summaries
from warm_tui.templates.model import Status, Template
from warm_tui.templates.store import Store
from warm_tui.templates.summaries import Summary
from warm_tui.workspace import Workspace


def refuse_too_much(workspace: Workspace, files: Store, template: Template) -> None:
    """A template that is past the limit already may still be changed in any way that adds nothing."""
    if template.status is not Status.ACTIVE or not (template.lessons or template.guidance):
        return
    if len(template.guidance) > SURELY_TOO_LONG:
        raise WarmError(f"The guidance is far over the seed's limit of {MAX_SEED_TOKENS:,} tokens. Shorten it.")
    active = [each for each in summaries.of_all(workspace)[0] if each.is_sent]
    others = [each for each in active if each.name.casefold() != template.name.casefold()]
    before = max((_with_others(each, others) for each in active if each not in others), default=0)
    if (tokens := _with_others(summaries.of(files, template), others)) > max(before, MAX_SEED_TOKENS):
        raise WarmError(
            f"With this change a session's rules and guidance would be ~{tokens:,} tokens, over the seed's limit of"
            f" {MAX_SEED_TOKENS:,}. Nothing was changed: shorten or remove some, or send fewer of them always."
        )


def _with_others(own: Summary, others: Sequence[Summary]) -> int:
    """In the folder where a session that gets it gets the most."""

    def applies(entry: Entry, folder: str) -> bool:
        return bool(why_in_scope(entry, lambda: folder))

    worded = [each for each in others if each.opening_tokens]
    folders = {"", *(folder for each in (own, *worded) for folder in each.entry.folders.split("\n"))}
    own_folders = [each for each in folders if not own.entry.folders or applies(own.entry, each)]
    beside = (sum(each.opening_tokens for each in worded if applies(each.entry, folder)) for folder in own_folders)
    return own.opening_tokens + max(beside, default=0)
