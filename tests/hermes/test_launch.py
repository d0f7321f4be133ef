"""Nothing that warm-tui starts outlives it."""

import os
import signal
import subprocess
import sys

import pytest

from tests.support.processes import running, wait_until
from warm_tui.core.errors import WarmError
from warm_tui.hermes import launch

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="processes are watched through /proc")
WAYS = {
    "unattended": "launch.run_unattended(words, os.environ, None, 600)",
    "reading": "list(launch.run_reading(words, os.environ, bool))",
    "attached": "launch.run_attached(words, os.environ)",
}


@pytest.fixture
def mark():
    return f"60.{os.getpid()}"


def start(way, command, **options):
    code = f"import os, sys; from warm_tui.hermes import launch; words = sys.argv[1:]; sys.exit({WAYS[way]})"
    return subprocess.Popen([sys.executable, "-c", code, "sh", "-c", command], start_new_session=True, **options)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGTERM, signal.SIGKILL])
def test_a_command_and_what_it_started_end_with_us(mark, way, number):
    orphan = f"({'' if way == 'attached' else 'setsid'} sleep {mark} &)"
    with start(way, f"{orphan}; sleep {mark}; true") as parent:
        wait_until(lambda: running("sleep", mark) == 2)
        parent.send_signal(number)
    wait_until(lambda: not running("sleep", mark))


def test_a_run_past_its_time_limit_is_ended_though_it_resists(mark):
    finished = launch.run_unattended(f"trap '' TERM; echo started; setsid sleep {mark}; true", os.environ, None, 1)
    assert finished == (None, "started\n") and not running("sleep", mark)


def test_a_run_that_ends_leaves_nothing_running(mark):
    assert launch.run_unattended(f"setsid sleep {mark} & sleep 0.2; exit 3", os.environ, None, 60).code == 3
    assert not running("sleep", mark)


def test_ctrl_c_is_the_attached_commands_own_to_handle(mark):
    with start("attached", f"trap 'exit 7' INT; sleep {mark}") as parent:
        wait_until(lambda: running("sleep", mark))
        os.killpg(parent.pid, signal.SIGINT)
    assert parent.returncode == 7


def test_a_command_gets_exactly_the_variables_given():
    assert launch.run_unattended(["/usr/bin/env"], {"A": "é"}, None, 60) == (0, "A=é\n")


def test_a_missing_program_is_named():
    with pytest.raises(WarmError, match="Cannot run no-such-editor: No such file"):
        launch.run_attached(["no-such-editor"], os.environ)
