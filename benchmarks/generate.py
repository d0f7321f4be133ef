"""Write a large state.db: python -m benchmarks.generate FILE SESSIONS. It prints the true totals."""

import json
import random
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path

from warm_tui.demo.work import coding, ops, research

# Hermes's own columns and indexes, so that it can open a copy and add the rest.
SCHEMA = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = OFF;
    CREATE TABLE sessions (
        id TEXT PRIMARY KEY, source TEXT NOT NULL, model TEXT, title TEXT, cwd TEXT, parent_session_id TEXT,
        started_at REAL NOT NULL, message_count INTEGER, tool_call_count INTEGER, input_tokens INTEGER);
    CREATE TABLE messages (
        id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT NOT NULL, role TEXT NOT NULL, content TEXT,
        tool_call_id TEXT, tool_calls TEXT, timestamp REAL NOT NULL, active INTEGER NOT NULL DEFAULT 1,
        compacted INTEGER NOT NULL DEFAULT 0);
    CREATE INDEX idx_sessions_started ON sessions (started_at DESC);
    CREATE INDEX idx_messages_session ON messages (session_id, timestamp);
    CREATE INDEX idx_messages_session_active ON messages (session_id, active, timestamp);
"""
INSERT = (
    "INSERT INTO messages (session_id, timestamp, role, content, tool_call_id, tool_calls) VALUES (?, ?, ?, ?, ?, ?)"
)
WORDS = "build check config data event field group handle index job key line module node order path queue row".split()


def generate(path: Path, sessions: int) -> dict[str, int]:
    """Sessions of about 100 messages, whose results have a long tail of sizes, as real ones do."""
    rng = random.Random(1)
    filler = "\n".join(" ".join(rng.choices(WORDS, k=9)) for _ in range(4000))
    totals = dict.fromkeys(("messages", "calls", "failed"), 0)
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript(SCHEMA)
        for number in range(sessions):
            kind, rows = rng.choices((coding, ops, research), (6, 3, 1))[0], []
            tasks = [kind(rng, 0.8) for _ in range(1 + int(rng.expovariate(1 / 6.3)))]
            for task in tasks:
                rows.append(("user", task.request, None, None))
                for said, tool, arguments, result in task.steps:
                    failed = bool(result.get("error") or result.get("exit_code") or "HTTP 404" in str(result))
                    if not failed and (key := next((key for key in ("output", "content") if key in result), "")):
                        result = result | {key: f"{filler[: int(rng.lognormvariate(7.2, 1.2))]}\n{result[key]}"}
                    call = {"id": f"call_{rng.getrandbits(96):024x}", "type": "function"}
                    call["function"] = {"name": tool, "arguments": json.dumps(arguments)}
                    rows += [
                        ("assistant", said, None, json.dumps([call])),
                        ("tool", json.dumps(result), call["id"], None),
                    ]
                    totals["calls"] += 1
                    totals["failed"] += failed
                rows.append(("assistant", task.answer, None, None))
            totals["messages"] += len(rows)
            name, at = f"{number:08d}_{rng.getrandbits(48):012x}", time.time() - (sessions - number) * 3000
            about = (
                name,
                f"{tasks[0].title} ({number})",
                tasks[0].folder,
                at,
                len(rows),
                len(rows) // 2,
                len(rows) * 900,
            )
            db.execute("INSERT INTO sessions VALUES (?, 'cli', 'model', ?, ?, NULL, ?, ?, ?, ?)", about)
            db.executemany(INSERT, ((name, at + second, *row) for second, row in enumerate(rows)))
    return totals


if __name__ == "__main__":
    print(json.dumps(generate(Path(sys.argv[1]), int(sys.argv[2]))))
