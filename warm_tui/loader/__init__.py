"""The folder that `hermes plugins install` takes. It loads the plugin that the installed warm-tui supplies.

Hermes owns this folder and scans it at each update, so warm-tui puts its code in a hidden one beside it.
"""

import logging
import os
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

SUPPLY_SECONDS = 60
MISSING = (
    "The warm-tui program was not found, so no lesson or stop is in force. Install it as its README says,"
    " run `warm-tui plugin install`, and restart Hermes."
)


def register(ctx: Any) -> None:
    """Hermes's entry point."""
    plugins = Path(__file__).absolute().parents[1]
    code = plugins / ".warm-tui"
    if problem := "" if (code / "__init__.py").is_file() else _have_it_supplied(plugins):
        logging.getLogger(__name__).warning(problem)
        print(problem, file=sys.stderr)
        ctx.register_command("warm", lambda _arguments="": problem, description="Say why warm-tui is not running")
        return
    __path__.append(str(code))
    import_module(f"{__name__}.plugin").register(ctx)


def _have_it_supplied(plugins: Path) -> str:
    """Return what went wrong, or "". A gateway's PATH often lacks the folder that pipx and uv install to."""
    places = [*os.get_exec_path(), str(Path(sys.executable).parent), str(Path.home() / ".local" / "bin")]
    program = shutil.which("warm-tui", path=os.pathsep.join(places))
    if program is None or plugins.name != "plugins":
        return MISSING
    # Hermes's Python settings would make warm-tui's interpreter load Hermes's packages.
    variables = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "PYTHONHOME")}
    words = [program, "--home", str(plugins.parent), "agent", "supply"]
    try:
        done = subprocess.run(
            words, stdin=subprocess.DEVNULL, capture_output=True, env=variables, timeout=SUPPLY_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"Cannot run {program}: {error}. Run `warm-tui plugin install`, and restart Hermes."
    said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return f"{program} did not supply its plugin. {said}" if done.returncode else ""
