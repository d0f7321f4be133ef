"""The basis `error`: what the tool's own error says to do, or the values that it allows, quoted whole."""

from collections import Counter

from warm_tui.history.failures import instructions, records
from warm_tui.history.failures.particulars import is_of_the_moment, may_be_a_password, without_label
from warm_tui.history.outside import gives_orders
from warm_tui.history.risks import drops_trust
from warm_tui.lessons.recurring import Mistake

# The share of sessions that must have got the very same sentence.
SHARED = 0.6
SESSIONS_COUNTED = 40

_MAY_INSTRUCT = (records.OTHER, records.OPTION, records.WORD, records.PERMISSION)


def instruction(mistake: Mistake) -> str:
    """The sentences that most sessions got, if one of them instructs. Words from outside are never quoted."""
    failures = (
        [each.failure for each in mistake.sample(SESSIONS_COUNTED)] if mistake.cause.kind in _MAY_INSTRUCT else []
    )
    errors = Counter((each.cause.line, each.cause.instruction) for each in failures)
    got: Counter[str] = Counter()
    for (line, after), times in errors.items():
        for sentence in dict.fromkeys((*instructions.sentences(without_label(line)), *instructions.sentences(after))):
            got[sentence] += times
    shared = [sentence for sentence, times in got.items() if times >= max(2, SHARED * len(failures))]
    if not any(map(instructions.instructs, shared)) or any(failure.outside for failure in failures):
        return ""
    if sum(failure.advice_failed for failure in failures) > sum(failure.was_put_right for failure in failures):
        return ""
    shared = [text for text in shared if not any(is_of_the_moment(w) or may_be_a_password(w) for w in _words(text))]
    telling = list(filter(instructions.instructs, shared))
    quotes = (" ".join(sentences) for sentences in (shared, telling) if telling)
    return next((quote for quote in quotes if _is_fit(quote, mistake)), "")


def _is_fit(quote: str, mistake: Mistake) -> bool:
    return len(quote) <= instructions.LONGEST and not (gives_orders(quote) or drops_trust(mistake.cause.line, quote))


def _words(sentence: str) -> list[str]:
    return sentence.replace("`", " ").split()
