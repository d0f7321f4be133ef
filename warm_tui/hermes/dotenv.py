"""A Hermes home's own .env, read with the library that Hermes reads it with."""

import io
import logging
import re
import threading
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from warm_tui.hermes.files import stamp_of

SHORTEST_SECRET = 6
MAX_CHARS = 2**20
_NAMES_A_KEY = re.compile(r"KEY|TOKEN|SECRET|PASS|CREDENTIAL|AUTH|COOKIE|WEBHOOK|DSN", re.IGNORECASE)
# The file holds settings too, and a command may well name the same model, folder or address.
_NAMES_A_SETTING = re.compile(
    r"MODEL|URL|HOST|DIR|PATH|CWD|FILE|IMAGE|PROVIDER|REGION|VERSION|HOME|SHELL|MODE$", re.IGNORECASE
)
_PLAIN = re.compile(r"[a-z_ -]{1,15}|[\d.]{1,8}|[~/.]\S*|\w+://[^@?]*|[$<].*|your[_-].*", re.IGNORECASE)
_BEFORE_EQUALS, _NUMBER = re.compile(r"(?<=\w)(?='?[ \t]*=)"), re.compile(r"\x01\d+\x01")
_PARSING = threading.Lock()


class EnvFile(NamedTuple):
    """`secrets` has each secret value, with its variable's name. `problem` says what could not be read, if anything."""

    settings: dict[str, str]
    secrets: dict[str, str]
    problem: str = ""


def read(home: Path) -> EnvFile:
    return _read(home / ".env", stamp_of(home / ".env"))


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


class _BrokenLines(logging.Handler):
    """Collects the numbers of the lines that the library cannot parse, which it tells only to its log."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.numbers: list[int] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.numbers += map(int, re.findall(r"\d+", record.getMessage())[-1:])


def _values(text: str, interpolate: bool = False) -> tuple[dict[str, str], list[int]]:
    """Return the variables that have a value, and the numbers of the lines that could not be parsed."""
    from dotenv import dotenv_values

    log, broken = logging.getLogger("dotenv"), _BrokenLines()
    with _PARSING:
        log.addHandler(broken)
        propagated, log.propagate = log.propagate, False
        try:
            values = dotenv_values(stream=io.StringIO(text), interpolate=interpolate)
        finally:
            log.removeHandler(broken)
            log.propagate = propagated
    return {name: value for name, value in values.items() if value}, broken.numbers


def _every_assignment(text: str) -> list[tuple[str, str]]:
    """Return each name and value as written. The library keeps only a name's last, so each name gets a number."""
    numbered = _BEFORE_EQUALS.sub(lambda found: f"\x01{found.start()}\x01", text)
    return [(_NUMBER.sub("", name), _NUMBER.sub("", value)) for name, value in _values(numbered)[0].items()]


def _parse(text: str, path: Path) -> EnvFile:
    settings, broken = _values(text, interpolate="${" in text)
    # A key that a later line replaces is still a secret.
    written = [*_every_assignment(text), *settings.items()]
    secrets = {value: name for name, value in written if _is_secret(name, value)}
    problem = ""
    if "\0" in text or any("\ufffd" in name + value for name, value in written):
        problem = f"{path} is not saved as UTF-8."
    elif broken:
        # The library counts the blank lines before a statement as a part of it.
        lines = enumerate(text.split("\n"), 1)
        number = next((number for number, line in lines if number >= broken[0] and line.strip()), broken[0])
        problem = f"Line {number} of {path} is not NAME=value, or its quotes do not close."
    return EnvFile(settings, secrets, problem)


def _is_secret(name: str, value: str) -> bool:
    if len(value) < SHORTEST_SECRET:
        return False
    if "://" in value and ("@" in value or "?" in value):
        return True
    if _NAMES_A_KEY.search(name) and not re.search("FILE|PATH|DIR|MODE$|ENABLED", name):
        return value.lower() not in ("secret", "password", "changeme") and not value.startswith(("$", "<", "your"))
    return not _NAMES_A_SETTING.search(name) and not _PLAIN.fullmatch(value)
