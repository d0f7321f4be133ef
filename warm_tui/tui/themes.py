"""The app's looks: where its styles are, and our own dark and light themes. Textual's are offered too."""

from pathlib import Path

from textual.theme import Theme

_PACKAGE = Path(__file__).parent.parent
# A wheel has the styles inside the package, and a checkout has them beside it.
STYLES = _PACKAGE / "styles" if (_PACKAGE / "styles").is_dir() else _PACKAGE.parent / "styles"

THEMES = (
    Theme(
        "warm-dark",
        primary="#f0a35e",
        secondary="#7fb4ca",
        accent="#c9a0dc",
        foreground="#e6ded3",
        background="#1b1816",
        surface="#24201d",
        panel="#302a26",
        success="#98c379",
        warning="#e5c07b",
        error="#ef6f6c",
    ),
    Theme(
        "warm-light",
        primary="#c25e00",
        secondary="#1f6f94",
        accent="#8347ad",
        foreground="#2e2823",
        background="#fbf7f1",
        surface="#f3ece2",
        panel="#e8dfd1",
        success="#3f8a2e",
        warning="#b07d00",
        error="#d03530",
        dark=False,
    ),
)
