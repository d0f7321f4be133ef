"""What the app remembers from one start to the next. Losing it costs nothing, so no fault here is reported."""

from contextlib import suppress
from pathlib import Path

import msgspec
import platformdirs

from warm_tui.core.errors import WarmError
from warm_tui.hermes.files import write_atomically
from warm_tui.settings import APP


class Memory(msgspec.Struct):
    """`configured_theme` is the config file's theme when `theme` was chosen, so that the later choice wins."""

    theme: str = ""
    configured_theme: str = ""
    sort: str = "when"
    reverse: bool = False
    screen: str = "sessions"


def _path() -> Path:
    return platformdirs.user_state_path(APP, appauthor=False) / "app.json"


def recall() -> Memory:
    with suppress(OSError, ValueError, msgspec.MsgspecError):
        return msgspec.json.decode(_path().read_bytes(), type=Memory)
    return Memory()


def remember(memory: Memory) -> None:
    with suppress(WarmError):
        write_atomically(_path(), msgspec.json.encode(memory))
