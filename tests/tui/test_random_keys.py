"""Thousands of seeded presses over a history of everything that breaks terminals and markup."""

import json
import os
import random
import re

import pytest
from textual import events

from tests.support import histories, samples
from tests.support.driver import running
from tests.support.strategies import NASTY
from warm_tui.templates import collection
from warm_tui.tui.keys import KEYS

PRESSES = 1000
# These end the app.
LEAVING = {"q", "P"}
UNSAFE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e\ud800-\udfff]")
SIZES = [(120, 40), (80, 24), (80, 24), (20, 5), (3, 2), (60, 12)]


def nasty_history(rng):
    def text(most=6):
        return "".join(rng.choices(NASTY, k=rng.randint(1, most)))

    def storable(value):
        return value.replace("\ud800", "")

    sessions = {}
    for number in range(8):
        messages = [histories.user(storable(text()))]
        for _ in range(rng.randint(0, 6)):
            tool = rng.choice(["terminal", "terminal", "patch", "read_file", "write_file", storable(text(2))])
            arguments = {
                key: text() for key in rng.sample(["command", "path", "content", "old_string", "new_string"], 4)
            }
            body = text() * rng.choice([1, 1, 1, 3000])
            fields = {
                "output": body,
                "content": text(),
                "diff": text(),
                "exit_code": rng.choice([0, 0, 1]),
                text(): [text()],
            }
            messages += histories.pair(
                tool, arguments, rng.choice([json.dumps(fields), storable(body)]), said=storable(text())
            )
        sessions[f"{number}{storable(text(2))}".replace("\0", "")] = [*messages, histories.reply(storable(text()))]
    return sessions, text


@pytest.mark.parametrize("seed", range(int(os.environ.get("KEY_SEEDS", "3"))))
async def test_no_crash_and_no_escape_code(workspace, seed, monkeypatch):
    rng = random.Random(seed)
    sessions, text = nasty_history(rng)
    histories.write(workspace.database, sessions, model="[/\x1b[2J", cwd="[b]\x07")
    example = samples.example(text(), text(), text(), source=text(), replaced=(text(),))
    collection.save(workspace, samples.template("nasty", example, description=text(), guidance=text(), tags=(text(),)))
    monkeypatch.setenv("PATH", "")
    keys = [name for section in KEYS.values() for key in section for name in key.keys.split(",") if name not in LEAVING]
    keys += (
        ["escape"] * 12 + ["enter", "space", "1", "2", "3", "4", "5", "6"] * 2 + ["left_square_bracket", "backspace"]
    )
    # The slash key types no character, since in a form that could name a file outside the test's folder.
    characters = {"space": " ", "left_square_bracket": "[", "asterisk": "*", "question_mark": "?"}
    seen = set()
    async with running(workspace, size=(80, 24), notifications=True) as app:
        for count in range(PRESSES):
            key = rng.choice(keys)
            app.app.post_message(events.Key(key, characters.get(key, key if len(key) == 1 else None)))
            if count % 100 == 99:
                app.app.clear_notifications()
                await app.pilot.resize_terminal(*rng.choice(SIZES))
            if count % 4 == 0:
                await app.pilot.pause(0)
                assert app.app.is_running and not UNSAFE.search(app.text)
                seen.add(type(app.screen).__name__)
    assert app.app.return_code in (None, 0) and len(seen) >= 6
