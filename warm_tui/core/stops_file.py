"""warm/stops.json: all that the plugin needs for a stop. It is read with no lock, and outlives the ledger."""

import json
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from .seeds.lesson import Lesson


class Stop(NamedTuple):
    """A lesson that never lets its call run, with the scope of its template."""

    lesson: Lesson
    template: str
    scope: str
    folders: tuple[str, ...]


class Stops(NamedTuple):
    """`checksums` are those of the template files that the stops were read from.

    `auto` and `holdout` repeat the ledger's settings, and are None until the ledger could be read.
    """

    stops: tuple[Stop, ...]
    checksums: dict[str, int]
    auto: bool | None = None
    holdout: float | None = None


def path(home: Path) -> Path:
    return home / "warm" / "stops.json"


def dumps(stored: Stops) -> str:
    stops = [stop._asdict() | {"lesson": stop.lesson.data()} for stop in stored.stops]
    return json.dumps(stored._asdict() | {"stops": stops}, indent=1)


def read(home: Path) -> Stops | None:
    """Return None if the file is missing or damaged. The next publishing writes it again."""
    try:
        return _parsed(path(home).read_bytes())
    except (OSError, ValueError, TypeError, LookupError, AttributeError):
        return None


@lru_cache(maxsize=4)
def _parsed(text: bytes) -> Stops:
    data = json.loads(text)
    stops = (
        Stop(Lesson.from_data(each["lesson"]), each["template"], each["scope"], tuple(each["folders"]))
        for each in data["stops"]
    )
    holdout = None if data["holdout"] is None else float(data["holdout"])
    return Stops(tuple(stops), dict(data["checksums"]), data["auto"], holdout)
