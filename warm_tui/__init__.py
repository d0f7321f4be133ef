"""Start agent sessions warm with lessons from their own mistakes. The library is described in docs/library.md."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.3.0"

if TYPE_CHECKING:
    from warm_tui.core.checks.check import Check
    from warm_tui.core.checks.signs import Sign
    from warm_tui.core.errors import WarmError
    from warm_tui.evidence.standing import Cue
    from warm_tui.evidence.stats import Stats
    from warm_tui.history.classify import Category, TaskType
    from warm_tui.library import (
        Audited,
        Drafted,
        Instruction,
        LessonSummary,
        Mistake,
        PairSummary,
        Said,
        Score,
        SessionSummary,
        add_lesson,
        audit,
        build_from_session_db,
        build_warm_conversation,
        capture_template,
        classify_session,
        classify_task_type,
        delete_template,
        draft_lessons,
        export_lessons,
        extract_warm_seed,
        get_provision_stats,
        inject_into_messages,
        list_instructions,
        list_lessons,
        list_mistakes,
        list_pairs,
        list_sessions,
        list_templates,
        load_template,
        provision_session,
        reminder_for,
        save_template,
        score_session,
        stop_for,
        teach,
    )
    from warm_tui.templates.model import Example, Lesson, Scope, Status, Template
    from warm_tui.warming.provisions import Provision

__all__ = [
    "Audited",
    "Category",
    "Check",
    "Cue",
    "Drafted",
    "Example",
    "Instruction",
    "Lesson",
    "LessonSummary",
    "Mistake",
    "PairSummary",
    "Provision",
    "Said",
    "Scope",
    "Score",
    "SessionSummary",
    "Sign",
    "Stats",
    "Status",
    "TaskType",
    "Template",
    "WarmError",
    "add_lesson",
    "audit",
    "build_from_session_db",
    "build_warm_conversation",
    "capture_template",
    "classify_session",
    "classify_task_type",
    "delete_template",
    "draft_lessons",
    "export_lessons",
    "extract_warm_seed",
    "get_provision_stats",
    "inject_into_messages",
    "list_instructions",
    "list_lessons",
    "list_mistakes",
    "list_pairs",
    "list_sessions",
    "list_templates",
    "load_template",
    "provision_session",
    "reminder_for",
    "save_template",
    "score_session",
    "stop_for",
    "teach",
]


def __getattr__(name: str) -> object:
    # Loaded on first use, so that the command line pays only for what a command needs.
    if name in __all__:
        return getattr(import_module("warm_tui.library"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
