from tests.support import histories
from tests.support.driver import running
from warm_tui.curating import picking
from warm_tui.demo import demo_workspace
from warm_tui.templates import collection
from warm_tui.templates.locking import locked


def tools(workspace):
    return [pick.tool for pick in picking.tray(workspace).picks]


async def test_picks_last_across_sessions_and_restarts_and_save_as_a_template(start, workspace):
    async with start() as app:
        await app.press("enter", "j", "space", "escape", "j", "enter", "j", "j", "space")
        assert "tray: 2" in app.text
    async with start() as app:
        await app.until(lambda: "tray: 2" in app.text)
        await app.press("s")
        await app.type("../x")
        await app.press("enter")
        assert "cannot name a template" in app.text
        await app.press("ctrl+u", *"mine", "enter")
    saved = collection.store(workspace).load("mine")
    assert (saved.source_sessions, saved.status, tools(workspace)) == (("good", "clumsy"), "active", [])


async def test_keys_typed_ahead_act_in_order(start, workspace):
    async with start() as app:
        await app.burst("enter", "j", "space", "j", "space", "s", *"fast", "enter")
        await app.until(lambda: collection.store(workspace).has("fast"))
    assert [example.tool for example in collection.store(workspace).load("fast").examples] == [
        "terminal",
        "search_files",
    ]


async def test_a_range_reorder_unpick_undo_and_redo(start, workspace):
    async with start() as app:
        await app.press("enter", "v", "j", "j", "j", "space")
        assert tools(workspace) == ["terminal", "read_file", "search_files"]
        await app.press("tab", "K", "K")
        assert tools(workspace) == ["search_files", "terminal", "read_file"]
        await app.press("d", "D")
        assert tools(workspace) == []
        await app.press("u", "u", "U")
        assert tools(workspace) == ["terminal", "read_file"]
        await app.press("escape", "g", "j", "space")
        assert tools(workspace) == ["read_file"]


async def test_an_intent_is_edited_a_result_trimmed_and_a_pick_opened_in_the_editor(start, workspace, editor):
    async with start() as app:
        await app.press("enter", "j", "space", "tab", "e")
        await app.type("Mail a@corp.test")
        await app.press("enter")
        assert picking.tray(workspace).picks[0].intent == "Mail user@example.com"
        editor(f"s/Add uploads/{'long ' * 60}/")
        await app.press("E")
        assert len(picking.tray(workspace).picks[0].result) > 300
        await app.press("t", "9", "0", "enter")
        assert len(picking.tray(workspace).picks[0].result) <= 90
        editor("1s/{/[/")
        await app.press("E")
        assert "Your text is kept in" in app.told and len(tools(workspace)) == 1
        editor("1s/./{/; s/Mail/Write/")
        await app.press("E")
        assert picking.tray(workspace).picks[0].intent == "Write user@example.com"


async def test_picking_a_failed_pair_asks_first(start, workspace):
    async with start() as app:
        await app.press("j", "enter", "F", "space")
        assert "This call failed" in app.text
        await app.press("n")
        assert tools(workspace) == []
        await app.press("space", "y")
        assert tools(workspace) == ["terminal"]


async def test_suggestions_come_with_reasons_and_can_join_a_template(start, workspace, basics):
    async with start() as app:
        await app.press("a")
        assert app.screen.detail.text.count(" tokens") == len(tools(workspace)) == 4
        await app.press("A", "enter")
    assert len(collection.store(workspace).load("basics").examples) == 6 and tools(workspace) == []


async def test_a_search_over_all_sessions_and_the_full_text(start):
    async with start() as app:
        await app.press("enter", "*")
        await app.type("/python3")
        await app.press("enter")
        assert [call.session.id for call in app.screen.table.listing.calls] == ["good", "clumsy"]
        assert "Session" in app.text.split("\n")[2] and "Run the rep" in app.text
        await app.press("j", "y", "enter")
        assert app.app.clipboard == "python3 report.py" and "Run the report" in app.text and "Close" in app.text


async def test_picks_are_chained_and_an_original_is_kept(workspace):
    work = [histories.user("Sign in, then look"), *histories.shell("./in --token demo-12345"), *histories.shell("ls")]
    histories.write(workspace.database, {"s": work})
    async with running(workspace) as app:
        await app.press("enter", "j", "space", "space", "C", "k", "o")
        assert "demo-12345  a secret in the arguments" in app.text
        await app.press("enter")
    first, second = picking.tray(workspace).picks
    assert first.arguments == {"command": "./in --token demo-12345"} and second.follows


async def test_the_cursor_moves_while_a_pick_waits_for_the_lock(start, workspace):
    async with start() as app:
        await app.press("enter", "j")
        with locked(workspace.home):
            await app.pilot.press("space", "j")
            assert app.screen.table.cursor == 3 and tools(workspace) == []
        await app.until(lambda: tools(workspace) == ["terminal"])


async def test_an_overrule_moves_the_score(start):
    async with start() as app:
        await app.press("j", "enter", "j", "x", "enter")
        assert app.screen.reader.entry.verdict == "ok"
        await app.press("1")
        await app.until(lambda: app.screen.current.tally.failed == 0)


async def test_two_apps_at_once_keep_each_others_picks(start, workspace):
    async with start() as first, start() as second:
        await first.press("enter", "j")
        await second.press("enter", "j", "j", "space")
        await first.press("space")
    assert tools(workspace) == ["read_file", "terminal"]


async def test_a_damaged_tray_is_reported_and_left_alone(start, home):
    (home / "warm").mkdir()
    (home / "warm" / "tray.json").write_text("{oops")
    async with start() as app:
        await app.press("enter", "space")
        assert "tray.json is not valid JSON" in app.told
    assert (home / "warm" / "tray.json").read_text() == "{oops"


async def test_huge_text_gives_a_bounded_preview_and_keys_go_on_working(workspace):
    huge = histories.shell("cat big", "\x1b[31mab\rcd " * 200_000, said="word " * 60_000)
    histories.write(workspace.database, {"s": [*huge, *histories.shell("ls") * 10_000]})
    async with running(workspace) as app:
        await app.press("enter")
        assert len(app.screen.detail.text) < 20_000
        await app.press("enter", "escape", "space", "G")
        assert app.screen.reader.entry.number == 10_001 and len(picking.tray(workspace).picks[0].result) <= 500


async def test_a_checked_five_example_template_takes_three_keys_besides_its_name():
    with demo_workspace(histories.NOW) as workspace:
        async with running(workspace) as app:
            await app.press("a", "s")
            assert "checked: no findings" in app.text
            await app.press(*"mine", "enter")
        template = collection.store(workspace).load("mine")
        assert len(template.examples) == 5 and collection.findings(workspace, template) == []
