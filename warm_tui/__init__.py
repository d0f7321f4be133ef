"""Start agent sessions warm with lessons from their own mistakes. The library is described in docs/library.md."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.3.0"

if TYPE_CHECKING:
    from warm_tui.library import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        # Loaded on first use, so that the command line pays only for what a command needs.
        library = import_module("warm_tui.library")
        if name == "__all__" or name in library.__all__:
            return getattr(library, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*import_module("warm_tui.library").__all__, "__version__"]
