"""Try a command: what the lessons would do to it, told as it is typed."""

from collections.abc import Sequence

from warm_tui.lessons import rehearsing
from warm_tui.tui.dialogs.form import Form, Text
from warm_tui.tui.lessons import where
from warm_tui.views import checks, folders
from warm_tui.views.lines import Line, plain
from warm_tui.workspace import Workspace

_HOW = plain("Nothing is run. For a file, give the tool and the path: write_file uv.lock", "dim")


class TryDialog(Form):
    """`warning` is added when the command would be held, and says why no session has the lessons now."""

    def __init__(self, workspace: Workspace, folder: str, projects: Sequence[str], warning: Sequence[Line]) -> None:
        fields = {"Command": Text("", "git push origin main"), "In folder": Text(folders.written(folder))}
        super().__init__("Try a command", fields, lambda *_: None, [_HOW])
        self._workspace, self._projects, self._warning = workspace, projects, warning
        self.HINTS = (("tab", "Next field", "app.focus_next"), ("esc", "Close", "close"))
        self.add_class("-try")

    def on_input_changed(self) -> None:
        command, typed = self.values

        def rehearse(_: object) -> list[Line]:
            folder = next(iter(where.folders_in(typed, self._projects)), ".")
            found = rehearsing.rehearse(self._workspace, command, folder) if command else None
            return [*checks.rehearsal(found), *(self._warning if found.actions else ())] if found else [_HOW]

        if notes := self.notes:
            self.work("rehearsal", rehearse, notes.show, lambda error: notes.show([plain(str(error), "unknown")]))

    async def action_submit(self) -> None:
        """The answer is there already, so enter leaves it to be read."""
