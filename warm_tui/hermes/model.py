"""Ask a model: the operator's own through Hermes, or any command or function."""

import json
import os
import queue
import tempfile
from collections.abc import Callable, Generator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from warm_tui.core.cancelling import Cancelled, IsCancelled, never
from warm_tui.core.display import encodable, one_line
from warm_tui.core.errors import WarmError
from warm_tui.core.layout import ASK_COMMAND
from warm_tui.core.seeds.seed import Seed
from warm_tui.core.seeds.wire import Message
from warm_tui.hermes import config, launch
from warm_tui.hermes.endpoints import host_of, is_local

MAX_ANSWER_CHARS = 200_000
# What Hermes calls a provider that it has yet to choose, and any that is known only by its address.
AUTO, CUSTOM = "auto", "custom"


class ProviderError(WarmError):
    """One request got no answer. The next may."""


class Route(NamedTuple):
    """Where requests go. One that is `hosted` may leave the operator's own machines."""

    provider: str
    model: str
    host: str = ""
    hosted: bool = False

    def __str__(self) -> str:
        if not self.provider:
            return self.model
        provider = "the provider that Hermes picks" if self.provider == AUTO else f"the provider {self.provider}"
        return f"{self.model} at {provider}" + (f" ({self.host})" if self.host else "")


class Request(NamedTuple):
    """OpenAI-style messages. The `seed` goes where the plugin would put it. No tool is ever run."""

    messages: list[Message]
    tools: Sequence[str] = ()
    seed: Seed | None = None


class Answer(NamedTuple):
    """Each call is a tool and its arguments as JSON. `model` is what the provider called it."""

    text: str
    calls: Sequence[tuple[str, str]] = ()
    model: str = ""
    cut_off: bool = False


class Model(Protocol):
    route: Route

    def connect(self, cancelled: IsCancelled) -> bool:
        """Sends nothing. False if `route` has turned out to be another than the operator was told."""

    def ask(self, request: Request, cancelled: IsCancelled) -> Answer: ...

    def close(self) -> None: ...


def _route(provider: str, model: str, base_url: str) -> Route:
    return Route(provider, model, host_of(base_url), not is_local(provider, model, base_url))


class HermesModel:
    """One Hermes process, which is sent the requests on its stdin, so that they are never in a file.

    `prepare` is called before it starts, and gives the argument schemas of the tools that Hermes may not know.
    """

    def __init__(self, home: Path, prepare: Callable[[], Mapping[str, Any]]) -> None:
        self._home, self._prepare = home, prepare
        self.route = _route(*config.model_of(home))
        if not self.route.model:
            raise WarmError(f"{home / 'config.yaml'} names no model to ask. Choose one with `hermes model`.")
        self._input: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._output: Generator[str, None, object] | None = None
        self._cancelled: IsCancelled = never

    def connect(self, cancelled: IsCancelled) -> bool:
        if self._output:
            return True
        words = launch.command(launch.find_hermes(), self._home, [ASK_COMMAND])
        schemas, variables = self._prepare(), launch.home_variables(self._home)
        self._input = queue.SimpleQueue()
        self._output = launch.run_reading(words, variables, lambda: self._cancelled(), iter(self._input.get, None))
        named, said = self.route, self._exchange({"schemas": schemas}, cancelled)
        by_address = said["provider"] == CUSTOM
        provider = named.provider if by_address and named.provider != AUTO else said["provider"]
        self.route = _route(provider, said["model"], said["url"])
        # A provider that Hermes knows by name needs no address.
        return named == (self.route if named.host or by_address else self.route._replace(host=""))

    def ask(self, request: Request, cancelled: IsCancelled) -> Answer:
        said = self._exchange(request._asdict() | {"seed": request.seed and request.seed.dumps()}, cancelled)
        if "error" in said:
            raise ProviderError(said["error"])
        calls = [(tool, arguments) for tool, arguments in said["calls"]]
        return Answer(encodable(said["text"][:MAX_ANSWER_CHARS]), calls, said["model"], said["cut_off"])

    def _exchange(self, line: Mapping[str, Any], cancelled: IsCancelled) -> dict[str, Any]:
        self._cancelled, last_words = cancelled, "no output"
        self._input.put(json.dumps(line).encode() + b"\n")
        for text in self._output or ():
            said = json.loads(text.removeprefix(ASK_COMMAND)) if text.startswith(f"{ASK_COMMAND} {{") else {}
            if said and "fatal" not in said:
                return dict(said)
            last_words = said.get("fatal") or text.strip() or last_words
        self.close()
        if cancelled():
            raise Cancelled
        raise WarmError(f"Hermes could not ask the model: {one_line(last_words, 300)}. Run `warm-tui doctor`.")

    def close(self) -> None:
        self._input.put(None)
        if self._output:
            self._output.close()
        self._output = None


class PlainModel:
    """Anything that answers at once, with nothing to start or to end. It may pass a request on to anywhere."""

    def __init__(self, name: str, answer: Callable[[Request, IsCancelled], Answer], hosted: bool = True) -> None:
        self.route, self.ask = Route("", name, hosted=hosted), answer

    def connect(self, cancelled: IsCancelled) -> bool:
        return True

    def close(self) -> None:
        pass


def _as_text(request: Request) -> str:
    return "\n\n".join(message["content"] for message in request.messages)


def of_function(ask: Callable[[str], str]) -> Model:
    def answer(request: Request, _: IsCancelled) -> Answer:
        if not isinstance(text := ask(_as_text(request)), str):
            raise WarmError(f"ask must return text, not a {type(text).__name__}.")
        return Answer(encodable(text[:MAX_ANSWER_CHARS]))

    return PlainModel("your function", answer)


def of_command(command: str) -> Model:
    """The shell runs it once for each request, which it reads on stdin."""

    def answer(request: Request, cancelled: IsCancelled) -> Answer:
        with tempfile.TemporaryFile() as errors:
            output = launch.run_reading(command, os.environ, cancelled, [_as_text(request).encode()], errors)
            text, code = _read_all(output)
            errors.seek(max(0, errors.seek(0, os.SEEK_END) - launch.KEPT_OUTPUT_BYTES))
            last_words = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
        if cancelled():
            raise Cancelled
        if code:
            raise ProviderError(f"the command exited with {code}" + (f": {last_words}" if last_words else ""))
        return Answer(text, cut_off=len(text) > MAX_ANSWER_CHARS)

    return PlainModel(f"the command `{one_line(command, 80)}`", answer)


def _read_all(output: Generator[str, None, int | None]) -> tuple[str, int | None]:
    text = ""
    try:
        while len(text) <= MAX_ANSWER_CHARS:
            text += next(output)
    except StopIteration as ended:
        return text, ended.value
    finally:
        output.close()
    return text, None
