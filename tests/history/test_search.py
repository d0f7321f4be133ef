from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import histories
from tests.support.strategies import texts
from warm_tui.core.cancelling import Cancelled
from warm_tui.history import search
from warm_tui.history.query import FIELDS, QueryError
from warm_tui.history.search import SORTS


@pytest.fixture
def find(history, browser):
    histories.change(
        history, "UPDATE sessions SET model = 'Qwen3', cwd = '/srv/Shop', source = 'cron' WHERE id = 'good'"
    )
    browser.refresh()
    return lambda query, **options: {
        s.id: list(found) for s, found in search.matches(browser, query, browser.sessions(), **options)
    }


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("PYTEST", {"good": [3]}),
        ("failing", {"good": [0, 1, 2, 3]}),
        ('"df -h"', {"clumsy": [2]}),
        ("python is:failed", {"clumsy": [0]}),
        ("Tool:READ_FILE,search_files", {"good": [1, 2]}),
        ("is:successful tool:terminal", {"good": [0, 3]}),
        ("result:PASSED", {"good": [3]}),
        ("result:exit_code", {}),
        ("category:coding type:file source:CRON model:qwen cwd:shop score:>0.6 since:2d git", {"good": [0]}),
        ("score:<0.5 df", {"clumsy": [2]}),
        ("since:1h", {}),
        ("is:proficient", {}),
        ("%", {}),
        ("https://example.com", {}),
    ],
)
def test_every_term_must_hold(find, query, expected):
    assert find(query) == expected


@pytest.mark.parametrize(
    ("query", "advice"),
    [
        ("tol:patch", "Did you mean tool:"),
        ("is:faild", "Did you mean failed"),
        ("score:high", "score:>0.8"),
        ("since:x", "7d"),
    ],
)
def test_a_mistyped_query_gets_a_suggestion(find, query, advice):
    with pytest.raises(QueryError, match=advice):
        find(query)


def test_a_scan_of_results_can_be_cancelled(find):
    with pytest.raises(Cancelled):
        find("result:x", cancelled=lambda: True)


@pytest.mark.parametrize("key", SORTS)
def test_every_column_sorts_both_ways(history, warm, key):
    forward, backward = (
        [s["id"] for s in warm("sessions", "list", "--sort", key, *r, "--json")] for r in ((), ("--reverse",))
    )
    assert sorted(forward) == sorted(backward) == ["clumsy", "good"]
    assert forward != backward or key in ("category", "source", "unknown", "cost", "folder")


@given(
    st.lists(st.tuples(st.sampled_from(["", '"', *(f"{name}:" for name in FIELDS)]), texts).map("".join), max_size=3)
)
def test_any_query_is_answered_or_refused(find, terms):
    with suppress(QueryError):
        assert find(" ".join(terms)).keys() <= {"good", "clumsy"}
