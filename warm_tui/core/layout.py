"""Where the plugin lives in a Hermes home."""

from pathlib import Path

PLUGIN_NAME = "warm-tui"
# Earlier releases installed it under this name, which another plugin has in Hermes's catalog.
OLD_PLUGIN_NAME = "warm"
# The command that the plugin adds to Hermes.
ASK_COMMAND = "warm-ask"
# Says how the plugin runs warm-tui itself.
INSTALL_RECORD = "install.json"


def plugin_folder(home: Path) -> Path:
    return home / "plugins" / PLUGIN_NAME


def supplied_folder(home: Path) -> Path:
    """Return where the code goes if the plugin's own folder is Hermes's, and holds only the loader."""
    return home / "plugins" / f".{PLUGIN_NAME}"


def is_installed_by_hermes(home: Path) -> bool:
    folder = plugin_folder(home)
    return (folder / "plugin.yaml").is_file() and not (folder / "core").exists()


def code_folder(home: Path) -> Path:
    return supplied_folder(home) if is_installed_by_hermes(home) else plugin_folder(home)


def awaits_code(home: Path) -> bool:
    return is_installed_by_hermes(home) and not (supplied_folder(home) / "__init__.py").exists()


def has_old_copy(home: Path) -> bool:
    return (home / "plugins" / OLD_PLUGIN_NAME / INSTALL_RECORD).is_file()
