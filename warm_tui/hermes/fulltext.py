"""Ask Hermes's own full-text tables which rows may hold a text.

They index the stored JSON, with its keys and escapes, so each row that they name still has to be read.
"""

import json
import re
from bisect import bisect_left, bisect_right
from functools import cached_property
from pathlib import Path

from warm_tui.hermes.statedb import StateDb

WORDS, TRIGRAMS = "messages_fts", "messages_fts_trigram"
SHORTEST = 3
# Since schema 23, the table of words has only this much of a result.
INDEXED_CHARS = 8192
# One query covers this many message ids, so that no read holds up Hermes, and a search that stops early reads less.
IDS_AT_ONCE = 2**16

# Characters that some writer of JSON escapes
_MAY_BE_ESCAPED = re.compile(r"""[^ -~]|["\\/<>&']""")
# In the stored JSON, a word at the start of a line has the letter of the escape before it.
_ESCAPE_LETTERS = ("", "n", "t", "r")


def stored_pieces(text: str) -> list[str]:
    """The parts of a text that are stored letter for letter, however often it was encoded as JSON."""
    return [piece for piece in _MAY_BE_ESCAPED.split(text) if len(piece) >= SHORTEST]


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _trigram_query(text: str) -> str:
    if pieces := stored_pieces(text):
        return " AND ".join(map(_quoted, pieces))
    if len(text) < SHORTEST or any(char.isascii() and _MAY_BE_ESCAPED.match(char) for char in text):
        return ""
    escaped = {json.dumps(cased)[1:-1] for cased in (text, text.capitalize(), text.title(), text.upper())}
    return " OR ".join(map(_quoted, sorted({text, *escaped, *(each.replace("\\", "\\\\") for each in escaped)})))


def _word_query(text: str) -> str:
    words = " ".join(re.findall(r"[a-z0-9]+", text))
    if len(words) < SHORTEST or not (text.isascii() and text.isprintable()):
        return ""
    return " OR ".join(f"{_quoted(letter + words)}*" for letter in _ESCAPE_LETTERS)


class FullText(StateDb):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._blocks: dict[tuple[str, int], list[int]] = {}

    @cached_property
    def table(self) -> str:
        """The best one that is up to date, or ""."""
        made = dict(self._read("SELECT name, sql FROM sqlite_master")[0])
        behind = "SELECT 1 FROM state_meta WHERE key IN ('fts_stale', 'fts_rebuild_high_water')"
        if "state_meta" in made and self._read(behind)[0]:
            return ""
        # The oldest tables have no calls.
        kept_up = [
            name for name in (TRIGRAMS, WORDS) if name in made and "tool_calls" in made.get(f"{name}_insert", "")
        ]
        # Since schema 23 the trigram table leaves out calls and results.
        if TRIGRAMS in kept_up and "content_rowid" not in made[TRIGRAMS]:
            return TRIGRAMS
        return WORDS if WORDS in kept_up else ""

    @property
    def is_complete(self) -> bool:
        """The table of words lacks a word that follows an escaped sign."""
        return self.table == TRIGRAMS

    def query_for(self, text: str) -> str:
        """For a text in lower case. It is "" if the tables cannot answer."""
        return _trigram_query(text) if self.table == TRIGRAMS else _word_query(text) if self.table else ""

    def ids(self, query: str, first: int, last: int) -> list[int]:
        """Of the rows from `first` to `last`, whichever session they belong to."""
        found: list[int] = []
        for number in range(first // IDS_AT_ONCE, last // IDS_AT_ONCE + 1):
            if (block := self._blocks.get((query, number))) is None:
                sql = (
                    f"SELECT json_group_array(rowid) FROM {self.table}"
                    f" WHERE {self.table} MATCH ? AND rowid >= ? AND rowid < ?"
                )
                ((listed,),) = self._read(sql, [query, number * IDS_AT_ONCE, (number + 1) * IDS_AT_ONCE])[0]
                block = self._blocks[query, number] = sorted(json.loads(listed))
            found += block[bisect_left(block, first) : bisect_right(block, last)]
        return found

    def too_long(self, session_id: str) -> list[int]:
        """The rows of which the table may have only the start."""
        sql = "SELECT id FROM messages WHERE session_id = ? AND role = 'tool' AND length(content) > ?"
        return [] if self.is_complete else [found for (found,) in self._read(sql, [session_id, INDEXED_CHARS])[0]]
