"""What `import warm_tui` offers."""

from warm_tui.auditing.asking import Audited
from warm_tui.auditing.counting import Instruction
from warm_tui.core.checks.check import Check
from warm_tui.core.checks.signs import Sign
from warm_tui.core.errors import WarmError
from warm_tui.evidence.standing import Cue, LessonSummary
from warm_tui.evidence.stats import Stats
from warm_tui.history.classify import Category, TaskType
from warm_tui.lessons.model.asking import Drafted
from warm_tui.library.history import PairSummary, SessionSummary, list_pairs, list_sessions
from warm_tui.library.instructions import audit, list_instructions
from warm_tui.library.lessons import (
    Mistake,
    Said,
    add_lesson,
    draft_lessons,
    export_lessons,
    list_lessons,
    list_mistakes,
    reminder_for,
    stop_for,
    teach,
)
from warm_tui.library.messages import (
    Score,
    capture_template,
    classify_session,
    classify_task_type,
    extract_warm_seed,
    score_session,
)
from warm_tui.library.templates import (
    build_from_session_db,
    build_warm_conversation,
    delete_template,
    get_provision_stats,
    inject_into_messages,
    list_templates,
    load_template,
    provision_session,
    save_template,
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
