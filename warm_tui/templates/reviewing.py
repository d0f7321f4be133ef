"""What an operator, or the agent, does to a template that exists."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from warm_tui.core.errors import WarmError
from warm_tui.core.ledger import catalog, delete_requests
from warm_tui.core.ledger.database import OPERATOR, Change, agent
from warm_tui.templates.checks import why_withheld
from warm_tui.templates.collection import findings, make_way, publish, recording, save, store
from warm_tui.templates.locking import locked
from warm_tui.templates.merging import with_change
from warm_tui.templates.model import Origin, Status, Template, check_name, timestamp
from warm_tui.templates.sharing import tell_of_missing_folders
from warm_tui.workspace import Workspace


def edit(workspace: Workspace, name: str, action: str = "edit", **changes: Any) -> Template:
    """Change the template as it is now."""
    with locked(workspace.home):
        return save(workspace, replace(store(workspace).load(name), **changes), action)


def approve(workspace: Workspace, name: str) -> Template:
    approved = edit(workspace, name, "approve", status=Status.ACTIVE)
    serious = [finding for finding in findings(workspace, approved) if finding.serious]
    if serious and not why_withheld(store(workspace).tidy(approved)):
        workspace.tell(f"{approved.name} has a serious finding: {serious[0]}.")
    tell_of_missing_folders(workspace, approved)
    return approved


def archive(workspace: Workspace, name: str) -> Template:
    return edit(workspace, name, "archive", status=Status.ARCHIVED)


def rename(workspace: Workspace, old: str, new: str) -> Template:
    """The file and its record in the ledger are both renamed, or neither is."""
    files = store(workspace)
    with locked(workspace.home), workspace.ledger() as ledger:
        old = files.path(old).stem
        files.check_rename(old, new)
        make_way(workspace, new)
        with ledger.transaction():
            catalog.rename(ledger, old, new)
            ledger.log(OPERATOR, "rename", new, f"was {old}")
        try:
            files.rename(old, new)
        except WarmError:
            catalog.rename(ledger, new, old)
            raise
        # The new name is one of the words that a session's first message is matched with.
        with suppress(WarmError):
            publish(workspace)
        return files.load(new)


def duplicate(workspace: Workspace, name: str, new: str) -> Template:
    original = store(workspace).load(name)
    copy = replace(original, name=check_name(new), origin=Origin.PICKED, created_at=timestamp())
    return save(workspace, copy, "create")


def delete(workspace: Workspace, name: str, actor: str = OPERATOR) -> str:
    store(workspace).path(name)
    with locked(workspace.home):
        name = store(workspace).delete(name)
        with recording(workspace) as ledger:
            delete_requests.remove(ledger, name)
            ledger.log(actor, "delete", name)
    return name


def restore(workspace: Workspace, name: str) -> str:
    """Bring back a deleted template, or else an archived one."""
    files = store(workspace)
    with locked(workspace.home):
        if files.has(name) and name not in files.deleted():
            if (template := files.load(name)).status is not Status.ARCHIVED:
                raise WarmError(f"{template.name} is neither deleted nor archived, so there is nothing to restore.")
            return edit(workspace, name, "restore", status=Status.ACTIVE).name
        name = files.restore(name)
        with recording(workspace) as ledger:
            ledger.log(OPERATOR, "restore", name)
    return name


def deny(workspace: Workspace, name: str) -> str:
    """Turn down a request to delete a template, or a draft. Returns what happened."""
    template = store(workspace).load(name)
    with workspace.ledger() as ledger:
        requested = template.name in delete_requests.every(ledger)
        if not requested and template.status is not Status.DRAFT:
            raise WarmError(f"{template.name} is not a draft, and nobody has asked to delete it.")
        delete_requests.remove(ledger, template.name)
        ledger.log(OPERATOR, "deny", template.name, "the request to delete it" if requested else "the draft")
    return f"Kept {template.name}." if requested else f"Deleted the draft {delete(workspace, name)}."


def delete_for_agent(workspace: Workspace, name: str, session_id: str) -> dict[str, Any]:
    with locked(workspace.home):
        template = store(workspace).load(name)
        if template.origin is Origin.AGENT and template.status is Status.DRAFT:
            return {"deleted": True, "message": f"Deleted your draft {delete(workspace, name, agent(session_id))}."}
        with workspace.ledger() as ledger, ledger.transaction():
            delete_requests.add(ledger, template.name, agent(session_id))
            ledger.log(agent(session_id), "request delete", template.name)
    return {
        "deleted": False,
        "message": f"{template.name} is not your draft, so it stays. The operator has your request.",
    }


def changes(workspace: Workspace, name: str | None = None) -> list[Change]:
    """Newest first."""
    with workspace.ledger(create=False) as ledger:
        return [change for change in ledger.changes() if not name or change.template.casefold() == name.casefold()]


def revisions(workspace: Workspace, name: str) -> list[Template]:
    """Oldest first, ending on the file as it is now."""
    current = store(workspace).tidy(store(workspace).load(name), trim=False)
    return [*(old for old in store(workspace).revisions(name) if old.revision < current.revision), current]


def revision(workspace: Workspace, name: str, number: int) -> Template:
    known = {template.revision: template for template in revisions(workspace, name)}
    if number not in known:
        raise WarmError(f"{name} has no revision {number}. It has {', '.join(map(str, known))}.")
    return known[number]


def revert(workspace: Workspace, name: str, number: int) -> Template:
    """The way back is a new revision with the old content, so it can be undone in turn."""
    with locked(workspace.home):
        current, old = store(workspace).load(name), revision(workspace, name, number)
        return save(workspace, replace(old, revision=current.revision, created_at=current.created_at), "revert")


def change_again(workspace: Workspace, old: Template, new: Template, action: str) -> Template:
    """Make the change from `old` to `new` in the template as it is now. With the two swapped, that takes it back."""
    with locked(workspace.home):
        current = store(workspace).tidy(store(workspace).load(new.name), trim=False)
        return save(workspace, with_change(current, old, new), action)
