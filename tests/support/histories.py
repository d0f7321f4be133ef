"""Real SQLite histories, written as Hermes writes them."""

import json
import sqlite3
from contextlib import closing

NOW = 1_780_000_000.0

SCHEMA = """
    CREATE TABLE IF NOT EXISTS sessions (
        id TEXT PRIMARY KEY, source TEXT, model TEXT, model_config TEXT, parent_session_id TEXT, started_at REAL,
        ended_at REAL, end_reason TEXT, title TEXT, cwd TEXT, input_tokens INTEGER, output_tokens INTEGER,
        billing_provider TEXT, billing_base_url TEXT, system_prompt TEXT);
    CREATE TABLE IF NOT EXISTS messages (
        id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT, role TEXT, content TEXT, tool_call_id TEXT,
        tool_calls TEXT, timestamp REAL, reasoning TEXT, active INTEGER DEFAULT 1, compacted INTEGER DEFAULT 0);
    CREATE INDEX IF NOT EXISTS idx_messages_session ON messages (session_id, active, timestamp);
"""


def user(text, **columns):
    return {"role": "user", "content": text, **columns}


def reply(text, **columns):
    return {"role": "assistant", "content": text, **columns}


def call(call_id, tool, arguments):
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return {"id": call_id, "type": "function", "function": {"name": tool, "arguments": text}}


def asks(*calls, said="", **columns):
    return {"role": "assistant", "content": said, "tool_calls": list(calls), **columns}


def result(call_id, content, **columns):
    text = content if isinstance(content, str) else json.dumps(content)
    return {"role": "tool", "tool_call_id": call_id, "content": text, **columns}


def pair(tool, arguments, content, call_id="c", said="", **columns):
    return [asks(call(call_id, tool, arguments), said=said, **columns), result(call_id, content, **columns)]


def shell(command, output="done", code=0, **options):
    return pair("terminal", {"command": command}, {"output": output, "exit_code": code, "error": None}, **options)


def good_work():
    return [
        user("Fix the failing upload test"),
        *shell("git log --oneline -3", "a1b2c3d Add uploads", said="Let me look at the recent commits."),
        *pair("read_file", {"path": "src/upload.py"}, {"content": "1|def send():\n2|    pass", "total_lines": 2}),
        *pair("search_files", {"pattern": "timeout"}, {"total_count": 1, "matches": [{"path": "a.py", "line": 3}]}),
        *shell("python3 -m pytest -q", "12 passed in 0.4s", said="Now I'll run the upload tests."),
        reply("Fixed."),
    ]


def clumsy_work():
    return [
        user("Run the report"),
        *shell("python report.py", "bash: python: command not found", 127),
        *shell("python3 report.py", "42 rows"),
        *shell("df -h /", "/dev/sda1 40G 12G"),
        reply("Done."),
    ]


def broken_pip(package="flask", fixed=True):
    failure = shell(f"pip install {package}", "bash: /opt/bin/pip: /old/python3: bad interpreter: No such file", 126)
    fix = shell(f"python3 -m pip install {package}", f"Installed {package}") if fixed else []
    return [user(f"Install the {package} package"), *failure, *fix, reply("Done.")]


def connect(path):
    db = sqlite3.connect(path, isolation_level=None)
    db.execute("PRAGMA journal_mode = WAL")
    db.execute("PRAGMA synchronous = OFF")
    db.executescript(SCHEMA)
    return db


def _insert(db, table, row):
    db.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", list(row.values()))


def append(db, session_id, messages):
    count = db.execute("SELECT coalesce(max(id), 0) FROM messages").fetchone()[0]
    for number, message in enumerate(messages, count):
        row = {"session_id": session_id, "timestamp": NOW - 86400 + number, **message}
        if isinstance(row.get("tool_calls"), list):
            row["tool_calls"] = json.dumps(row["tool_calls"])
        _insert(db, "messages", row)


def add(db, session_id, messages, **columns):
    count = db.execute("SELECT count(*) FROM sessions").fetchone()[0]
    _insert(db, "sessions", {"id": session_id, "source": "cli", "started_at": NOW - 86400 + count, **columns})
    append(db, session_id, messages)


def write(path, sessions, **columns):
    """`sessions` maps ids to messages, oldest first."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(connect(path)) as db:
        db.execute("BEGIN")
        for session_id, messages in sessions.items():
            add(db, session_id, messages, **columns)
        db.execute("COMMIT")
    return path


def change(path, sql, *values):
    with closing(connect(path)) as db:
        db.execute(sql, values)
