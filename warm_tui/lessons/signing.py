"""Choose the sign by which a mistake's failures are known again."""

import re
from collections import defaultdict
from dataclasses import replace

from warm_tui.core.checks.advised import quoted_in
from warm_tui.core.checks.signs import Sign
from warm_tui.history import wording
from warm_tui.history.failures import records
from warm_tui.history.failures.particulars import GAP, gist_of, is_of_the_moment, may_be_a_password, without_label
from warm_tui.history.failures.records import Cause
from warm_tui.lessons.draft import Draft
from warm_tui.lessons.grouping import NO_HABITS
from warm_tui.lessons.recurring import Mistake, Occurrence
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
    # A name or a number that differs from one session to another is not what the mistake is about.
    is_constant = len(lines) > 1 and all(line in each for each in lines)
    if is_constant and not any(is_of_the_moment(word) or may_be_a_password(word) for word in line.split()):
        texts.append(line)
    stretches = (failures[0].loose_gist or gist_of(cause.line, cause.program)).split(GAP)
    texts += sorted((part.strip(" :.,;()[]-") for part in stretches), key=len, reverse=True)[:2]
    texts = [text[:SIGN_CHARS].rpartition(" ")[0] if len(text) > SIGN_CHARS else text for text in texts]
    texts = [text for text in texts if len(text) > 3 and not text.startswith("exit")]
    shared = (text for text in texts if 2 * sum(text in each for each in lines) > len(lines))
    return Sign(mistake.tool, next((text for text in shared if Cleaner(cleaner).text(text, RULE) == text), ""))


def sign_of_written(draft: Draft, mistake: Mistake, cleaner: Cleaner) -> Sign:
    """For a model's draft, whose evidence may hold several errors, calls that only waste time, and typed turns."""
    if mistake.said and draft.check:
        return Sign()  # With none, the call that the user objects to is held before it runs.
    by_cause: defaultdict[str, list[Occurrence]] = defaultdict(list)
    for each in mistake.occurrences:
        by_cause[each.failure.cause.key].append(each)
    alike = replace(mistake, occurrences=max(by_cause.values(), key=len, default=[]), said=())
    if not (alike.recurs and alike.cause.key) or 2 * alike.sessions < mistake.sessions:
        return Sign()
    one_culprit = len({each.failure.cause.culprit for each in alike.occurrences}) == 1
    sign = sign_of(replace(alike, is_habit=one_culprit or alike.cause.kind not in NO_HABITS), cleaner)
    # Any work meets failing tests and time-outs, so those are a sign only where the rule quotes them and has no check.
    is_anyones = alike.cause.kind in (records.WORK, records.BLIP)
    is_named = not draft.check and any(len(span) > 3 and span in sign.text for span in quoted_in(draft.rule))
    return Sign() if is_anyones and not is_named else sign


def _naming_the_culprit(cause: Cause) -> list[str]:
    line = without_label(cause.line)
    if cause.kind == records.BROKEN:
        return re.findall("bad interpreter|required file not found", line)
    if not cause.culprit or cause.kind == records.PATH or (at := line.rfind(cause.culprit.lstrip("-"))) < 0:
        return []
    if cause.kind == records.PROGRAM and not line.startswith("command not found"):
        return [line[at:]]
    return [re.split(r"[:*] (?=\w+ )", line[:at])[-1] + line[at:].split()[0].rstrip(".,")]
