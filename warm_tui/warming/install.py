"""Put the plugin into a Hermes home, tell its state, and take it out again."""

import os
from pathlib import Path
from typing import NamedTuple

from warm_tui.core.errors import WarmError
from warm_tui.core.layout import OLD_PLUGIN_NAME, PLUGIN_NAME, has_old_copy, is_installed_by_hermes, plugin_folder
from warm_tui.hermes import config, launch, plugin_copy
from warm_tui.hermes.files import writing
from warm_tui.hermes.plugin_copy import RESTART as RESTART
from warm_tui.templates import stops
from warm_tui.templates.collection import publish
from warm_tui.workspace import Workspace

PREFILL_INSTEAD = (
    "Use Hermes's prefill instead: `warm-tui templates export NAME --format chat -o seed.json`, then set"
    " agent.prefill_messages_file to that file in config.yaml."
)


class PluginStatus(NamedTuple):
    home: Path
    installed: bool
    enabled: bool
    current: bool
    by_hermes: bool = False

    @property
    def is_loaded(self) -> bool:
        """Whether Hermes runs it. A copy that is only out of date still sends."""
        return self.installed and self.enabled

    @property
    def ready(self) -> bool:
        return self.is_loaded and self.current

    @property
    def with_remedy(self) -> str:
        return f"The plugin is {self}. Run `warm-tui plugin install`."

    def __str__(self) -> str:
        if not self.installed:
            return "enabled, but its files are missing, as in a cloned profile" if self.enabled else "not installed"
        installed = "installed by Hermes" if self.by_hermes else "installed"
        if not self.enabled:
            return f"{installed}, but not enabled"
        return f"{installed}, enabled and current" if self.current else f"{installed} and enabled, but out of date"


def status(home: Path) -> PluginStatus:
    settings = config.read_config(home)
    enabled = config.is_enabled(settings, PLUGIN_NAME)
    if has_old_copy(home):
        return PluginStatus(home, True, enabled or config.is_enabled(settings, OLD_PLUGIN_NAME), current=False)
    installed = plugin_copy.is_installed(home) and not plugin_copy.is_a_stranger(home)
    return PluginStatus(
        home, installed, enabled, plugin_copy.is_current(home), installed and is_installed_by_hermes(home)
    )


def why_not_loaded(workspace: Workspace) -> str:
    """Return why Hermes does not run the plugin, or ""."""
    if workspace.demo:
        return ""
    try:
        found = status(workspace.home)
    except WarmError as error:
        return str(error)
    return "" if found.is_loaded else found.with_remedy


def require_middleware(version: tuple[int, ...] | None) -> None:
    if version and version < launch.FIRST_WITH_MIDDLEWARE:
        raise WarmError(
            f"Hermes {'.'.join(map(str, version))} is older than 0.17 and cannot take a seed from a plugin."
            f" {PREFILL_INSTEAD}"
        )


def install(workspace: Workspace) -> PluginStatus:
    workspace.refuse_in_demo("install the plugin")
    try:
        require_middleware(launch.version(launch.find_hermes(), workspace.home))
    except launch.NoHermesError:
        workspace.tell("Hermes is not on PATH, so its version was not checked. The plugin needs 0.17 or later.")
    return copy_and_enable(workspace)


def copy_and_enable(workspace: Workspace) -> PluginStatus:
    config.read_config(workspace.home)
    if (
        (settings := workspace.home / "config.yaml").exists()
        and not os.access(settings, os.W_OK)
        and not status(workspace.home).enabled
    ):
        raise WarmError(f"{settings} cannot be written, so the plugin cannot be enabled. Run this as its owner.")
    workspace.ledger().close()
    publish(workspace)
    plugin_copy.write(workspace.home)
    config.set_enabled(workspace.home, PLUGIN_NAME, True)
    return status(workspace.home)


def catch_up(workspace: Workspace) -> None:
    """Move an earlier release's copy, or supply the code for a loader that Hermes installed. A fault is only told."""
    try:
        # The stops are there for the new copy before it is, whatever state the ledger is in.
        stops.publish(workspace)
        if has_old_copy(workspace.home):
            workspace.replace_plugin()
        elif status(workspace.home).by_hermes:
            plugin_copy.write(workspace.home)
        workspace.ledger().close()
        publish(workspace)
    except WarmError as error:
        workspace.tell_once(str(error))


def keep_current(workspace: Workspace) -> PluginStatus:
    """Replace an enabled copy that is out of date."""
    found = status(workspace.home)
    if workspace.demo or found.current or not found.is_loaded:
        return found
    found = copy_and_enable(workspace)
    workspace.tell(f"Upgraded the plugin. {RESTART}")
    return found


def uninstall(workspace: Workspace) -> PluginStatus:
    """Your templates and records stay."""
    with writing(plugin_folder(workspace.home)):
        plugin_copy.refuse_a_stranger(workspace.home)
    if has_old_copy(workspace.home):
        plugin_copy.move_old_copy(workspace.home)
    was_enabled = status(workspace.home).enabled
    config.set_enabled(workspace.home, PLUGIN_NAME, False)
    plugin_copy.remove(workspace.home)
    stops.tell_of_ending(workspace, stops.every(workspace) if was_enabled else ())
    return status(workspace.home)
