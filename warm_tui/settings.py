"""The optional config file."""

import os
from pathlib import Path

import msgspec
import platformdirs

from warm_tui.core.display import one_line
from warm_tui.core.errors import WarmError
from warm_tui.thresholds import DEFAULTS, Thresholds

APP = "warm-tui"
CONFIG_VARIABLE = "WARM_TUI_CONFIG"
MAX_TOML_CHARS = 2**20


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    theme: str = ""
    keys: dict[str, str] = {}
    thresholds: Thresholds = DEFAULTS


def config_path() -> Path:
    return Path(os.environ.get(CONFIG_VARIABLE) or platformdirs.user_config_path(APP, appauthor=False) / "config.toml")


def fault_log_path() -> Path:
    """Where the app writes the traceback of a fault in its background work. There is no file until there is a fault."""
    return platformdirs.user_log_path(APP, appauthor=False) / "faults.log"


def read_toml(path: Path) -> dict[str, object]:
    import tomllib

    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_TOML_CHARS + 1)
        if len(text) > MAX_TOML_CHARS:
            raise WarmError(f"{path} is over the limit of 1 MB. Check that it is the right file.")
        return tomllib.loads(text)
    except OSError as error:
        raise WarmError(f"Cannot read {path}: {error.strerror}. Check the path and its permissions.") from error
    except UnicodeDecodeError as error:
        raise WarmError(f"{path} is not saved as UTF-8, which TOML must be. Save it as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise WarmError(f"{path} is not valid TOML: {one_line(str(error))}. Mend it in an editor.") from error


def load_settings() -> Settings:
    path = config_path()
    if not os.path.exists(path):
        return Settings()
    try:
        return msgspec.convert(read_toml(path), Settings, strict=False)
    except msgspec.ValidationError as error:
        raise WarmError(f"{path}: {one_line(str(error))}. Mend or remove that line.") from error
