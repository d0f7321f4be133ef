"""The basis `votes`: the small change to the call that most sessions made next."""

from collections import Counter, defaultdict
from collections.abc import Collection

from warm_tui.history.failures import changes
from warm_tui.history.failures.changes import Change
from warm_tui.history.failures.particulars import GAP, is_of_the_moment, may_be_a_password
from warm_tui.history.failures.records import Cause
from warm_tui.lessons.recurring import Mistake, Occurrence

# A change needs this many sessions, this share of those that put the failure right, and this share of all.
FEWEST, OF_THOSE_FIXED, OF_ALL = 2, 0.55, 0.3
SESSIONS_COUNTED = 100
MOST_WORDS = 8
VALUE = "<value>"


def count(mistake: Mistake) -> Change | None:
    """Return the change that most sessions made, if it is fit to advise. What varies in it is a placeholder.

    Each session votes once. A fix that is risky, or was tried in vain, counts against the others and never wins.
    """
    counted = mistake.sample(SESSIONS_COUNTED)
    fixed = [(each, each.failure.fix) for each in counted if each.failure.fix]
    needed = max(FEWEST, OF_THOSE_FIXED * len(fixed), OF_ALL * len(counted))
    if len(fixed) < needed:
        return None
    seen = Counter(word for _, fix in fixed for word in {*fix.change.old, *fix.change.new})
    lasting = {word for word, times in seen.items() if times >= needed and not is_of_the_moment(word)}
    sound = [(each, fix) for each, fix in fixed if not (fix.risk or each.failure.was_tried_in_vain)]
    cast = [(each, _general(fix.change, lasting)) for each, fix in sound]
    change = _winner(cast, needed)
    return change if change and _is_advice(change, mistake.cause) else None


def _winner(cast: list[tuple[Occurrence, Change]], needed: float) -> Change | None:
    ballots: defaultdict[tuple[str, ...], list[tuple[Occurrence, Change]]] = defaultdict(list)
    for each, change in cast:
        ballots[change.kind, *(change.left_out or change.new)].append((each, change))
    most = max(ballots.values(), key=len, default=[])
    # Only a spelling that has been seen to work is advised.
    spellings = Counter(change for each, change in most if each.failure.was_put_right)
    if len(most) < needed or not spellings:
        return None
    return max(spellings, key=lambda change: (spellings[change], -len(" ".join(change.new))))


def _general(change: Change, lasting: Collection[str]) -> Change:
    def general(word: str) -> str:
        name, equals, value = word.partition("=")
        if (word in lasting and value != GAP) or (word[0] == "-" and not equals and not is_of_the_moment(word)):
            return word
        return f"{name}={VALUE}" if equals and name.replace("-", "_").isidentifier() else VALUE

    old, new = (list(map(general, words)) for words in (change.old, change.new))
    while change.kind == changes.WORDS and min(len(old), len(new)) > 1 and old[-1] == new[-1]:
        del old[-1], new[-1]
    return Change(change.kind, tuple(old), tuple(new))


def _is_advice(change: Change, cause: Cause) -> bool:
    """Whether it holds beyond the tasks in which it was made."""
    if len(change.new) > MOST_WORDS or any(map(may_be_a_password, (*change.old, *change.new))):
        return False
    if change.kind == changes.WORDS:
        dropped = any(word[0] == "-" or word == cause.culprit for word in change.left_out)
        return dropped or (change.new[0] != VALUE and any(word != VALUE for word in change.added))
    if change.kind == changes.ARGUMENTS:
        return all(_setting_holds(setting, change, cause) for setting in change.new)
    # A step that was taken first, or another folder, is mostly part of the task itself.
    return change.kind == changes.TOOL


def _setting_holds(setting: str, change: Change, cause: Cause) -> bool:
    """Another value for an argument is mostly a choice within one task, as another date or another seat is."""
    name, _, value = setting.partition("=")
    is_new, said = all(not old.startswith(f"{name}=") for old in change.old), f"{cause.line} {cause.instruction}"
    if value == VALUE:
        return is_new and (bool(change.old) or name in said)
    return not any(map(str.isdigit, value)) and (is_new or value in said)
