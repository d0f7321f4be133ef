"""What the agent and the user can do from inside Hermes: the warm_session tool and the /warm command."""

import json
import os
import sys
from typing import Any

from ..core import assignments, catalog, platforms, reminders
from ..core.assignments import HOLDOUT, WARM
from ..core.composing import says_something
from ..core.errors import WarmError
from ..core.fitting import fit
from ..core.ledger import Ledger, agent
from ..core.selection import Wanted, choose, with_pinned
from ..core.wire import render
from . import stored_session, warm_tui_command
from .delivery import Delivery
from .ledger_access import LedgerAccess

SCHEMA = {
    "name": "warm_session",
    "description": (
        "Templates of lessons and tool calls from earlier sessions. list: show them. load: add one to this "
        "session. build: draft one from past sessions, for the operator to approve. delete: remove a draft that you "
        "built, or ask the operator to remove any other."
    ),
    "parameters": {
        "type": "object",
        "properties": {
            "action": {"type": "string", "enum": ["build", "list", "load", "delete"]},
            "name": {"type": "string", "description": "The template, for build, load and delete."},
            "description": {"type": "string", "description": "build: what the template is for."},
            "min_messages": {"type": "integer", "description": "build: skip shorter sessions (default 20)."},
            "max_sessions": {"type": "integer", "description": "build: how many sessions to mine (default 20)."},
            "source_filter": {"type": "string", "description": "build: only sessions from this source, such as cli."},
            "tags": {"type": "array", "items": {"type": "string"}, "description": "build: tags for the template."},
        },
        "required": ["action"],
    },
}
_BUILD_OPTIONS = {
    "description": "--description",
    "min_messages": "--min-messages",
    "max_sessions": "--max-sessions",
    "source_filter": "--source",
    "tags": "--tags",
}


class AgentTool:
    def __init__(self, access: LedgerAccess, delivery: Delivery) -> None:
        self._access = access
        self._delivery = delivery

    def call(self, args: dict[str, Any], session_id: str | None = None, **_: Any) -> str:
        try:
            return json.dumps({"success": True, **self._act(args, session_id or "")})
        except WarmError as error:
            return json.dumps({"success": False, "error": str(error)})

    def _act(self, args: dict[str, Any], session_id: str) -> dict[str, Any]:
        action, name = args.get("action"), args.get("name")
        if action == "list":
            return self._list()
        if action not in ("build", "load", "delete"):
            raise WarmError("action must be build, list, load or delete.")
        if not name or not isinstance(name, str):
            raise WarmError(f"{action} needs the template's name.")
        if action == "load":
            return self._load(name, session_id)
        options = []
        for key, flag in _BUILD_OPTIONS.items() if action == "build" else ():
            if (value := args.get(key)) not in (None, "", []):
                options.append(f"{flag}={','.join(map(str, value)) if isinstance(value, list) else value}")
        return warm_tui_command.run(
            self._access.home, ["agent", action, f"--session={session_id}", *options, "--", name]
        )

    def _list(self) -> dict[str, Any]:
        with self._access.ledger() as ledger:
            entries, mode = catalog.active(ledger), assignments.mode(ledger)
        shown = ("description", "category", "task_type", "examples", "lessons", "tokens")
        templates = [
            {"name": e.template, **{key: getattr(e, key) for key in shown}, "tags": e.tags.splitlines()}
            for e in entries
        ]
        return {"templates": templates, "mode": str(mode)}

    def _load(self, name: str, session_id: str) -> dict[str, Any]:
        session = self._delivery.sessions.served_by(session_id)
        if session is None or session.id != session_id or session.tools is None:
            raise WarmError("A seed cannot reach this session (subagents stay cold), so load is refused here.")
        with self._access.ledger() as ledger, ledger.transaction():
            current = assignments.of_session(ledger, session_id)
            if current and (current.arm == HOLDOUT or current.via == "trial"):
                raise WarmError("This session is part of a random comparison, so load is refused here.")
            selection = choose(ledger, Wanted(name=name))
            seed, left_out = fit(selection.seed, session.tools)
            if not says_something(seed):
                raise WarmError(f"No example of {name} fits this session: {left_out[0]}.")
            ledger.log(agent(session_id), "load", name)
            had = [part.template for part in assignments.parts_of(ledger, current)] if current else []
            selection = with_pinned(ledger, selection, session.folder or "", had=had) or selection
            if session.seed_must_stay:
                told = f"This session's earlier messages cannot change, so here is {name} as text."
                return {"message": told, "examples": len(seed.shots), "text": render(seed, "text")[0]["content"]}
            assignments.bind(
                ledger, session_id, assignments.record(ledger, WARM, "load", selection, reason="self-chosen")
            )
        return {"message": f"{name} seeds this session from its next request on.", "examples": len(seed.shots)}

    def slash_command(self, _arguments: str = "") -> str:
        try:
            listed = self._list()
            with self._access.ledger() as ledger:
                status = _status(ledger, self._asking_session())
        except WarmError as error:
            return str(error)
        lines = [
            f"  {t['name']} ({t['lessons']} lessons, {t['examples']} examples, ~{t['tokens']} tokens)"
            f" {t['description']}"
            for t in listed["templates"]
        ]
        templates = lines or ["  No active templates. Make one in warm-tui."]
        return "\n".join([*status, f"warm-tui: {listed['mode']}.", *templates])

    def _asking_session(self) -> str:
        """Hermes does not tell a command its session. A gateway has many, so there only its own record will do."""
        context = sys.modules.get("gateway.session_context")
        read = getattr(context, "get_session_env", os.environ.get)
        if read("HERMES_SESSION_PLATFORM", "") not in platforms.LOCAL:
            return str(
                read("HERMES_SESSION_ID", "") or stored_session.id_of(self._access.home, read("HERMES_SESSION_KEY", ""))
            )
        return str(read("HERMES_SESSION_ID", "") or self._delivery.latest_session)


def _status(ledger: Ledger, session_id: str) -> list[str]:
    given = assignments.of_session(ledger, session_id)
    if given is None:
        return ["This session has nothing yet. What it gets is settled at its first message."]
    if given.arm == HOLDOUT:
        return [f"This session is cold: it fell in the holdout ({given.holdout:.0%}), the control group."]
    if not given.seeding:
        return [f"This session is cold: {given.fallback or given.reason}."]
    seed, reminded = catalog.load_seed(ledger, given.sent_seed or given.seed), reminders.given_in(ledger, given.id)
    lines = [
        f"This session is warm, with {len(seed.shots)} examples and {len(seed.lessons)} lessons "
        f"(~{seed.tokens} tokens)."
    ]
    lines += [f"  {part.template}: {part.reason}" for part in assignments.parts_of(ledger, given)]
    for lesson in seed.lessons:
        lines.append(f"  - {lesson.rule}" + (f" (reminders: {reminded[lesson.id]})" if lesson.id in reminded else ""))
    return [*lines, *(f"  Left out {line}." for line in given.left_out.splitlines())]
