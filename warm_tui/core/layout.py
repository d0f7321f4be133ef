"""Where the plugin's copy lives in a Hermes home."""

from pathlib import Path

PLUGIN_NAME = "warm"
# The command that the plugin adds to Hermes.
ASK_COMMAND = "warm-ask"
# Says how the plugin runs warm-tui itself.
INSTALL_RECORD = "install.json"


def plugin_folder(home: Path) -> Path:
    return home / "plugins" / PLUGIN_NAME
