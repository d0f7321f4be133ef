import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from warm_tui.core.checks.calls import Call
from warm_tui.core.checks.check import Check
from warm_tui.core.checks.evaluator import breaks
from warm_tui.core.shell.lexer import simples_in, stretches_in

PUSH = "git push main"


def bears(command, cue=PUSH, use="", **more):
    """As a lesson with a sign matches, which is also how a released migration does."""
    return breaks(Call("terminal", {"command": command, **more}), Check.from_data({"avoid": cue, "use": use}), True)


@pytest.mark.parametrize(
    "command",
    [
        "git push origin main",
        "git -C repo push -u origin 'main'",
        "make test && git push origin main 2>&1 | tail -1",
        "echo y | GIT_TRACE=1 git push origin main>log",
        "sudo -u deploy timeout -s KILL 20 git push origin main",
        "bash -lc 'cd repo; git push origin main'",
        'sh -c "sh -c \\"git push origin main\\""',
        'echo "pushed: $(git push origin main)"',
        "out=`git push origin main`",
        "for r in a b; do git push $r main; done",
        "(git push origin \\\n  main)",
        "cat > notes <<'END'\n" + "text\n" * 9000 + "END\ngit push origin main",
    ],
    ids=lambda command: command[:40],
)
def test_a_cue_finds_its_command_wherever_the_line_runs_it(command):
    assert bears(command)


@pytest.mark.parametrize(
    "command",
    [
        "git push origin maintenance",
        "git push origin fix/main",
        "git checkout main && git push origin topic",
        "git main push",
        "legit push main",
        "echo git push origin main",
        "git commit -m 'push' main",
        "ls # git push origin main",
        "echo '$(git push origin main)'",
        "cat <<END\ngit push origin main\nEND",
        'git commit -m "$(cat <<\'EOF\'\nSay "no" to\ngit push origin main ("ever")\nEOF\n)"',
    ],
)
def test_a_look_alike_does_not_bear_it(command):
    assert not bears(command)


def test_the_program_counts_exactly_as_typed():
    assert bears("python app.py", "python") and bears("sudo apt update", "sudo")
    assert not any(bears(f"{other} app.py", "python") for other in ("python3", ".venv/bin/python"))
    assert not bears("sudo -u python ls", "python") and not bears("apt update", "sudo apt")


def test_a_command_made_in_the_right_way_never_bears_the_cue():
    create = "gh pr create"
    assert not any(bears("gh pr create -t x --draft", create, use) for use in ("--draft", "gh pr create … --draft"))
    assert bears("gh pr create --draft; gh pr create", create, "--draft")
    assert not bears("npm start", "npm start", "background=true", background=True)


def test_another_tool_is_known_by_the_words_of_its_arguments():
    def writes(path, words, use=""):
        return breaks(
            Call("write_file", {"path": path, "content": "x", "append": True}),
            Check.from_data({"avoid": f"write_file {words}", "use": use}),
        )

    assert writes("/app/.env", ".env") and writes("a", "append=true") and writes("/etc/hosts", "/etc/")
    assert writes("a", "") and not bears("ls", "")
    assert not (writes(".env.example", ".env") or writes("package-lock.json", "lock.json"))
    assert not writes("/app/.env", ".env", use="append=true")


TEXT = st.text(st.sampled_from("ab \n;&|()'\"`$\\#<>"), max_size=12)


@given(TEXT, TEXT, st.sampled_from(["echo", "git commit -m", "grep -rn", "sudo tee"]), st.integers(0, 2))
def test_quoting_a_command_as_text_never_trips_a_cue(before, after, program, how):
    text = f"{before}\ngit push origin main\n{after}"
    escaped = "".join(f"\\{each}" if each in '"`$\\' else each for each in text)
    command = f"{program} " + (shlex.quote(text), f'"{escaped}"', f"<<'END'\n{text}\nEND")[how]
    assert not bears(command) and not bears(f"sh -c {shlex.quote(command)}")
    assert bears(f"{command}\ngit push origin main")


@given(st.text(st.sampled_from("aE \n;&|()'\"`$\\#<>{}"), max_size=60))
def test_any_text_is_lexed_into_stretches_that_lie_in_order(text):
    edges = [edge for stretch in stretches_in(text) for edge in stretch[:2]]
    assert edges == sorted(edges) and all(word for command in simples_in(text) for word in command.words)
