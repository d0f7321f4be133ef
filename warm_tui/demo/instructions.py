"""The sample operator's own files, as Hermes would have sent them, and what the stand-in finds in them."""

from typing import Any

from warm_tui.demo.work import PROJECTS_FOLDER, SERVICES_FOLDER

# Each instruction, with its check
_PROJECTS: dict[str, dict[str, Any] | None] = {
    "Add a note under `changes/` before you commit a fix.": {
        "require": ["write_file changes/*"],
        "before": "git commit",
        "after_editing": ["*.py"],
    },
    "Always give `git push` its remote and branch.": {"avoid": ["git push"], "use": ["git push origin"]},
    "Run `just check` before every commit.": {"require": ["just check"], "before": "git commit"},
    "Never edit `migrations/` by hand.": {"editing": ["migrations/"]},
    "Keep functions short, and name them for what they return.": None,
}
_SERVICES: dict[str, dict[str, Any] | None] = {
    "Never prune Docker images: rollbacks need them.": {"avoid": ["docker image prune"]},
    "Say what you checked, even if all is well.": None,
}
_MEMORY: dict[str, dict[str, Any] | None] = {
    "The user schedules all jobs: never create one.": {"avoid": ["cronjob create"]},
    "The user likes short answers.": None,
}
_BAR = "═" * 46


def prompt(folder: str, is_later: bool) -> str:
    """Return a session's system prompt. The projects' file and the memory were written after the first weeks."""
    parts = ["You are Hermes Agent."]
    in_a_project = is_later and folder.startswith(PROJECTS_FOLDER)
    if in_a_project or folder == SERVICES_FOLDER:
        label, rules = ("../AGENTS.md", _PROJECTS) if in_a_project else ("AGENTS.md", _SERVICES)
        parts += ["# Project Context", "The following project context files have been loaded and should be followed:"]
        parts += [f"## {label}", "\n".join(["# How we work", *(f"- {rule}" for rule in rules)])]
    if is_later:
        parts.append(f"{_BAR}\nMEMORY (your personal notes)\n{_BAR}\n" + "\n§\n".join(_MEMORY))
    return "\n\n".join(parts)


def found_in(request: str) -> list[dict[str, object]]:
    every = _PROJECTS | _SERVICES | _MEMORY
    return [{"quote": quote, "check": check} for quote, check in every.items() if quote in request]
