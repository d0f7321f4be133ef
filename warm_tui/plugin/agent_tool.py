"""What the agent and the user can do from inside Hermes: the warm_session tool and the /warm command."""

import json
import os
import sys
from typing import Any

from ..core import platforms
from ..core.errors import WarmError
from ..core.ledger import assignments
from ..core.ledger.assignments import HOLDOUT, WARM
from ..core.ledger.database import agent
from ..core.seeds.composing import says_something
from ..core.seeds.fitting import fit
from ..core.seeds.wire import render
from ..core.sessions.selection import Wanted, choose, open_to, with_pinned
from . import status, stored_session, warm_tui_command
from .delivery import Delivery
from .ledger_access import LedgerAccess
from .status import Asker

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
        self._built: set[tuple[str, str]] = set()

    def call(self, args: dict[str, Any], session_id: str | None = None, **_: Any) -> str:
        try:
            return json.dumps({"success": True, **self._act(args, session_id or "")})
        except WarmError as error:
            return json.dumps({"success": False, "error": str(error)})

    def _asker(self, session_id: str) -> Asker:
        """A subagent speaks for the session that it serves. One that is not known is taken for a chat."""
        if session := self._delivery.sessions.served_by(session_id):
            return Asker(session_id, session.folder or "", platforms.is_chat(session.platform))
        return Asker(session_id, "", True)

    def _act(self, args: dict[str, Any], session_id: str) -> dict[str, Any]:
        action, name, asker = args.get("action"), args.get("name"), self._asker(session_id)
        if action == "list":
            return self._list(asker)
        if action not in ("build", "load", "delete"):
            raise WarmError("action must be build, list, load or delete.")
        if not name or not isinstance(name, str):
            raise WarmError(f"{action} needs the template's name.")
        if action == "load":
            return self._load(name, session_id, asker)
        if action == "delete" and asker.in_chat and (session_id, name) not in self._built:
            raise WarmError("In a chat, delete takes only a draft that was built there.")
        options = []
        for key, flag in _BUILD_OPTIONS.items() if action == "build" else ():
            if (value := args.get(key)) not in (None, "", []):
                options.append(f"{flag}={','.join(map(str, value)) if isinstance(value, list) else value}")
        done = warm_tui_command.run(
            self._access.home, ["agent", action, f"--session={session_id}", *options, "--", name]
        )
        if action == "build":
            self._built.add((session_id, name))
        return done

    def _list(self, asker: Asker) -> dict[str, Any]:
        with self._access.ledger() as ledger:
            return {"templates": status.templates(ledger, asker), "mode": str(assignments.mode(ledger))}

    def _load(self, name: str, session_id: str, asker: Asker) -> dict[str, Any]:
        session = self._delivery.sessions.served_by(session_id)
        if session is None or session.id != session_id or session.tools is None:
            raise WarmError("A seed cannot reach this session (subagents stay cold), so load is refused here.")
        with self._access.ledger() as ledger, ledger.transaction():
            current = assignments.of_session(ledger, session_id)
            if current and (current.arm == HOLDOUT or current.via == "trial"):
                raise WarmError("This session is part of a random comparison, so load is refused here.")
            if name not in (entry.template for entry in open_to(ledger, asker.folder, asker.in_chat)):
                raise WarmError(f"There is no active template named {name!r} for this session. list shows them.")
            selection = choose(ledger, Wanted(name=name), chat=asker.in_chat)
            seed, left_out = fit(selection.seed, session.tools)
            if not says_something(seed):
                raise WarmError(f"No example of {name} fits this session: {left_out[0]}.")
            ledger.log(agent(session_id), "load", name)
            had = [part.template for part in assignments.parts_of(ledger, current)] if current else []
            selection = with_pinned(ledger, selection, asker.folder, asker.in_chat, had) or selection
            if session.seed_must_stay:
                told = f"This session's earlier messages cannot change, so here is {name} as text."
                return {"message": told, "examples": len(seed.shots), "text": render(seed, "text")[0]["content"]}
            assignments.bind(
                ledger, session_id, assignments.record(ledger, WARM, "load", selection, reason="self-chosen")
            )
        return {"message": f"{name} seeds this session from its next request on.", "examples": len(seed.shots)}

    def slash_command(self, _arguments: str = "") -> str:
        with self._access.failing_open(""):
            self._delivery.hand_edits.follow()
        try:
            with self._access.ledger() as ledger:
                return "\n".join(status.lines(ledger, self._who_typed()))
        except WarmError as error:
            return str(error)

    def _who_typed(self) -> Asker:
        """Hermes does not tell a command its session. A gateway has many, so there only its own record will do."""
        context = sys.modules.get("gateway.session_context")
        read = getattr(context, "get_session_env", os.environ.get)
        platform, session_id = str(read("HERMES_SESSION_PLATFORM", "")), str(read("HERMES_SESSION_ID", ""))
        if not platform and "gateway" in sys.argv:
            return Asker(None, "", True)  # Hermes 0.19 runs a chat's command before it says whose that is.
        if platform in platforms.LOCAL:
            session_id = session_id or self._delivery.latest_session
        else:
            session_id = session_id or stored_session.id_of(self._access.home, read("HERMES_SESSION_KEY", ""))
        return self._asker(session_id)._replace(in_chat=platforms.is_chat(platform))
