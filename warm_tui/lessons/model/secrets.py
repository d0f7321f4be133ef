"""Learn the secrets that any session names, since one may stand bare in the session that is sent."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from warm_tui.hermes.calls import parse_arguments
from warm_tui.hermes.content import readable_text
from warm_tui.hermes.transcript import Exchange, Reply, Request
from warm_tui.history.browser import Browser
from warm_tui.history.pairs import Pair
from warm_tui.history.verdicts.outcome import OK
from warm_tui.lessons.model.sending import Watcher
from warm_tui.lessons.model.turns import reason_in
from warm_tui.templates.cleaning.cleaner import texts_in
from warm_tui.templates.cleaning.masking import Masker
from warm_tui.templates.cleaning.origins import secret_read_by, typed_password
from warm_tui.templates.cleaning.password_words import Password, lower_in_place
from warm_tui.templates.cleaning.passwords import SHORT_MESSAGE_CHARS, asks_for_a_password
from warm_tui.templates.model import too_deep
from warm_tui.templates.trimming import payload

SESSIONS_PER_STATUS = 100
# A question or an error about a password stands in this much of the end of what came before.
ASKING_BYTES = 300
REASON_BYTES = 600
# Only this much is read before a word that may name a secret, and after it. A table's rows follow its heading.
CHARS_BEFORE, CHARS_AFTER, TABLE_CHARS = 150, 250, 4000
STORE_CHARS = 60_000
CALLS_BEFORE_TYPING = 5
# Most calls have been made before, in the very same words.
REMEMBERED_CALLS = 500

# What may name a secret, in lower case. Each opens with a plain word, which is found many times faster than a choice.
_WITH_A_VALUE = r"""\w{0,20}+\\*["']? ?[:=][ \\"']*+[^\s"']{0,40}?\d"""
_NAMES = (
    r"""pass(?:w|phrase|code|\\*["']? ?(?:[:=,;|\t]|\\t))""",
    r"pwd?\b",
    f"secret{_WITH_A_VALUE}",
    f"token{_WITH_A_VALUE}",
    f"key{_WITH_A_VALUE}",
    r"://[^\s/@]{1,200}@",
)
_IN_BYTES = [re.compile(name.encode()).search for name in _NAMES]
_IN_TEXT = [re.compile(name) for name in _NAMES]
# A command that takes a secret in an option, or that may print one.
_TELLING_COMMAND = re.compile(
    r" -[pPwauU]|pass|secret|token|cred|key|\.env|auth|login|vault|op |bw |gpg|sops|decrypt|netrc|\.cnf|openssl"
    r"|pwgen|doppler|get-param|PASS|SECRET|TOKEN|KEY|SENHA"
)
_GIVES_A_REASON = re.compile(rb"the user(?: said)?:")
_TYPES_TEXT = re.compile("type|fill|process|input|computer")


def masker_for(browser: Browser, watcher: Watcher) -> Masker:
    """Return a masker that has read the whole history, also the sessions that are not to be sent."""
    reader, sessions = _Reader(Masker(browser.workspace.secrets())), browser.sessions()
    for done, (_, conversation) in enumerate(browser.conversations(sessions) if sessions else ()):
        if done % SESSIONS_PER_STATUS == 0:
            watcher.report(f"Looking for secrets to mask… {done:,} of {len(sessions):,} sessions")
        reader.read(conversation)
    return reader.masker


class _Reader:
    """Gives a masker the few parts of a conversation that may name a secret, and each of them once."""

    def __init__(self, masker: Masker) -> None:
        self.masker = masker
        self._seen: set[int] = set()
        self._read_arguments = lru_cache(REMEMBERED_CALLS)(self._learn_from_arguments)

    def _is_new(self, *parts: object) -> bool:
        is_new = hash(parts) not in self._seen
        self._seen.add(hash(parts))
        return is_new

    def read(self, conversation: Iterable[Request | Reply | Exchange]) -> None:
        earlier: deque[Exchange] = deque(maxlen=CALLS_BEFORE_TYPING)
        last = b""
        for item in conversation:
            if isinstance(item, Exchange):
                self._exchange(item, earlier)
                earlier.append(item)
                last = item.result or b""
            elif isinstance(item, Reply):
                last = item.content
                if _may_name_one(last) and self._is_new(last):
                    self._learn(readable_text(last))
            else:
                is_short = len(item.text) <= SHORT_MESSAGE_CHARS
                was_asked = is_short and asks_for_a_password(last[-ASKING_BYTES:].decode(errors="replace"))
                if self._is_new(item.text, was_asked):
                    self.masker.learn_typed(item.text[:STORE_CHARS], was_asked)

    def _exchange(self, call: Exchange, earlier: Iterable[Exchange]) -> None:
        if _TYPES_TEXT.search(call.tool):
            self.masker.know_passwords([Password(typed_password(_pair(call), list(map(_pair, earlier))))])
        if call.tool == "clarify" or _GIVES_A_REASON.search(call.result or b"", 0, REASON_BYTES):
            self.masker.learn_typed(reason_in(_pair(call)), asks_for_a_password(call.arguments[:TABLE_CHARS]))
        store = self._read_arguments(call.tool, call.arguments)
        if store or _may_name_one(call.result or b""):
            self._learn(payload(_pair(call).envelope), store)

    def _learn_from_arguments(self, tool: str, stored: str) -> str:
        """Return the variable for the secret that the call prints, or ""."""
        may_read_a_store = tool in ("terminal", "read_file") and _TELLING_COMMAND.search(stored)
        if (may_read_a_store and tool == "terminal") or _may_name_one(stored.encode(errors="replace")):
            self._learn(parse_arguments(stored))
        return secret_read_by(tool, parse_arguments(stored)) if may_read_a_store else ""

    def _learn(self, value: Any, store: str = "") -> None:
        for key, text in () if too_deep(value) else texts_in(value):
            is_read_whole = store or len(text) <= (TABLE_CHARS if key == "command" else CHARS_AFTER)
            for part in [text[:STORE_CHARS]] if is_read_whole else _around_names(text):
                if self._is_new(key, part, store):
                    self.masker.learn_printed({key: part}, store)


def _pair(call: Exchange) -> Pair:
    return Pair(call.tool, call.arguments, call.result, OK, "")


def _may_name_one(stored: bytes) -> bool:
    lowered = stored.lower()
    return any(search(lowered) for search in _IN_BYTES)


def _around_names(text: str) -> Iterator[str]:
    """Yield each line that may name a secret, with the rows below it if it may be a table's heading."""
    lowered, position = lower_in_place(text), 0
    for found in sorted((found for name in _IN_TEXT for found in name.finditer(lowered)), key=re.Match.start):
        if found.start() < position:
            continue
        start = max(text.rfind("\n", 0, found.start()) + 1, found.start() - CHARS_BEFORE)
        line = text[start : found.end() + CHARS_AFTER].partition("\n")[0]
        position = start + len(line)
        is_a_heading = not re.search(r"[=:(){}.]", line)
        yield text[start : position + TABLE_CHARS].partition("\n\n")[0] if is_a_heading else line
