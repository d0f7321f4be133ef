"""Find the installed Hermes, and run it."""

import json
import os
import queue
import re
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

from warm_tui.core.errors import WarmError
from warm_tui.hermes.homes import DEFAULT_PROFILE, active_profile, root_of

FIRST_WITH_MIDDLEWARE = (0, 17)
VERSION_SECONDS = 60
KEPT_OUTPUT_BYTES = 4000

_VERSION = re.compile(r"(?<![\d.])(\d{1,3})\.(\d+)\.(\d+)")


class NoHermesError(WarmError):
    """Hermes is not installed where we can find it."""


class Finished(NamedTuple):
    """`code` is None if the time ran out. `output` is the end of stdout and stderr."""

    code: int | None
    output: str


def find_hermes() -> Path:
    if found := shutil.which("hermes"):
        return Path(found).absolute()
    raise NoHermesError("Hermes is not on PATH. Install Hermes Agent, or add the folder that holds `hermes` to PATH.")


def version(hermes: Path, home: Path) -> tuple[int, ...] | None:
    """None if it does not tell, as an install that calls itself 0.0.0 does not."""
    found = _stated_version(hermes, home)
    return found if found and any(found) else None


def _stated_version(hermes: Path, home: Path) -> tuple[int, ...] | None:
    """From the package's files where they can be found, since `hermes --version` is slow and looks for updates."""
    environment = hermes.resolve().parent.parent
    for pattern in ("lib/python*/site-packages", "Lib/site-packages"):
        for record in environment.glob(f"{pattern}/hermes_agent-*.dist-info"):
            # An editable install keeps its first version's record through every update.
            if not any(record.parent.glob("__editable__*hermes*")) and (found := _VERSION.search(record.name)):
                return tuple(map(int, found.groups()))
    found = _VERSION.search(
        run_unattended([str(hermes), "--version"], home_variables(home), None, VERSION_SECONDS).output
    )
    return tuple(map(int, found.groups())) if found else None


def home_variables(home: Path) -> dict[str, str]:
    return {**os.environ, "HERMES_HOME": str(home)}


def command(hermes: Path, home: Path, arguments: Sequence[str]) -> list[str]:
    """Hermes lets a root's active profile win over HERMES_HOME, so the default profile is asked for by name."""
    named = any(word in ("-p", "--profile") or word.startswith("--profile=") for word in arguments)
    diverted = root_of(home) == home and active_profile(home) != DEFAULT_PROFILE
    return [str(hermes), *(("-p", DEFAULT_PROFILE) if diverted and not named else ()), *arguments]


@contextmanager
def _started(
    words: Sequence[str] | str, variables: Mapping[str, str], *, attached: bool = False, **options: Any
) -> Iterator["subprocess.Popen[bytes]"]:
    """Under a keeper, which ends the command when this block or this process ends."""
    import socket

    if isinstance(words, str):
        words = ["cmd", "/c", words] if sys.platform == "win32" else ["/bin/sh", "-c", words]
    if sys.platform == "win32":
        with _spawn(words, env=variables, **options) as child:
            try:
                yield child
            finally:
                child.kill()
        return
    ours, theirs = socket.socketpair()
    with ours, theirs:
        keep = [sys.executable, "-I", "-S", str(Path(__file__).with_name("keeper.py")), str(theirs.fileno())]
        keeper = _spawn(keep, pass_fds=[theirs.fileno()], start_new_session=not attached, **options)
        theirs.close()
        try:
            job = {"words": list(words), "variables": dict(variables), "attached": attached}
            ours.sendall(json.dumps(job).encode() + b"\n")
            if fault := ours.recv(KEPT_OUTPUT_BYTES).decode(errors="replace").strip():
                raise WarmError(f"Cannot run {words[0]}: {fault}. Check that it is installed.")
            yield keeper
        finally:
            ours.close()
            keeper.wait()


def _spawn(words: Sequence[str], **options: Any) -> "subprocess.Popen[bytes]":
    try:
        return subprocess.Popen(words, **options)
    except OSError as error:
        raise WarmError(f"Cannot run {words[0]}: {error}. Check that it is installed.") from error


@contextmanager
def _handling(handlers: Mapping[int, Callable[..., object]]) -> Iterator[None]:
    """A signal that is ignored, as under nohup, stays so."""
    previous = {}
    if threading.current_thread() is threading.main_thread():
        wanted = [number for number in handlers if signal.getsignal(number) != signal.SIG_IGN]
        previous = {number: signal.signal(number, handlers[number]) for number in wanted}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def unwinding_on_signals() -> AbstractContextManager[None]:
    """In this block a SIGTERM or SIGHUP raises SystemExit, so that temporary files are removed."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    return _handling(dict.fromkeys(numbers, lambda number, _: sys.exit(128 + number)))


def run_attached(words: Sequence[str], variables: Mapping[str, str]) -> int:
    """On our terminal. Returns the exit code as a shell would report it."""
    # The terminal sends Ctrl+C to the child itself, which uses it to interrupt a turn.
    with (
        _started(words, variables, attached=True) as child,
        _handling({signal.SIGINT: lambda *_: None, signal.SIGTERM: lambda *_: child.terminate()}),
    ):
        code = child.wait()
    return 128 - code if code < 0 else code


def run_unattended(
    words: Sequence[str] | str, variables: Mapping[str, str], folder: Path | None, seconds: float
) -> Finished:
    """With no input and a time limit. A text is run by the shell. Nothing that it started is left running."""
    import tempfile

    with tempfile.TemporaryFile() as output:
        code = None
        with (
            _started(words, variables, cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output) as child,
            suppress(subprocess.TimeoutExpired),
        ):
            code = child.wait(seconds)
        output.seek(max(0, output.seek(0, os.SEEK_END) - KEPT_OUTPUT_BYTES))
        return Finished(code, output.read().decode(errors="replace"))


def run_reading(
    words: Sequence[str] | str,
    variables: Mapping[str, str],
    cancelled: Callable[[], bool],
    given: Iterable[bytes] = (),
    errors: IO[bytes] | None = None,
) -> Generator[str, None, int | None]:
    """Yields each line that it prints, and returns its exit code. It is ended when the caller stops, or cancels.

    A text is run by the shell. `given` goes to its stdin as it comes, and its stderr to `errors` or among the lines.
    """
    lines: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()

    def read(output: IO[bytes]) -> None:
        with output:
            for line in output:
                lines.put(line)
        lines.put(None)

    def write(stdin: IO[bytes]) -> None:
        with suppress(OSError), stdin:
            for chunk in given:
                stdin.write(chunk)
                stdin.flush()

    pipe = subprocess.PIPE
    with _started(words, variables, stdin=pipe, stdout=pipe, stderr=errors or subprocess.STDOUT) as child:
        threading.Thread(target=read, args=(child.stdout,), daemon=True).start()
        threading.Thread(target=write, args=(child.stdin,), daemon=True).start()
        while not cancelled():
            with suppress(queue.Empty):
                if (line := lines.get(timeout=0.1)) is None:
                    with suppress(subprocess.TimeoutExpired):
                        return child.wait(3)
                    break
                yield line.decode(errors="replace")
    return None
