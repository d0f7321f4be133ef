"""Hermes's background review gets nothing of ours, and our own reviews do not pile up."""

import json
import sys
import threading
from types import SimpleNamespace

import pytest

from tests.support.hooks import Hermes
from tests.support.live import PIP, teach
from warm_tui.core.sessions import holds
from warm_tui.core.sessions.reminders import with_reminder
from warm_tui.plugin import warm_tui_command
from warm_tui.warming import provisions


@pytest.fixture
def reviewing(workspace, monkeypatch):
    teach(workspace, PIP)
    provisions.set_auto(workspace, True, 0)
    hermes = Hermes(workspace)
    assert PIP.rule in str(hermes.begin())
    monkeypatch.setitem(sys.modules, "tools.skill_provenance", SimpleNamespace(is_background_review=lambda: True))
    return hermes


def test_the_background_review_sees_no_seed_reminder_or_hold_and_is_no_delivery(reviewing):
    results = [with_reminder('{"exit_code": 126}', PIP.rule), holds.refusal([holds.Breach(PIP)])]
    messages = [{"role": "user", "content": "U"}, *({"role": "tool", "content": each} for each in results)]
    sent = reviewing.request(extra={"messages": messages})
    assert len(sent) == 3 and PIP.rule not in str(sent) and json.loads(sent[1]["content"]) == {"exit_code": 126}
    assert [message["content"] for message in messages[1:]] == results and reviewing.given[0].deliveries == 1


def test_thinking_that_was_tied_to_the_seed_is_left_out_and_the_reviews_own_stays(reviewing):
    thought = {"role": "assistant", "content": [{"type": "thinking", "thinking": "…"}, {"type": "text", "text": "A"}]}
    asked, result = {"role": "user", "content": "U"}, {"role": "user", "content": [{"type": "tool_result"}]}
    extra = {"messages": [asked, thought, asked, thought, result]}
    sent = reviewing.request(extra=extra, api_mode="anthropic_messages", model="claude-x", provider="anthropic")
    assert sent == [asked, thought | {"content": thought["content"][1:]}, asked, thought, result]


def test_a_burst_of_sessions_starts_one_review_and_one_more_after_it(home, monkeypatch):
    started, finish, before = threading.Semaphore(0), threading.Event(), set(threading.enumerate())
    monkeypatch.setattr(warm_tui_command, "run", lambda *_: (started.release(), finish.wait(30)))
    warm_tui_command.look_for_harm(home)
    assert started.acquire(timeout=30)
    for _ in range(10):
        warm_tui_command.look_for_harm(home)
    threads = set(threading.enumerate()) - before
    assert len(threads) == 2 and not started.acquire(blocking=False)
    finish.set()
    for thread in threads:
        thread.join()
    assert started.acquire(blocking=False)
