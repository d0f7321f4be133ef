"""Choose the sign by which a mistake's failures are known again."""

import re

from warm_tui.core.signs import Sign
from warm_tui.history import wording
from warm_tui.history.failures import records
from warm_tui.history.failures.particulars import GAP, gist_of, is_of_the_moment, looks_chosen, without_label
from warm_tui.history.failures.records import Cause
from warm_tui.lessons.recurring import Mistake
from warm_tui.templates.cleaning.cleaner import RULE, Cleaner

SIGN_CHARS = 120
SAMPLED = 20


def sign_of(mistake: Mistake, cleaner: Cleaner) -> Sign:
    """The most particular literal text that most of the failures share. It is empty if there is none."""
    failures = [each.failure for each in mistake.sample(SAMPLED) if each.failure.tool == mistake.tool]
    if not failures or mistake.cause.kind == records.DECLINED:
        return Sign(mistake.tool)
    cause, lines = failures[0].cause, [each.cause.line for each in failures]
    texts = _naming_the_culprit(cause) if mistake.is_habit else []
    if cause.kind == records.PATH:
        texts += re.findall(wording.NO_SUCH_FILE, cause.line)
    line = without_label(cause.line)
    if lines.count(cause.line) > 1 and not any(is_of_the_moment(word) or looks_chosen(word) for word in line.split()):
        texts.append(line)
    stretches = (failures[0].loose_gist or gist_of(cause.line, cause.program)).split(GAP)
    texts += sorted((part.strip(" :.,;()[]-") for part in stretches), key=len, reverse=True)[:2]
    texts = [text[:SIGN_CHARS].rpartition(" ")[0] if len(text) > SIGN_CHARS else text for text in texts]
    texts = [text for text in texts if len(text) > 3 and not text.startswith("exit")]
    shared = (text for text in texts if 2 * sum(text in each for each in lines) > len(lines))
    return Sign(mistake.tool, next((text for text in shared if Cleaner(cleaner).text(text, RULE) == text), ""))


def _naming_the_culprit(cause: Cause) -> list[str]:
    line = without_label(cause.line)
    if cause.kind == records.BROKEN:
        return re.findall("bad interpreter|required file not found", line)
    if not cause.culprit or cause.kind == records.PATH or (at := line.rfind(cause.culprit.lstrip("-"))) < 0:
        return []
    if cause.kind == records.PROGRAM and not line.startswith("command not found"):
        return [line[at:]]
    return [re.split(r"[:*] (?=\w+ )", line[:at])[-1] + line[at:].split()[0].rstrip(".,")]
