"""One key of the app."""

from typing import NamedTuple


class Key(NamedTuple):
    """`action` names a screen's method. With a `label`, the key is in the footer of the `panes` named, or of all.

    One that `gives_way` came after a release, so a config file may have given its key to another action.
    """

    action: str
    keys: str
    help: str
    label: str = ""
    panes: str = ""
    gives_way: bool = False
