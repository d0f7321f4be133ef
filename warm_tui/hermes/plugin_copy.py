"""The files of the plugin's copy in a Hermes home."""

import json
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from warm_tui import __version__
from warm_tui.core.errors import WarmError
from warm_tui.core.layout import (
    INSTALL_RECORD,
    OLD_PLUGIN_NAME,
    PLUGIN_NAME,
    code_folder,
    is_installed_by_hermes,
    plugin_folder,
    supplied_folder,
)
from warm_tui.hermes import config
from warm_tui.hermes.files import write_atomically, writing

ENTRY_POINT = b"from .plugin import register as register\n"
RESTART = "A Hermes or a gateway that is already running keeps the copy that it loaded, so restart it."

_STAGED = ".new"


def _sources(home: Path) -> dict[str, bytes]:
    """Each file of the copy, by its path there."""
    package = Path(__file__).parents[1]
    code = (path for room in ("core", "plugin") for path in sorted((package / room).rglob("*.py")))
    return {
        **{path.relative_to(package).as_posix(): path.read_bytes() for path in code},
        # A second manifest would make a second plugin.
        **({} if is_installed_by_hermes(home) else {"plugin.yaml": (package / "loader" / "plugin.yaml").read_bytes()}),
        # The entry point is written last, so that Hermes never loads a half-made install.
        "__init__.py": ENTRY_POINT,
    }


def is_installed(home: Path) -> bool:
    return all((plugin_folder(home) / name).is_file() for name in ("__init__.py", "plugin.yaml"))


def is_current(home: Path) -> bool:
    folder = code_folder(home)
    try:
        runnable = Path(json.loads((folder / INSTALL_RECORD).read_bytes())["command"][0]).exists()
        return runnable and all((folder / name).read_bytes() == content for name, content in _sources(home).items())
    except (OSError, ValueError, LookupError, TypeError):
        return False


def is_a_stranger(home: Path) -> bool:
    return is_installed_by_hermes(home) and b"warm_session" not in (plugin_folder(home) / "plugin.yaml").read_bytes()


def refuse_a_stranger(home: Path) -> None:
    if is_a_stranger(home):
        raise WarmError(f"{plugin_folder(home)} holds another plugin of the same name. Move it away first.")


def write(home: Path) -> None:
    """Every new file is on the disk before an old one is touched, so a full disk leaves the old copy working."""
    folder = code_folder(home)
    record = {"version": __version__, "command": [sys.executable, "-P", "-m", "warm_tui"]}
    files = {
        folder / name: data for name, data in {INSTALL_RECORD: json.dumps(record).encode(), **_sources(home)}.items()
    }
    with writing(folder):
        refuse_a_stranger(home)
        changed = [path for path, data in files.items() if not path.exists() or path.read_bytes() != data]
        staged = {path: path.with_name(f"{path.name}.{os.getpid()}{_STAGED}") for path in changed}
        try:
            for path in changed:
                write_atomically(staged[path], files[path])
            for path in changed:
                staged[path].replace(path)
        finally:
            for path in staged.values():
                path.unlink(missing_ok=True)
        for path in folder.rglob("*.py"):
            if path not in files:
                path.unlink(missing_ok=True)


def move_old_copy(home: Path) -> None:
    """Replace the copy of an earlier release. Wherever this is cut short, config.yaml names one copy that is whole."""
    write(home)
    try:
        config.rename_plugin(home, OLD_PLUGIN_NAME, PLUGIN_NAME)
    except WarmError as error:
        remedy = f"Or put {PLUGIN_NAME} in place of {OLD_PLUGIN_NAME} under plugins.enabled yourself."
        raise WarmError(f"{error} {remedy}") from error
    _remove_folder(home / "plugins" / OLD_PLUGIN_NAME)


def remove(home: Path) -> None:
    for folder in (plugin_folder(home), supplied_folder(home)):
        _remove_folder(folder)


def _remove_folder(folder: Path) -> None:
    with writing(folder), suppress(FileNotFoundError):
        if folder.is_symlink():
            folder.unlink()
        else:
            shutil.rmtree(folder)


def gateway_runs(home: Path) -> bool:
    """By the file that a gateway keeps while it runs. Its process may be in another container."""
    with suppress(OSError):
        return (home / "gateway.pid").stat().st_size > 0
    return False
