"""Who may be present in a session, going by the platform that Hermes names."""

# Where a person at this machine starts a session.
LOCAL = frozenset(("", "cli", "tui", "gui", "desktop", "acp", "tool", "oneshot"))
SUBAGENT = "subagent"
# The operator's own jobs, and programs that hold the operator's key.
_UNATTENDED = frozenset(("cron", "api_server", SUBAGENT))


def is_chat(platform: str) -> bool:
    """Plugins add messaging platforms, so one that is not known is taken for a chat."""
    return platform.lower() not in LOCAL and platform.lower() not in _UNATTENDED
