"""Find the operator's own texts in what Hermes sent: a stored system prompt, or a tool's result."""

import re
from collections.abc import Iterator
from enum import StrEnum

from msgspec import Struct

SOUL_FILE, MEMORY_FILE, USER_FILE = "SOUL.md", "memories/MEMORY.md", "memories/USER.md"
SUBFOLDER_MARK = b"\n[Subdirectory context discovered: "
# Of a prompt that does not show where SOUL.md ends, this much of the start is kept.
OPENING_CHARS = 4000

_PROJECT = "# Project Context\n\nThe following project context files have been loaded and should be followed:\n\n"
_AFTER_THE_SOUL = ("You run on Hermes Agent", "If the user asks about configuring, setting up", "For help with Hermes")
_AFTER_THE_PROJECT = (
    "## Skills (mandatory)\nBefore replying",
    "## Skills\nBefore replying",
    "Workspace (snapshot at",
    "Active Hermes profile: ",
)
_LAST_PART = "\n\nConversation started: "
_NAME = (
    r"(?:[^\n\]]*[/\\])?(?:\.hermes\.md|HERMES\.md|(?i:agents(?:\.override)?|claude)\.md|\.cursorrules|[^\n/]+\.mdc)"
)
_LABEL = re.compile(rf"## ({_NAME})\n\n")
_SUBFOLDER = re.compile(rf"\n\[Subdirectory context discovered: ({_NAME})\]\n")
_AFTER_A_SUBFOLDER = re.compile(r"\n\[(?:OUT-OF-BAND USER MESSAGE|Tool loop |BUDGET|warm-tui)")
_MEMORY = re.compile(r"══════════+\n(MEMORY|USER PROFILE) \([^\n]*?(?:([\d,]+)/[\d,]+ chars\])?\n═+\n")
# Hermes cuts in the middle of a line, so the broken lines on either side go with the mark.
_CUT = re.compile(r"^.*\n\n\[\.\.\.truncated [^\n]*chars[^\n]*\](?:\n\n.*|$)", re.MULTILINE)
_BLOCKED = re.compile(r"^\[BLOCKED: [^\n]* contained [^\n]*\]$", re.MULTILINE)


class Kind(StrEnum):
    PROJECT = "project"
    MEMORY = "memory"
    SOUL = "soul"


class Sent(Struct, frozen=True, array_like=True, gc=False):
    """One file's text as a session got it. `name` is from the session's folder or, if no project's, from the home.

    With `is_guess`, the text is the prompt's opening, and may hold Hermes's own words.
    """

    kind: Kind
    name: str
    text: str
    is_guess: bool = False

    @property
    def is_cut(self) -> bool:
        return "[...truncated " in self.text and bool(_CUT.search(self.text))

    @property
    def is_blocked(self) -> bool:
        return "[BLOCKED: " in self.text and bool(_BLOCKED.search(self.text))

    @property
    def own_words(self) -> str:
        """Return the text without the marks that Hermes put in."""
        text = _CUT.sub("", self.text) if self.is_cut else self.text
        return _BLOCKED.sub("", text) if self.is_blocked else text


def texts_in_prompt(prompt: str) -> list[Sent]:
    """Return SOUL.md, the project's files and the memory. Only what follows a part marks its end."""
    prompt = prompt.replace("\r\n", "\n") if "\r" in prompt else prompt
    body = prompt.rpartition(_LAST_PART)[0] or prompt
    before_memory, *memories = _MEMORY.split(body)
    opening, _, project = before_memory.partition(_PROJECT)
    soul = _up_to(opening, _AFTER_THE_SOUL)
    is_guess = len(soul) == len(opening)
    found = [Sent(Kind.SOUL, SOUL_FILE, (soul[:OPENING_CHARS] if is_guess else soul).strip(), is_guess)]
    found += _project_files(_up_to(project, _AFTER_THE_PROJECT))
    for title, size, text in zip(memories[::3], memories[1::3], memories[2::3], strict=True):
        # A memory provider may add a part of its own, which only the size in the heading tells from the last entry.
        end = int((size or "0").replace(",", "")[:9] or 0)
        text = text[:end] if end and text.startswith("\n\n", end) else text
        found.append(Sent(Kind.MEMORY, MEMORY_FILE if title == "MEMORY" else USER_FILE, text.strip()))
    return [each for each in found if each.text]


def _up_to(text: str, openings: tuple[str, ...]) -> str:
    ends = [at for opening in openings if (at := text.find(f"\n\n{opening}")) >= 0]
    return text[: min(ends)] if ends else text


def _project_files(text: str) -> Iterator[Sent]:
    if not (first := _LABEL.match(text)):
        return
    name, start = first[1], first.end()
    for label in _LABEL.finditer(text, start) if name.startswith((".cursor", "..")) else ():
        if text[label.start() - 1] == "\n" and _may_follow(name, label[1]):
            yield Sent(Kind.PROJECT, name, text[start : label.start()].strip())
            name, start = label[1], label.end()
    yield Sent(Kind.PROJECT, name, text[start:].strip())


def _may_follow(name: str, next_name: str) -> bool:
    """Return whether Hermes loads the two in this order. Any other such heading is the file's own."""
    if name.startswith(".cursor"):
        return next_name.startswith(".cursor/rules/")
    return next_name.count("..") < name.count("..") and bool(re.match(r"(?i)[./\\]*agents\.", next_name))


def texts_in_result(result: str) -> list[Sent]:
    """Return the subfolders' files that Hermes added to a tool's result."""
    _, *parts = _SUBFOLDER.split(result)
    return [
        Sent(Kind.PROJECT, name, _AFTER_A_SUBFOLDER.split(text)[0].strip())
        for name, text in zip(parts[::2], parts[1::2], strict=True)
    ]
