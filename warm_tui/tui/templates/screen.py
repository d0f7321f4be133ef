"""Templates: review, edit, approve and launch."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from textual.widget import Widget

from warm_tui.core.errors import WarmError
from warm_tui.core.sessions.selection import Wanted
from warm_tui.curating import picking
from warm_tui.evidence.replays import planning
from warm_tui.history.search import Spot
from warm_tui.templates import collection, editing, keeping, reviewing, sharing, steps
from warm_tui.templates.collection import Listed
from warm_tui.templates.model import Example, Lesson, Status, Template
from warm_tui.tui import undoing
from warm_tui.tui.dialogs.confirm import Confirm
from warm_tui.tui.dialogs.examples import TrimForm, intent_form, original_choice
from warm_tui.tui.dialogs.pager import Pager
from warm_tui.tui.dialogs.replay import ReplayDialog
from warm_tui.tui.keys import bindings
from warm_tui.tui.keys.key import Key
from warm_tui.tui.lessons.editor import LessonEditor
from warm_tui.tui.main_screen import MainScreen
from warm_tui.tui.places import ToPairs
from warm_tui.tui.templates import dialogs
from warm_tui.tui.templates.browser import TemplateBrowser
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
        self._done: list[Done] = []
        self._undone: list[Done] = []
        self.templates = TemplateBrowser(self.state, self, self.key)
        self.table, self.contents, self.detail = self.templates.table, self.templates.contents, self.templates.detail
        return (self.templates,)

    @property
    def focus_chain(self) -> list[Widget]:
        return [pane for pane in (self.table, self.contents, self.detail) if pane.display]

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
        if not isinstance(item := self.table.item, Listed):
            return {"build": "Build", "import": "Import", "delete": "Delete" if item else ""}.get(key.action, "")
        renamed = _ON_AN_EXAMPLE if self.contents.example_number > 0 else _ON_A_LESSON
        if self.templates.reviewing and key.action in renamed:
            return renamed[key.action]
        settled = item.summary.status is Status.ACTIVE and not item.waiting
        hidden = {"approve": settled, "deny": not item.waiting, "archive": not settled}
        return "" if hidden.get(key.action) else super().label(key)

    def copied(self) -> str:
        return sharing.export(self.workspace, self.table.item.name, "chat") if self.table.item else super().copied()

    def _changed(self, done: Done) -> None:
        if done.undo:
            self._done, self._undone = [*self._done, done], []
        self.state.cursor_template = done.name or self.state.cursor_template
        self.templates.reload()
        if done.message:
            self.notify(done.message + (f" {self.key('undo')} undoes that." if done.undo else ""))

    def _change(self, change: Callable[[], Done]) -> None:
        self.work_in_turn(change, self._changed)

    def _saving(self, before: Template, edited: Template, message: str = "") -> Done:
        return undoing.revised(self.workspace, before.revision, collection.save(self.workspace, edited), message)

    def _with_examples(self, before: Template, examples: Sequence[Example], message: str = "") -> Done:
        return self._saving(before, replace(before, examples=steps.in_order(examples)), message)

    def _putting(self, before: Template, at: int) -> Callable[[Example], Done]:
        return lambda new: self._with_examples(before, (*before.examples[:at], new, *before.examples[at + 1 :]))

    def _with_lesson(self, before: Template, at: int, *new: Lesson) -> Done:
        lessons = (*before.lessons[:at], *new, *before.lessons[at + 1 :])
        return self._saving(before, replace(before, lessons=lessons), "" if new else f"Dropped lesson {at + 1}.")

    async def action_open(self) -> None:
        await self.templates.opened()
        part = self.contents.part
        if not self.templates.reviewing:
            self.set_focus(self.contents)
        elif not part.source:
            raise WarmError("This one does not record its source.")
        else:
            await self.go(ToPairs(self.browser.entry(part.source).session_id, Spot.of(part.source)))

    async def action_keep(self) -> None:
        template = await self.templates.template()
        if not self.templates.reviewing:
            raise WarmError(f"That acts on one example. {self.key('open')} steps through them.")
        if self.contents.cursor + 1 >= self.contents.count:
            self.notify(f"That was the last of {template.name}. {self.key('app.back')} goes back to the list.")
        self.contents.move(1)

    async def action_edit(self) -> None:
        before = await self.templates.template()
        if not self.templates.reviewing:
            await self.app.push_screen(dialogs.fields_form(self.workspace, before, self._changed))
        elif isinstance(part := self.contents.part, Lesson):
            accept = partial(self._with_lesson, before, self.contents.cursor)
            await self.app.push_screen(
                LessonEditor(self.browser, self.state.history.sessions, part, lambda new, _: accept(new), self._changed)
            )
        else:
            await self.app.push_screen(
                intent_form(part, self._putting(before, self.contents.example_number - 1), self._changed)
            )

    async def action_trim(self) -> None:
        before, example, at = await self.templates.example()
        await self.app.push_screen(TrimForm(example, self._putting(before, at), self._changed))

    async def action_original(self) -> None:
        before = await self.templates.template()
        examples = (
            [(await self.templates.example())[1]]
            if self.templates.reviewing and self.contents.example_number > 0
            else before.every_example
        )
        values = await asyncio.to_thread(
            lambda: {
                v: note
                for each in examples
                for v, note in keeping.doubtful_values(self.browser, each, before.kept).items()
            }
        )

        def keep(value: str) -> Done:
            return undoing.revised(
                self.workspace, before.revision, keeping.keep_value(self.browser, before.name, value), "Kept it."
            )

        await self.app.push_screen(original_choice(values, keep, self._changed))

    async def action_editor(self) -> None:
        before = await self.templates.template()
        if self.templates.reviewing and self.contents.example_number > 0:
            _, example, at = await self.templates.example()
            self._changed(
                self.outside(lambda: editing.edit_example(self.workspace, example, self._putting(before, at)))
            )
        else:
            after = self.outside(lambda: editing.edit_template(self.workspace, before))
            self._changed(undoing.revised(self.workspace, before.revision, after))

    async def _shift(self, step: int) -> None:
        before, _, at = await self.templates.example()
        if 0 <= at + step < len(before.examples):
            self._change(lambda: self._with_examples(before, picking.swapped(before.examples, at, at + step)))
            self.contents.move(step)

    async def action_later(self) -> None:
        await self._shift(1)

    async def action_earlier(self) -> None:
        await self._shift(-1)

    async def action_join(self) -> None:
        before, _, at = await self.templates.example()
        self._change(lambda: self._with_examples(before, steps.toggled(before.examples, at)))

    async def action_delete(self) -> None:
        name = (await self.templates.item()).name
        if not self.templates.reviewing:
            self._change(
                lambda: undoing.deleted(self.workspace, reviewing.delete(self.workspace, name), f"Deleted {name}.")
            )
            return
        before = await self.templates.template()
        if isinstance(self.contents.part, Lesson):
            self._change(partial(self._with_lesson, before, self.contents.cursor))
        else:
            at = self.contents.example_number - 1
            rest = steps.without(before.examples, [at])
            self._change(lambda: self._with_examples(before, rest, f"Dropped example {at + 1}."))

    async def action_undo(self) -> None:
        await self.settled()
        if self._done:
            self._step(self._done, self._undone, self._done[-1].undo, "Undid the last change.")
        elif collection.store(self.workspace).deleted():
            await self.action_restore()
        else:
            raise WarmError(f"There is nothing to undo. {self.key('revisions')} goes back to any revision.")

    async def action_redo(self) -> None:
        await self.settled()
        if not self._undone:
            raise WarmError("There is nothing to redo.")
        self._step(self._undone, self._done, self._undone[-1].redo, "Made the change again.")

    def _step(self, source: list[Done], target: list[Done], step: undoing.Step | None, message: str) -> None:
        done = source.pop()

        def stepped(name: str) -> None:
            target.append(done)
            self._changed(Done(name, message))

        self.work_in_turn(step or str, stepped)

    async def action_restore(self) -> None:
        await self.app.push_screen(dialogs.restore_choice(self.workspace, self._changed))

    async def action_approve(self) -> None:
        opened, workspace = await self.templates.opened(), self.workspace
        before, name = opened.template, opened.listed.name
        if opened.listed.delete_request:
            self._change(lambda: undoing.deleted(workspace, reviewing.delete(workspace, name), f"Deleted {name}."))
        elif before.status is Status.ACTIVE:
            raise WarmError(f"{name} is active already.")
        else:
            self._change(
                lambda: undoing.revised(
                    workspace, before.revision, reviewing.approve(workspace, name), f"{name} is active."
                )
            )

    async def action_deny(self) -> None:
        listed, workspace = (await self.templates.opened()).listed, self.workspace
        done = partial(Done, listed.name) if listed.delete_request else partial(undoing.deleted, workspace, listed.name)
        self._change(lambda: done(reviewing.deny(workspace, listed.name)))

    async def action_archive(self) -> None:
        if (before := await self.templates.template()).status is Status.ARCHIVED:
            raise WarmError(f"{before.name} is archived already. {self.key('approve')} makes it active.")
        archive = partial(reviewing.archive, self.workspace, before.name)
        self._change(lambda: undoing.revised(self.workspace, before.revision, archive(), f"Archived {before.name}."))

    async def action_rename(self) -> None:
        await self.app.push_screen(
            dialogs.rename_form(self.workspace, (await self.templates.template()).name, self._changed)
        )

    async def action_duplicate(self) -> None:
        await self.app.push_screen(
            dialogs.duplicate_form(self.workspace, (await self.templates.template()).name, self._changed)
        )

    async def action_revisions(self) -> None:
        known = await asyncio.to_thread(reviewing.revisions, self.workspace, (await self.templates.template()).name)
        await self.app.push_screen(dialogs.revision_choice(self.workspace, known, self._changed))

    async def action_seed(self) -> None:
        opened = await self.templates.opened()
        await self.app.push_screen(
            Pager(f"The seed of {opened.listed.name}: ~{opened.seed.tokens:,} tokens", view.seed(opened.seed))
        )

    async def action_log(self) -> None:
        await self.app.push_screen(Pager("Who did what and when", view.changes(reviewing.changes(self.workspace))))

    async def action_build(self) -> None:
        await self.app.push_screen(dialogs.build_form(self.browser, self._changed))

    async def action_import(self) -> None:
        await self.app.push_screen(dialogs.import_form(self.workspace, self._changed))

    async def action_export(self) -> None:
        await self.app.push_screen(
            dialogs.export_form(self.workspace, (await self.templates.template()).name, self._changed)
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
        self._changed(Done(message=f"Hermes exited with {code}." if code else ""))
