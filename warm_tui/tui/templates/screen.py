"""Templates: review, edit, approve and launch."""

import asyncio
from collections.abc import Iterable, Sequence
from functools import partial

from textual.widget import Widget

from warm_tui.core.errors import WarmError
from warm_tui.core.sessions.selection import Wanted
from warm_tui.evidence.replays import planning
from warm_tui.templates import collection, editing, keeping, reviewing, sharing
from warm_tui.templates.collection import Listed
from warm_tui.templates.model import Lesson, Status
from warm_tui.tui import undoing
from warm_tui.tui.change_stack import Changes
from warm_tui.tui.dialogs.confirm import Confirm
from warm_tui.tui.dialogs.examples import original_choice
from warm_tui.tui.dialogs.pager import Pager
from warm_tui.tui.dialogs.replay import ReplayDialog
from warm_tui.tui.keys import bindings
from warm_tui.tui.keys.key import Key
from warm_tui.tui.main_screen import MainScreen
from warm_tui.tui.templates import dialogs
from warm_tui.tui.templates.browser import TemplateBrowser
from warm_tui.tui.templates.contents import EMPTY
from warm_tui.tui.undoing import Done
from warm_tui.views import templates as view
from warm_tui.warming import install, running

POLL_SECONDS = 1.0
_ON_AN_EXAMPLE = {"open": "Source", "delete": "Drop", "edit": "Intent", "run": ""}
_ON_A_LESSON = {
    "open": "Source",
    "delete": "Drop",
    "run": "Replay",
    "trim": "",
    "later": "",
    "earlier": "",
    "editor": "",
}


class TemplatesScreen(MainScreen):
    SECTION = "templates"
    BINDINGS = bindings("move", "app", SECTION)
    FILTER_HINT = "Words in the name, description, tags, status, scope or category"

    def panes(self) -> Iterable[Widget]:
        self.changes = Changes(self.host, self._reload, [])
        self.templates = TemplateBrowser(self.host, self.changes)
        self.table, self.contents, self.detail = self.templates.table, self.templates.contents, self.templates.detail
        return (self.templates,)

    @property
    def focus_chain(self) -> list[Widget]:
        return [pane for pane in (self.table, self.contents, self.detail) if pane.display]

    def actors(self) -> Sequence[object]:
        return (self.contents,) if self.templates.reviewing else ()

    def on_mount(self) -> None:
        self.set_interval(POLL_SECONDS, self._poll)

    def _poll(self) -> None:
        if self.is_active and not self.busy:
            self.templates.reload(if_changed=True)

    def arrive(self) -> None:
        super().arrive()
        self.templates.reload()

    def filter_changed(self) -> None:
        self.templates.narrow(self.filter.value)

    def on_template_browser_changed(self) -> None:
        self.draw_bars()

    def label(self, key: Key) -> str:
        if not isinstance(item := self.table.row, Listed):
            return {"build": "Build", "import": "Import", "delete": "Delete" if item else ""}.get(key.action, "")
        renamed = _ON_AN_EXAMPLE if self.contents.example_number > 0 else _ON_A_LESSON
        if self.templates.reviewing and key.action in renamed:
            return renamed[key.action]
        settled = item.summary.status is Status.ACTIVE and not item.waiting
        hidden = {"approve": settled, "deny": not item.waiting, "archive": not settled}
        return "" if hidden.get(key.action) else super().label(key)

    def copied(self) -> str:
        return sharing.export(self.workspace, self.table.row.name, "chat") if self.table.row else super().copied()

    def _reload(self, done: Done) -> None:
        self.state.wanted_template = done.name or self.state.wanted_template
        self.templates.reload()

    async def action_open(self) -> None:
        await self.templates.opened()
        if not self.contents.count:
            raise WarmError(EMPTY)
        self.set_focus(self.contents)

    def action_keep(self) -> None:
        raise WarmError(f"That acts on one example. {self.key('open')} steps through them.")

    action_trim = action_join = action_later = action_earlier = action_keep

    async def action_edit(self) -> None:
        await self.app.push_screen(
            dialogs.fields_form(self.workspace, await self.templates.template(), self.changes.report)
        )

    async def action_original(self) -> None:
        before, browser = await self.templates.template(), self.browser
        examples = [example] if (example := self.templates.example) else before.every_example

        def doubtful() -> dict[str, str]:
            found = (keeping.doubtful_values(browser, each, before.kept) for each in examples)
            return {value: note for own in found for value, note in own.items()}

        def keep(value: str) -> Done:
            kept = keeping.keep_value(browser, before.name, value)
            return undoing.revised(self.workspace, before.revision, kept, "Kept it.")

        await self.app.push_screen(original_choice(await asyncio.to_thread(doubtful), keep, self.changes.report))

    async def action_editor(self) -> None:
        before = await self.templates.template()
        if example := self.templates.example:
            save = self.contents.replacing(before)
            self.changes.report(self.outside(lambda: editing.edit_example(self.workspace, example, save)))
        else:
            after = self.outside(lambda: editing.edit_template(self.workspace, before))
            self.changes.report(undoing.revised(self.workspace, before.revision, after))

    async def action_delete(self) -> None:
        name, workspace = (await self.templates.item()).name, self.workspace
        self.changes.make(lambda: undoing.deleted(workspace, reviewing.delete(workspace, name), f"Deleted {name}."))

    async def action_undo(self) -> None:
        if await self.changes.undo():
            return
        if not collection.store(self.workspace).deleted():
            raise WarmError(f"There is nothing to undo. {self.key('revisions')} goes back to any revision.")
        await self.action_restore()

    async def action_redo(self) -> None:
        if not await self.changes.redo():
            raise WarmError("There is nothing to redo.")

    async def action_restore(self) -> None:
        await self.app.push_screen(dialogs.restore_choice(self.workspace, self.changes.report))

    async def action_approve(self) -> None:
        opened, workspace = await self.templates.opened(), self.workspace
        before, name = opened.template, opened.listed.name
        if opened.listed.delete_request:
            await self.action_delete()
        elif before.status is Status.ACTIVE:
            raise WarmError(f"{name} is active already.")
        else:
            self.changes.make(
                lambda: undoing.revised(
                    workspace, before.revision, reviewing.approve(workspace, name), f"{name} is active."
                )
            )

    async def action_deny(self) -> None:
        listed, workspace = (await self.templates.opened()).listed, self.workspace
        done = partial(Done, listed.name) if listed.delete_request else partial(undoing.deleted, workspace, listed.name)
        self.changes.make(lambda: done(reviewing.deny(workspace, listed.name)))

    async def action_archive(self) -> None:
        if (before := await self.templates.template()).status is Status.ARCHIVED:
            raise WarmError(f"{before.name} is archived already. {self.key('approve')} makes it active.")
        archive = partial(reviewing.archive, self.workspace, before.name)
        self.changes.make(
            lambda: undoing.revised(self.workspace, before.revision, archive(), f"Archived {before.name}.")
        )

    async def action_rename(self) -> None:
        await self.app.push_screen(
            dialogs.rename_form(self.workspace, (await self.templates.template()).name, self.changes.report)
        )

    async def action_duplicate(self) -> None:
        await self.app.push_screen(
            dialogs.duplicate_form(self.workspace, (await self.templates.template()).name, self.changes.report)
        )

    async def action_revisions(self) -> None:
        known = await asyncio.to_thread(reviewing.revisions, self.workspace, (await self.templates.template()).name)
        await self.app.push_screen(dialogs.revision_choice(self.workspace, known, self.changes.report))

    async def action_seed(self) -> None:
        opened = await self.templates.opened()
        await self.app.push_screen(
            Pager(f"The seed of {opened.listed.name}: ~{opened.seed.tokens:,} tokens", view.seed(opened.seed))
        )

    async def action_log(self) -> None:
        await self.app.push_screen(Pager("Who did what and when", view.changes(reviewing.changes(self.workspace))))

    async def action_build(self) -> None:
        await self.app.push_screen(dialogs.build_form(self.browser, self.changes.report))

    async def action_import(self) -> None:
        await self.app.push_screen(dialogs.import_form(self.workspace, self.changes.report))

    async def action_export(self) -> None:
        await self.app.push_screen(
            dialogs.export_form(self.workspace, (await self.templates.template()).name, self.changes.report)
        )

    async def action_run(self) -> None:
        name, row = (await self.templates.template()).name, self.contents.cursor
        if self.templates.reviewing and isinstance(self.contents.part, Lesson):
            await self.app.push_screen(
                ReplayDialog(self.browser, lambda: planning.of_template(self.browser, name)[row : row + 1])
            )
            return
        try:
            planned = await asyncio.to_thread(running.prepare, self.workspace, Wanted(name), ())
        except running.PluginMissingError:
            status = install.status(self.workspace.home)
            question = (
                f"The plugin puts the seed into each request, and it is {status}.\n\n"
                f"Copy it into {status.home} and enable it in config.yaml?"
            )
            put_in = partial(install.install, self.workspace)
            await self.app.push_screen(
                Confirm("Install the plugin?", question, put_in, then=lambda _: self.run_later("run"))
            )
            return
        code = self.outside(lambda: running.run(self.workspace, planned))
        self.wake_follower()
        self.changes.report(Done(message=f"Hermes exited with {code}." if code else ""))
