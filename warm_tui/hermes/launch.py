"""Find the installed Hermes, and run it."""

import os
import queue
import re
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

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


def _start(words: Sequence[str] | str, **options: object) -> "subprocess.Popen[bytes]":
    try:
        return subprocess.Popen(words, **options)  # type: ignore[call-overload,no-any-return]
    except (OSError, ValueError) as error:
        raise WarmError(
            f"Cannot run {words[0]}: {getattr(error, 'strerror', error)}. Check that it is installed."
        ) from error


def run_attached(words: Sequence[str], variables: Mapping[str, str]) -> int:
    """On our terminal. Returns the exit code as a shell would report it."""
    child = _start(words, env=variables)
    previous = {}
    if threading.current_thread() is threading.main_thread():
        # The terminal sends Ctrl+C to the child itself, which uses it to interrupt a turn.
        previous[signal.SIGINT] = signal.signal(signal.SIGINT, lambda *_: None)
        previous[signal.SIGTERM] = signal.signal(signal.SIGTERM, lambda *_: child.terminate())
    try:
        code = child.wait()
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
    return 128 - code if code < 0 else code


def run_unattended(
    words: Sequence[str] | str, variables: Mapping[str, str], folder: Path | None, seconds: float
) -> Finished:
    """With no input and a time limit. A text is run by the shell. Nothing that it started is left running."""
    import tempfile

    with tempfile.TemporaryFile() as output:
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        child = _start(
            words, env=variables, cwd=folder, shell=isinstance(words, str), start_new_session=True, **streams
        )
        code = None
        try:
            with suppress(subprocess.TimeoutExpired):
                code = child.wait(seconds)
        finally:
            _end(child)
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
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": errors or subprocess.STDOUT}
    child = _start(words, env=variables, shell=isinstance(words, str), start_new_session=True, **streams)
    lines: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()

    def read() -> None:
        assert child.stdout
        with child.stdout:
            for line in child.stdout:
                lines.put(line)
        lines.put(None)

    def write() -> None:
        assert child.stdin
        with suppress(OSError), child.stdin:
            for chunk in given:
                child.stdin.write(chunk)
                child.stdin.flush()

    for task in (read, write):
        threading.Thread(target=task, daemon=True).start()
    try:
        while not cancelled():
            with suppress(queue.Empty):
                if (line := lines.get(timeout=0.1)) is None:
                    with suppress(subprocess.TimeoutExpired):
                        return child.wait(3)
                    break
                yield line.decode(errors="replace")
        return None
    finally:
        _end(child)


def _end(child: "subprocess.Popen[bytes]") -> None:
    if child.poll() is None:
        # Asked first, so that Hermes can end the commands that it runs in groups of their own.
        child.terminate()
        with suppress(subprocess.TimeoutExpired):
            child.wait(3)
    with suppress(OSError):
        if sys.platform == "win32":
            child.kill()
        else:
            os.killpg(child.pid, signal.SIGKILL)
    child.wait()
