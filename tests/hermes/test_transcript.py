"""Pairing and counting, read from real SQLite files."""

import json

import pytest

from tests.support import histories
from tests.support.histories import asks, call, reply, result, shell, user
from warm_tui.hermes import statedb

COMPACTED, UNDONE = {"active": 0, "compacted": 1}, {"active": 0}
SUMMARY = "[CONTEXT COMPACTION — REFERENCE ONLY] Earlier turns were summarised."


@pytest.fixture
def read(workspace, browser):
    def write_and_read(messages):
        histories.write(workspace.database, {"s": messages})
        browser.refresh()
        return browser.session("s"), list(browser.load(browser.pairs("s")))

    return write_and_read


def stored(messages, state, start=0):
    """Copies keep the timestamps of their originals."""
    return [{**message, **state, "timestamp": histories.NOW + start + i} for i, message in enumerate(messages)]


def test_a_reused_id_keeps_each_result_with_its_own_call(read):
    _, pairs = read([m for i in range(4) for m in (asks(call("x", "t", {})), result("x", f"r{i}"))])
    assert [pair.result for pair in pairs] == [b"r0", b"r1", b"r2", b"r3"]


@pytest.mark.parametrize(("limit", "size"), [("BATCH_ROWS", 1024), ("BATCH_ROWS", 30), ("BATCH_BYTES", 100)])
def test_rows_keep_their_order_whatever_the_clock_said_and_however_many_reads_they_take(read, monkeypatch, limit, size):
    monkeypatch.setattr(statedb, limit, size)
    _, pairs = read([m for n in range(50) for m in shell(f"echo {n}", timestamp=histories.NOW - n)])
    assert [(pair.subject, pair.verdict) for pair in pairs] == [(f"echo {n}", "ok") for n in range(50)]


def test_a_call_with_no_id_pairs_by_position(read):
    _, pairs = read([asks({"name": "terminal", "arguments": "{}"}), result("c1", "fine")])
    assert [(pair.tool, pair.result) for pair in pairs] == [("terminal", b"fine")]


def test_parallel_calls_pair_by_id_when_results_are_out_of_order_or_missing(read):
    _, pairs = read([asks(*(call(name, "t", {}) for name in "abc")), result("c", "C"), result("a", "A")])
    assert [(pair.result, pair.verdict) for pair in pairs] == [(b"A", "ok"), (None, "unknown"), (b"C", "ok")]


def test_compaction_copies_count_once(read):
    turn = [user("Look"), *shell("ls", call_id="a")]
    first, second = [user(SUMMARY + " 1")], [user(SUMMARY + " 2")]
    session, pairs = read(
        [
            *stored(turn, COMPACTED),
            *stored(first, COMPACTED, 10),
            *stored(turn, COMPACTED),
            *stored(second, {}, 20),
            *stored(turn, {}),
            *stored(shell("pwd", call_id="b"), {}, 30),
        ]
    )
    assert [pair.subject for pair in pairs] == ["ls", "pwd"]
    assert session.tally.messages == len(turn) + 2 + 2


def test_bare_copies_count_once(read):
    session, pairs = read([*shell("ls", **COMPACTED), *shell("ls", **COMPACTED), *shell("ls")])
    assert (len(pairs), session.tally.messages) == (1, 2)


def test_the_same_call_made_twice_is_two_pairs(read):
    assert len(read([*shell("ls"), *shell("ls")])[1]) == 2


def test_undone_rows_are_no_pairs_and_no_messages(read):
    session, pairs = read([user("a"), *shell("ls"), user("b", **UNDONE), *shell("rm x", **UNDONE)])
    assert (len(pairs), session.tally.messages) == (1, 3)


def test_a_branch_keeps_only_its_own_pairs_and_shows_its_lineage(workspace, browser):
    shared = stored([user("Look"), *shell("ls", call_id="a"), reply("Seen.")], {})
    histories.write(workspace.database, {"parent": shared})
    config = json.dumps({"_branched_from": "parent"})
    histories.write(
        workspace.database,
        {"child": [*shared, user("On"), *shell("pwd")]},
        parent_session_id="parent",
        model_config=config,
    )
    browser.refresh()
    assert [entry.subject for entry in browser.pairs("child")] == ["pwd"]
    assert browser.session("child").info.lineage == "branch"


@pytest.mark.parametrize("injected", [SUMMARY, "[System: continue]", "You've reached the maximum number of turns"])
def test_what_hermes_wrote_as_the_user_is_neither_title_nor_request(read, injected):
    session, pairs = read([user(injected), *shell("ls"), user("Typed words"), *shell("pwd")])
    assert (session.title, [pair.request for pair in pairs]) == ("Typed words", ["", "Typed words"])


def test_an_image_message_shows_its_text_and_a_placeholder(read):
    parts = [{"type": "text", "text": "hi"}, {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}]
    assert read([user("\x00json:" + json.dumps(parts))])[0].title == "hi [image]"


def test_a_row_that_cannot_be_decoded_costs_that_row_and_is_counted(read, warm):
    session, pairs = read([*shell("ls"), {"role": "assistant", "tool_calls": "[{broken"}, *shell("pwd")])
    assert (len(pairs), session.undecodable) == (2, 1)
    assert "1 row that cannot be decoded" in warm("sessions", "list").stderr


def test_arguments_that_are_not_json_can_still_be_read(read):
    (pair,) = read([asks(call("a", "write_file", '{"content": "# ab...[truncated]')), result("a", "ok")])[1]
    assert pair.arguments is None and "# ab" in pair.subject
