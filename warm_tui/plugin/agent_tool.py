"""What the agent and the user can do from inside Hermes: the warm_session tool and the /warm command."""

import json
import os
from typing import Any

from ..core import assignments, catalog
from ..core.assignments import HOLDOUT, WARM
from ..core.composing import says_something
from ..core.errors import WarmError
from ..core.fitting import fit
from ..core.layout import INSTALL_RECORD, plugin_folder
from ..core.ledger import agent
from ..core.selection import Wanted, choose
from .delivery import Delivery
from .ledger_access import LedgerAccess

COMMAND_SECONDS = 300

SCHEMA = {
    "name": "warm_session",
    "description": (
        "Templates of tool calls that worked in earlier sessions. list: show them. load: add one's examples to this "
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
        return self._run_warm_tui(["agent", action, f"--session={session_id}", *options, "--", name])

    def _list(self) -> dict[str, Any]:
        with self._access.ledger() as ledger:
            entries, mode = catalog.active(ledger), assignments.mode(ledger)
        shown = ("description", "category", "task_type", "examples", "tokens")
        templates = [
            {"name": e.template, **{key: getattr(e, key) for key in shown}, "tags": e.tags.splitlines()}
            for e in entries
        ]
        return {"templates": templates, "mode": str(mode)}

    def _load(self, name: str, session_id: str) -> dict[str, Any]:
        offered = self._delivery.offered_to(session_id)
        if offered is None:
            raise WarmError("A seed cannot reach this session (subagents stay cold), so load is refused here.")
        with self._access.ledger() as ledger, ledger.transaction():
            current = assignments.of_session(ledger, session_id)
            if current and (current.arm == HOLDOUT or current.via == "trial"):
                raise WarmError("This session is part of a random comparison, so load is refused here.")
            selection = choose(ledger, Wanted(name=name))
            seed, left_out = fit(selection.seed, offered)
            if not says_something(seed):
                raise WarmError(f"No example of {name} fits this session: {left_out[0]}.")
            chosen = assignments.record(ledger, WARM, "load", selection, reason="self-chosen")
            assignments.bind(ledger, session_id, chosen)
            ledger.log(agent(session_id), "load", name)
        return {"message": f"{name} seeds this session from its next request on.", "examples": len(seed.shots)}

    def _run_warm_tui(self, arguments: list[str]) -> dict[str, Any]:
        import subprocess

        home = self._access.home
        # Hermes's Python settings would make our own interpreter load Hermes's packages.
        env = {key: value for key, value in os.environ.items() if key not in ("PYTHONPATH", "PYTHONHOME")}
        try:
            command = json.loads((plugin_folder(home) / INSTALL_RECORD).read_bytes())["command"]
            done = subprocess.run(
                [*command, "--home", str(home), *arguments],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                env=env,
                timeout=COMMAND_SECONDS,
            )
            if done.returncode == 0:
                return dict(json.loads(done.stdout))
        except subprocess.TimeoutExpired as error:
            raise WarmError(f"warm-tui took over {COMMAND_SECONDS} s. Try again: indexing resumes.") from error
        except (OSError, ValueError, KeyError) as error:
            raise WarmError(f"Cannot run warm-tui ({error}). Run `warm-tui plugin install` again.") from error
        lines = done.stderr.decode(errors="replace").strip().splitlines() or [f"warm-tui exited {done.returncode}."]
        raise WarmError(lines[-1].removeprefix("Error: "))

    def slash_command(self, _arguments: str = "") -> str:
        try:
            listed = self._list()
        except WarmError as error:
            return str(error)
        lines = [
            f"  {t['name']} ({t['category']}, {t['examples']} examples, ~{t['tokens']} tokens) {t['description']}"
            for t in listed["templates"]
        ]
        return "\n".join([f"warm-tui: {listed['mode']}.", *(lines or ["  No active templates. Make one in warm-tui."])])
