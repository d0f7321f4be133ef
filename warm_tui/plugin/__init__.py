"""The Hermes plugin, and what it shares with the rest of warm-tui: the ledger, selection and wire formats.

`plugin install` copies this folder into Hermes, whose Python has none of our dependencies, so it uses the
standard library and relative imports only.
"""

from pathlib import Path
from typing import Any


def register(ctx: Any) -> None:
    """Hermes's entry point. The folder is installed as HOME/plugins/warm."""
    from .hooks import attach

    attach(ctx, Path(__file__).absolute().parents[2])
