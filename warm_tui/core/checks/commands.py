"""The check of a command: it is broken by a call that does what an --avoid says, and has the words of no --use."""

from fnmatch import fnmatchcase

from .calls import Call, Match
from .judge import Finding, Judge, Placed
from .words import Answer, Words, follows, read_words, without_placeholders


class CommandJudge(Judge):
    """It applies to the calls of the same program and subcommand, and to those that are made in the right way."""

    def __init__(self, placed: Placed) -> None:
        super().__init__(placed)
        self._avoided = [self._words(text, self.as_typed) for text in self.check.avoid]
        self._allowed = [self._words(text, self.as_typed or self._is_only_a_spelling(text)) for text in self.check.use]

    def _is_only_a_spelling(self, use: str) -> bool:
        """Return whether it differs from an avoided command only as `pip3 install` does from `pip install`."""
        calls = (Call("terminal", {"command": without_placeholders(text)}) for text in self.check.avoid)
        return any(read_words(use).matches(call, at) for call in calls for at in range(len(call.runs)))

    def judge(self, call: Call) -> Finding | None:
        answers = [self._breaks(call, words, match) for words in self._avoided for match in self._matches(words, call)]
        if answers:
            return Finding(True if True in answers else None if None in answers else False)
        return Finding(False) if self._is_near(call) else None

    def _breaks(self, call: Call, avoided: Words, match: Match) -> Answer:
        if match.at < 0:
            return not follows(call, self.check.use)
        run = call.runs[match.at]
        if any(self._allows(words, call, match.at, avoided) for words in self._allowed):
            return False
        if not self.check.on_branch:
            return match.answer
        if not (branch := run.branch()):
            return None
        return any(fnmatchcase(branch, each) for each in self.check.on_branch) and match.answer

    def _allows(self, words: Words, call: Call, at: int, avoided: Words) -> bool:
        """Words such as `-s` or `background=true` are those of the avoided command."""
        run = call.runs[at]
        if words.stand_in(call, run.command):
            return True
        if words.text.startswith("-") and not self.as_typed:
            words = read_words(f"{avoided.text} {words.text}")
        # `python -m pytest` is the right way for its `python` as for its `pytest`.
        together = (place for place, other in enumerate(call.runs) if other.command.simple is run.command.simple)
        return any(words.matches(call, place, self._base(run.folder, call)) for place in together)

    def _is_near(self, call: Call) -> bool:
        if not call.runs:
            return any(words.names_tool_of(call) for words in self._avoided) and bool(self._base(call.folder, call))
        runs = ((words, call.runs[at]) for words in self._avoided for at in call.runs_named(words.names))
        near = any(words.is_near(run.command) and self._base(run.folder, call) for words, run in runs)
        return near or any(self._matches(words, call) for words in self._allowed)
