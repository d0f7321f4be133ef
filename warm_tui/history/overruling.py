"""Set a pair's verdict by hand."""

from collections import Counter

from warm_tui.core.errors import WarmError
from warm_tui.core.ledger import overrules
from warm_tui.core.ledger.database import OPERATOR
from warm_tui.hermes.transcript import Exchange
from warm_tui.history.browser import PAIR_IS_GONE, Browser
from warm_tui.history.index.entries import PairEntry, overrule_key
from warm_tui.history.verdicts.outcome import Verdict


def overrule(browser: Browser, entry: PairEntry, verdict: Verdict | None) -> None:
    """Record the operator's verdict, and score its session again. None gives the pair its own verdict back."""
    seen: Counter[str] = Counter()
    exchanges = (item for item in browser.conversation(browser.session(entry.session_id)) if isinstance(item, Exchange))
    keys = {(item.message_id, item.slot): overrule_key(item, seen) for item in exchanges}
    if (key := keys.get((entry.place.message_id, entry.place.slot))) is None:
        raise WarmError(PAIR_IS_GONE)
    with browser.workspace.ledger() as ledger, ledger.transaction():
        overrules.record(ledger, entry.session_id, key, verdict)
        ledger.log(OPERATOR, "overrule", detail=f"{entry.ref}: {verdict or 'cleared'}")
    browser.refresh()
