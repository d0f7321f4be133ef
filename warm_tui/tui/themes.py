"""The app's looks: where its styles are, and our own dark and light themes. Textual's are offered too."""

from pathlib import Path

from rich.color import Color
from rich.color_triplet import ColorTriplet
from rich.console import Console
from textual.constants import COLOR_SYSTEM
from textual.theme import Theme

_PACKAGE = Path(__file__).parent.parent
# A wheel has the styles inside the package, and a checkout has them beside it.
STYLES = _PACKAGE / "styles" if (_PACKAGE / "styles").is_dir() else _PACKAGE.parent / "styles"

# WCAG's ratio for bold text.
LEAST_CONTRAST = 3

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


# In sixteen colours ours come out grey and red, so the terminal's own palette stands in for them.
IN_SIXTEEN_COLOURS = {"warm-dark": "ansi-dark", "warm-light": "ansi-light"}


def has_sixteen_colours() -> bool:
    """As Textual will judge the terminal."""
    system = Console(force_terminal=True).color_system if COLOR_SYSTEM == "auto" else COLOR_SYSTEM
    return system == "standard"


def _luminance(colour: ColorTriplet) -> float:
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in colour.normalized)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def stands_out(text: Color | None, background: Color | None) -> bool:
    """The terminal's own colours are not known, and are taken to."""
    if not (text and text.triplet and background and background.triplet):
        return True
    darker, lighter = sorted(map(_luminance, (text.triplet, background.triplet)))
    return (lighter + 0.05) / (darker + 0.05) >= LEAST_CONTRAST
