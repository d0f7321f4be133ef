"""An extract as the text that is sent: each call with the steps around it, cleaned and cut short."""

import json
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from warm_tui.core.display import one_line
from warm_tui.core.platforms import is_chat
from warm_tui.core.shell.steps import command_in
from warm_tui.hermes.tools import tool_info
from warm_tui.history.browser import Browser
from warm_tui.history.failures.particulars import may_be_a_password
from warm_tui.history.failures.records import Cause
from warm_tui.history.index.entries import DRAFTING_MARK, Session, SessionPairs
from warm_tui.history.objections import is_an_objection
from warm_tui.history.outside import gives_orders, is_from_outside
from warm_tui.history.pairs import Pair
from warm_tui.history.verdicts.outcome import FAILED, OK
from warm_tui.lessons.model.extracts import Extract
from warm_tui.lessons.model.results import FLOOD_BYTES
from warm_tui.lessons.model.turns import meant_among, pointed_part, reason_in
from warm_tui.lessons.recurring import Occurrence, Said
from warm_tui.templates.cleaning.cleaner import personal_details
from warm_tui.templates.cleaning.masking import Masker, masked
from warm_tui.templates.cleaning.origins import secret_read_by
from warm_tui.templates.model import too_deep
from warm_tui.templates.trimming import GAP, capped, payload, shorten

STEPS_AFTER = 4
CALL_CHARS, RESULT_CHARS, TYPED_CHARS, REPLY_CHARS = 240, 400, 240, 140
NEARBY_CALL_CHARS, NEARBY_RESULT_CHARS = 150, 70
VALUE_CHARS, BRIEF_CALL_CHARS = 70, 100
# The line that gives a failure's cause is known by this much of its start.
ERROR_START_CHARS = 30
# Cleaning comes before the cut, which could split a secret. A first cut keeps this many times what is shown.
CLEANED_TIMES, CLEANED_ITEMS, NEARBY_ITEMS = 4, 12, 2
# An error stands anywhere in a long log, so more of that is cleaned.
CLEANED_ERROR_CHARS = 4000


@dataclass
class Written:
    """`outside` has the parts of the text that somebody else wrote. With `typed`, it holds words of the user's."""

    extract: Extract
    lines: list[str] = field(default_factory=list)
    outside: list[str] = field(default_factory=list)
    typed: bool = False

    @property
    def text(self) -> str:
        return "\n".join(self.lines)


class Writer:
    """Sessions and e-mail addresses get numbers in the order in which they come up."""

    def __init__(self, browser: Browser, masker: Masker) -> None:
        self._browser, self._masker = browser, masker
        self._numbers: dict[str, int] = {}
        self._addresses: dict[str, str] = {}

    def write(self, extract: Extract) -> Written:
        written = Written(extract, [extract.heading] if extract.heading else [])
        for each in extract.episodes:
            (self._declined if extract.is_declined else self._episode)(written, each)
        if extract.said:
            self._turn(written, extract.said)
        return written

    def _title(self, session: Session) -> str:
        source = session.info.source
        kind = ", a cron job" if source == "cron" else ", a chat" if is_chat(source) else ""
        return f"session {self._numbers.setdefault(session.id, len(self._numbers) + 1)}{kind}"

    def _episode(self, written: Written, occurrence: Occurrence) -> None:
        session, failure = occurrence.session, occurrence.failure
        pairs, at = self._browser.pairs(session.id), failure.position
        positions = list(range(max(0, at - 1), min(at + 1 + STEPS_AFTER, len(pairs))))
        positions += [fix.position] if (fix := failure.fix) and at + STEPS_AFTER < fix.position < len(pairs) else []
        written.lines.append(f"{self._title(session)}:")
        for position, pair in self._loaded(pairs, positions):
            label = "before" if position < at else "CALL" if position == at else "then"
            label = "later" if position > at + STEPS_AFTER else label
            step = self._step(written, pair, failure.cause if position == at else None)
            written.lines.append(f"  {label} {step}")
            turn = pairs.places[position].turn
            next_turn = pairs.places[position + 1].turn if position + 1 < len(pairs) else len(pairs.requests)
            for text in pairs.requests[turn:next_turn][:2] if at <= position < at + STEPS_AFTER else ():
                written.lines.append(f"  user: {self._typed(written, text)}")

    def _turn(self, written: Written, said: Said) -> None:
        pairs = self._browser.pairs(said.session.id)
        typed, turns = "".join(pairs.requests[said.turn - 1 :][:1]), [place.turn for place in pairs.places]
        after = bisect_left(turns, said.turn)
        before = (
            meant_among(pairs, range(after - 1, bisect_left(turns, turns[after - 1]) - 1, -1), typed) if after else []
        )
        then = meant_among(pairs, range(after, bisect_right(turns, said.turn)), typed)
        loaded = dict(self._loaded(pairs, [*before, *then]))
        written.lines.append(f"typed in {self._title(said.session)}")
        for pair in (loaded[at] for at in before if at in loaded):
            # What a call gave matters less here than room for more of what was typed.
            has_more_to_say = pair.verdict is FAILED or len(pair.result or b"") < NEARBY_RESULT_CHARS
            step = self._step(written, pair) if has_more_to_say else self._call(pair, BRIEF_CALL_CHARS)
            written.lines.append(f"  before {step}")
        # An objection may be to what the agent claimed, which in turn may come from anywhere.
        claim = loaded[after - 1].then_said if after - 1 in loaded and is_an_objection(typed) else ""
        if claim and not gives_orders(claim := self._cleaned_words(claim, REPLY_CHARS)):
            written.lines.append(f"  agent: [from outside] {claim}")
            written.outside.append(claim)
        written.lines.append(f"  USER: {self._typed(written, typed)}")
        written.lines += [f"  then {self._call(loaded[at], BRIEF_CALL_CHARS)}" for at in then if at in loaded]

    def _declined(self, written: Written, occurrence: Occurrence) -> None:
        pairs, at = self._browser.pairs(occurrence.session.id), occurrence.failure.position
        written.lines[0] += f", in {self._title(occurrence.session)}"
        for position, pair in self._loaded(pairs, list(range(at, min(at + 3, len(pairs))))):
            written.lines.append(f"  {'CALL' if position == at else 'then'} {self._call(pair, NEARBY_CALL_CHARS)}")
            written.lines += [f"  USER: {self._typed(written, reason_in(pair))}"] if position == at else []

    def _loaded(self, pairs: SessionPairs, positions: list[int]) -> Iterator[tuple[int, Pair]]:
        places = {pairs[at].ref: at for at in positions}
        return ((places[pair.ref], pair) for pair in list(self._browser.load(pairs[at] for at in positions)))

    def _step(self, written: Written, pair: Pair, cause: Cause | None = None) -> str:
        """The call that a group is about comes with its `cause`, and gets more room."""
        whole = cause is not None
        call = self._call(pair, CALL_CHARS if whole else NEARBY_CALL_CHARS)
        chars = RESULT_CHARS if whole else NEARBY_RESULT_CHARS * (2 if pair.verdict is FAILED else 1)
        result, size = self._result(pair, chars, cause.line if cause else ""), len(pair.result or b"")
        notes = [str(pair.verdict), *([f"{size:,} bytes"] if size > FLOOD_BYTES else [])]
        if is_from_outside(pair.tool, pair.arguments) or pair.envelope.wrapper or "remote:" in result:
            result = result if whole or pair.verdict is not OK else ""
            notes.append("from outside")
            written.outside.append(result)
        return f"{call} => [{', '.join(notes)}] {result}".rstrip()

    def _call(self, pair: Pair, chars: int) -> str:
        arguments = {} if pair.arguments is None or too_deep(pair.arguments) else pair.arguments
        arguments = self._masker.arguments(self._renamed(capped(arguments, CLEANED_TIMES * chars, CLEANED_ITEMS)))
        command = command_in(pair.tool, arguments)
        longest = max(VALUE_CHARS, chars // max(1, len(arguments)))
        settings = [
            f"{name}={shorten(self._masked(_as_text(value)), longest)}"
            for name, value in arguments.items()
            if not (command and name in ("command", "description"))
        ]
        if command:
            return f"$ {shorten(self._masked(command), chars)}" + (f"  ({', '.join(settings)})" if settings else "")
        return shorten(
            f"{one_line(pair.tool, 64)}({', '.join(settings)})", chars if chars == BRIEF_CALL_CHARS else 2 * chars
        )

    def _result(self, pair: Pair, chars: int, error: str) -> str:
        if pair.verdict is OK and secret_read_by(pair.tool, pair.arguments):
            return "(left out, since it may hold secrets)"
        kept = CLEANED_ERROR_CHARS if error else CLEANED_TIMES * chars
        value = capped(payload(pair.envelope), kept, CLEANED_ITEMS if chars == RESULT_CHARS else NEARBY_ITEMS)
        value = self._masker.result(self._renamed(value), pair.subject)
        if isinstance(value, dict):
            said = [value[key] for key in (tool_info(pair.tool).output, "error") if isinstance(value.get(key), str)]
            value = " ".join(said) if said else value
        text = self._masked(value if isinstance(value, str) else _as_text(value))
        if gives_orders(text) or DRAFTING_MARK in text:
            return "(left out, since it gives orders)"
        return _keeping(text, one_line(error)[:ERROR_START_CHARS], chars)

    def _typed(self, written: Written, text: str) -> str:
        written.typed = True
        if len(text.split()) == 1 and may_be_a_password(text):
            return "(left out, since it may be a password)"
        if len(text) > TYPED_CHARS and pointed_part(text):
            whole = self._cleaned_words(text, len(text))
            return f"{shorten(whole, TYPED_CHARS // 3)}{GAP}{shorten(pointed_part(whole), TYPED_CHARS)}"
        return self._cleaned_words(text, TYPED_CHARS)

    def _cleaned_words(self, text: str, chars: int) -> str:
        return shorten(self._masked(self._masker.typed(self._renamed(shorten(text, CLEANED_TIMES * chars)))), chars)

    def _renamed(self, value: Any) -> Any:
        """Cleaning makes all addresses one, which would hide that a call used the wrong one."""
        if isinstance(value, dict):
            return {name: self._renamed(item) for name, item in value.items()}
        if isinstance(value, list):
            return list(map(self._renamed, value))
        for address in personal_details(value) if isinstance(value, str) and "@" in value else ():
            if "@" in address and f":{address}" not in value:  # After a colon it may be a password and a host.
                name = self._addresses.setdefault(address.casefold(), f"person{len(self._addresses) + 1}@example.com")
                value = value.replace(address, name)
        return value

    def _masked(self, text: str) -> str:
        """On one line, and without what an example would keep as a finding: here nobody looks it over first."""
        text = masked(text)
        return one_line(" ⏎ ".join(filter(None, map(str.strip, text.splitlines()))), 2 * CLEANED_ERROR_CHARS)


def _keeping(text: str, error: str, chars: int) -> str:
    """Shortened around the error, which in a long log or a linter's report stands anywhere."""
    short, at = shorten(text, chars), text.find(error)
    if error in short or at < 0:
        return short
    return f"{shorten(text[:at].strip(), chars // 4)} {shorten(text[at:], chars)}"


def _as_text(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)
