"""The Textual app."""

import os

# With the kitty protocol, Textual takes a phrase from an input method for a broken escape sequence, and types that.
# It reads this setting as it is imported.
os.environ.setdefault("TEXTUAL_DISABLE_KITTY_KEY", "1")
