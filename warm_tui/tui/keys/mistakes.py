"""The keys of Mistakes."""

from warm_tui.tui.keys.key import Key

MISTAKES_KEYS = (Key("filter", "slash", "Filter the mistakes", "Filter"),)
