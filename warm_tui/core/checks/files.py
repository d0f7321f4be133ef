"""The check of files: it is broken by a call that changes or reads such a file, by any tool."""

from .calls import Call, Edit
from .globs import Globs
from .judge import Finding, Judge, Placed


class FileJudge(Judge):
    """It applies to the calls that read or change one of its files. With --adding, only to those that change one."""

    def __init__(self, placed: Placed) -> None:
        super().__init__(placed)
        self._editing, self._reading = self._globs(self.check.editing), self._globs(self.check.reading)
        self._excepted = Globs(self.check.excepting, overlapping=False)

    def judge(self, call: Call) -> Finding | None:
        edits = [edit for edit in call.edits if self._covers(self._editing, edit.path, call, edit.removes)]
        reads = [path for path in call.reads if self._covers(self._reading, path, call)]
        forbidden = [*reads, *(edit.path for edit in edits if self._adds(edit))]
        if forbidden or edits:
            return Finding(any(not self._covers(self._excepted, path, call) for path in forbidden))
        looked_at = not self.check.adding and any(self._covers(self._editing, path, call) for path in call.reads)
        changed = any(self._covers(self._reading, edit.path, call) for edit in call.edits)
        return Finding(False) if looked_at or changed else None

    def _adds(self, edit: Edit) -> bool:
        return not self.check.adding or any(edit.new.count(text) > edit.old.count(text) for text in self.check.adding)
