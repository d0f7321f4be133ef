"""A scripted model that speaks three wire formats, and refuses what real providers refuse."""

import json
from dataclasses import dataclass, field

from warm_tui.core.seeds.composing import NOTES_HEADING, OPENING
from warm_tui.hermes.standin import chat_completion


def _text(content):
    return content if isinstance(content, str) else " ".join(part.get("text", "") for part in content or ())


def turns(messages):
    """Any format's messages as (kind, id or text, arguments)."""
    for message in messages:
        role, content = message.get("role"), message.get("content")
        parts = content if isinstance(content, list) else []
        if message.get("type") == "function_call":
            yield "call", message["call_id"], message["arguments"]
        elif message.get("type") == "function_call_output" or role == "tool":
            yield "result", message.get("call_id") or message["tool_call_id"], None
        elif results := [part for part in parts if part.get("type") == "tool_result"]:
            yield from (("result", part["tool_use_id"], None) for part in results)
        else:
            yield role, _text(content), None
            yield from (("call", p["id"], json.dumps(p["input"])) for p in parts if p.get("type") == "tool_use")
            yield from (("call", c["id"], c["function"]["arguments"]) for c in message.get("tool_calls") or ())


def objection(messages):
    """Why a strict provider would answer 400, or ""."""
    seen, waiting = set(), set()
    for kind, name, arguments in turns(messages):
        if kind == "call":
            if name in seen:
                return f"the id {name} is repeated"
            try:
                dict(json.loads(arguments))
            except (ValueError, TypeError):
                return f"the arguments of {name} are not a JSON object"
            seen.add(name)
            waiting.add(name)
        elif kind == "result":
            if name not in waiting:
                return f"the result {name} answers no call"
            waiting.remove(name)
        elif waiting:
            break
    return f"the call {min(waiting)} has no result" if waiting else ""


def is_seeded(messages):
    return any(mark in json.dumps(messages) for mark in (OPENING, NOTES_HEADING))


@dataclass
class Model:
    """`script` maps words in the last request to (tool, arguments) calls, or to a function that gives them.

    A list among the calls is made in one answer.
    """

    script: dict = field(default_factory=dict)
    refuse: object = None
    # What it says to a request with no tools
    plain: object = lambda _: "A summary."
    requests: list = field(default_factory=list)
    objections: list = field(default_factory=list)

    @property
    def conversations(self):
        """The messages of the agent's own requests, without Hermes's summaries and probes."""
        return [body.get("messages") or body["input"] for body in self.requests if body.get("tools")]

    def __call__(self, path, body):
        if not path.endswith(("/completions", "/messages", "/responses")):
            return 404, {}
        self.requests.append(body)
        messages = body.get("messages") or body["input"]
        if problem := objection(messages):
            self.objections.append(problem)
        if status := 400 if problem else self.refuse and self.refuse(messages):
            return status, {"error": {"message": problem or "Refused.", "type": "invalid_request_error"}}
        if path.endswith("/completions"):
            return 200, chat_completion(
                body, self._message(messages) if body.get("tools") else {"content": self.plain(messages)}
            )
        return 200, _anthropic(body) if path.endswith("/messages") else _responses(body)

    def _message(self, messages):
        history = list(turns(messages))
        for words, steps in self.script.items():
            if asked := [i for i, (kind, text, _) in enumerate(history) if kind == "user" and words in text]:
                steps = steps(messages) if callable(steps) else steps
                done = sum(kind == "result" for kind, _, _ in history[asked[-1] :])
                for step in steps:
                    together = step if isinstance(step, list) else [step]
                    if (done := done - len(together)) < 0:
                        return {"content": "", "tool_calls": [self._call(*each) for each in enumerate(together)]}
        return {"content": "All done."}

    def _call(self, index, step):
        function = {"name": step[0], "arguments": json.dumps(step[1])}
        name = f"call_{len(self.requests)}" + f"_{index}" * bool(index)
        return {"index": index, "id": name, "type": "function", "function": function}


def _anthropic(body):
    message = {"id": "m", "type": "message", "role": "assistant", "model": body["model"], "content": []}
    message["usage"] = {"input_tokens": 9, "output_tokens": 3}
    if not body.get("stream"):
        return {**message, "content": [{"type": "text", "text": "All done."}], "stop_reason": "end_turn"}
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "All done."}},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 3}},
        {"type": "message_stop"},
    ]


def _responses(body):
    text = {"type": "output_text", "text": "All done.", "annotations": []}
    item = {"id": "m", "type": "message", "role": "assistant", "status": "completed", "content": [text]}
    response = {"id": "r", "object": "response", "model": body["model"], "status": "completed", "output": [item]}
    done = {"type": "response.output_item.done", "output_index": 0, "item": item}
    return [done, {"type": "response.completed", "response": response}] if body.get("stream") else response
