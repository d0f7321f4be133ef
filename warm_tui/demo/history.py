"""Write the sample sessions as a state.db."""

import json
import random
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from warm_tui.demo import instructions
from warm_tui.demo.work import PROJECTS, Step, Task, coding, ops, research, shipping

LONG_SESSION_TASKS = 18

SCHEMA = """
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS sessions (
        id TEXT PRIMARY KEY, source TEXT, model TEXT, title TEXT, cwd TEXT, started_at REAL, input_tokens INTEGER,
        output_tokens INTEGER, estimated_cost_usd REAL, system_prompt TEXT);
    CREATE TABLE IF NOT EXISTS messages (
        id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT, role TEXT, content TEXT, tool_call_id TEXT,
        tool_calls TEXT, timestamp REAL, active INTEGER DEFAULT 1, compacted INTEGER DEFAULT 0);
    CREATE INDEX IF NOT EXISTS idx_sessions_started ON sessions (started_at DESC);
    CREATE INDEX IF NOT EXISTS idx_messages_session_active ON messages (session_id, active, timestamp);
"""
_INSERT = (
    "INSERT INTO messages (session_id, timestamp, role, content, tool_call_id, tool_calls) VALUES (?, ?, ?, ?, ?, ?)"
)


class SampleSession(NamedTuple):
    id: str
    at: float
    source: str
    model: str
    tasks: list[Task]


def imagine(rng: random.Random, at: float, model: str, *, is_long: bool = False) -> SampleSession:
    """What the sample agent would do if it were told nothing."""
    kind, care = coding if is_long else rng.choices((coding, ops, research), (5, 4, 2))[0], rng.betavariate(6, 1.4)
    project, tasks = rng.choice(PROJECTS), []
    for _ in range(LONG_SESSION_TASKS if is_long else rng.choice((1, 1, 1, 2, 2, 3, 5))):
        tasks.append(coding(rng, care, project) if kind is coding else kind(rng, care))
        if kind is coding and rng.random() < 0.5:
            tasks += shipping(rng, project)
    source = rng.choice(("cli", "cli", "telegram", "cron") if kind is ops else ("cli", "cli", "tui"))
    session_id = f"{datetime.fromtimestamp(at, UTC):%Y%m%d_%H%M%S}_{rng.getrandbits(24):06x}"
    return SampleSession(session_id, at, source, model, tasks)


def _rows(step: Step, rng: random.Random) -> list[tuple[Any, ...]]:
    call_id = f"call_{rng.getrandbits(40):010x}"
    call = {"id": call_id, "type": "function", "function": {"name": step.tool, "arguments": json.dumps(step.arguments)}}
    return [("assistant", step.said, None, json.dumps([call])), ("tool", json.dumps(step.result), call_id, None)]


def append(path: Path, rng: random.Random, sessions: Iterable[SampleSession], is_later: bool = False) -> None:
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript(SCHEMA)
        for session in sessions:
            rows: list[tuple[Any, ...]] = []
            for task in session.tasks:
                rows.append(("user", task.request, None, None))
                rows += [row for step in task.steps for row in _rows(step, rng)]
                rows.append(("assistant", task.answer, None, None))
            first, at, tokens = session.tasks[0], session.at, len(rows) * rng.randint(3200, 4800)
            about = (session.id, session.source, session.model, first.title, first.folder, at)
            usage = (tokens, len(rows) * 60, tokens * 4e-7)
            prompt = instructions.prompt(first.folder, is_later)
            db.execute("INSERT INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", (*about, *usage, prompt))
            for row in rows:
                db.execute(_INSERT, (session.id, at, *row))
                at += rng.uniform(0.8, 7)
