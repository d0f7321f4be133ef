"""Keep one marked block of a project's file up to date, and every other byte of it as it is."""

import codecs
import os
import re
from pathlib import Path

from warm_tui.core.errors import WarmError
from warm_tui.hermes.files import reading, write_atomically, writing

BEGIN = "<!-- warm-tui: begin. `warm-tui lessons export` rewrites this block. -->"
END = "<!-- warm-tui: end -->"
MAX_FILE_MB = 8

_MARKS = re.compile(r"(?:(?<![^\r\n])|(?<=\A\ufeff))[ \t]*<!-- warm-tui: (begin|end)\b[^\r\n]*?-->")
_UTF_16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


class MarkedFile:
    """`before` and `after` are the text around the block. A file that does not exist is an empty one."""

    def __init__(self, path: Path) -> None:
        self._path, self._stored = path, _read(path)
        self._encoding = _UTF_16.get(self._stored[:2], "utf-8")
        try:
            text = self._stored.decode(self._encoding)
        except UnicodeError:
            text = "\0"
        if "\0" in text:
            raise WarmError(f"{path} is not text in UTF-8, so Hermes cannot read it either. Save it as UTF-8.")
        marks = list(_MARKS.finditer(text))
        if [mark[1] for mark in marks] not in ([], ["begin", "end"]):
            raise WarmError(f"{path} must have one `warm-tui: begin` line and then one `warm-tui: end`, or neither.")
        self.has_block = bool(marks)
        self.before, self.after = (text[: marks[0].start()], text[marks[1].end() :]) if marks else (text, "")
        line_end = re.compile(r"\r\n|\r|\n").search(text, marks[0].end() if marks else 0)
        self._line_end = line_end[0] if line_end else "\n"

    def write(self, content: str) -> bool:
        """Return whether that changed the file. A new block goes at its end."""
        block = f"{BEGIN}\n{content}{END}"
        if not self.has_block:
            gap = "" if self.before in ("", "\ufeff") else "\n" if self.before.endswith(("\n", "\r")) else "\n\n"
            block = f"{gap}{block}\n"
        data = (self.before + block.replace("\n", self._line_end) + self.after).encode(self._encoding)
        if data == self._stored:
            return False
        with writing(self._path):
            # Opening it gives a new file the usual mode, and refuses one that is read-only.
            self._path.open("ab").close()
        write_atomically(self._path, data)
        return True


def _read(path: Path) -> bytes:
    if not os.path.exists(path):
        return b""
    if not path.is_file() or path.stat().st_size > MAX_FILE_MB * 2**20:
        raise WarmError(f"{path} is not a file of up to {MAX_FILE_MB} MB. Name one such as AGENTS.md.")
    with reading(path):
        return path.read_bytes()
