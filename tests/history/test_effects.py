"""What a command does is read from the one table of programs."""

import pytest

from warm_tui.history.effects import only_looks, shape, work_in
from warm_tui.history.failures.commands import parse


@pytest.mark.parametrize(
    ("command", "looks"),
    [
        ("git branch -a", True),
        ("git branch -D old", False),
        ("find . -name '*.pyc'", True),
        ("find . -delete", False),
        ("git -C shop log -3", True),
        ("git stash list", True),
        ("sudo journalctl -u shop", True),
        ("sed -ni p a.txt", False),
        ("cat a > b", False),
        ("gh api -X POST repos/a/b", False),
        ("kubectl -n shop get pods", True),
        ("go get example.test/a", False),
        ("mkdir logs", False),
        ("rm list", False),
    ],
)
def test_finding_a_fix_and_choosing_an_example_agree_on_what_only_looks(command, looks):
    assert only_looks("terminal", command) is parse(command).runs[0].only_looks is looks


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("git -C shop push", "git push"),
        ("cd web && sudo npm run build", "npm run build"),
        ("python3 -m pytest -q", "pytest"),
        ("python3 tools/report.py", "python"),
        ("uv run pytest tests", "uv run pytest"),
        ("make -C docs html", "make html"),
        ("bash -c 'docker compose up -d'", "docker compose up"),
    ],
)
def test_a_command_is_named_by_its_program_and_its_subcommands(command, name):
    assert shape("terminal", {"command": command}) == name and work_in("terminal", command) == (name,)
