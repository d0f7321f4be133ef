"""A Hermes home's own .env, read with the library that Hermes reads it with."""

import io
import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

SHORTEST_SECRET = 6
MAX_CHARS = 2**20
_NAMES_A_KEY = re.compile(r"KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH|COOKIE|WEBHOOK|DSN", re.IGNORECASE)
# The file holds settings too, and a command may well name the same model, folder or address.
_NAMES_A_SETTING = re.compile(
    r"MODEL|URL|HOST|DIR|PATH|CWD|FILE|IMAGE|PROVIDER|REGION|VERSION|HOME|SHELL|MODE$", re.IGNORECASE
)
_PLAIN = re.compile(r"[a-z_ -]{1,15}|[\d.]{1,8}|[~/.]\S*|\w+://[^@?]*|[$<].*|your[_-].*", re.IGNORECASE)


class EnvFile(NamedTuple):
    """`secrets` has each secret value, with its variable's name. `problem` says what could not be read, if anything."""

    settings: dict[str, str]
    secrets: dict[str, str]
    problem: str = ""


def stamp(home: Path) -> tuple[int, ...]:
    try:
        status = (home / ".env").stat()
    except OSError:
        return ()
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size


def read(home: Path) -> EnvFile:
    return _read(home / ".env", stamp(home))


@lru_cache(maxsize=4)
def _read(path: Path, _stamp: tuple[int, ...]) -> EnvFile:
    try:
        # A stray byte, as in a comment, must not cost the keys on the other lines.
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            text = file.read(MAX_CHARS + 1)
    except (FileNotFoundError, NotADirectoryError):
        return EnvFile({}, {})
    except OSError as error:
        return EnvFile({}, {}, f"Cannot read {path}: {error.strerror}.")
    if len(text) > MAX_CHARS:
        return EnvFile({}, {}, f"{path} is over the limit of 1 MB.")
    return _parse(text, path)


def _parse(text: str, path: Path) -> EnvFile:
    from dotenv import dotenv_values
    from dotenv.parser import parse_stream

    lines = list(parse_stream(io.StringIO(text)))
    # The library logs each line that it cannot parse, so it is given only the others.
    sound = io.StringIO("".join(line.original.string for line in lines if not line.error))
    settings = {name: value for name, value in dotenv_values(stream=sound, interpolate="${" in text).items() if value}
    # A key that a later line replaces is still a secret.
    written = [(line.key, line.value) for line in lines if line.key and line.value]
    secrets = {value: name for name, value in (*written, *settings.items()) if _is_secret(name, value)}
    problem = ""
    if "\0" in text or any("\ufffd" in name + value for name, value in written):
        problem = f"{path} is not saved as UTF-8."
    elif broken := next((line.original for line in lines if line.error), None):
        blank_lines = broken.string.removesuffix(broken.string.lstrip()).count("\n")
        problem = f"Line {broken.line + blank_lines} of {path} is not NAME=value, or its quotes do not close."
    return EnvFile(settings, secrets, problem)


def _is_secret(name: str, value: str) -> bool:
    if len(value) < SHORTEST_SECRET:
        return False
    if "://" in value and ("@" in value or "?" in value):
        return True
    if _NAMES_A_KEY.search(name) and not re.search("FILE|PATH|DIR|MODE$|ENABLED", name):
        return value.lower() not in ("secret", "password", "changeme") and not value.startswith(("$", "<", "your"))
    return not _NAMES_A_SETTING.search(name) and not _PLAIN.fullmatch(value)
