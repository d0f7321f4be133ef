"""One key of the app."""

from typing import NamedTuple


class Key(NamedTuple):
    """`action` names a screen's method. With a `label`, the key is in the footer of the `panes` named, or of all."""

    action: str
    keys: str
    help: str
    label: str = ""
    panes: str = ""
