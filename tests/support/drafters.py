"""A scripted model that drafts lessons, and a history for it."""

import json
import re

import warm_tui
from tests.support import histories
from tests.support.histories import user


def model(*rules, about="CALL", heard=None):
    """It cites each extract that holds `about`."""

    def ask(request):
        heard is None or heard.append(request)
        extracts = re.findall(r"^## (E\d+): (.*?)(?=^#)", request, re.MULTILINE | re.DOTALL)
        cited = [name for name, text in extracts if about in text]
        written = [{"rule": each} if isinstance(each, str) else each for each in rules]
        return json.dumps([{"evidence": cited, **each} for each in written if cited])

    return ask


def sent():
    """All that drafting sends."""
    warm_tui.draft_lessons(ask=model(heard=(heard := [])))
    return "".join(heard)


def in_sessions(home, steps, count=3, **columns):
    histories.write(home / "state.db", {f"s{n}": [user("Go on"), *steps] for n in range(count)}, **columns)
