"""python -m tests.support.isolated COMMAND...: run it in a loopback-only network namespace, where one can be made."""

import shutil
import socket
import struct
import subprocess
import sys

SET_INTERFACE_FLAGS, UP_AND_RUNNING = 0x8914, 0x41


def _raise_loopback():
    import fcntl

    with socket.socket() as probe:
        fcntl.ioctl(probe, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP_AND_RUNNING))


def main(words):
    if words[0] == "--inside":
        _raise_loopback()
        return subprocess.call(words[1:])
    for options in ("-n", "-rn") if shutil.which("unshare") else ():
        inside = ["unshare", options, sys.executable, __file__, "--inside"]
        if subprocess.run([*inside, "true"], capture_output=True).returncode == 0:
            return subprocess.call([*inside, *words])
    print("No network namespace can be made here. Hermes runs with its look-ups switched off.", file=sys.stderr)
    return subprocess.call(words)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
