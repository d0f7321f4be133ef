"""Wire the plugin into Hermes. Nothing is opened until a session needs it."""

import atexit
from pathlib import Path
from typing import Any

from ..core import problems
from ..core.layout import ASK_COMMAND
from . import ask_command
from .agent_tool import SCHEMA, AgentTool
from .delivery import Delivery
from .ledger_access import LedgerAccess
from .tool_calls import ToolCalls


def attach(ctx: Any, home: Path) -> None:
    if not hasattr(ctx, "register_middleware"):
        problems.note(home, "", "This Hermes is older than 0.17 and cannot take a seed from a plugin.")
        return
    access = LedgerAccess(home)
    delivery = Delivery(access)
    tool = AgentTool(access, delivery)
    ctx.register_hook("pre_llm_call", delivery.on_turn)
    ctx.register_hook("subagent_start", delivery.sessions.on_subagent)
    ctx.register_middleware("llm_execution", delivery.on_request)
    calls = ToolCalls(access, delivery.sessions, delivery.assigner.confined)
    ctx.register_middleware("tool_execution", calls.on_tool)
    ctx.register_hook("pre_verify", calls.on_finishing)
    ctx.register_tool(name="warm_session", toolset="warm", schema=SCHEMA, handler=tool.call)
    ctx.register_command(
        "warm", tool.slash_command, description="Show what warm-tui gave this session, and its templates"
    )
    ctx.register_cli_command(ASK_COMMAND, "For warm-tui's drafts and replays", lambda _parser: None, ask_command.handle)
    atexit.register(access.finish)
