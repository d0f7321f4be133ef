"""Which past calls bear a cue."""

from tests.support import histories
from tests.support.histories import pair, shell, user
from warm_tui.core.checks.cues import Cue
from warm_tui.core.seeds.lesson import Lesson
from warm_tui.lessons import trying


def test_all_cues_are_tried_on_whole_calls_in_one_pass(workspace, browser):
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
        Lesson("a", cue=Cue(words="git push main")),
        Lesson("b", cue=Cue(words="npm run dev"), use="background=true"),
        Lesson("c", cue=Cue("write_file", "pdb")),
        Lesson("d", cue=Cue("write_file")),
        Lesson("e"),
    ]
    in_shop = trying.try_cues(browser, lessons, trying.in_folders(browser.sessions(), ["/srv/shop"]))
    assert [[at for _, own in each.calls for at in own] for each in in_shop] == [[0, 2], [4], [6], [6, 7], []]
    pushes = trying.try_cues(browser, lessons)[0]
    assert str(pushes) == "matches 3 past calls, and 1 failed"
    assert [entry.subject[:4] for entry in pushes.some(browser, 5)] == ["git ", "echo"]
