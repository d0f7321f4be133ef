"""Which sessions go to a model, and what the operator can choose."""

import sys
from dataclasses import replace

import pytest

import warm_tui
from tests.support import histories
from tests.support.drafters import in_sessions, model
from tests.support.driver import running
from tests.support.histories import shell
from warm_tui.hermes.model import of_function

NO_JQ = shell("jq .", "bash: jq: command not found", 127)
LOCAL = {"billing_base_url": "http://localhost:8080/v1"}


@pytest.mark.parametrize(
    ("columns", "flag"),
    [(LOCAL, "--include-local"), ({"source": "telegram"}, "--include-chats"), ({"source": "irc"}, "--include-chats")],
)
def test_a_command_gets_chats_and_a_local_models_sessions_only_if_they_are_included(home, warm, columns, flag):
    in_sessions(home, NO_JQ, **columns)
    draft = ("mistakes", "draft", "--with", f"{sys.executable} -c print([])", "--show")
    left_out = warm(*draft)
    assert left_out.stdout == "" and flag in left_out.stderr
    assert "jq ." in warm(*draft, flag).stdout


def test_what_a_chat_started_is_a_chat_too(home):
    histories.write(home / "state.db", {"chat": histories.good_work()}, source="discord")
    in_sessions(home, NO_JQ, source="subagent", parent_session_id="chat")
    assert warm_tui.draft_lessons(ask=model()).requests == 0
    assert warm_tui.draft_lessons(ask=model(), include_chats=True).requests == 1


def test_again_sends_the_first_request_once_more(habit):
    heard = []
    for again in (False, False, True):
        warm_tui.draft_lessons(ask=model("Call pip as a module.", heard=heard), again=again)
    assert len(heard) == 2 and heard[0] == heard[1] and len(warm_tui.list_mistakes()) == 1


async def test_the_dialog_offers_what_it_left_out_and_fits_a_small_terminal(home, workspace):
    in_sessions(home, NO_JQ)
    histories.write(home / "state.db", {"chat": NO_JQ}, source="telegram", **LOCAL)
    heard = []
    async with running(replace(workspace, stand_in=of_function(model(heard=heard))), size=(80, 24)) as app:
        await app.press("5", "A")
        assert all(hint in app.text for hint in ("y Send", "n No", "l Add local sessions", "c Add chats"))
        await app.press("l", "c")
        assert "leaves out" not in app.text and not heard
        await app.press("y")
        assert "a chat" in heard[0] and "R Ask afresh" in app.text
