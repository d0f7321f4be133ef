"""Choose among the active templates. The app, the command line, the library and the plugin all come here."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from . import catalog, withdrawals
from .catalog import ALWAYS, FIT, FOLDERS, Entry
from .composing import combine, says_something
from .errors import WarmError
from .ledger import Ledger
from .seed import Seed

FIT_WORDS = 2
HINT_CHARS = 20_000

_WORD = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]+|[^\W_\u3040-\u30ff\u4e00-\u9fff]{2,}")
_FILLER = """
    about after again all also am an and any are as at be because been before being both but by can could did do does
    doing don done each for from get give go got had has have he hello help her here hey hi him his how if in into is
    it its just know let like ll look make may me might more most much must my need no not now of off ok okay on once
    one only or other our out over please re same see she should show so some still such take tell than thank thanks
    that the their them then there these they thing this those through to too try two under up us use using ve very
    want was way we well were what when where which while who why will with would yes you your
"""
_STOP_WORDS = frozenset(_FILLER.split())


class Wanted(NamedTuple):
    name: str = ""
    category: str = ""
    task_type: str = ""
    tags: tuple[str, ...] = ()
    hint: str = ""


class Choice(NamedTuple):
    entry: Entry
    shared: tuple[str, ...]
    reason: str

    @property
    def fits(self) -> bool:
        return len(self.shared) >= FIT_WORDS


class Selection(NamedTuple):
    """The templates that one session gets, and their one seed."""

    choices: tuple[Choice, ...]
    seed: Seed

    @property
    def entry(self) -> Entry:
        """The most specific template, which stands for them all where only one can be named."""
        return self.choices[-1].entry

    @property
    def names(self) -> list[str]:
        return [choice.entry.template for choice in self.choices]

    @property
    def reason(self) -> str:
        if len(self.choices) == 1:
            return self.choices[0].reason
        return "; ".join(f"{choice.entry.template}: {choice.reason}" for choice in self.choices)


def _stem(word: str) -> str:
    for ending, replacement in (("ies", "y"), ("ied", "y"), ("ing", ""), ("ed", ""), ("ss", "ss"), ("s", "")):
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            word = word.removesuffix(ending) + replacement
            break
    if len(word) > 3 and (word[-1] == "e" or word[-1] == word[-2]):
        return word[:-1]
    return word


def content_words(text: str) -> dict[str, str]:
    """Each stem in a text, with the word that it came from. Chinese and Japanese count by pairs of characters."""
    words: dict[str, str] = {}
    for word in _WORD.findall(text.casefold()):
        if "\u3040" <= word[0] <= "\u9fff":
            words.update((word[i : i + 2], word[i : i + 2]) for i in range(len(word) - 1))
        elif word not in _STOP_WORDS and not word.isdigit():
            words.setdefault(_stem(word), word)
    return words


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
    hint = content_words(wanted.hint[:HINT_CHARS])
    uses = catalog.uses(ledger)
    found = []
    for entry in catalog.active(ledger):
        if wanted.name in ("", entry.template) and passes(
            wanted, entry.category, entry.task_type, entry.tags.split("\n")
        ):
            words = set(entry.words.split("\n"))
            found.append((entry, tuple(word for stem, word in hint.items() if stem in words)))
    found.sort(key=lambda f: (-len(f[1]), *standing(f[0].score, uses.get(f[0].template, 0), f[0].template)))
    return [Choice(entry, shared, _reason(wanted, entry, shared, found)) for entry, shared in found]


def _reason(wanted: Wanted, entry: Entry, shared: tuple[str, ...], found: list[tuple[Entry, tuple[str, ...]]]) -> str:
    if wanted.name:
        return "asked for by name"
    parts = []
    if shared:
        parts.append(f"shares {', '.join(shared[:6])} with the hint")
    elif wanted.hint:
        parts.append("shares no word with the hint")
    rivals = [other for other, words in found if other is not entry and len(words) == len(shared)]
    if len(found) == 1:
        parts.append("the only active template" + _filters(wanted))
    elif any(other.score == entry.score for other in rivals):
        parts.append("least used among equals")
    elif rivals and entry.score is not None:
        parts.append(f"best score ({entry.score:.2f}) of {len(rivals) + 1}{_filters(wanted)}")
    return "; ".join(parts)


def _filters(wanted: Wanted) -> str:
    named = (("category", wanted.category), ("type", wanted.task_type), ("tag", " or ".join(wanted.tags)))
    given = [f"{label} {value}" for label, value in named if value]
    return f" with {', '.join(given)}" if given else ""


def holds(folder: str, inner: str) -> bool:
    """Whether `inner` is the folder or lies under it, by either's written or real path."""
    outer, inner = os.path.expanduser(folder), os.path.expanduser(inner)
    for resolve in (os.path.abspath, os.path.realpath):
        above, below = (os.path.join(os.path.normcase(resolve(path)), "") for path in (outer, inner))
        if below.startswith(above):
            return True
    return False


def _by_scope(ledger: Ledger, folder: Callable[[], str]) -> list[Choice]:
    """The templates that a session gets whatever it asks."""
    harmful = catalog.harmful(ledger)
    entries = [entry for entry in catalog.active(ledger) if (entry.template, entry.seed) not in harmful]
    choices = [Choice(entry, (), "its scope is always") for entry in entries if entry.scope == ALWAYS]
    bound = [entry for entry in entries if entry.scope == FOLDERS]
    if bound and (start := folder()):
        for entry in bound:
            if held := next((each for each in entry.folders.split("\n") if each and holds(each, start)), None):
                choices.append(Choice(entry, (), f"the session starts in or under {held}"))
    return choices


def _combined(ledger: Ledger, choices: Sequence[Choice]) -> Selection | None:
    """A template that has nothing left to send is no part of it."""
    withdrawn = withdrawals.keys(ledger)
    seeds = {choice.entry.template: catalog.load_seed(ledger, choice.entry.seed) for choice in choices}
    seeds = {name: seed for name, seed in seeds.items() if says_something(combine({name: seed}, withdrawn))}
    kept = tuple(choice for choice in choices if choice.entry.template in seeds)
    return Selection(kept, combine(seeds, withdrawn)) if kept else None


def choose(ledger: Ledger, wanted: Wanted, folder: str = "") -> Selection:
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
    if (selection := _combined(ledger, choices)) is None:
        raise WarmError(f"{choices[-1].entry.template} has nothing to send: it is empty, or its lessons are withdrawn.")
    return selection


def for_session(ledger: Ledger, first_message: str, folder: Callable[[], str] = str) -> Selection | None:
    """What `auto` gives: every template in scope and the best that fits, but none that has been shown to hurt.

    `folder` tells where the session starts. It is asked only if a template's scope depends on that.
    """
    best = choose_automatically(ledger, first_message)
    return _combined(ledger, [*_by_scope(ledger, folder), *filter(None, [best])])


def choose_automatically(ledger: Ledger, first_message: str) -> Choice | None:
    """The best template that fits, passing over any that has been shown to hurt."""
    harmful = catalog.harmful(ledger)
    for choice in rank(ledger, Wanted(hint=first_message)):
        if choice.fits and choice.entry.scope == FIT and (choice.entry.template, choice.entry.seed) not in harmful:
            return choice
    return None
