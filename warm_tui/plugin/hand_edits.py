"""Follow a template's file that was edited or deleted by hand, before its old text can go to another session."""

from ..core import stops_file
from ..core.errors import WarmError
from ..core.ledger import catalog, template_files
from . import warm_tui_command
from .ledger_access import LedgerAccess

PUBLISH_SECONDS = 10


class HandEdits:
    def __init__(self, access: LedgerAccess) -> None:
        self._access = access
        self._tried: dict[str, int] | None = None

    def follow(self) -> None:
        """Only warm-tui can clean a file and make its seed. Where that cannot be run, only its earlier stops go on."""
        now, stops = template_files.checksums(self._access.home), stops_file.read(self._access.home)
        if now == self._tried:
            return
        if now == (stops.checksums if stops else {}):
            with self._access.ledger() as ledger:
                if template_files.are_published(ledger, now):
                    return
        try:
            warm_tui_command.run(self._access.home, ["agent", "publish"], PUBLISH_SECONDS)
        except WarmError as error:
            with self._access.ledger() as ledger:
                catalog.set_aside(ledger, changed := template_files.changed(ledger, now))
            if changed:
                names = ", ".join(sorted(changed))
                raise WarmError(f"{names}: changed by hand, and not sent until warm-tui reads it. {error}") from error
        finally:
            self._tried = now
