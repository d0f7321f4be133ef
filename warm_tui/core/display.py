"""Text made fit to show: nothing that a terminal would act on, and nothing that UTF-8 cannot hold."""

import re

_ESCAPE_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]{0,64}[ -/]{0,4}[@-~]|\][^\x07\x1b\n]{0,512}(?:\x07|\x1b\\))")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def encodable(text: str) -> str:
    """Without lone surrogates, which UTF-8 cannot hold."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def printable(text: str) -> str:
    """Safe for a terminal: escape sequences go, and other controls but tab and newline become a visible mark."""
    if text.replace("\n", "").isprintable():
        return text
    text = _ESCAPE_SEQUENCE.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
    return _UNPRINTABLE.sub("\ufffd", text)


def one_line(text: str, limit: int = 200) -> str:
    line = " ".join(printable(text.lstrip()[: limit * 4]).split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def cold_share(holdout: float) -> str:
    """Return words such as "1 session in 5 stays cold"."""
    if not 0 < holdout < 1:
        return f"{'every' if holdout else 'no'} session stays cold"
    if abs(1 / holdout - round(1 / holdout)) < 0.05 and holdout <= 0.5:
        return f"1 session in {1 / holdout:,.0f} stays cold"
    return f"{holdout:.0%} of sessions stay cold"


def plural(count: int, noun: str, many: str = "") -> str:
    return f"{count:,} {noun if count == 1 else many or noun + 's'}"
