"""The ledger's formats, and the way from each to the next. A released step never changes."""

import json
import sqlite3
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from ..checks.advised import check_of_cue
from ..checks.signs import Sign
from ..errors import WarmError
from ..seeds.composing import worked
from ..seeds.example import Example
from ..seeds.lesson import first_id

# A row that cannot be read stays as it is, and its fault is told when it is used.
_DAMAGED = (ValueError, LookupError, TypeError, AttributeError, WarmError)

_FORMAT_1 = """
    CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE seeds (digest TEXT PRIMARY KEY, body TEXT NOT NULL);
    CREATE TABLE revisions (
        template TEXT NOT NULL, revision INTEGER NOT NULL, seed TEXT NOT NULL, description TEXT NOT NULL,
        category TEXT NOT NULL, task_type TEXT NOT NULL, tags TEXT NOT NULL, words TEXT NOT NULL, score REAL,
        examples INTEGER NOT NULL, tokens INTEGER NOT NULL, active INTEGER NOT NULL,
        PRIMARY KEY (template, revision));
    CREATE TABLE harmful (template TEXT NOT NULL, seed TEXT NOT NULL, PRIMARY KEY (template, seed));
    CREATE TABLE assignments (
        id INTEGER PRIMARY KEY, at REAL NOT NULL, arm TEXT NOT NULL, via TEXT NOT NULL, template TEXT,
        revision INTEGER, seed TEXT, category TEXT, task_type TEXT, hint TEXT NOT NULL, reason TEXT NOT NULL,
        holdout REAL NOT NULL, ticket TEXT UNIQUE, process INTEGER, session_id TEXT, sent_seed TEXT,
        form TEXT NOT NULL DEFAULT '', left_out TEXT NOT NULL DEFAULT '', fallback TEXT NOT NULL DEFAULT '',
        attempts INTEGER NOT NULL DEFAULT 0, deliveries INTEGER NOT NULL DEFAULT 0,
        rejections INTEGER NOT NULL DEFAULT 0, last_error TEXT NOT NULL DEFAULT '');
    CREATE INDEX assignments_by_template ON assignments (template, arm);
    CREATE TABLE sessions (session_id TEXT PRIMARY KEY, assignment INTEGER NOT NULL);
    CREATE TABLE changes (
        id INTEGER PRIMARY KEY, at REAL NOT NULL, actor TEXT NOT NULL, action TEXT NOT NULL,
        template TEXT NOT NULL, detail TEXT NOT NULL);
    CREATE TABLE delete_requests (template TEXT PRIMARY KEY, at REAL NOT NULL, actor TEXT NOT NULL);
    CREATE TABLE tools (name TEXT PRIMARY KEY, schema TEXT NOT NULL);
    CREATE TABLE overrules (
        session_id TEXT NOT NULL, pair TEXT NOT NULL, verdict TEXT NOT NULL, PRIMARY KEY (session_id, pair));
    CREATE TABLE trials (id INTEGER PRIMARY KEY, at REAL NOT NULL, digest TEXT NOT NULL, plan TEXT NOT NULL);
    CREATE TABLE trial_runs (
        trial INTEGER NOT NULL, position INTEGER NOT NULL, result TEXT NOT NULL, PRIMARY KEY (trial, position))
"""

# The second release added these to format 1, each when it was first written to.
_PERHAPS_IN_FORMAT_1 = """
    CREATE TABLE IF NOT EXISTS scopes (template, revision, scope, folders, lessons, topics);
    CREATE TABLE IF NOT EXISTS parts (assignment, template, revision, seed, reason, name_in_seed);
    CREATE TABLE IF NOT EXISTS dismissed (mistake TEXT PRIMARY KEY, tool TEXT NOT NULL, sign TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS withdrawn (
        lesson TEXT PRIMARY KEY, at REAL NOT NULL, reinstated INTEGER NOT NULL DEFAULT 0);
    CREATE TABLE IF NOT EXISTS reminders (
        assignment INTEGER NOT NULL, lesson TEXT NOT NULL, session_id TEXT NOT NULL, given INTEGER NOT NULL,
        PRIMARY KEY (assignment, lesson, session_id));
    CREATE TABLE IF NOT EXISTS replay_answers (
        lesson TEXT NOT NULL, model TEXT NOT NULL, ref TEXT NOT NULL, arm TEXT NOT NULL, at REAL NOT NULL,
        template TEXT NOT NULL, rule TEXT NOT NULL, request TEXT NOT NULL, outcome TEXT NOT NULL,
        unsure INTEGER NOT NULL, answer TEXT NOT NULL, PRIMARY KEY (lesson, model, ref, arm))
"""

_FORMAT_2 = """
    ALTER TABLE revisions ADD scope TEXT NOT NULL DEFAULT 'fit';
    ALTER TABLE revisions ADD folders TEXT NOT NULL DEFAULT '';
    ALTER TABLE revisions ADD lessons INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE revisions ADD topics TEXT NOT NULL DEFAULT '';
    ALTER TABLE revisions ADD chats INTEGER NOT NULL DEFAULT 0;
    UPDATE revisions SET (scope, folders, lessons, topics) = (
        SELECT scope, folders, lessons, topics FROM scopes s
        WHERE (s.template, s.revision) = (revisions.template, revisions.revision))
    WHERE (template, revision) IN (SELECT template, revision FROM scopes);
    DROP TABLE scopes;

    ALTER TABLE parts RENAME TO old_parts;
    CREATE TABLE parts (
        assignment INTEGER NOT NULL, template TEXT NOT NULL, revision INTEGER NOT NULL, seed TEXT NOT NULL,
        reason TEXT NOT NULL, PRIMARY KEY (assignment, template));
    INSERT INTO parts SELECT assignment, template, revision, seed, reason FROM old_parts ORDER BY rowid;
    INSERT INTO parts SELECT id, template, coalesce(revision, 0), coalesce(seed, ''), reason FROM assignments
    WHERE template IS NOT NULL AND id NOT IN (SELECT assignment FROM old_parts);
    DROP TABLE old_parts;

    CREATE TABLE holds (
        lesson TEXT NOT NULL, session_id TEXT NOT NULL, held INTEGER NOT NULL, stopped INTEGER NOT NULL,
        at REAL NOT NULL, PRIMARY KEY (lesson, session_id));
    CREATE INDEX holds_by_session ON holds (session_id);
    CREATE INDEX sessions_by_assignment ON sessions (assignment);

    CREATE TABLE outcomes (assignment INTEGER PRIMARY KEY, checksum INTEGER NOT NULL, outcome TEXT NOT NULL);
    ALTER TABLE withdrawn ADD models TEXT NOT NULL DEFAULT '';

    ALTER TABLE dismissed ADD rule TEXT NOT NULL DEFAULT '';
    CREATE TABLE drafts (id TEXT PRIMARY KEY, draft TEXT NOT NULL);
    CREATE TABLE asked (extract TEXT PRIMARY KEY)
"""


def _run(db: sqlite3.Connection, script: str) -> None:
    # `executescript` would end the transaction that makes a migration all or nothing.
    for statement in script.split(";"):
        db.execute(statement)


def _to_format_1(db: sqlite3.Connection) -> None:
    _run(db, _FORMAT_1)


def _to_format_2(db: sqlite3.Connection) -> None:
    _run(db, f"{_PERHAPS_IN_FORMAT_1};{_FORMAT_2}")
    for digest, body in db.execute("SELECT digest, body FROM seeds WHERE instr(body, '\"content\"')").fetchall():
        try:
            seed = json.loads(body)
            content = seed.pop("content")
            seed["made_of"] = content | {"lessons": [_lesson_of_format_1(each) for each in content["lessons"]]}
        except (ValueError, LookupError, TypeError):
            continue  # It has no lessons, or it is damaged, which is said when it is used.
        db.execute("UPDATE seeds SET body = ? WHERE digest = ?", (json.dumps(seed), digest))


def _lesson_of_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    """Its call loses the request and the output that went with it. A session that has the seed keeps its bytes."""
    sign, example = Sign(*stored["sign"]), None
    if shot := stored["shot"]:
        tool, arguments = shot["tool"], shot["arguments"]
        example = Example(tool, arguments, worked(tool), f"Call {tool} in the way that works here.")
    lesson = {"id": first_id(stored["rule"], sign), "rule": stored["rule"], "sign": asdict(sign)}
    return lesson | {"sessions": stored["sessions"], "example": example and example.data()}


def _to_format_3(db: sqlite3.Connection) -> None:
    """A cue becomes a check. An outcome named a lesson by its cue, and now names it by its id."""
    _date_lessons(db)
    for digest, body in db.execute("SELECT digest, body FROM seeds WHERE instr(body, '\"made_of\"')").fetchall():
        with suppress(*_DAMAGED):
            seed = json.loads(body)
            _name_lessons_by_id(db, digest, seed["made_of"]["lessons"])
            # The cue stays, for a Hermes that is still running with the old copy of the plugin.
            seed["made_of"]["lessons"] = [each | _with_check(dict(each)) for each in seed["made_of"]["lessons"]]
            db.execute("UPDATE seeds SET body = ? WHERE digest = ?", (json.dumps(seed), digest))
    for key, text in db.execute("SELECT id, draft FROM drafts").fetchall():
        with suppress(*_DAMAGED):
            stored = json.loads(text)
            stored["draft"] = _with_check(stored["draft"])
            db.execute("UPDATE drafts SET draft = ? WHERE id = ?", (json.dumps(stored), key))


def _date_lessons(db: sqlite3.Connection) -> None:
    """Take a lesson as taught at its template's last change before a session first got it."""
    db.execute("CREATE TABLE first_taught (lesson TEXT PRIMARY KEY, at REAL NOT NULL)")
    dated = """
        WITH first_use AS (
            SELECT p.template, p.seed, min(at) AS at FROM parts p JOIN assignments ON id = assignment GROUP BY 1, 2)
        SELECT body, coalesce(
            (SELECT max(c.at) FROM changes c WHERE c.template = r.template AND c.at <= coalesce(u.at, c.at)), u.at)
        FROM revisions r JOIN seeds ON digest = r.seed
        LEFT JOIN first_use u ON (u.template, u.seed) = (r.template, r.seed) ORDER BY 2
    """
    for body, at in db.execute(dated).fetchall():
        with suppress(*_DAMAGED):
            for lesson in json.loads(body)["made_of"]["lessons"] if at is not None else ():
                db.execute("INSERT OR IGNORE INTO first_taught VALUES (?, ?)", (lesson["id"], at))


def _with_check(lesson: dict[str, Any]) -> dict[str, Any]:
    sign = Sign(**lesson.get("sign") or {})
    check = check_of_cue(lesson["rule"], lesson.pop("cue", None), lesson.pop("use", ""), bool(sign))
    return lesson | {"check": check.data()}


def _name_lessons_by_id(db: sqlite3.Connection, digest: str, lessons: list[dict[str, Any]]) -> None:
    ids: dict[str, list[str]] = {}
    for lesson in lessons:
        sign, cue = lesson["sign"], lesson.get("cue") or {"tool": "terminal", "words": ""}
        known_by = [sign["tool"], sign["text"], cue["tool"], cue["words"], lesson.get("use", "")]
        ids.setdefault(f"{zlib.crc32(json.dumps(known_by).encode()):08x}", []).append(lesson["id"])
    own = "SELECT assignment, outcome FROM outcomes JOIN assignments ON id = assignment WHERE seed = ?"
    for assignment, text in db.execute(own, (digest,)).fetchall():
        with suppress(*_DAMAGED):
            outcome = json.loads(text)
            outcome["mistakes"] = {key: n for mark, n in outcome["mistakes"].items() for key in ids.get(mark, ())}
            outcome["mended"] = [key for mark in outcome["mended"] for key in ids.get(mark, ())]
            text = json.dumps(outcome)
            db.execute("REPLACE INTO outcomes VALUES (?, ?, ?)", (assignment, zlib.crc32(text.encode()), text))


# MIGRATIONS[n] takes format n to n + 1.
MIGRATIONS: tuple[Callable[[sqlite3.Connection], None], ...] = (_to_format_1, _to_format_2, _to_format_3)
