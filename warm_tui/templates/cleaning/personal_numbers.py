"""Card numbers, IBANs and phone numbers. A call may need them, so they stay, and an export points them out."""

import re
import string
from collections.abc import Iterator
from typing import NamedTuple

FEWEST_DIGITS = 7

# 4111 1111 1111 1111, or 3782-822463-10005
_CARD = re.compile(
    r"(?<![\w.+-])(?:[3-6]\d{3}|2[2-7]\d\d)(?P<gap>[ -]?)"
    r"(?:\d{4}(?P=gap)\d{4}(?P=gap)\d{4}|\d{6}(?P=gap)\d{4,5})(?![\w-]|\.\d)",
    re.ASCII,
)
# DE89 3704 0044 0532 0130 00
_IBAN = re.compile(r"(?<![A-Z0-9])[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?\b", re.ASCII | re.IGNORECASE)
_SHORTEST_IBAN = 15
_PHONES = [
    re.compile(pattern, re.ASCII | re.IGNORECASE)
    for pattern in (
        # +44 20 7946 0958, but not a diff's +12345678 or a position's +48.8583701
        r"(?<![\w+.])(?!\+\d+\.\d+(?![\d.]))(?P<number>\+[1-9](?:[ .()-]{0,2}\d){8,14})(?![\w:])",
        # (415) 555-0132
        r"(?<![\w.-])(?P<number>(?:\([2-9]\d\d\) ?|[2-9]\d\d[.-])\d{3}[.-]\d{4})(?![\w-]|\.\d)",
        # Phone: 030 901820
        r"(?:phone|\btel|telefon[eo]?|mobile|\bcell|\bfax|whatsapp)(?:[ _]?n(?:umber|o))?\W{1,6}?"
        r"(?P<number>\(?\d(?:[ ./()-]{0,2}\d){6,14})(?![\w:])",
    )
]


class PersonalNumber(NamedTuple):
    """`digits` are as the text has them."""

    kind: str
    digits: str

    def __str__(self) -> str:
        return f"{self.kind} ending {''.join(filter(str.isalnum, self.digits))[-4:]}"


def personal_numbers(text: str) -> Iterator[PersonalNumber]:
    if sum(map(text.count, string.digits)) < FEWEST_DIGITS:
        return
    # Each character keeps its place, so that a match is a span of the text.
    plain = text.replace("\\n", " \n").replace("\\t", " \t").replace("\u00a0", " ")
    found = [("a card number", match.span()) for match in _CARD.finditer(plain) if _passes_luhn(match[0])]
    for match in _IBAN.finditer(plain):
        if iban := _iban_at_start(match[0]):
            found.append(("an IBAN", (match.start(), match.start() + len(iban))))
    found += [("a phone number", match.span("number")) for pattern in _PHONES for match in pattern.finditer(plain)]
    yield from (PersonalNumber(kind, text[start:end]) for kind, (start, end) in found)


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def _iban_at_start(text: str) -> str:
    """A short word after an IBAN looks like one more of its groups."""
    groups = text.split()
    while len(iban := "".join(groups)) >= _SHORTEST_IBAN:
        is_hash = len(groups) == 1 and not iban.isupper() and not iban[4:].isdigit()
        if not is_hash and int("".join(str(int(sign, 36)) for sign in iban[4:] + iban[:4])) % 97 == 1:
            return " ".join(groups)
        groups.pop()
    return ""
