"""What looks random enough to be a key, though nothing says that it is one. It stays, and is a finding."""

import re
from collections.abc import Iterator
from itertools import pairwise

from warm_tui.templates.cleaning.phrases import bare_phrases

SHORTEST = 16
SHORTEST_AFTER_PREFIX = 24
SHORTEST_HEX = 32
# In random text, about this share of neighbours differ in being a capital, a small letter or a digit.
RANDOM_CHANGES = 0.4

_CANDIDATE = re.compile(
    rf"(?<![A-Za-z0-9+])(?<!\\)[A-Za-z0-9+]{{{SHORTEST},}}+|(?<![\w/+-])[\w/+-]{{24,200}}+", re.ASCII
)
_HEX = re.compile(r"[0-9a-f]+|[0-9A-F]+")
_WORDS = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{4,}")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_ABOUT_HASHES = re.compile(
    r"\bgit\b|commit|sha\d|sha-|md5|hash|digest|checksum|etag|docker|podman|container|revision", re.IGNORECASE
)
_NAMES_AN_ID = re.compile(
    r"(?:\bsha\d+[-:]|integrity\W+|(?:\b|_)ids?\W{1,5}|\b(?:call|toolu|msg|req|chatcmpl|tmp)[-_]|ssh-\w+ |base64,)$",
    re.IGNORECASE,
)


def _kind(character: str) -> int:
    return 0 if character.isdigit() else 1 if character.isupper() else 2


def _is_random(token: str) -> bool:
    letters = "".join(filter(str.isalnum, _UUID.sub("", token)))
    if len(letters) < SHORTEST or letters.isdigit() or not (any(map(str.isdigit, letters)) or len(letters) >= 24):
        return False
    changes = sum(_kind(one) != _kind(other) for one, other in pairwise(letters)) / len(letters)
    wordy = sum(len(word) for word in _WORDS.findall(token) if re.search("[aeiouAEIOU]", word)) / len(letters)
    one_case = letters.islower() or letters.isupper()
    if one_case and not token.isalnum():
        # A path or a name with numbers in it, unless it is a prefix and a key.
        last = re.split("[_+-]", token)[-1]
        return "/" not in token and len(last) >= SHORTEST_AFTER_PREFIX and not _HEX.fullmatch(last) and _is_random(last)
    return changes >= (RANDOM_CHANGES - 0.15 if one_case else RANDOM_CHANGES) and wordy < 0.5


def suspects(text: str, context: str = "") -> Iterator[str]:
    """`context` is the call that the text belongs to, which can show that a long number is a hash."""
    yield from bare_phrases(text)
    for found in _CANDIDATE.finditer(text):
        token, before = found[0], text[max(0, found.start() - 60) : found.start()]
        if _NAMES_AN_ID.search(before):
            continue
        if _HEX.fullmatch(token):
            hashed = _ABOUT_HASHES.search(f"{context} {before}") or (before.endswith("/") and "://" not in before)
            if len(token) >= SHORTEST_HEX and not token.isdigit() and not hashed:
                yield token
        elif _is_random(token):
            yield token
