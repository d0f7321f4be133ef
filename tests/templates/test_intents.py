import pytest

from warm_tui.history.pairs import Pair
from warm_tui.templates.intents import describe, intent_of


@pytest.mark.parametrize(
    ("command", "intent"),
    [
        ("find DEEP/shop -type f ! -name '*.pyc' | head", "Find the files under shop."),
        ("find DEEP/shop -name '*.yml' -o -name '*.yaml'", "Find *.yml or *.yaml under shop."),
        ("cd DEEP/shop && python cli.py --input a.json", "Run cli.py with python in shop."),
        ("git diff DEEP/a.py > /dev/null; ls DEEP/src", "Run git diff on a.py, then list src."),
        ("cat > DEEP/hook <<EOF\nexit 0\nEOF", "Write hook."),
    ],
)
def test_a_long_command_is_described_by_what_it_works_on(command, intent):
    assert describe("terminal", {"command": command.replace("DEEP", "/srv" * 30)}) == intent


@pytest.mark.parametrize("text", ["Explore the source code there.", "did you get anything?"])
def test_words_that_lean_on_an_earlier_turn_do_not_stand_alone(text):
    def intent(request):
        return intent_of(Pair("terminal", "{}", b"", "ok", "", request=request, direct=True))

    assert not intent(text) and intent("Explore the source code of shop.")
