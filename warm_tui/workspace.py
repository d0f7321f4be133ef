"""Where one run of warm-tui reads and writes."""

import os
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs

from warm_tui.core.errors import LedgerError, WarmError
from warm_tui.core.folders import absolute
from warm_tui.core.layout import has_old_copy
from warm_tui.core.ledger.database import Ledger
from warm_tui.hermes import dotenv
from warm_tui.hermes.homes import profile_of, profiles, resolve_home
from warm_tui.settings import APP, Settings, load_settings
from warm_tui.thresholds import Thresholds

if TYPE_CHECKING:
    from warm_tui.hermes.model import Model

PathLike = str | os.PathLike[str]


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=3)


@dataclass(frozen=True)
class Workspace:
    """`tell` takes what the operator should know of, though the task went through.

    `stand_in` is asked in place of the operator's model.
    """

    home: Path
    database: Path
    cache: Path
    settings: Settings = field(default_factory=Settings)
    demo: bool = False
    clock: Callable[[], float] = time.time
    tell: Callable[[str], None] = _warn
    stand_in: "Model | None" = None
    _told: set[str] = field(default_factory=set, init=False, repr=False, compare=False)

    @classmethod
    def open(cls, home: PathLike | None = None, profile: str | None = None, db: PathLike | None = None) -> "Workspace":
        if not all(path is None or isinstance(path, (str, os.PathLike)) for path in (home, db)):
            raise WarmError("home and db must be paths.")
        found = resolve_home(home, profile)
        if os.path.isfile(found):
            raise WarmError(f"{found} is a file, and a Hermes home is a folder. Give a database to --db.")
        database = Path(absolute(db)) if db else found / "state.db"
        return cls(found, database, platformdirs.user_cache_path(APP, appauthor=False), load_settings())

    @property
    def thresholds(self) -> Thresholds:
        return self.settings.thresholds

    @property
    def label(self) -> str:
        """The profile, or the file if it is not the profile's own."""
        return profile_of(self.home) if self.database == self.home / "state.db" else self.database.name

    def other_profiles(self) -> list["Workspace"]:
        """Each Hermes profile has its own templates, plugin and switch."""
        homes = (home for home in profiles(self.home).values() if home != self.home)
        return [replace(self, home=home, database=home / "state.db") for home in homes]

    def ledger(self, *, create: bool = True) -> Ledger:
        if self.has_plugin_to_move:
            self.replace_plugin()
        return Ledger(self.home, create=create, clock=self.clock, before_upgrade=self.replace_plugin)

    @property
    def has_plugin_to_move(self) -> bool:
        """Whether an earlier release's copy is here, in a home that we may write to."""
        return has_old_copy(self.home) and any(os.access(self.home / name, os.W_OK) for name in ("warm", "plugins"))

    def replace_plugin(self) -> None:
        """It comes before the ledger: an old copy cannot read a newer one, and the new copy reads any."""
        from warm_tui.hermes import plugin_copy

        try:
            if has_old_copy(self.home):
                plugin_copy.move_old_copy(self.home)
            elif plugin_copy.is_installed(self.home) and not (
                plugin_copy.is_a_stranger(self.home) or plugin_copy.is_current(self.home)
            ):
                plugin_copy.write(self.home)
            else:
                return
        except (WarmError, OSError) as error:
            raise LedgerError(f"The ledger stays as it is until the plugin can be upgraded. {error}") from error
        running = plugin_copy.gateway_runs(self.home)
        restart = (
            "A gateway is running with the old copy, which may miss lessons and stops: run `hermes gateway restart`."
        )
        self.tell(f"Upgraded the plugin. {restart if running else plugin_copy.RESTART}")

    def tell_once(self, message: str) -> None:
        if message not in self._told:
            self._told.add(message)
            self.tell(message)

    def secrets(self) -> dict[str, str]:
        """The secret values in the home's .env, each with its variable's name. All cleaning gets them from here."""
        found = dotenv.read(self.home)
        if found.problem:
            self.tell_once(f"{found.problem} Until that is mended, cleaning may miss the keys in it.")
        return found.secrets

    def refuse_to_replace(self, path: Path) -> None:
        target = path.resolve()
        kept = (self.database.resolve(), (self.home / "config.yaml").resolve())
        if (
            target in kept
            or target.name.startswith("state.db")
            or target.is_relative_to((self.home / "warm").resolve())
        ):
            raise WarmError(f"{path} belongs to Hermes or warm-tui, so an export must not replace it. Give another.")

    def refuse_in_demo(self, what: str) -> None:
        if self.demo:
            raise WarmError(f"The demo holds sample data and cannot {what}. Start warm-tui without --demo.")
