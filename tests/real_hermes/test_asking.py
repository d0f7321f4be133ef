"""Drafts and replays take the route that a chat takes, and no other."""

import json
import os
import time
from contextlib import closing, contextmanager
from unittest import mock

import pytest

from tests.support import histories
from tests.support.model import Model
from warm_tui.core.cancelling import never
from warm_tui.core.errors import WarmError
from warm_tui.hermes import standin
from warm_tui.hermes.model import ProviderError, Request
from warm_tui.plugin.ask_command import WAITS_SECONDS
from warm_tui.warming.asking import operators_model

pytestmark = pytest.mark.hermes
PRIVATE = "the words of a past session"
QUESTION = Request([{"role": "user", "content": PRIVATE}])


@contextmanager
def asking(lab, **variables):
    with (
        mock.patch.dict(os.environ, lab.variables | variables, clear=True),
        closing(operators_model(lab.workspace)) as model,
    ):
        yield model


def settings_in(body):
    return {key: value for key, value in body.items() if key not in ("messages", "tools", "session_id")}


def test_a_custom_provider_gets_its_extra_body_and_the_request_is_in_no_file(lab):
    own = {"name": "mine", "base_url": lab.url, "api_key": "none", "extra_body": {"store": False, "team": "a"}}
    lab.configure(custom_providers=[own], model={"provider": "custom:mine", "base_url": ""})
    with asking(lab, TMPDIR=str(lab.folder)) as model:
        assert (model.route.host, model.route.hosted) == ("127.0.0.1", False)
        assert model.connect(never) and not lab.model.requests
        assert model.ask(QUESTION, never).text == "A summary."
        files = [path for path in lab.folder.parent.rglob("*") if path.is_file()]
        assert not [path for path in files if PRIVATE.encode() in path.read_bytes()]
    (sent,) = lab.model.requests
    assert (sent["store"], sent["team"], sent["messages"]) == (False, "a", QUESTION.messages) and "tools" not in sent


def test_openrouter_is_asked_at_its_set_address_with_the_routing_and_reasoning_of_a_chat(lab):
    lab.configure(
        model={"provider": "openrouter", "default": "deepseek/deepseek-r1", "base_url": "", "api_key": ""},
        provider_routing={"data_collection": "deny", "only": ["together"]},
        agent={"environment_probe": False, "reasoning_effort": "low"},
    )
    lab.variables |= {"OPENROUTER_BASE_URL": lab.url, "OPENROUTER_API_KEY": "none"}
    lab.chat("hello")
    chat = next(body for body in lab.model.requests if body.get("tools"))
    with asking(lab) as model:
        assert model.route.hosted and not model.connect(never)
        assert (model.route.provider, model.route.host) == ("openrouter", "127.0.0.1") and model.connect(never)
        model.ask(QUESTION, never)
    sent = lab.model.requests[-1]
    assert sent["provider"] == {"data_collection": "deny", "only": ["together"]}
    assert sent["messages"] == QUESTION.messages and settings_in(sent) == settings_in(chat)


def test_a_custom_anthropic_path_is_kept(lab):
    paths = []
    with standin.serve(lambda path, body: paths.append(path) or lab.model(path, body)) as url:
        lab.configure(model={"base_url": url.replace("/v1", "/anthropic")})
        with asking(lab) as model:
            assert model.connect(never) and model.ask(QUESTION, never).text == "All done."
    assert paths[-1] == "/anthropic/v1/messages"


def test_a_busy_provider_is_waited_for_and_no_fallback_ever_gets_the_request(lab):
    other, times = Model(), []
    with standin.serve(other) as url:
        spare = {"provider": "custom", "model": "spare", "base_url": url, "api_key": "none"}
        lab.configure(fallback_providers=[spare])
        with asking(lab, OPENROUTER_BASE_URL=url, OPENROUTER_API_KEY="none") as model:
            assert model.connect(never)
            lab.model.refuse = lambda _: times.append(time.monotonic()) or (429 if len(times) == 1 else None)
            assert model.ask(QUESTION, never).text and times[1] - times[0] >= WAITS_SECONDS[0]
            for status in (401, 402, 404):
                lab.model.refuse = lambda _, status=status: status
                with pytest.raises(ProviderError, match=f"HTTP {status}"):
                    model.ask(QUESTION, never)
        lab.configure(fallback_providers=[spare], model={"provider": "deepseek", "base_url": "", "api_key": ""})
        with (
            asking(lab, OPENROUTER_BASE_URL=url, OPENROUTER_API_KEY="none") as model,
            pytest.raises(WarmError, match="could not ask the model"),
        ):
            model.connect(never)
    assert other.requests == []


@pytest.mark.parametrize("name", ["gemini-3-pro", "kimi-k2"])
def test_past_calls_go_in_the_providers_dialect(lab, name):
    lab.configure(model={"default": name})
    with asking(lab) as model:
        model.connect(never)
        model.ask(Request([histories.user("Look"), *histories.shell("ls")], ["terminal"]), never)
    _, asked, result = lab.model.conversations[-1]
    (call,) = asked["tool_calls"]
    assert ("thought_signature" in json.dumps(call)) == (name == "gemini-3-pro")
    assert call["id"] == result["tool_call_id"] == ("functions.terminal:0" if name == "kimi-k2" else "c")


def test_a_cut_off_reply_is_marked_and_a_garbled_one_is_an_error(lab):
    def answer(path, body):
        if not path.endswith("/completions"):
            return 404, {}
        if body["messages"][-1]["content"] == "garble":
            return 200, {"choices": [None]}
        (event,) = standin.chat_completion(body, {"content": "<think>Hm</think>I would"})
        event["choices"][0]["finish_reason"] = "length"
        return 200, [event]

    with standin.serve(answer) as url:
        lab.configure(model={"base_url": url})
        with asking(lab) as model:
            model.connect(never)
            reply = model.ask(QUESTION, never)
            assert (reply.text, reply.cut_off) == ("I would", True)
            with pytest.raises(ProviderError) as raised:
                model.ask(Request([histories.user("garble")]), never)
    assert "AttributeError" not in str(raised.value)
