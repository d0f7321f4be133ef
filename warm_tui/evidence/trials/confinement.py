"""Where one run takes place: in bubblewrap, in the operator's own wrapper, or unconfined."""

import os
import shlex
import shutil
import sqlite3
import sys
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from warm_tui.core.display import one_line
from warm_tui.core.errors import WarmError
from warm_tui.core.ledger.database import ledger_path
from warm_tui.evidence.trials import software
from warm_tui.hermes import config, launch, private_home
from warm_tui.hermes.homes import root_of

FOLDER_FIELD = "{folder}"
_WAYS_OUT = "or give --wrapper with a sandbox of your own, or --unconfined to run the agent as you"
# The network stays, since the model is on it.
_ISOLATION = "--unshare-user-try --unshare-pid --unshare-ipc --cap-drop ALL --die-with-parent --new-session".split()
_DEVICES = "--dev /dev --proc /proc".split()
_PROBE_SECONDS = 20
APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
CONTAINER_MARKS = (Path("/.dockerenv"), Path("/run/.containerenv"))


class Place(NamedTuple):
    """`prefix` goes before a command. `home` is where we find the files that Hermes writes to its home."""

    folder: Path
    prefix: list[str]
    home: Path


class Wrapper:
    """The operator's own command, or none. Hermes runs on its real home."""

    def __init__(self, command: str, home: Path) -> None:
        self._home = home
        try:
            self._words = shlex.split(command, posix=os.name == "posix")
        except ValueError as error:
            raise WarmError(f"Cannot read the wrapper command: {error}. Check its quotes.") from error
        if self._words:
            if not (found := shutil.which(self._words[0])):
                raise WarmError(f"The wrapper {self._words[0]} is not on PATH. Install it, or give its full path.")
            self._words[0] = os.path.abspath(found)

    def prepare(self, folder: Path, original: Path | None) -> Place:
        return Place(folder, [word.replace(FOLDER_FIELD, str(folder)) for word in self._words], self._home)


class Bubblewrap:
    """The agent can read installed software, and all that it can write is thrown away after its run.

    Whatever Hermes may write, its agent may too. So Hermes gets a throwaway home, at the path of the real one.
    """

    def __init__(self, hermes: Path, home: Path, readable: Sequence[Path] = ()) -> None:
        self._program, self._home = find_bubblewrap(), home
        if (backend := config.terminal_backend(home)) != "local":
            raise WarmError(
                f"Hermes runs its commands through {one_line(backend, 40)}, where bubblewrap cannot confine them. Use a"
                f" profile whose terminal.backend is local, {_WAYS_OUT}."
            )
        self._readable = [*software.installed(hermes), *(Path(os.path.abspath(path)) for path in readable)]

    def prepare(self, folder: Path, original: Path | None) -> Place:
        """`folder` is the copy of `original`. The run's other files go beside it. Raises OSError."""
        root, own = root_of(self._home), folder.parent
        shared = private_home.furnish(own / "hermes", self._home)
        home = own / "hermes" / self._home.relative_to(root)
        # As a mount, this outlasts an agent that empties the home.
        (launches := home / "warm" / "launches").mkdir(parents=True)
        _copy_database(ledger_path(self._home), ledger_path(home))

        writable = {Path("/tmp"): own / "tmp", Path("/var/tmp"): own / "tmp", Path.home(): own / "home"}
        if os.path.isabs(named := os.environ.get("TMPDIR", "")):
            writable[Path(named)] = own / "tmp"
        for empty in writable.values():
            empty.mkdir(exist_ok=True)
        writable.pop(Path("/"), None)
        # Examples and the folder's own files name its real path, which must lead to the copy.
        writable |= {path: folder for path in (original, folder) if path}
        writable |= {root: own / "hermes", self._home / "warm" / "launches": launches}
        writable |= {path: path for path in shared.writable}

        readable = [path for path in self._readable if not (original and path.is_relative_to(original))]
        readable = _outermost([path for path in readable if not path.is_relative_to(root)])
        readable += [path for path in self._readable if path.is_relative_to(root) and path != root]
        mounts = [("--ro-bind-try", path, path) for path in (*readable, *shared.readable)]
        mounts += [("--bind", source, target) for target, source in writable.items()]
        mounts.sort(key=lambda mount: len(mount[2].parts))
        words = [str(word) for mount in mounts for word in mount]
        return Place(folder, [self._program, *_ISOLATION, *words, *_DEVICES, "--chdir", str(folder), "--"], home)


def find_bubblewrap() -> str:
    if sys.platform != "linux":
        raise WarmError(f"A trial has a sandbox only on Linux. Run it there, {_WAYS_OUT}.")
    if not (program := shutil.which("bwrap")):
        raise WarmError(f"A trial confines its agent with bubblewrap, which is not on PATH. Install it, {_WAYS_OUT}.")
    words = [program, *_ISOLATION, "--ro-bind", "/", "/", *_DEVICES, "--", program, "--version"]
    if (tried := launch.run_unattended(words, os.environ, None, _PROBE_SECONDS)).code != 0:
        raise WarmError(
            f"A trial confines its agent with bubblewrap, which cannot run here ({one_line(tried.output)})."
            f" {_how_to_allow_it(program)}, {_WAYS_OUT}."
        )
    return os.path.abspath(program)


def _how_to_allow_it(program: str) -> str:
    if any(mark.exists() for mark in CONTAINER_MARKS):
        return (
            "This container forbids it. Run the trial outside, or start the container with `--security-opt` for each"
            " of seccomp=unconfined, apparmor=unconfined and systempaths=unconfined"
        )
    with suppress(OSError):
        if APPARMOR_SWITCH.read_text().strip() == "1":
            return (
                f"AppArmor forbids it. Give {program} a profile that allows `userns`, such as bwrap-userns-restrict"
                " from the package apparmor-profiles"
            )
    return "Allow user namespaces, with the sysctl user.max_user_namespaces or kernel.unprivileged_userns_clone"


def _outermost(paths: list[Path]) -> list[Path]:
    """A path under another shows already, and if it is a link it cannot be mounted on."""
    return sorted(path for path in set(paths) if set(paths).isdisjoint(path.parents))


def _copy_database(source: Path, target: Path) -> None:
    try:
        with closing(sqlite3.connect(source)) as real, closing(sqlite3.connect(target)) as copy:
            real.backup(copy)
    except sqlite3.Error as error:
        raise WarmError(f"Cannot copy {source} for the run: {error}. Check the free space.") from error
