"""Write the sample sessions as a state.db."""

import json
import random
import sqlite3
from collections.abc import Callable
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from warm_tui.demo.work import PROJECTS, Step, Task, coding, ops, research, shipping

DAYS = 45
LONG_SESSION_TASKS = 18
MODELS = ("hermes-4-70b", "qwen3-coder", "kimi-k2")

SCHEMA = """
    CREATE TABLE sessions (
        id TEXT PRIMARY KEY, source TEXT, model TEXT, title TEXT, cwd TEXT, started_at REAL, input_tokens INTEGER,
        output_tokens INTEGER, estimated_cost_usd REAL);
    CREATE TABLE messages (
        id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT, role TEXT, content TEXT, tool_call_id TEXT,
        tool_calls TEXT, timestamp REAL, active INTEGER DEFAULT 1, compacted INTEGER DEFAULT 0);
    CREATE INDEX idx_sessions_started ON sessions (started_at DESC);
    CREATE INDEX idx_messages_session_active ON messages (session_id, active, timestamp);
"""
_INSERT = (
    "INSERT INTO messages (session_id, timestamp, role, content, tool_call_id, tool_calls) VALUES (?, ?, ?, ?, ?, ?)"
)


def _rows(step: Step, rng: random.Random) -> list[tuple[Any, ...]]:
    call_id = f"call_{rng.getrandbits(40):010x}"
    call = {"id": call_id, "type": "function", "function": {"name": step.tool, "arguments": json.dumps(step.arguments)}}
    return [("assistant", step.said, None, json.dumps([call])), ("tool", json.dumps(step.result), call_id, None)]


def _tasks(rng: random.Random, kind: Callable[[random.Random, float], Task], count: int) -> list[Task]:
    care = rng.betavariate(6, 1.4)
    if kind is not coding:
        return [kind(rng, care) for _ in range(count)]
    project, tasks = rng.choice(PROJECTS), []
    for _ in range(count):
        tasks.append(coding(rng, care, project))
        if rng.random() < 0.5:
            tasks.append(shipping(rng, project))
    return tasks


def write_history(path: Path, rng: random.Random, sessions: int, now: float) -> None:
    ages = sorted((3600 + rng.random() ** 1.3 * DAYS * 86400 for _ in range(sessions)), reverse=True)
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript(SCHEMA)
        for age in ages:
            is_long = age in (ages[-1], ages[-9 % sessions])
            kind = coding if is_long else rng.choices((coding, ops, research), (5, 3, 2))[0]
            tasks = _tasks(rng, kind, LONG_SESSION_TASKS if is_long else rng.choice((1, 1, 1, 2, 2, 3, 4, 7)))
            rows: list[tuple[Any, ...]] = []
            for task in tasks:
                rows.append(("user", task.request, None, None))
                rows += [row for step in task.steps for row in _rows(step, rng)]
                rows.append(("assistant", task.answer, None, None))
            at = now - age
            session_id = f"{datetime.fromtimestamp(at, UTC):%Y%m%d_%H%M%S}_{rng.getrandbits(24):06x}"
            source = rng.choice(("cli", "cli", "telegram", "cron") if kind is ops else ("cli", "cli", "tui"))
            tokens = len(rows) * rng.randint(3200, 4800)
            about = (
                source,
                rng.choice(MODELS),
                tasks[0].title,
                tasks[0].folder,
                at,
                tokens,
                len(rows) * 60,
                tokens * 4e-7,
            )
            db.execute("INSERT INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", (session_id, *about))
            for row in rows:
                db.execute(_INSERT, (session_id, at, *row))
                at += rng.uniform(0.8, 7)
