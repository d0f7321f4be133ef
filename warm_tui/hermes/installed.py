"""How the installed Hermes treats instruction files. That differs by version, so its own source is asked."""

import runpy
import shutil
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

_SCAN, _BUILDER = "tools/threat_patterns.py", "agent/prompt_builder.py"


class Installed(NamedTuple):
    """`source` is the folder of Hermes's code, if that was found.

    From 0.22 it `chains_agents_files`, from the repository's root down, and `trusts_soul` whatever its scan finds.
    """

    source: Path | None = None
    chains_agents_files: bool = True
    trusts_soul: bool = True

    def scan(self, text: str, is_memory: bool) -> list[str] | None:
        """Return Hermes's names for what it would block this text for, or None if its scan cannot be run."""
        scan = _scan_in(self.source) if self.source else None
        return sorted(scan(text, "strict" if is_memory else "context")) if scan else None


def find() -> Installed:
    """Look in the environment of the `hermes` on PATH, in the checkout around that, and where its installer puts it."""
    if hermes := shutil.which("hermes"):
        environment = Path(hermes).resolve().parent.parent
        packages = [*environment.glob("lib/python*/site-packages"), environment / "Lib/site-packages"]
        for folder in (*packages, environment.parent, Path.home() / ".hermes/hermes-agent"):
            with suppress(OSError):
                builder = (folder / _BUILDER).read_bytes()
                return Installed(folder, b"AGENTS.override.md" in builder, b"user_authored" in builder)
    return Installed()


@cache
def _scan_in(source: Path) -> Callable[[str, str], list[str]] | None:
    """The scan is one file that needs only the standard library, so it runs here without the rest of Hermes."""
    with suppress(OSError, ImportError, SyntaxError):
        return runpy.run_path(str(source / _SCAN)).get("scan_for_threats")
    return None
