"""The latest provisions and sessions: what each was sent, whether it arrived, and how it went."""

from dataclasses import dataclass
from itertools import islice

from warm_tui.core.ledger import interventions
from warm_tui.core.ledger.assignments import HOLDOUT, NOTHING_FITS, WARM, Assignment
from warm_tui.core.ledger.database import Ledger
from warm_tui.evidence.counting import Count

RECENT = 100


@dataclass(frozen=True)
class ProvisionRecord:
    """`delivered` means that the plugin saw a provider answer a request that held the seed."""

    at: float
    template: str
    revision: int | None
    via: str
    hint: str
    reason: str
    session_id: str | None
    delivered: bool
    delivery: str
    form: str
    left_out: list[str]
    rejections: int


@dataclass(frozen=True)
class SessionRecord:
    """`templates` are those that it was sent, or went without. `calls` is None if the history does not have it."""

    at: float
    session_id: str | None
    title: str
    arm: str
    via: str
    templates: list[str]
    delivered: bool
    delivery: str
    calls: int | None
    failed: int
    reminders: int
    held: int
    stopped: int


def _delivery(given: Assignment) -> str:
    if given.fallback:
        return f"went cold: {given.fallback}"
    if given.deliveries:
        notes = ["as text"] if given.form == "text" else []
        notes += [f"{len(given.left_out.splitlines())} left out"] if given.left_out else []
        return ", ".join(["delivered", *notes])
    if given.arm != WARM:
        return ""
    if given.session_id is None:
        return "waiting for its session" if given.ticket else "handed out; delivery unseen"
    return f"not delivered: {given.last_error}" if given.last_error else "assigned; not yet delivered"


def provisions(counted: Count) -> list[ProvisionRecord]:
    """Newest first."""

    def record(a: Assignment) -> ProvisionRecord:
        sent = (a.deliveries > 0, _delivery(a), a.form, a.left_out.splitlines(), a.rejections)
        return ProvisionRecord(a.at, a.template or "", a.revision, a.via, a.hint, a.reason, a.session_id, *sent)

    return [record(each) for each in islice((a for a in reversed(counted.given) if a.arm == WARM), RECENT)]


def sessions(ledger: Ledger, counted: Count) -> list[SessionRecord]:
    """Newest first: those that were warm or held out, and those that auto had nothing for."""
    found = []
    considered = (a for a in reversed(counted.given) if a.arm in (WARM, HOLDOUT) or a.reason == NOTHING_FITS)
    for given in islice(considered, RECENT):
        parts = counted.begun.get(given.session_id or "", [])
        refused = interventions.holds_in(ledger, given.session_id).values() if given.session_id else ()
        found.append(
            SessionRecord(
                at=given.at,
                session_id=given.session_id,
                title=parts[0].title if parts else "",
                arm=given.arm,
                via=given.via,
                templates=[part.template for part in counted.parts[given.id]],
                delivered=given.deliveries > 0,
                delivery=_delivery(given),
                calls=sum(part.tally.calls for part in parts) if parts else None,
                failed=sum(part.tally.failed for part in parts),
                reminders=sum(interventions.reminders_in(ledger, given.id).values()),
                held=sum(each.held for each in refused),
                stopped=sum(each.stopped for each in refused),
            )
        )
    return found
