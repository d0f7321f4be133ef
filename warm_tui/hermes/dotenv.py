"""The keys in a Hermes home's own .env."""

import re
from functools import lru_cache
from pathlib import Path

from warm_tui.hermes.text import decode_file

SHORTEST_SECRET = 6
MAX_BYTES = 2**20
_SETTING = re.compile(
    r"""^[ \t]*(?:export +)?([A-Za-z_]\w*) *= *(?:"([^"\n]*)"|'([^'\n]*)'|([^\n]*?))(?: +#.*)? *$""", re.MULTILINE
)
_NAMES_A_KEY = re.compile(r"KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH|COOKIE|WEBHOOK|DSN", re.IGNORECASE)
# The file holds settings too, and a command may well name the same model, folder or address.
_NAMES_A_SETTING = re.compile(
    r"MODEL|URL|HOST|DIR|PATH|CWD|FILE|IMAGE|PROVIDER|REGION|VERSION|HOME|SHELL|MODE$", re.IGNORECASE
)
_PLAIN = re.compile(r"[a-z_ -]{1,15}|[\d.]{1,8}|[~/.]\S*|\w+://[^@?]*|[$<].*|your[_-].*", re.IGNORECASE)


def stamp(home: Path) -> tuple[int, int]:
    try:
        status = (home / ".env").stat()
    except OSError:
        return 0, 0
    return status.st_mtime_ns, status.st_size


def secrets(home: Path) -> dict[str, str]:
    """Each value, with its variable's name."""
    return _read(home / ".env", stamp(home))


@lru_cache(maxsize=4)
def _read(path: Path, _stamp: tuple[int, int]) -> dict[str, str]:
    try:
        with path.open("rb") as file:
            text = decode_file(file.read(MAX_BYTES))
    except OSError:
        return {}
    values = {"".join(quoted): name for name, *quoted in _SETTING.findall(text)}
    return {value: name for value, name in values.items() if len(value) >= SHORTEST_SECRET and _is_secret(name, value)}


def _is_secret(name: str, value: str) -> bool:
    if "://" in value and ("@" in value or "?" in value):
        return True
    if _NAMES_A_KEY.search(name) and not re.search("FILE|PATH|DIR|MODE$|ENABLED", name):
        return value.lower() not in ("secret", "password", "changeme") and not value.startswith(("$", "<", "your"))
    return not _NAMES_A_SETTING.search(name) and not _PLAIN.fullmatch(value)
