"""The assistant's words, as Curate draws them."""

import pytest

from warm_tui.views.markdown import rendered


@pytest.mark.parametrize(
    "text",
    [
        "Edit __init__.py and pkg/__main__.py",
        "Set _private and __slots__, or _x_",
        "rm *.py and src/*.go",
        "src/**/*.py and lib/**/*.ts",
        "2**8 + 3**2 is 2*3*4",
        r"C:\work\_build",
    ],
)
def test_names_globs_and_sums_are_drawn_as_written(text):
    (line,) = rendered(text)
    assert "".join(part for part, _ in line) == text and all(role != "strong" for _, role in line)


def test_bold_is_still_bold():
    (line,) = rendered("See **pkg/__init__.py** now")
    assert "".join(part for part, role in line if role == "strong") == "pkg/__init__.py"
