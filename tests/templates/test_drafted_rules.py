import warm_tui
from tests.support import histories
from tests.support.histories import shell, user


def test_a_rule_names_the_missing_target_without_one_sessions_flags(home):
    error = "make: *** No rule to make target 'build'.  Stop."
    session = [user("Build it"), *shell("make build -j $(nproc) V=1", error, 2)]
    session += [user("No, use `make dist` here."), *shell("make dist")]
    histories.write(home / "state.db", {"one": session, "two": session})
    (mistake,) = warm_tui.list_mistakes(home=home)
    assert mistake.rule == "`make build` fails here (no such target). Use `make dist`."
