"""The parts of an error that differ from one time to the next: paths, names, numbers and the call's own words."""

import re
from collections.abc import Iterable
from functools import lru_cache

from warm_tui.history import wording

GAP = "…"

_PARTICULARS = re.compile(
    r"""(?<!\w)'[^']{0,300}'|"[^"]{0,300}"|‘[^’]{0,300}’|`[^`']{0,300}[`']|[„«“][^“»”]{0,300}[“»”]"""
    r"""|(?<![^\s(\[=])[^\s'"/\\(\[=]{0,80}[/\\][^\s,;)]*[^\s,;).:]|[\w.-]{1,64}@[\w.-]+|\b[\w-]{1,80}\.[a-z]{1,4}\b"""
    r"|(?<!HTTP )(?<!answered )(?<![\w-])(?:0x|(?=[a-f]*\d))[\da-f]+(?:[.:,-][\da-f]+)*(?:m?s|[kKMG]i?B?)?(?!\w)"
    r"|(?<![\w-])#?[A-Za-z][A-Za-z_-]{0,30}\d{3}[\w-]*"
)
_GAPS = re.compile(r"…(?:[\s:,]*…)+")
_LABEL = re.compile(
    rf"^(?:{wording.SHELL_SPEAKING}|(?:error|fatal|e|npm err!|npm error):? +|<\w*error>)+|</\w*error>$", re.IGNORECASE
)
_OF_THE_MOMENT = re.compile(r"/tmp/|\\Temp\\|/var/folders/|(?=[a-f]*\d)\b[\da-f]{7,}\b|\d{6,}|['\"].* .*['\"]|[\n`]")
_CHOSEN = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[^\s/]{8,}")
_NAME_AND_VERSION = re.compile(r"-{0,2}[a-z][a-z_-]*[@:]?(?:\d|\d+(?:\.\d+)+)(?:[-.][a-z]+)*")
_PUNCTUATION = "'\"`.,:;()[]{}<>!?"


def without_label(line: str) -> str:
    """Without the shell's name or a leading "error:"."""
    return _LABEL.sub("", line)


def without_particulars(line: str) -> str:
    if line.startswith("exit "):
        return line
    return _GAPS.sub(GAP, " ".join(_PARTICULARS.sub(GAP, line).split()))


@lru_cache(maxsize=2048)
def gist_of(line: str, program: str) -> str:
    return without_particulars(without_label(line).removeprefix(f"{program}: "))


def without_words_of(gist: str, texts: Iterable[str]) -> str:
    """`gist` is free of particulars already, and `texts` are the arguments of a call.

    A lone letter goes too, since it is a piece of one.
    """
    own = {word.strip(_PUNCTUATION) for text in texts for word in text.split() if word[0] != "-"}
    odd = [word for word in own if len(word) > 2 and not word.isalpha()]

    def is_own(word: str) -> bool:
        bare = word.strip(_PUNCTUATION)
        named = len(bare) > 2 and (bare in own or bare.partition(".")[0] in own)
        return named or (len(bare) == 1 and bare.isalpha() and bare != "a") or any(each in word for each in odd)

    return _GAPS.sub(GAP, " ".join(GAP if is_own(word) else word for word in gist.split()))


def is_of_the_moment(word: str) -> bool:
    """It belongs to one session whatever else is known: a temporary folder, a hash, a long number, a sentence."""
    return bool(_OF_THE_MOMENT.search(word))


def may_be_a_password(word: str) -> bool:
    """Like a password that nothing names as one: letters and digits that are no path and no version."""
    value = word.rpartition("=")[2].strip(_PUNCTUATION)
    return bool(_CHOSEN.fullmatch(value)) and not _NAME_AND_VERSION.fullmatch(value)
