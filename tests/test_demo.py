"""What the sample data shows."""

from contextlib import closing

from tests.support.histories import NOW
from warm_tui.demo import demo_workspace
from warm_tui.evidence import standing
from warm_tui.history.browser import Browser


def test_it_has_a_lesson_that_helps_one_withdrawn_a_stop_and_a_replay_and_touches_nothing_of_the_users(tmp_path):
    with demo_workspace(NOW) as workspace, closing(Browser(workspace)) as browser:
        by_verdict = {each.record.conclusion: (each.record, each.replay) for each in standing.every(browser)}
        (helps, replay), (hurts, _) = (by_verdict[name] for name in ("helps", "hurts"))
        (stop,) = (each.record for each in standing.every(browser) if each.record.stop)
        assert helps.warm_hit < helps.cold_hit and replay.conclusion == "helps" and "stand-in" in replay.model
        assert hurts.withdrawn and stop.stopped > 1 and "sample" in helps.model
        assert {session.category for session in browser.sessions()} >= {"coding", "research", "ops"}
    assert not workspace.home.exists() and list(tmp_path.iterdir()) == []


def test_its_stats_fit_in_40_lines_and_say_what_they_are(warm):
    done = warm("--demo", "stats")
    assert len(done.output.splitlines()) <= 40 and "sample data" in done.stderr
    assert all(words in done.stdout for words in ("Auto is on", "✓ helps", "! withdrawn", "■ stopped", "Replayed"))


def test_its_lessons_are_broken_less_since_they_were_taught_and_not_every_hold_is_heeded(warm):
    by_word = {each["rule"].split()[0]: each for each in warm("--demo", "lessons", "list", "--json")}
    order = by_word["Read"]
    before, since = (order[when]["matches"] / order[when]["occasions"] for when in ("before", "since"))
    assert since < before and order["after_holds"]["right_way"] > order["after_holds"]["again"] > 0
    assert sum(order["after_holds"].values()) == order["held"] and not order["after_holds"]["unseen"]


def test_its_audit_needs_no_model_and_ranks_a_broken_instruction_first(warm):
    assert [each["state"] for each in warm("--demo", "audit", "list", "--json")] == ["broken", "unchecked"]
    done = warm("--demo", "audit", "run", "--yes")
    assert "stand-in" in done.stderr and "Add a note" in done.stdout.splitlines()[1] and "never came up" in done.stdout
