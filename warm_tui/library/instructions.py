"""The audit of the rules that Hermes already gets."""

from collections.abc import Callable, Iterable

from warm_tui.auditing import asking, counting
from warm_tui.auditing.asking import Audited
from warm_tui.auditing.counting import Instruction
from warm_tui.core.folders import absolute
from warm_tui.lessons.model.sending import Choices
from warm_tui.library.arguments import checked_path, checked_paths, opened_history
from warm_tui.warming.asking import ask_for_a_program
from warm_tui.workspace import PathLike


def audit(
    files: Iterable[PathLike] | PathLike = (),
    folder: PathLike = "",
    *,
    ask: Callable[[str], str] | None = None,
    again: bool = False,
    include_local: bool = False,
    include_chats: bool = False,
    db: PathLike | None = None,
    home: PathLike | None = None,
) -> Audited:
    """Have a model find the instructions in these files, or in all that Hermes loads, for `list_instructions`.

    With no `ask`, the model is the one that Hermes uses.
    """
    with opened_history(home, db, if_any=True) as browser:
        planner = asking.planner(browser, checked_paths(files, "a file"), _folder(folder))
        return ask_for_a_program(browser.workspace, planner, Choices(again, include_local, include_chats), ask)


def list_instructions(
    folder: PathLike = "", all: bool = False, *, db: PathLike | None = None, home: PathLike | None = None
) -> list[Instruction]:
    """Return the instructions, the most often broken first. `all` adds the dismissed ones."""
    with opened_history(home, db, if_any=True) as browser:
        found = counting.overview(browser, _folder(folder)).counted
    return [each.instruction for each in found if all or not each.instruction.dismissed]


def _folder(given: PathLike) -> str:
    path = checked_path(given, "folder")
    return path and absolute(path)
