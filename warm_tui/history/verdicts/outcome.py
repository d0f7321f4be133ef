"""The three verdicts."""

from enum import StrEnum

from warm_tui.core.display import one_line

REASON_CHARS = 140


class Verdict(StrEnum):
    OK = "ok"
    FAILED = "failed"
    UNKNOWN = "unknown"


OK, FAILED, UNKNOWN = Verdict.OK, Verdict.FAILED, Verdict.UNKNOWN
# A session's verdicts are kept as a string of these letters.
BY_LETTER = {verdict[0]: verdict for verdict in Verdict}

# A verdict, and a reason that a person can read.
Judgement = tuple[Verdict, str]


def failed(reason: str) -> Judgement:
    return FAILED, one_line(reason, REASON_CHARS)
