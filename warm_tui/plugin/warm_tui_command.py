"""Run warm-tui itself, in its own Python, for the work that is too much for a plugin."""

import json
import os
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..core.errors import WarmError
from ..core.layout import INSTALL_RECORD, code_folder

COMMAND_SECONDS = 300

_running, _waiting = threading.Lock(), threading.Lock()


def run(home: Path, arguments: list[str], seconds: int = COMMAND_SECONDS) -> dict[str, Any]:
    import subprocess

    # Hermes's Python settings would make our own interpreter load Hermes's packages.
    env = {key: value for key, value in os.environ.items() if key not in ("PYTHONPATH", "PYTHONHOME")}
    try:
        command = json.loads((code_folder(home) / INSTALL_RECORD).read_bytes())["command"]
        done = subprocess.run(
            [*command, "--home", str(home), *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=env,
            timeout=seconds,
            start_new_session=True,
        )
        if done.returncode == 0:
            return dict(json.loads(done.stdout))
    except subprocess.TimeoutExpired as error:
        raise WarmError(f"warm-tui took over {seconds} s. Try again: indexing resumes.") from error
    except (OSError, ValueError, KeyError) as error:
        raise WarmError(f"Cannot run warm-tui ({error}). Run `warm-tui plugin install` again.") from error
    lines = done.stderr.decode(errors="replace").strip().splitlines() or [f"warm-tui exited {done.returncode}."]
    raise WarmError(lines[-1].removeprefix("Error: "))


def look_for_harm(home: Path) -> None:
    """Nobody waits for this, and it goes on if Hermes ends first. One review runs, and one may wait for it."""

    def look() -> None:
        with _running:
            _waiting.release()
            with suppress(WarmError):
                run(home, ["agent", "review"])

    if _waiting.acquire(blocking=False):
        threading.Thread(target=look, daemon=True).start()
