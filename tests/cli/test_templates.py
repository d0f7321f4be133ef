import json

import pytest

from tests.support import histories, samples
from tests.support.histories import asks, call, result, shell
from warm_tui.templates import collection, fileformat


@pytest.fixture
def basics(workspace):
    return collection.save(workspace, samples.template())


def shown(warm, name="basics"):
    return warm("templates", "show", name, "--json")


def test_create_refuses_an_unsuccessful_session_unless_forced(history, warm):
    assert "error rate is 33.3%" in warm("templates", "create", "x", "--session", "clu", code=1).stderr
    assert warm("templates", "create", "--session", "clu", "--force", "--json")["name"] == "python-df"
    made = warm(
        "templates",
        "create",
        "x",
        "--session",
        "good",
        "--max-examples",
        "3",
        "--type",
        "CODE",
        "--tags",
        "a,b",
        "--json",
    )
    assert [made[key] for key in ("status", "category", "task_type", "tags", "examples")] == [
        "active",
        "coding",
        "code",
        ["a", "b"],
        3,
    ]
    assert "already exists" in warm("templates", "create", "x", "--session", "good", code=1).stderr


def test_pairs_are_taken_in_the_order_given_and_a_failed_one_needs_force(history, warm):
    failed, worked, disk = (pair["ref"] for pair in warm("pairs", "list", "--session", "clumsy", "--json"))
    assert "--force" in warm("templates", "create", "x", "--pair", failed, code=1).stderr
    warm("templates", "create", "x", "--pair", disk, "--pair", worked)
    warm("templates", "add", "x", "--pair", failed, "--force")
    assert [example["source"] for example in shown(warm, "x")["examples"]] == [disk, worked, failed]
    assert "the call failed" in warm("templates", "check", "x", code=1).stdout


def test_no_secret_of_a_session_reaches_the_template_file(home, warm):
    token = samples.GITHUB_TOKEN
    fetch = asks(
        call("a", "terminal", {"command": f"curl https://x.test/?token={token}"}),
        reasoning=token,
        said=f"I will use {token}",
    )
    histories.write(home / "state.db", {"s": [fetch, result("a", {"output": token, "exit_code": 0})]})
    done = warm("templates", "create", "x", "--session", "s", "--force")
    assert token not in (home / "warm/templates/x.json").read_text() + done.output and "Replaced" in done.stderr


def test_build_mines_by_query_source_and_length(history, warm):
    assert "lower --min-messages" in warm("templates", "build", "x", code=1).stderr
    warm("templates", "build", "x", "--min-messages", "1", "--source", "cron", code=1)
    warm("templates", "build", "x", "tool:terminal", "--min-messages", "1", "--source", "CLI")
    assert [example["tool"] for example in shown(warm, "x")["examples"]] == ["terminal"] * 4


def test_each_change_is_a_revision_with_a_diff_and_a_way_back(basics, warm):
    warm(
        "templates",
        "edit",
        "basics",
        "--guidance",
        "Be brief.",
        "--category",
        "ops",
        "--drop",
        "1",
        "--intent",
        "2",
        "Test it.",
    )
    assert "made on revision 1" in warm("templates", "edit", "basics", "--tags", "a", "--revision", "1", code=1).stderr
    assert "+guidance: Be brief." in warm("templates", "diff", "basics").stdout
    warm("templates", "rename", "basics", "new")
    assert [example["intent"] for example in shown(warm, "new")["examples"]] == ["Test it."]
    warm("templates", "revert", "new", "1")
    assert (len(shown(warm, "new")["examples"]), shown(warm, "new")["revision"]) == (2, 3)
    assert [change["action"] for change in warm("templates", "log", "--json")] == ["revert", "rename", "edit", "create"]


def test_archive_approve_duplicate_delete_and_restore_need_no_database(basics, warm):
    warm("templates", "archive", "basics")
    assert "is archived" in warm("provision", "--template", "basics", code=1).stderr
    warm("templates", "approve", "basics")
    warm("templates", "duplicate", "basics", "copy")
    before = shown(warm)
    warm("templates", "delete", "basics")
    assert "restore" in warm("templates", "show", "basics", code=1).stderr
    assert warm("templates", "list", "--deleted", "--json") == [{"name": "basics"}]
    warm("templates", "restore", "basics")
    assert shown(warm) == before and shown(warm, "copy")["examples"] == before["examples"]


@pytest.mark.parametrize(
    ("example", "kind", "code"),
    [
        (samples.example(f"echo {samples.GITHUB_TOKEN}"), "secret", 1),
        (samples.example("MYSQL_PWD=*** mysql"), "masked", 1),
        (samples.example("echo abc...[truncated]"), "arguments", 1),
        (
            samples.Example("terminal", {"command": "make"}, '{"output": "", "exit_code": 2}', "Build it all."),
            "failed",
            1,
        ),
        (samples.example("sudo rm -rf build"), "destructive", 0),
        (samples.Example("web_extract", {"urls": []}, "Some page"), "untrusted", 0),
        (samples.example("git  status --short"), "duplicate", 0),
        (samples.example("echo " + "word " * 2000), "budget", 0),
    ],
)
def test_check_finds_what_a_hand_edit_put_in(basics, home, warm, example, kind, code):
    (home / "warm/templates/basics.json").write_text(
        fileformat.dumps(samples.template("basics", samples.example(), example))
    )
    assert [finding["kind"] for finding in warm("templates", "check", "basics", "--json", code=code)["findings"]] == [
        kind
    ]
    assert samples.GITHUB_TOKEN not in warm("provision").stdout + warm("templates", "export", "basics").stdout


def test_an_export_imports_elsewhere_as_the_same_draft_and_only_once(basics, warm):
    warm("templates", "export", "basics", "-o", "shared.json")
    for _ in range(2):
        warm("--home", "other", "templates", "import", "shared.json")
    (listed,) = warm("--home", "other", "templates", "list", "--json")
    assert listed["status"] == "draft" and warm("stats", "--json")["total_provisions"] == 0
    assert warm("--home", "other", "templates", "show", "basics", "--json")["seed"] == shown(warm)["seed"]


def test_older_layouts_are_found_judged_again_and_left_alone(home, warm):
    def item(command, stored, key="result"):
        return {"tool_name": "terminal", "arguments": {"command": command}, key: stored, "success": True}

    files = {
        "session-templates/a.json": {
            "task_type": "code",
            "examples": [item("ls", "a"), item("x", '{"exit_code": 127}'), item("y", "")],
        },
        "warm_sessions/templates/b.json": {
            "system_prompt_addendum": "Mail ada@corp.test",
            "examples": [
                item("ls", "Found 3", "result_summary"),
                item("z", "[result from successful session]", "result_summary"),
            ],
        },
        "warm_sessions/c.json": {
            "category": "ops",
            "seed_messages": [{"role": "system", "content": "S"}, *shell("ls") * 2],
        },
    }
    for name, content in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(json.dumps(content))
    dropped = " ".join(line for report in warm("templates", "import", "--json") for line in report["dropped"])
    assert all(why in dropped for why in ("failed", "empty", "placeholder", "repeats"))
    a, b, c = (shown(warm, name) for name in "abc")
    assert (a["task_type"], b["guidance"], c["category"]) == ("code", "Mail user@example.com", "ops")
    assert {(each["status"], len(each["examples"])) for each in (a, b, c)} == {("draft", 1)}
    assert all(json.loads((home / name).read_text()) == content for name, content in files.items())


@pytest.mark.parametrize("target", ["state.db", "config.yaml", "warm/templates/basics.json"])
def test_an_export_never_replaces_the_history_or_a_template(basics, history, home, warm, target):
    assert "must not replace" in warm("templates", "export", "basics", "-o", home / target, code=1).stderr


def test_an_export_replaces_a_file_only_after_a_yes(basics, tmp_path, warm):
    (mine := tmp_path / "AGENTS.md").write_text("mine")
    assert "--yes" in warm("templates", "export", "basics", "-o", mine, code=1).stderr
    assert mine.read_text() == "mine"
    warm("templates", "export", "basics", "-o", mine, "--yes")
    assert json.loads(mine.read_text())["name"] == "basics"


def test_a_new_template_inherits_nothing_from_a_deleted_one_of_its_name(basics, history, warm):
    warm("provision")
    warm("templates", "delete", "basics")
    warm("templates", "create", "basics", "--session", "good")
    warm("templates", "restore", "basics-deleted")
    listed = {each["name"]: (each["revision"], each["provisions"]) for each in warm("templates", "list", "--json")}
    assert listed == {"basics": (1, 0), "basics-deleted": (1, 1)}
