"""Choose among the active templates. The app, the command line, the library and the plugin all come here."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Sequence
from typing import NamedTuple

from ..errors import WarmError
from ..folders import is_inside
from ..ledger import catalog, withdrawals
from ..ledger.catalog import ALWAYS, FIT, FOLDERS, Choice, Entry, Selection
from ..ledger.database import Ledger
from ..seeds.composing import combine, pinned_part, rules_alone, says_something
from ..vocabulary import EVERYDAY, FIELDS, UNMISTAKABLE, content_words, names_code

HINT_CHARS = 20_000
# A template fits a message that scores this much: two telling words, or one with others from the same kind of work.
FIT_SCORE = 2.0
EVERYDAY_WEIGHT, SAME_FIELD_WEIGHT = 0.25, 0.5
# A long message shares a few words with anything, so it must score one for every so many of its own.
WORDS_PER_POINT, HIGHEST_BAR = 30, 6.0


class Wanted(NamedTuple):
    name: str = ""
    category: str = ""
    task_type: str = ""
    tags: tuple[str, ...] = ()
    hint: str = ""


class _Match(NamedTuple):
    entry: Entry
    shared: tuple[str, ...]
    score: float


def _match(entry: Entry, hint: dict[str, str], about_code: bool) -> _Match:
    own = {*entry.words.split("\n"), *entry.topics.split("\n")}
    shared = [stem for stem in hint if stem in own]
    score = sum(EVERYDAY_WEIGHT if stem in EVERYDAY else FIT_SCORE if stem in UNMISTAKABLE else 1.0 for stem in shared)
    for name, field in FIELDS.items():
        if not field.isdisjoint(shared):
            related = len(field.intersection(hint) - own) + (about_code and name == "coding")
            score += SAME_FIELD_WEIGHT * min(related, 2)
    return _Match(
        entry, tuple(hint[stem] for stem in shared), score if not EVERYDAY.issuperset(shared) else min(score, 1.0)
    )


def passes(wanted: Wanted, category: str, task_type: str, tags: Iterable[str]) -> bool:
    """The filter: the category, the task type, and any one of the tags."""
    return (
        wanted.category in ("", category)
        and wanted.task_type in ("", task_type)
        and (not wanted.tags or not {tag.casefold() for tag in wanted.tags}.isdisjoint(map(str.casefold, tags)))
    )


def standing(score: float | None, uses: int, name: str) -> tuple[float, int, str]:
    """The sort key among templates that fit equally well: best score first, then least used."""
    return (1.0 if score is None else -score), uses, name


def rank(ledger: Ledger, wanted: Wanted) -> list[Choice]:
    text = wanted.hint[:HINT_CHARS]
    hint, about_code, uses = content_words(text), names_code(text), catalog.uses(ledger)
    found = [
        _match(entry, hint, about_code)
        for entry in catalog.active(ledger)
        if wanted.name in ("", entry.template)
        and passes(wanted, entry.category, entry.task_type, entry.tags.split("\n"))
    ]
    found.sort(key=lambda m: (-m.score, *standing(m.entry.score, uses.get(m.entry.template, 0), m.entry.template)))
    bar = min(HIGHEST_BAR, max(FIT_SCORE, len(hint) / WORDS_PER_POINT))
    equals = defaultdict(list)
    for match in found:
        equals[match.score].append(match.entry.score)
    return [Choice(m.entry, m.shared, _reason(wanted, m, equals[m.score], len(found)), m.score >= bar) for m in found]


def _reason(wanted: Wanted, match: _Match, equals: list[float | None], count: int) -> str:
    """`equals` has the scores of the templates that fit just as well, its own too."""
    if wanted.name:
        return "asked for by name"
    parts = []
    if match.shared:
        parts.append(f"shares {', '.join(match.shared[:6])} with the hint")
    elif wanted.hint:
        parts.append("shares no word with the hint")
    if count == 1:
        parts.append("the only active template" + _filters(wanted))
    elif equals.count(match.entry.score) > 1:
        parts.append("least used among equals")
    elif len(equals) > 1 and match.entry.score is not None:
        parts.append(f"best score ({match.entry.score:.2f}) of {len(equals)}{_filters(wanted)}")
    return "; ".join(parts)


def _filters(wanted: Wanted) -> str:
    named = (("category", wanted.category), ("type", wanted.task_type), ("tag", " or ".join(wanted.tags)))
    given = [f"{label} {value}" for label, value in named if value]
    return f" with {', '.join(given)}" if given else ""


def why_in_scope(entry: Entry, folder: Callable[[], str]) -> str:
    """Why a session gets the template whatever it asks, or "". `folder` is asked only if that depends on it."""
    if entry.scope == FOLDERS and (start := folder()):
        held = next((each for each in entry.folders.split("\n") if each and is_inside(start, each)), "")
        return held and f"the session starts in or under {held}"
    return "its scope is always" if entry.scope == ALWAYS else ""


def _by_scope(ledger: Ledger, folder: Callable[[], str]) -> list[Choice]:
    entries = sorted(catalog.active(ledger), key=lambda entry: entry.scope != ALWAYS)
    choices = [Choice(entry, (), why) for entry in entries if (why := why_in_scope(entry, folder))]
    harmful = catalog.harmful(ledger)
    return [_its_pinned(each) if (each.entry.template, each.entry.seed) in harmful else each for each in choices]


def _its_pinned(choice: Choice) -> Choice:
    return choice._replace(reason=f"its lessons that are always sent, since {choice.reason}", only_pinned=True)


def combined(ledger: Ledger, choices: Sequence[Choice], chat: bool = False) -> Selection | None:
    """A template that has nothing left to send is no part of it."""
    withdrawn, kept, parts = withdrawals.ids(ledger), [], []
    for choice in choices:
        seed = catalog.load_seed(ledger, choice.entry.seed)
        seed = pinned_part(seed) if choice.only_pinned else seed
        seed = rules_alone(seed) if chat and not choice.entry.chats else seed
        if says_something(combine([seed], withdrawn)):
            kept.append(choice)
            parts.append(seed)
    return Selection(tuple(kept), combine(parts, withdrawn), tuple(parts)) if kept else None


def choose(ledger: Ledger, wanted: Wanted, folder: str = "", chat: bool = False) -> Selection:
    """A named template alone. Otherwise the best for the filters and the hint, with those in scope for the folder."""
    ranked = rank(ledger, wanted)
    choices = ranked[:1]
    if not wanted.name:
        scoped = _by_scope(ledger, lambda: folder)
        best = [choice for choice in ranked if choice.entry.scope == FIT][:1]
        passing = {choice.entry for choice in ranked}
        choices = [*scoped, *best] if best or any(choice.entry in passing for choice in scoped) else []
    if not choices:
        what = f" named {wanted.name!r}" if wanted.name else " in scope here" if ranked else ""
        raise WarmError(
            f"There is no active template{what}{_filters(wanted)}. `warm-tui templates list` shows them all."
        )
    if (selection := combined(ledger, choices, chat)) is None:
        raise WarmError(f"{choices[-1].entry.template} has nothing to send: it is empty, or its lessons are withdrawn.")
    return selection


def open_to(ledger: Ledger, folder: str, chat: bool) -> list[Entry]:
    """The templates that a session may be told of, and may load. A chat has those in its scope or opened to it."""

    def is_open(entry: Entry) -> bool:
        if why_in_scope(entry, lambda: folder):
            return bool(entry.chats or entry.lessons)
        return bool(entry.chats) and entry.scope == FIT

    return [entry for entry in catalog.active(ledger) if not chat or is_open(entry)]


def with_pinned(
    ledger: Ledger, chosen: Selection, folder: str, chat: bool = False, had: Container[str] = ()
) -> Selection | None:
    """With the pinned lessons in scope for the folder, and those of the templates that the session `had`."""
    others = [
        _its_pinned(Choice(entry, (), why))
        for entry in catalog.with_lessons(ledger)
        if entry.template not in chosen.names
        and (why := why_in_scope(entry, lambda: folder) or "the session had them" * (entry.template in had))
    ]
    return combined(ledger, [*others, *chosen.choices], chat)


def for_session(
    ledger: Ledger, first_message: str, folder: Callable[[], str] = str, chat: bool = False
) -> Selection | None:
    """What `auto` gives: every template in scope and the best that fits. One shown to hurt gives only what is pinned.

    `folder` tells where the session starts. It is asked only if a template's scope depends on that.
    """
    choices, harmful = _by_scope(ledger, folder), catalog.harmful(ledger)
    for choice in rank(ledger, Wanted(hint=first_message)):
        entry = choice.entry
        if choice.fits and entry.scope == FIT and (not chat or entry.chats or entry.lessons):
            hurts = (entry.template, entry.seed) in harmful
            choices.append(_its_pinned(choice) if hurts else choice)
            if not hurts:
                break
    return combined(ledger, choices, chat)
