"""File permissions do not bind root, so tests of them run the command without root's rights."""

import os
import shutil
import subprocess
import sys

import pytest


def warm_without_root(*words):
    prefix = []
    if os.name != "posix" or os.geteuid() == 0:
        prefix = [
            "setpriv",
            "--bounding-set=-dac_override,-dac_read_search",
            "--inh-caps=-dac_override,-dac_read_search",
        ]
        if not shutil.which("setpriv") or subprocess.run([*prefix, "true"], capture_output=True).returncode:
            pytest.skip("file permissions cannot be made to bind here")
    return subprocess.run([*prefix, sys.executable, "-m", "warm_tui", *words], capture_output=True, text=True)
