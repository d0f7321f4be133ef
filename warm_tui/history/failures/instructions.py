"""The sentences in which an error says what to do, or which values it allows."""

import re

LONGEST = 280

_SENTENCE_END = re.compile(r"(?<=[\w)'\"`/\]][.!?])(?<!e\.g\.)(?<!i\.e\.) +(?=[A-Z])")
_INSTRUCTS = re.compile(
    r"^(?:(?i:hint|tip|help|note): +)?(?:Please )?(?:Use|Provide|Pass|Specify|Place|Read|Re-read|Call|Give|Include"
    r"|Choose|Supply|Split|Keep|Consider using)\b"
    r"|\b(?:must|should) (?:be|have|include|contain|start|end|match|not)\b|\b(?:is|are) required\b|\bchoose from\b"
    r"|\bone of\b|\b(?i:valid|allowed|available|supported|possible) (?:\w+ ?){1,2}:",
    re.ASCII,
)
# These say how to learn more, which is no remedy.
_POINTS_TO_HELP = re.compile(r"--?help\b|--verbose|--debug|--stacktrace|for (?:more|usage|details|help)|documentation")
# Use --region, or `shipit login`.
_NAMED = re.compile(r"""(?<![\w-])(--[a-z][\w-]+)|[`'"]([\w./-]+(?: [\w./=-]+)+)[`'"]""")


def sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text.strip()) if text.strip() else []


def instructs(sentence: str) -> bool:
    whole = not sentence.endswith(":")
    return whole and bool(_INSTRUCTS.search(sentence)) and not _POINTS_TO_HELP.search(sentence)


def named_in(text: str) -> list[str]:
    """Return the long options and the quoted commands in the sentences that instruct."""
    return [
        option or command for each in filter(instructs, sentences(text)) for option, command in _NAMED.findall(each)
    ]


def after(line: str, text: str) -> str:
    """The line that follows the error's own, with any list that it introduces, if it instructs and is short."""
    start = text.find(line)
    following = text[start + len(line) :][: 4 * LONGEST].split("\n")[1:] if start >= 0 else []
    if not following:
        return ""
    told = following[0].strip()
    if told.endswith(":"):
        listed = []
        for item in following[1:]:
            if not item.startswith((" ", "\t", "-", "*")):
                break
            listed.append(item.strip(" \t-*"))
        told = f"{told} {', '.join(listed)}".strip()
    return told if len(told) <= LONGEST and any(map(instructs, sentences(told))) else ""
