"""Where the installed software is, which is all that a confined agent may read outside its copy."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

# Not /run, /var or /tmp: a socket there, such as Docker's, works even on a read-only mount.
_SYSTEM = """
    /usr /bin /sbin /lib /lib32 /lib64 /etc /opt /sys /snap /nix/store /gnu/store /run/current-system
    /var/lib/dpkg /var/lib/rpm
""".split()
# Under the user's home: what the programs on PATH load, and who git commits as.
_TOOLCHAINS = """
    .local/lib .local/share/uv/python .local/share/uv/tools .local/share/pipx .local/pipx .local/share/mise .config/mise
    .rustup .asdf .tool-versions .volta .gitconfig .config/git/config .config/git/ignore
""".split()
_NAMING_PATHS = "PYTHONPATH LD_LIBRARY_PATH SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE HERMES_CA_BUNDLE".split()
_MOST_LINKS = 10
# In the launcher: #!/srv/venv/bin/python, or exec "/srv/venv/bin/hermes"
_STARTS_HERMES = re.compile(r"(?<=[!\"' ])/[^\"'\n!]*?/bin/(?:python|hermes)")
_LAUNCHER_CHARS = 2000


def installed(hermes: Path) -> list[Path]:
    """Paths that exist. None is the user's home, or holds it."""
    user = Path.home()
    found = {*map(Path, _SYSTEM), *(user / name for name in _TOOLCHAINS), Path("/etc/resolv.conf").resolve()}
    found.update(path for name in _NAMING_PATHS for path in _listed_in(name))
    for folder in _listed_in("PATH"):
        found.add(_installation(folder))
        with suppress(OSError):
            found.update(place for entry in folder.iterdir() for place in _linked_from(entry))
    found.update(_of_hermes(hermes))
    return sorted(path for path in found if os.path.exists(path) and not user.is_relative_to(path))


def _listed_in(variable: str) -> list[Path]:
    paths = os.environ.get(variable, "").split(os.pathsep)
    return [Path(os.path.normpath(path)) for path in paths if os.path.isabs(path)]


def _installation(programs: Path) -> Path:
    """A folder of programs, or the one above it if that has their libraries, as a venv does."""
    above = programs.parent
    has_libraries = any(os.path.isdir(above / name) for name in ("lib", "libexec"))
    holds_more = above.name == ".local" or Path.home().is_relative_to(above)
    return above if has_libraries and not holds_more and programs.name in ("bin", "shims") else programs


def _linked_from(program: Path) -> Iterator[Path]:
    """What each link on the way to a program leads to."""
    for _ in range(_MOST_LINKS):
        if not os.path.islink(program):
            return
        program = Path(os.path.normpath(program.parent / os.readlink(program)))
        yield _installation(program.parent) if program.parent.name == "bin" else program


def _of_hermes(hermes: Path) -> Iterator[Path]:
    """Its environment, the Python that this was made from, and its source if it is installed as editable."""
    with hermes.open(errors="replace") as launcher:
        named = [Path(path) for path in _STARTS_HERMES.findall(launcher.read(_LAUNCHER_CHARS))]
    for programs in {hermes.resolve().parent, *(path.parent for path in named)}:
        yield _installation(programs)
        yield from _linked_from(programs / "python")
        for record in programs.parent.glob("lib/python*/site-packages/hermes_agent-*.dist-info/direct_url.json"):
            with suppress(OSError, ValueError, KeyError):
                if (origin := json.loads(record.read_bytes()))["dir_info"]["editable"]:
                    yield Path(unquote(urlsplit(origin["url"]).path))
