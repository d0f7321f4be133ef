"""Warm against cold, from a real history and a real ledger."""

import random

import pytest

from tests.support import histories, samples
from warm_tui.core.ledger import assignments, catalog
from warm_tui.core.sessions import selection
from warm_tui.evidence import stats
from warm_tui.evidence.cases import Case, Measured
from warm_tui.evidence.comparing import compare
from warm_tui.evidence.measures import Outcome
from warm_tui.evidence.tallies import Tallies
from warm_tui.evidence.trials import records
from warm_tui.templates import collection, reviewing
from warm_tui.views import stats as view


@pytest.fixture
def live(workspace, browser):
    collection.save(workspace, samples.template())

    def play(count, warm_rate, cold_rate, holdout=0.5, source="cli", model=None, **receipts):
        rng, sessions = random.Random(count), {}
        with workspace.ledger() as ledger, ledger.transaction():
            entry, start = catalog.active(ledger)[0], len(assignments.every(ledger))
            for number in range(start, start + count):
                arm, rate = (("warm", warm_rate), ("holdout", cold_rate))[number % 2]
                sessions[f"s{number}"] = [
                    m for _ in range(10) for m in histories.shell("make", "x", int(rng.random() < rate))
                ]
                if holdout or arm == "warm":
                    given = assignments.record(ledger, arm, "auto" if holdout else "run", entry, holdout=holdout)
                    assignments.bind(ledger, f"s{number}", given)
                    assignments.update(ledger, given, **{"deliveries": arm == "warm", **receipts})
        histories.write(workspace.database, sessions, source=source, model=model)
        return stats.current(browser)

    return play


def test_a_clear_random_difference_helps(live):
    overall = live(60, 0.05, 0.4).comparisons[0]
    assert (overall.conclusion, overall.warm_sessions, overall.cold_sessions) == ("helps", 30, 30)
    assert overall.measures[0].high < 0 and overall.sentence.startswith("Warming helps")


def test_the_same_difference_without_a_holdout_is_only_observational(live):
    assert {comparison.conclusion for comparison in live(60, 0.05, 0.4, holdout=0).comparisons} == {"observational"}


def test_too_little_data_says_how_many_more_sessions_it_takes(live):
    overall = live(6, 0, 0.9).comparisons[0]
    assert overall.sessions_needed < 40
    assert (
        overall.conclusion == "not enough data" and f"about {overall.sessions_needed} more sessions" in overall.sentence
    )


def test_sessions_count_by_assignment_even_if_the_seed_never_arrived(live):
    figures = live(20, 0.1, 0.1, deliveries=0, rejections=1, fallback="rejected")
    assert (figures.total_provisions, figures.total_delivered, figures.comparisons[0].warm_sessions) == (10, 0, 10)
    assert "reached only 0 of 10" in figures.comparisons[0].sentence


def test_a_template_shown_to_hurt_is_passed_over_until_its_seed_changes(live, workspace):
    def automatic():
        with workspace.ledger() as ledger:
            return selection.for_session(ledger, "run the upload tests")

    assert automatic()
    assert live(60, 0.4, 0.05).provisions_by_template["basics"].harmful and not automatic()
    reviewing.rename(workspace, "basics", "renamed")
    assert not automatic()
    reviewing.edit(workspace, "renamed", guidance="Different")
    assert automatic()
    assert [(c.template, c.revision) for c in live(10, 0, 0).comparisons] == [
        (None, None),
        *(("renamed", r) for r in (None, 1, 2)),
    ]


def test_trial_sessions_stay_out_of_the_live_comparison_and_of_mining(live, warm):
    assert live(20, 0, 0, source="warm-trial").comparisons == []
    assert "0 matching sessions" in warm("templates", "build", "x", code=1).stderr


def test_a_history_with_no_errors_is_not_told_to_wait_for_ever(live):
    assert live(400, 0, 0).comparisons[0].conclusion == "no difference"


def test_many_repeats_of_one_task_are_not_called_no_difference(workspace):
    order = [("only", arm) for arm in ("warm", "cold") * 150]
    with workspace.ledger() as ledger, ledger.transaction():
        trial = records.begin(ledger, "d", records.Plan("t.toml", "basics", 1, "s", 150, 1, order))
        for position, (task, arm) in enumerate(order):
            result = "passed" if arm == "warm" else "failed"
            records.keep(ledger, trial, records.Run(position, task, arm, result, 1, "s", arm == "warm", Outcome()))
        assert "more tasks" in records.read_trials(ledger)[0].comparison.sentence


def trial_of(workspace, results):
    """`results` has each task's, warm and then cold."""
    order = [(f"<b>t{task}</b>", arm) for task in range(len(results)) for arm in ("warm", "cold")]
    with workspace.ledger() as ledger, ledger.transaction():
        trial = records.begin(ledger, "d", records.Plan("t.toml", "basics", 1, "s", 1, 1, order))
        for position, (task, arm) in enumerate(order):
            result = results[position // 2][position % 2]
            records.keep(ledger, trial, records.Run(position, task, arm, result, 1, "s", arm == "warm", Outcome()))
        return records.read_trials(ledger)[0]


def test_a_trial_with_provider_errors_left_is_unfinished_and_claims_nothing(workspace):
    found = trial_of(workspace, [("passed", "failed")] * 10 + [("provider error",) * 2] * 20).comparison
    assert found.conclusion == "not enough data" and found.sentence.startswith("Unfinished, with 40 runs")


def test_only_a_narrow_interval_is_called_no_difference(workspace):
    wide = [("passed", "failed")] * 70 + [("failed", "passed")] * 52
    assert trial_of(workspace, wide).comparison.conclusion == "not enough data"
    assert trial_of(workspace, [("passed", "passed")] * 60).comparison.conclusion == "no difference"


def test_a_tasks_name_stays_text_in_the_markdown_report(workspace):
    assert "| &lt;b&gt;t0&lt;/b&gt; |" in view.trial_markdown(trial_of(workspace, [("passed", "failed")]))


def cases_with(rows, templates=("t",)):
    """Each row is (warm, failed calls of ten, seed). Returns what `compare` does."""
    blank = assignments.Assignment(*[None] * len(assignments.Assignment._fields))._replace(holdout=0.5, deliveries=1)
    tallies = Tallies()
    for warm, failed, seed in rows:
        given = blank._replace(at=0, arm="warm" if warm else "holdout", seed=seed)
        parts = [assignments.Part(name, 1, "s", "") for name in templates]
        tallies.add(Case(given, Measured(outcome=Outcome(failed, 10))), parts, [])
    return compare(tallies, [])


def sessions_until(claim, which, rows, **more):
    return next(n for n in range(2, len(rows)) if cases_with(rows[:n], **more)[0][which].conclusion == claim)


def test_sessions_are_compared_with_others_of_their_own_seed():
    rows = [(at % 2 == 0, base + at % 2, seed) for at in range(24) for base, seed in ((0, "easy"), (8, "hard"))]
    overall = cases_with(rows)[0][0]
    assert overall.conclusion == "helps" and overall.measures[0].high < 0


def test_the_more_templates_are_compared_the_more_each_must_show():
    rows = [(True, 1, "s"), (False, 3, "s")] * 40
    assert sessions_until("helps", 1, rows) < sessions_until("helps", 1, rows, templates="abcdefgh")


def test_taking_a_template_out_of_auto_takes_more_than_calling_it_harmful_overall():
    rows = [(True, 3, "s"), (False, 1, "s")] * 40
    overall = sessions_until("hurts", 0, rows)
    assert overall < sessions_until("hurts", 1, rows) and cases_with(rows[:overall])[1] == set()


def test_a_heading_says_how_many_of_its_sessions_the_rows_count(live, workspace, browser):
    live(6, 0, 0.5)
    histories.write(workspace.database, {"idle": [histories.user("hi"), histories.reply("Hello.")]})
    with workspace.ledger() as ledger:
        assignments.bind(
            ledger, "idle", assignments.record(ledger, "warm", "auto", catalog.active(ledger)[0], holdout=0.5)
        )
    assert "4 warm, 3 cold, of which 3 and 3" in str(view.comparisons(stats.current(browser), 120))


def test_a_continuation_counts_with_its_session_and_not_alone(live, workspace, browser):
    live(2, 0, 0)
    histories.change(workspace.database, "UPDATE sessions SET end_reason = 'compression' WHERE id = 's0'")
    histories.write(workspace.database, {"more": histories.shell("ls x", "No", 2) * 10}, parent_session_id="s0")
    rate = stats.current(browser).comparisons[0].measures[0]
    assert (rate.warm, rate.warm_sessions) == (0.5, 1)


def test_the_headline_is_about_the_model_in_use_and_agrees_with_its_figures(live):
    live(60, 0.05, 0.4, model="old")
    figures = live(100, 0.4, 0.05, model="new")
    new, old = (each for each in figures.comparisons if each.template is None)
    assert new.sentence.startswith("Warming hurts on new:") and new.measures[0].low > 0
    assert old.sentence.startswith("Warming helps on old:") and figures.provisions_by_template["basics"].harmful


def test_harm_to_a_model_that_is_no_longer_used_takes_no_template_out(live, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(stats, "current", lambda _: None)
        live(60, 0.4, 0.05, model="old")
    figures = live(12, 0.1, 0.1, model="new")
    assert figures.comparisons[-1].conclusion == "hurts" and not figures.provisions_by_template["basics"].harmful


def test_a_claim_is_dropped_when_the_figures_no_longer_bear_it_out():
    """Few calls fail warm in short sessions, which wins the bets, and many in long ones, which sets the rate."""
    tallies = Tallies()
    blank = assignments.Assignment(*[0] * len(assignments.Assignment._fields))._replace(holdout=0.5)
    for at in range(400):
        warm, is_long = at % 2 == 0, at % 8 < 2
        outcome = Outcome(15 * warm, 30) if is_long else Outcome(int(not warm), 2)
        tallies.add(Case(blank._replace(arm="warm" if warm else "holdout"), Measured(outcome=outcome)), [], [])
    (overall,), _ = compare(tallies, [])
    assert overall.p_value < 0.001 and overall.measures[0].difference > 0 and overall.conclusion == "not enough data"
