"""Failures that an operator can act on."""


class WarmError(Exception):
    """The message is one line that names the cause and the way out."""


class LedgerError(WarmError):
    """The ledger is missing, locked, damaged or from a newer release."""
