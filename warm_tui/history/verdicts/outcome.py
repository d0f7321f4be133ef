"""The three verdicts."""

from warm_tui.core.display import one_line
from warm_tui.core.seeds.example import Verdict as Verdict

REASON_CHARS = 140


OK, FAILED, UNKNOWN = Verdict.OK, Verdict.FAILED, Verdict.UNKNOWN
# A session's verdicts are kept as a string of these letters.
BY_LETTER = {verdict[0]: verdict for verdict in Verdict}

# A verdict, and a reason that a person can read.
Judgement = tuple[Verdict, str]


def failed(reason: str) -> Judgement:
    return FAILED, one_line(reason, REASON_CHARS)
