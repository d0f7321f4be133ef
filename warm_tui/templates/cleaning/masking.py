"""Clean what goes to a model. It is never run, so what only looks private is masked too."""

from collections.abc import Mapping

from warm_tui.templates.cleaning.cleaner import Cleaner, personal_details
from warm_tui.templates.cleaning.personal_numbers import personal_numbers
from warm_tui.templates.cleaning.suspects import suspects

MASK = "<private>"


def masked(text: str) -> str:
    """Return a cleaned text without what an example would keep as a finding."""
    for private in (*suspects(text), *personal_numbers(text), *personal_details(text)):
        text = text.replace(private, "~" if private[0] == "/" or "\\" in private else MASK)
    return text


def for_a_model(text: str, secrets: Mapping[str, str]) -> str:
    """Return a text that a person wrote, cleaned and masked, with its lines as they were."""
    cleaner = Cleaner(secrets=secrets)
    cleaner.learn(text)
    return masked(cleaner.text(text, "the text"))
