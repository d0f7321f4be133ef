"""Clean what goes to a model. It is never run, so what only looks private is masked too."""

from collections.abc import Mapping, Sequence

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
    return each_for_a_model([text], secrets)[0]


def each_for_a_model(texts: Sequence[str], secrets: Mapping[str, str]) -> list[str]:
    """Return the parts of one text, each as `for_a_model` does. A secret that one part names is taken out of all."""
    cleaner = Cleaner(secrets=secrets)
    cleaner.learn(texts)
    return [masked(cleaner.text(text, "the text")) for text in texts]
