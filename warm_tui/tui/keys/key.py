"""One key of the app."""

from typing import NamedTuple


class Key(NamedTuple):
    """`action` names a screen's method. With a `label`, the key is in the footer of the `panes` named, or of all.

    The palette runs one that works from `anywhere` at once. For another it first shows the screen, and so the row.
    """

    action: str
    keys: str
    help: str
    label: str = ""
    panes: str = ""
    anywhere: bool = False
