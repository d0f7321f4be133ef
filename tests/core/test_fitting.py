"""An example is mended, or sent through the bridge, before it is left out."""

import pytest

from warm_tui.core.seeds.fitting import fit
from warm_tui.core.seeds.seed import Seed, Shot

TEXT = {"type": "string"}
PATCH = {"properties": {"mode": {"default": "replace"}, "path": TEXT}, "required": ["mode", "path"]}
DELEGATE = {"properties": {"tasks": {"type": "array", "items": {"properties": {"goal": TEXT}}}}}
ONE_CALL, MANY_CALLS = {"properties": {"name": TEXT}}, {"properties": {"calls": {}}}


@pytest.mark.parametrize(
    ("call", "offered", "sent"),
    [
        (("patch", {"path": "a"}), {"patch": PATCH}, ("patch", {"path": "a", "mode": "replace"})),
        (
            ("patch", {"path": "a", "mode": "replace"}),
            {"patch": {"properties": {"path": TEXT}}},
            ("patch", {"path": "a"}),
        ),
        (("patch", {"mode": "replace"}), {"patch": PATCH}, None),
        (("delegate_task", {"goal": "g"}), {"delegate_task": DELEGATE}, ("delegate_task", {"tasks": [{"goal": "g"}]})),
        (
            ("terminal", {"notify_on_complete": True}),
            {"terminal": {"properties": {"notify": {}}}},
            ("terminal", {"notify": True}),
        ),
        (("web_search", {}), {"hermes_web_search": {}}, ("hermes_web_search", {})),
        (("mcp_a", {"k": 1}), {"tool_call": ONE_CALL}, ("tool_call", {"name": "mcp_a", "arguments": {"k": 1}})),
        (("todo", {}), {"tool_call": MANY_CALLS}, ("tool_call", {"calls": [{"name": "todo_list", "arguments": {}}]})),
        (("read_file", {"path": "a"}), {"tool_call": MANY_CALLS}, None),
    ],
)
def test_an_example_is_sent_as_this_session_would_make_it(call, offered, sent):
    seed, left_out = fit(Seed("", (Shot("id", "Do it.", *call, "ok", "Done."),)), offered)
    assert [(shot.tool, shot.arguments) for shot in seed.shots] == [sent] * (not left_out) and bool(left_out) == (
        not sent
    )
