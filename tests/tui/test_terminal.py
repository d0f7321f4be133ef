"""The app as a process on a pseudo-terminal of its own."""

import os
import signal
import sys

import pytest

termios = pytest.importorskip("termios")

from benchmarks.terminal import on_terminal  # noqa: E402


@pytest.fixture
def terminal(history):
    with on_terminal([sys.executable, "-m", "warm_tui"], dict(os.environ, LANG="C.UTF-8")) as started:
        started.opening = started.wait_for(b"1 of 2")
        yield started


def test_a_byte_that_is_not_utf8_is_named_and_sigterm_gives_the_terminal_back(terminal):
    assert b"\x1b[>" not in terminal.opening, "the kitty protocol breaks input methods"
    terminal.press("é".encode("latin-1") + b"x")
    terminal.wait_for(b"not UTF-8")
    terminal.press(b"j")
    terminal.wait_for(b"2 of 2")
    terminal.process.send_signal(signal.SIGTERM)
    terminal.wait_for(b"\x1b[?1049l")
    assert terminal.process.wait(30) == 128 + signal.SIGTERM
    assert termios.tcgetattr(terminal.handle)[3] & termios.ICANON


def test_the_app_ends_when_its_terminal_goes_away(terminal):
    terminal.hang_up()
    assert terminal.process.wait(30) == 128 + signal.SIGHUP
