"""Clean what goes to a model. It is never run, so what only looks private is masked too."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from warm_tui.templates.cleaning.cleaner import (
    ARGUMENTS,
    OUTPUT_KEYS,
    SHORTEST_REPEATED,
    Cleaner,
    is_word,
    personal_details,
    places_of,
    secrets_named_in,
    texts_in,
)
from warm_tui.templates.cleaning.named_secrets import is_mask
from warm_tui.templates.cleaning.password_words import Password, is_talk, looks_chosen
from warm_tui.templates.cleaning.passwords import SHORT_MESSAGE_CHARS, printed_passwords, typed_passwords
from warm_tui.templates.cleaning.personal_numbers import personal_numbers
from warm_tui.templates.cleaning.secrets import Secret, merged
from warm_tui.templates.cleaning.suspects import suspects

MASK = "<private>"
SHORTEST_PASSWORD = 4
_WHERE = "what is sent"


class Masker:
    """Let it learn from all the texts first: a secret that one of them names may stand bare in another.

    Its `cleaner` knows the values that it has learnt.
    """

    def __init__(self, secrets: Mapping[str, str]) -> None:
        self.cleaner = Cleaner(secrets=secrets)

    def learn_typed(self, text: str, was_asked: bool = False) -> None:
        """Learn from what a person wrote, perhaps in answer to a question or an error about a password."""
        is_short = len(text) <= SHORT_MESSAGE_CHARS
        if any(sign in text for sign in ":=-") or not text.isascii() or "pass" in text.lower():
            self._know(secrets_named_in(text), plain_words=is_short)
        self.know_passwords(typed_passwords(text, was_asked))

    def learn_printed(self, value: Any, read_from_store: str = "") -> None:
        """Learn from a call's arguments, or from its result."""
        for key, text in texts_in(value):
            self._know(secrets_named_in(text, key, read_from_store), key == "command" or bool(read_from_store))
            self.know_passwords(printed_passwords(text))

    def know_passwords(self, found: Iterable[Password]) -> None:
        sure = (each.value for each in found if each.sure and len(each.value) >= SHORTEST_PASSWORD)
        self.cleaner.know(dict.fromkeys(sure, "PASSWORD"))

    def _know(self, named: Iterable[tuple[str, str]], plain_words: bool) -> None:
        """In code and in logs, a plain word after "password" is mostly a name, which must stay readable elsewhere."""
        for value, variable in named:
            is_odd = looks_chosen(value) or any(suspects(value))
            is_named_plainly = ("PASS" in variable or "PWD" in variable) and (
                plain_words or variable.endswith("_PASSWORD")
            )
            is_secret = is_odd or is_named_plainly or (plain_words and not is_word(value))
            if is_secret and len(value) >= SHORTEST_REPEATED and not (is_mask(value) or is_talk(value)):
                self.cleaner.know({value: variable})

    def typed(self, text: str) -> str:
        """Return what a person wrote, cleaned and without what may be a password."""
        text = self.cleaner.text(text, _WHERE)
        return str(_without(text, [*typed_passwords(text), *printed_passwords(text)]))

    def arguments(self, arguments: dict[str, Any]) -> Any:
        cleaned = self.cleaner.clean(arguments, ARGUMENTS)
        return _without(cleaned, list(printed_passwords(_as_lines(cleaned))))

    def result(self, value: Any, call: str = "", read_from_store: str = "") -> Any:
        cleaned = self.cleaner.clean(value, _WHERE, read_from_store=read_from_store)
        return _without(cleaned, list(printed_passwords(_as_lines(cleaned), call)))


def _as_lines(value: Any, key: str = "") -> str:
    """Return a JSON value as a program would print it, so that a key names its value and a list is a table's row."""
    if isinstance(value, dict):
        return "\n".join(_as_lines(item, name) for name, item in value.items())
    if isinstance(value, list):
        return ("\n" if any(isinstance(item, dict | list) for item in value) else "\t").join(map(_as_lines, value))
    return f"{key}: {value}" if key and key not in OUTPUT_KEYS else str(value)


def _without(value: Any, found: Collection[Password]) -> Any:
    """Return the same JSON value, with a mask wherever one of these stands."""
    if found and isinstance(value, dict):
        return {name: _without(item, found) for name, item in value.items()}
    if found and isinstance(value, list):
        return [_without(item, found) for item in value]
    passwords = {each.value for each in found} if isinstance(value, str) else ()
    spans = merged(Secret(at, at + len(each), "") for each in passwords for at in places_of(each, value))
    for start, end, _ in reversed(spans):
        value = value[:start] + MASK + value[end:]
    return value


def masked(text: str) -> str:
    """Return a cleaned text without what an example would keep as a finding."""
    for private in (*suspects(text), *(each.digits for each in personal_numbers(text)), *personal_details(text)):
        text = text.replace(private, "~" if private[0] == "/" or "\\" in private else MASK)
    return text


def for_a_model(text: str, secrets: Mapping[str, str]) -> str:
    """Return a text that a person wrote, cleaned and masked, with its lines as they were."""
    masker = Masker(secrets)
    masker.learn_typed(text)
    return masked(masker.typed(text))
