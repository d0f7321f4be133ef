"""What a team gets: the rules in a block of their own file, or a template, and no path of this machine."""

import json

import pytest

import warm_tui
from tests.support import histories, samples
from tests.support.histories import shell, user
from warm_tui.core.ledger import withdrawals
from warm_tui.hermes.marked_block import BEGIN, END

EVERYWHERE, IN_SHOP = "Réponds brièvement.", "Never edit `./gen/api.py`, or anything in ~/notes."


@pytest.fixture(autouse=True)
def shop(tmp_path, warm):
    for name in ("shop/web", "shopping"):
        (tmp_path / "work" / name).mkdir(parents=True)
    folder = tmp_path / "work" / "shop"
    warm("lessons", "add", EVERYWHERE)
    warm("lessons", "add", f"Never edit `{folder}/gen/api.py`, or anything in {tmp_path}/notes.", "--folder", folder)
    warm("lessons", "add", f"Build in {folder}/web.", "--folder", folder / "web")
    warm("lessons", "add", "Another project's.", "--folder", folder.with_name("shopping"))
    return folder


def test_a_folder_gets_its_own_rules_with_relative_paths(shop, warm, tmp_path):
    expected = f"## Lessons from earlier work\n\n- {EVERYWHERE}\n- {IN_SHOP}\n\n### In `./web`\n\n- Build in ./web.\n"
    assert warm("lessons", "export", "--folder", shop).stdout == expected == warm_tui.export_lessons(shop)
    assert "`../gen/api.py`" in warm_tui.export_lessons(shop / "web")
    every = warm("lessons", "export").stdout
    assert "### In `shopping`" in every and "work/" not in every and str(tmp_path) not in every
    assert "is not a folder" in warm("lessons", "export", "--folder", shop / "none", code=1).stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("mine", ["\ufeff# Café\r\n\r\nMine.", "\ufeffa\nb\r\nc\r", "\ufeff", "\ufeffx\r"])
def test_the_rest_of_the_file_stays_byte_for_byte(shop, warm, mine, encoding):
    (path := shop / "AGENTS.md").write_bytes(mine.encode(encoding))
    warm("lessons", "export", "--into", path)
    first = path.read_bytes().decode(encoding)
    assert first.startswith(mine) and IN_SHOP in first and "Another project" not in first
    assert ("\r" in first.removeprefix(mine)) == ("Café" in mine or "x" in mine)
    path.write_bytes((first + "After  \n\r\n").encode(encoding))
    assert "up to date" in warm("lessons", "export", "--into", path).stderr
    warm("templates", "archive", "lessons")
    warm("lessons", "export", "--into", path)
    before, _, rest = path.read_bytes().decode(encoding).partition(BEGIN)
    assert before == first.partition(BEGIN)[0] and rest.partition(END)[2] == first.partition(END)[2] + "After  \n\r\n"
    assert EVERYWHERE not in rest and rest.count(END) == 1


def test_a_new_file_is_an_ordinary_one_and_a_link_stays_a_link(shop, warm):
    (shop / "ordinary").touch()
    (shop / "CLAUDE.md").symlink_to("AGENTS.md")
    warm("lessons", "export", "--into", shop / "CLAUDE.md")
    assert (shop / "AGENTS.md").read_text().startswith(BEGIN) and (shop / "CLAUDE.md").is_symlink()
    assert (shop / "AGENTS.md").stat().st_mode == (shop / "ordinary").stat().st_mode


@pytest.mark.parametrize(
    ("content", "cause"),
    [(f"{BEGIN}\nMine\n", "one `warm-tui: begin`"), (f"{BEGIN}\n{END}\n" * 2, "one `warm-tui: begin`"), ("é", "UTF-8")],
)
def test_a_file_that_is_ambiguous_is_left_alone(shop, warm, content, cause):
    (path := shop / "AGENTS.md").write_text(content, "cp1252")
    assert cause in warm("lessons", "export", "--into", path, code=1).stderr and path.read_text("cp1252") == content


def test_what_must_not_or_need_not_be_there_is_left_out(shop, warm, workspace):
    (path := shop / "AGENTS.md").write_text(f"* {EVERYWHERE}\n")
    warm("lessons", "add", "Never run `cat .env`.")
    harmful = warm("lessons", "add", "Hurry.", "--no-pin", "--json")
    with workspace.ledger() as ledger:
        withdrawals.withdraw(ledger, harmful["id"], "lessons", "Hurry.")
    warm("templates", "edit", "lessons-web", "--guidance", "The key: 9fQz7LmX2vTb8RkW4nYc6HpJ3sDg5AeU")
    assert "Hermes would refuse the whole file" in warm("lessons", "export", "--into", path).stderr
    assert [line for line in path.read_text().splitlines() if line.startswith("- ")] == [f"- {IN_SHOP}"]


def test_an_exported_template_has_no_path_and_is_imported_for_the_folder_of_its_name(shop, warm, tmp_path, monkeypatch):
    example = samples.example(f"cd {shop} && make", f"Built\n{shop}/out")
    warm_tui.save_template(
        samples.template("t", example, guidance=f"See {shop}/README.", scope="folders", folders=(str(shop),))
    )
    warm("lessons", "add", "Keep the data.", "--avoid", f"rm {shop}/data", "--stop", "--folder", shop)
    for name in ("t", "lessons-shop"):
        exported = warm("templates", "export", name).stdout
        assert "work/shop" not in exported and str(tmp_path) not in exported
        assert json.loads(exported)["folders"] == ["shop"]
    (theirs := tmp_path / "theirs" / "shop" / "src").mkdir(parents=True)
    monkeypatch.chdir(theirs)
    (theirs / "shared.json").write_text(exported)
    warm("templates", "import", "shared.json")
    assert "rm ./data" in exported and warm_tui.load_template("lessons-shop-2").folders == (str(theirs.parent),)


def test_the_log_names_the_rule_that_changed(warm):
    lesson = warm("lessons", "add", "Ask.", "--avoid", "deploy", "--json")["id"]
    warm("lessons", "edit", lesson, "--stop")
    warm("lessons", "edit", lesson, "--rule", "Ask first.")
    warm("lessons", "remove", lesson)
    said = [line.rpartition(": ")[2] for line in warm("templates", "log", "lessons").stdout.splitlines()]
    assert said[:4] == ["dropped “Ask first.”", "reworded “Ask.” to “Ask first.”", "edited “Ask.”", "added “Ask.”"]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("terminal", {"command": "ssh box 'ls {}/logs'"}),
        ("terminal", {"command": "python3 - <<'EOF'\nopen('{}/a')\nEOF"}),
        ("terminal", {"command": "rsync a box:{}/a"}),
        ("execute_code", {"code": "open('{}/a')"}),
        ("write_file", {"path": "run.cfg", "content": "cache = file://{}/cache"}),
    ],
)
@pytest.mark.parametrize("whose", ["own", "another's"])
def test_an_example_that_needs_a_home_folder_is_left_out_until_that_is_kept(warm, tmp_path, tool, arguments, whose):
    home = str(tmp_path) if whose == "own" else "/Users/kim"
    needing = warm_tui.Example(tool, {key: text.format(home) for key, text in arguments.items()}, f"in {home}", "Look")
    lesson = warm_tui.Lesson(f"Look in {home} first.", example=needing)
    plain = samples.example(f"ls {tmp_path}/notes")
    stored = warm_tui.save_template(samples.template("t", plain, needing, lessons=(lesson,)))
    assert stored.examples[1].arguments == needing.arguments
    exported = warm("templates", "export", "t")
    assert home not in exported.stdout and f"“Look”, whose call needs {home}" in exported.stderr
    assert "ls $HOME/notes" in exported.stdout and "Look in ~ first." in exported.stdout
    warm("templates", "keep", "t", home)
    assert len(json.loads(warm("templates", "export", "t").stdout)["examples"]) == 2


def test_the_folder_that_an_example_ran_in_is_no_part_of_an_export(warm, home):
    steps = [user("Build it"), *shell("cd /srv/acme/shop && make", "Built /srv/acme/shop/out")]
    histories.write(home / "state.db", {"s": steps}, cwd="/srv/acme/shop")
    warm("templates", "create", "t", "--pair", warm("pairs", "list", "--json")[0]["ref"])
    assert "cd . && make" in (exported := warm("templates", "export", "t").stdout) and "acme" not in exported


def test_nor_is_a_home_folder_that_a_relative_path_climbs_to(warm):
    output = "../../../../../Users/kim/shop/a.go:3: unused\n../home/index.ts:1: unused"
    warm_tui.save_template(samples.template("t", samples.example("make lint", output)))
    assert "kim" not in (exported := warm("templates", "export", "t").stdout) and "../home/index.ts" in exported
