"""What the operator makes of an instruction: enforce it, correct its check, dismiss it, or forget its file."""

from collections.abc import Sequence
from dataclasses import replace

from warm_tui.auditing.counting import Instruction
from warm_tui.core.checks.check import Check
from warm_tui.core.display import one_line
from warm_tui.core.errors import WarmError
from warm_tui.core.folders import absolute, is_inside, is_same
from warm_tui.core.seeds.lesson import Lesson, WrittenIn
from warm_tui.hermes.prompts import Kind
from warm_tui.instructions import record
from warm_tui.instructions.wording import as_a_rule
from warm_tui.lessons import taught, writing
from warm_tui.lessons.taught import TaughtLesson
from warm_tui.templates.locking import locked
from warm_tui.templates.model import Template
from warm_tui.workspace import Workspace


def lesson_for(instruction: Instruction) -> Lesson:
    """Return the lesson that would enforce it."""
    is_memory = instruction.kind is Kind.MEMORY
    written_in = WrittenIn(instruction.source, instruction.id, instruction.quote, instruction.sent_by_hermes, is_memory)
    rule = one_line(as_a_rule(instruction.quote), taught.RULE_CHARS)
    return Lesson(rule, check=Check.from_data(instruction.check), pinned=True, written_in=written_in)


def enforce(
    workspace: Workspace, instruction: Instruction, stop: bool = False, folders: Sequence[str] = ()
) -> tuple[Template, Lesson]:
    """Make a lesson of it, in these folders or else in its file's. To enforce it again never weakens the lesson."""
    if not instruction.check:
        raise WarmError("This instruction has no check, so no call could be held. Give it one first.")
    if instruction.kind is Kind.PROJECT and not (folders or instruction.folders):
        raise WarmError("No session says which folder this file is in. Give `warm-tui audit enforce` a --folder.")
    with locked(workspace.home):
        if old := _enforcing(workspace, instruction):
            return writing.edit(workspace, old, lambda now: replace(now, stop=now.stop or stop), folders or None)
        elsewhere = instruction.folders and not all(is_inside(each, instruction.folders[0]) for each in folders)
        lesson = replace(
            lesson_for(replace(instruction, sent_by_hermes=False) if elsewhere else instruction), stop=stop
        )
        saved, stored = writing.add(workspace, lesson, folders or instruction.folders)
        if stored.written_in:
            return saved, stored
        # The operator had written the same lesson, which stays in the seed as it was.
        written_in = WrittenIn(instruction.source, instruction.id, instruction.quote)
        return taught.put(workspace, replace(stored, written_in=written_in), name=saved.name)


def correct(workspace: Workspace, instruction: Instruction, check: Check) -> None:
    """Give it this check, or none, whatever a model says later. A lesson that enforces it gets the check too."""
    check = writing.settled(replace(lesson_for(instruction), check=check)).check
    with record.changing(workspace.home) as stored:
        if old := _enforcing(workspace, instruction):
            if not check:
                raise WarmError(f"Lesson {old.lesson.id} enforces this instruction by its check. Remove that first.")
            writing.edit(workspace, old, lambda now: replace(now, check=check))
        stored.corrected[instruction.id] = check.data() if check else None


def dismiss(workspace: Workspace, instruction: Instruction, dismissed: bool = True) -> None:
    """Stop listing it, or list it again."""
    with record.changing(workspace.home) as stored:
        stored.dismissed = [each for each in stored.dismissed if each != instruction.id] + [instruction.id] * dismissed


def forget(workspace: Workspace, name: str) -> str:
    """Drop a file and what models found in it, and return its path. Decisions and lessons stay."""
    with record.changing(workspace.home) as stored:
        paths = [each.path for each in stored.files] + [each.path for each in stored.answers]
        if not (path := next((each for each in paths if is_same(each, absolute(name))), "")):
            raise WarmError(f"No audit knows {absolute(name)}. `warm-tui audit show ID` gives an instruction's file.")
        passages = {each.passage for each in stored.answers if each.path == path}
        stored.files = [each for each in stored.files if each.path != path]
        stored.answers = [each for each in stored.answers if each.path != path]
        stored.asked = [key for key in stored.asked if key not in passages]
    return path


def _enforcing(workspace: Workspace, instruction: Instruction) -> TaughtLesson | None:
    own = ((each, each.lesson.written_in) for each in taught.every(workspace))
    return next((each for each, written_in in own if written_in and written_in.instruction == instruction.id), None)
