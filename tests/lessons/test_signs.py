"""A draft's sign decides when its rule is given again, and what counts as its mistake."""

import warm_tui
from tests.support import histories
from tests.support.drafters import in_sessions, model
from tests.support.histories import pair, shell, user


def taught(rule, about="CALL"):
    warm_tui.draft_lessons(ask=model(rule, about=about))
    draft = next(each for each in warm_tui.list_mistakes() if each.basis == "model")
    return warm_tui.teach(draft).lessons[0]


def booking(room):
    return pair("book", {"nights": 2}, {"error": f"room {room} is taken on 2031-04-02"})


def test_a_value_that_only_most_sessions_share_is_left_out_of_the_sign(home):
    histories.write(home / "state.db", {f"s{n}": booking(room) for n, room in enumerate([7, 12, 12, 12])})
    assert taught("Look for a free room before `book`.").sign.text == "is taken on"


def test_a_failure_keeps_its_sign_when_the_user_spoke_of_it_too(home):
    in_sessions(home, [*booking(12), user("No, find a free room first.")])
    assert "is taken on" in taught("Look for a free room before `book`.", about="book(").sign.text


def test_a_call_that_the_user_objects_to_is_held_though_it_also_failed(home):
    in_sessions(home, [*shell("ship now", "ship: no ticket given", 1), user("No, never ship without a ticket.")])
    lesson = taught({"rule": "Give `ship` a `--ticket`.", "avoid": "ship", "use": "--ticket"}, about="ship now")
    assert lesson.check and not lesson.sign


def test_errors_that_each_came_once_give_no_sign(home):
    sessions = {name: shell(f"{name} -v", f"bash: {name}: command not found", 127) for name in ("fd", "bat")}
    histories.write(home / "state.db", sessions)
    assert not taught("Only the usual POSIX programs are installed.").sign


def test_a_time_out_is_no_sign_of_one_slow_command(home):
    in_sessions(home, shell("du /", "[Command timed out after 180s]", 124))
    lesson = taught({"rule": "Don't run `du /`: it ends in `timed out`.", "avoid": "du /"})
    assert lesson.check and not lesson.sign


def test_a_failure_of_the_work_is_a_sign_only_of_a_rule_that_quotes_it(home):
    trace = 'Traceback (most recent call last):\n  File "sum.py", line 2, in <module>\nOverflowError: too large'
    in_sessions(home, shell("python3 sum.py", trace, 1))
    rules = "Long sums of floats end in `OverflowError`.", "Print a script's last lines, and run it only once."
    warm_tui.draft_lessons(ask=model(*rules))
    signs = {each.rule: bool(warm_tui.teach(each).lessons[-1].sign) for each in warm_tui.list_mistakes()}
    assert signs == dict(zip(rules, (True, False), strict=True))
