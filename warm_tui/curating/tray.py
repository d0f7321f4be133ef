"""The operator's picks, on disk after every change, with the steps that undo and redo walk through."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from warm_tui.core.errors import WarmError
from warm_tui.hermes.files import write_atomically
from warm_tui.templates import fileformat
from warm_tui.templates.fileformat import FORMAT_KEY, FormatError
from warm_tui.templates.locking import locked
from warm_tui.templates.migrations import example_of_format_1
from warm_tui.templates.model import MAX_EXAMPLES, Example

FORMAT_VERSION = 1
UNDO_STEPS = 50

Picks = tuple[Example, ...]


@dataclass(frozen=True)
class Tray:
    picks: Picks = ()
    past: tuple[Picks, ...] = ()
    future: tuple[Picks, ...] = ()

    def holding(self, picks: Picks) -> "Tray":
        if len(picks) > MAX_EXAMPLES:
            raise WarmError(f"The tray holds at most {MAX_EXAMPLES} picks. Save or unpick some first.")
        return self if picks == self.picks else Tray(picks, (*self.past, self.picks)[-UNDO_STEPS:])

    def undone(self) -> "Tray":
        if not self.past:
            raise WarmError("There is nothing to undo.")
        return Tray(self.past[-1], self.past[:-1], (*self.future, self.picks))

    def redone(self) -> "Tray":
        if not self.future:
            raise WarmError("There is nothing to redo.")
        return Tray(self.future[-1], (*self.past, self.picks), self.future[:-1])


def tray_path(home: Path) -> Path:
    return home / "warm" / "tray.json"


def load(home: Path) -> Tray:
    path = tray_path(home)
    if not path.exists():
        return Tray()
    data = fileformat.read(path)
    try:
        fileformat.check_version(data, path, FORMAT_VERSION)
        pool = [fileformat.example_from(example_of_format_1(item), path) for item in data["examples"]]
        past, future = (tuple(tuple(pool[i] for i in step) for step in data[key]) for key in ("past", "future"))
        return Tray(tuple(pool[i] for i in data["picks"]), past, future)
    except (AttributeError, LookupError, TypeError) as error:
        raise FormatError(f"{path} is damaged. Mend it, or move it aside to start an empty tray.") from error


def _dumps(tray: Tray) -> str:
    # The steps share most of their examples, so each is stored once and named by its position.
    pool: dict[int, tuple[int, Example]] = {}

    def positions(picks: Picks) -> list[int]:
        return [pool.setdefault(id(example), (len(pool), example))[0] for example in picks]

    data: dict[str, Any] = {FORMAT_KEY: FORMAT_VERSION, "picks": positions(tray.picks)}
    data |= {"past": list(map(positions, tray.past)), "future": list(map(positions, tray.future))}
    return fileformat.as_json(data | {"examples": [example.data() for _, example in pool.values()]})


def change(home: Path, how: Callable[[Tray], Tray]) -> Tray:
    """Applied to the tray as it is on disk, so that two apps do not undo each other's picks."""
    with locked(home):
        tray = how(load(home))
        while len((text := _dumps(tray)).encode()) > fileformat.MAX_FILE_MB * 2**20:
            if not tray.past and not tray.future:
                raise WarmError(f"The tray would be over {fileformat.MAX_FILE_MB} MB. Pick fewer or shorter pairs.")
            tray = Tray(tray.picks, tray.past[len(tray.past) // 2 + 1 :])
        write_atomically(tray_path(home), text)
    return tray
