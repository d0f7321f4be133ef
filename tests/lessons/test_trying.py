"""Which past calls bear a cue."""

from tests.support import histories
from tests.support.histories import pair, shell, user
from warm_tui.core.checks.check import Check
from warm_tui.core.seeds.lesson import Lesson
from warm_tui.lessons import trying


def test_all_checks_are_tried_on_whole_calls_in_one_pass(workspace, browser):
    calls = [
        *shell("git push origin main", "rejected", 1),
        *shell("echo 'git push origin main'"),
        *shell(f"echo {'word ' * 60} && git push -u origin 'main'"),
        *shell("git push origin maintenance"),
        *shell("npm run dev"),
        *pair("terminal", {"command": "npm run dev", "background": True}, {"output": "", "exit_code": 0}),
        *pair("write_file", {"path": "a.py", "content": "import pdb"}, {"bytes_written": 1}),
        *pair("write_file", {"path": "b.py", "content": "import os"}, {"bytes_written": 1}),
    ]
    histories.write(workspace.database, {"shop": [user("Ship it"), *calls]}, cwd="/srv/shop/api")
    histories.write(workspace.database, {"other": [user("Push"), *shell("git push origin main")]}, cwd="/srv/shopping")
    browser.refresh()
    lessons = [
        Lesson("a", check=Check(("git push main",))),
        Lesson("b", check=Check(("npm run dev",), ("background=true",))),
        Lesson("c", check=Check(("write_file pdb",))),
        Lesson("d", check=Check(("write_file",))),
        Lesson("e"),
    ]
    in_shop = trying.try_checks(browser, [each.placed(["/srv/shop"]) for each in lessons])
    assert [[at for _, own in each.calls for at in own] for each in in_shop] == [[0, 2], [4], [6], [6, 7], []]
    pushes = trying.try_checks(browser, [lessons[0].placed()])[0]
    assert str(pushes) == "broken 3 of 4 times, and 1 of those calls failed"
    assert [entry.subject[:4] for entry in pushes.some(browser, 5)] == ["git ", "echo"]
