"""The hooks that run inside Hermes. Nothing else imports them.

`plugin install` copies this folder and `core/` into HOME/plugins/warm-tui. Hermes's Python has none of our
dependencies, so both use the standard library and relative imports only.
"""

from pathlib import Path
from typing import Any


def register(ctx: Any) -> None:
    """Hermes's entry point. This file is installed as HOME/plugins/FOLDER/plugin/__init__.py."""
    from .hooks import attach

    attach(ctx, Path(__file__).absolute().parents[3])
