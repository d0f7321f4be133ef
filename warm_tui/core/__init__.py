"""What the plugin and the rest of warm-tui share: errors, the ledger and all its SQL, seeds, selection, wire formats.

It is copied into Hermes with the plugin, so it uses the standard library and relative imports only.
"""
