"""Put the plugin into a Hermes home, tell its state, and take it out again."""

import json
import os
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

from warm_tui import __version__
from warm_tui.core.errors import WarmError
from warm_tui.core.layout import INSTALL_RECORD, PLUGIN_NAME, plugin_folder
from warm_tui.hermes import config, launch
from warm_tui.hermes.files import write_atomically, writing
from warm_tui.templates.collection import publish
from warm_tui.workspace import Workspace

ENTRY_POINT = b"from .plugin import register as register\n"
RESTART = "A Hermes or a gateway that is already running keeps the copy that it loaded, so restart it."
PREFILL_INSTEAD = (
    "Use Hermes's prefill instead: `warm-tui templates export NAME --format chat -o seed.json`, then set"
    " agent.prefill_messages_file to that file in config.yaml."
)


class PluginStatus(NamedTuple):
    home: Path
    installed: bool
    enabled: bool
    current: bool

    @property
    def ready(self) -> bool:
        return self.installed and self.enabled and self.current

    def __str__(self) -> str:
        if not self.installed:
            return "enabled, but its files are missing, as in a cloned profile" if self.enabled else "not installed"
        if not self.enabled:
            return "installed, but not enabled"
        return "installed, enabled and current" if self.current else "installed and enabled, but out of date"


def _sources() -> dict[str, bytes]:
    """Each file of the copy, by its path there."""
    package = Path(__file__).parents[1]
    code = (path for room in ("core", "plugin") for path in sorted((package / room).glob("*.py")))
    return {
        **{path.relative_to(package).as_posix(): path.read_bytes() for path in code},
        "plugin.yaml": (package / "plugin" / "plugin.yaml").read_bytes(),
        # The entry point is written last, so that Hermes never loads a half-made install.
        "__init__.py": ENTRY_POINT,
    }


def status(home: Path) -> PluginStatus:
    folder = plugin_folder(home)
    try:
        runnable = Path(json.loads((folder / INSTALL_RECORD).read_bytes())["command"][0]).exists()
        current = runnable and all((folder / name).read_bytes() == content for name, content in _sources().items())
    except (OSError, ValueError, LookupError, TypeError):
        current = False
    installed = all((folder / name).is_file() for name in ("__init__.py", "plugin.yaml"))
    return PluginStatus(home, installed, config.is_enabled(config.read_config(home), PLUGIN_NAME), current)


def require_middleware(version: tuple[int, ...] | None) -> None:
    if version and version < launch.FIRST_WITH_MIDDLEWARE:
        raise WarmError(
            f"Hermes {'.'.join(map(str, version))} is older than 0.17 and cannot take a seed from a plugin."
            f" {PREFILL_INSTEAD}"
        )


def _refuse_a_stranger(folder: Path) -> None:
    manifest = folder / "plugin.yaml"
    if manifest.is_file() and not (folder / INSTALL_RECORD).exists() and b"warm-tui" not in manifest.read_bytes():
        raise WarmError(f"{folder} holds another plugin of the same name. Move it away first.")


def install(workspace: Workspace) -> PluginStatus:
    workspace.refuse_in_demo("install the plugin")
    try:
        require_middleware(launch.version(launch.find_hermes(), workspace.home))
    except launch.NoHermesError:
        workspace.tell("Hermes is not on PATH, so its version was not checked. The plugin needs 0.17 or later.")
    return copy_and_enable(workspace)


def copy_and_enable(workspace: Workspace) -> PluginStatus:
    folder = plugin_folder(workspace.home)
    config.read_config(workspace.home)
    if (
        (settings := workspace.home / "config.yaml").exists()
        and not os.access(settings, os.W_OK)
        and not status(workspace.home).enabled
    ):
        raise WarmError(f"{settings} cannot be written, so the plugin cannot be enabled. Run this as its owner.")
    workspace.ledger().close()
    publish(workspace)
    record = {"version": __version__, "command": [sys.executable, "-P", "-m", "warm_tui"]}
    files = {INSTALL_RECORD: json.dumps(record).encode(), **_sources()}
    with writing(folder):
        _refuse_a_stranger(folder)
        for name, content in files.items():
            if not (folder / name).exists() or (folder / name).read_bytes() != content:
                write_atomically(folder / name, content)
        for path in folder.rglob("*.py"):
            if path.relative_to(folder).as_posix() not in files:
                path.unlink()
    config.set_enabled(workspace.home, PLUGIN_NAME, True)
    return status(workspace.home)


def keep_current(workspace: Workspace) -> PluginStatus:
    """Replace an enabled copy that is out of date. It still warms sessions, but knows no scopes or reminders."""
    found = status(workspace.home)
    if workspace.demo or found.current or not (found.installed and found.enabled):
        return found
    found = copy_and_enable(workspace)
    workspace.tell(f"Upgraded the plugin. {RESTART}")
    return found


def uninstall(workspace: Workspace) -> PluginStatus:
    """Templates and the ledger stay."""
    folder = plugin_folder(workspace.home)
    with writing(folder):
        _refuse_a_stranger(folder)
        config.set_enabled(workspace.home, PLUGIN_NAME, False)
        if folder.is_symlink():
            folder.unlink()
        elif folder.exists():
            shutil.rmtree(folder)
    return status(workspace.home)
