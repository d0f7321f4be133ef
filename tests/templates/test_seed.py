"""Whatever a template holds, its seed is one that every provider accepts."""

import json
import re
from dataclasses import replace

import pytest
from anthropic.types import MessageParam
from hypothesis import given
from hypothesis import strategies as st
from openai.types.chat import ChatCompletionMessageParam
from openai.types.responses import EasyInputMessageParam, ResponseFunctionToolCallParam
from openai.types.responses.response_input_param import FunctionCallOutput
from pydantic import TypeAdapter

from tests.support import histories, samples
from tests.support.histories import asks, call, result, shell, user
from tests.support.model import objection, turns
from tests.support.samples import seed_of
from tests.support.strategies import json_values, texts
from warm_tui.core.seeds import wire
from warm_tui.history.messages import read_messages
from warm_tui.history.verdicts.outcome import Verdict
from warm_tui.templates.examples import UnusableError, from_pair
from warm_tui.templates.model import Example, Template

CHAT = TypeAdapter(ChatCompletionMessageParam)
SDK_TYPES = {
    "chat": CHAT,
    "text": CHAT,
    "anthropic": TypeAdapter(MessageParam),
    "responses": TypeAdapter(EasyInputMessageParam | ResponseFunctionToolCallParam | FunctionCallOutput),
}
EXAMPLES = st.builds(
    Example,
    tool=st.sampled_from(["terminal", "read_file", "mcp_a-b"]) | texts,
    arguments=st.dictionaries(texts, json_values, max_size=3),
    result=texts | json_values.map(json.dumps),
    intent=texts,
    verdict=st.sampled_from(Verdict),
)


def consumed(value):
    """The SDKs' types check their lists lazily."""
    if isinstance(value, dict):
        return {key: consumed(item) for key, item in value.items()}
    return value if isinstance(value, str) or not hasattr(value, "__iter__") else [consumed(item) for item in value]


@given(st.lists(EXAMPLES, max_size=4), texts, st.sampled_from(wire.FORMS))
def test_any_template_renders_to_a_valid_seed(examples, guidance, form):
    template = Template("any", tuple(examples * 2), guidance=guidance)
    messages = wire.render(seed_of(template), form)
    # Validation drops the keys that a type does not know, so equality shows that there are none.
    assert [consumed(SDK_TYPES[form].validate_python(message)) for message in messages] == messages
    kinds = list(turns(messages))
    assert objection(messages) == "" and json.dumps(messages, ensure_ascii=False, allow_nan=False).encode()
    assert (kinds[0][0], kinds[-1][0]) == ("user", "assistant") and kinds[-1][1].strip()
    assert all(kind != "system" and (kind != "user" or text.strip()) for kind, text, _ in kinds)
    assert all(re.fullmatch("[A-Za-z0-9]{9}", name) for kind, name, _ in kinds if kind == "call")
    assert messages == wire.render(seed_of(template), form)


def test_one_of_three_parallel_calls_and_a_repeated_id_each_get_their_own_result():
    parallel = [
        asks(*(call(name, "t", {"n": name}) for name in "xyz")),
        *(result(name, name.upper()) for name in "xyz"),
    ]
    pairs = [read_messages(parallel)[0][1], *read_messages(shell("ls", call_id="y") * 3)[0]]
    seed = wire.render(seed_of(Template("t", tuple(from_pair(pair, 500) for pair in pairs))))
    assert objection(seed) == "" and seed[2]["content"] == "Y"
    assert len({message["tool_call_id"] for message in seed if message["role"] == "tool"}) == 4


@pytest.mark.parametrize("arguments", ['{"content": "# ab...[truncated]', '{"content": "# ab...[truncated]"}', "[1]"])
def test_broken_or_shortened_arguments_cannot_go_into_a_template(arguments):
    with pytest.raises(UnusableError, match="arguments"):
        from_pair(read_messages(histories.pair("write_file", arguments, "ok"))[0][0], 500)


def test_long_arguments_are_kept_whole_and_empty_ones_are_valid():
    for arguments in ({"path": "a", "content": "line of text\n" * 1500}, {}):
        assert from_pair(read_messages(histories.pair("write_file", arguments, "ok"))[0][0], 40).arguments == arguments


@pytest.mark.parametrize(
    ("messages", "intent"),
    [
        ([user("How full is the disk?"), *shell("df -h", said="Sure.")], "How full is the disk?"),
        ([user("Set it all up"), *shell("df -h", said="OK. Let me check the disk:"), *shell("ls")], "Check the disk."),
        ([user("And the next one"), *shell("df -h", said="I'll check the disk and then clean up.")], "Check the disk."),
        ([*shell("df -h", said="<think>Hmm.</think>The fix is ready, so we are done.")], "Run df -h"),
        ([user("x " * 500), *shell("df -h")], "Run df -h"),
    ],
)
def test_the_intent_asks_for_just_this_step(messages, intent):
    assert from_pair(read_messages(messages)[0][0], 500).intent == intent


def test_guidance_is_in_the_first_user_turn_and_closing_text_claims_no_more_than_the_result():
    seed = wire.render(
        seed_of(samples.template("t", replace(samples.example(), verdict=Verdict.FAILED), guidance="Be brief."))
    )
    assert (
        "earlier work" in seed[0]["content"] and "Be brief." in seed[0]["content"] and "failed" in seed[-1]["content"]
    )
