"""Templates: review, edit, approve and launch."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from warm_tui.core.errors import WarmError
from warm_tui.core.selection import Wanted
from warm_tui.templates import collection, editing, reviewing, sharing
from warm_tui.templates.model import Example, Status, Template
from warm_tui.templates.picking import picking
from warm_tui.tui.dialogs.choice import Choice
from warm_tui.tui.dialogs.confirm import Confirm
from warm_tui.tui.dialogs.examples import intent_form, trim_form
from warm_tui.tui.dialogs.form import Form
from warm_tui.tui.dialogs.pager import Pager
from warm_tui.tui.keys import bindings
from warm_tui.tui.templates import dialogs
from warm_tui.tui.templates.template_list import TemplateListScreen, name_of
from warm_tui.views import templates as view
from warm_tui.views.lines import plain
from warm_tui.warming import install, running


class TemplatesScreen(TemplateListScreen):
    SECTION = "templates"
    BINDINGS = bindings("move", "app", SECTION)

    # Each takes back one change, and returns the name of the template that it concerns.
    _undo: tuple[Callable[[], str], ...] = ()

    def _changed(self, name: str, message: str, undo: Callable[[], str] | None) -> None:
        self._undo = (*self._undo, undo) if undo else self._undo
        self.reload(name)
        if message:
            self.notify(message + (f" {self.key('undo')} undoes that." if undo else ""))

    def _revised(self, before: Template, after: Template, message: str = "") -> None:
        def undo() -> str:
            return reviewing.revert(self.workspace, before.name, before.revision).name

        self._changed(after.name, message, undo if after.revision != before.revision else None)

    def _save(self, before: Template, edited: Template, message: str = "") -> None:
        self._revised(before, collection.save(self.workspace, edited), message)

    def _created(self, template: Template) -> None:
        self._changed(template.name, f"Made {template.name}.", lambda: reviewing.delete(self.workspace, template.name))

    @property
    def example(self) -> Example:
        if not self.template.examples:
            raise WarmError(f"{self.template.name} has no examples. Add picks to it from Curate.")
        return self.template.examples[self.examples.cursor]

    def _require_example(self) -> int:
        if not self.reviewing:
            raise WarmError(f"That acts on one example. {self.key('open')} steps through them.")
        return self.template.examples.index(self.example, self.examples.cursor)

    def _putting(self) -> Callable[..., None]:
        """What replaces the example under the cursor with any number of others."""
        before, at = self.template, self._require_example()

        def put(*new: Example) -> None:
            examples = (*before.examples[:at], *new, *before.examples[at + 1 :])
            self._save(before, replace(before, examples=examples), "" if new else f"Dropped example {at + 1}.")

        return put

    def copied(self) -> str:
        return sharing.export(self.workspace, self.template.name, "chat")

    async def action_open(self) -> None:
        example = self.example
        if not self.reviewing:
            self.set_focus(self.examples)
        elif not example.session_id:
            raise WarmError("This example does not record its source.")
        else:
            self.browser.entry(example.source)
            (await self.go("curate")).open_session(example.session_id, example.source)

    def action_keep(self) -> None:
        if self._require_example() + 1 < len(self.template.examples):
            self.examples.move(1)
        else:
            self.focus_first_pane()
            self.notify(f"That was the last example of {self.template.name}.")

    async def action_edit(self) -> None:
        before = self.template
        if self.reviewing:
            await self.app.push_screen(
                intent_form(self.example, self.workspace.thresholds.result_chars, self._putting())
            )
        else:
            await self.app.push_screen(dialogs.fields_form(before, lambda edited: self._save(before, edited)))

    async def action_trim(self) -> None:
        await self.app.push_screen(trim_form(self.example, self._putting()))

    def action_editor(self) -> None:
        before = self.template
        if self.reviewing:
            example, put = self.example, self._putting()
            put(self.outside(lambda: editing.edit_example(self.workspace, example)))
        else:
            self._revised(before, self.outside(lambda: editing.edit_template(self.workspace, before)))

    def _shift(self, step: int) -> None:
        before, at = self.template, self._require_example()
        self._save(before, replace(before, examples=picking.swapped(before.examples, at, at + step)))
        self.examples.move(step)

    def action_later(self) -> None:
        self._shift(1)

    def action_earlier(self) -> None:
        self._shift(-1)

    def action_delete(self) -> None:
        if self.reviewing:
            self._putting()()
        else:
            self._deleted(reviewing.delete(self.workspace, name_of(self.item)))

    def _deleted(self, name: str) -> None:
        self._changed("", f"Deleted {name}.", lambda: reviewing.restore(self.workspace, name))

    async def action_undo(self) -> None:
        if not self._undo and not collection.store(self.workspace).deleted():
            raise WarmError(f"There is nothing to undo. {self.key('revisions')} goes back to any revision.")
        if not self._undo:
            await self.action_restore()
            return
        self._undo, undo = self._undo[:-1], self._undo[-1]
        self._changed(undo(), "Undid the last change.", None)

    async def action_restore(self) -> None:
        if not (names := collection.store(self.workspace).deleted()[::-1]):
            raise WarmError("No template has been deleted.")

        def restore(position: int) -> None:
            self._changed(reviewing.restore(self.workspace, names[position]), f"Restored {names[position]}.", None)

        await self.app.push_screen(Choice("Restore a deleted template", [plain(name) for name in names], restore))

    def action_approve(self) -> None:
        before = self.template
        if self.listed.delete_request:
            self._deleted(reviewing.delete(self.workspace, before.name))
        elif before.status is Status.ACTIVE:
            raise WarmError(f"{before.name} is active already.")
        else:
            self._revised(before, reviewing.approve(self.workspace, before.name), f"{before.name} is active.")

    def action_deny(self) -> None:
        name, kept = self.template.name, bool(self.listed.delete_request)
        self._changed(
            name,
            reviewing.deny(self.workspace, name),
            None if kept else lambda: reviewing.restore(self.workspace, name),
        )

    def action_archive(self) -> None:
        if (before := self.template).status is Status.ARCHIVED:
            raise WarmError(f"{before.name} is archived already. {self.key('approve')} makes it active.")
        self._revised(before, reviewing.archive(self.workspace, before.name), f"Archived {before.name}.")

    async def action_rename(self) -> None:
        old = self.template.name

        def rename(new: str) -> None:
            reviewing.rename(self.workspace, old, new)
            self._changed(new, "", lambda: reviewing.rename(self.workspace, new, old).name)

        await self.app.push_screen(Form(f"Rename {old}", {"Name": (old, "")}, rename))

    async def action_duplicate(self) -> None:
        name = self.template.name
        fields = {"Name": (collection.store(self.workspace).free_name(name), "")}
        await self.app.push_screen(
            Form(f"Duplicate {name}", fields, lambda new: self._created(reviewing.duplicate(self.workspace, name, new)))
        )

    async def action_revisions(self) -> None:
        before = self.template
        await self.app.push_screen(
            dialogs.revision_choice(
                self.workspace, before.name, lambda after: self._revised(before, after, "Went back.")
            )
        )

    async def action_seed(self) -> None:
        await self.app.push_screen(
            Pager(f"The seed of {self.template.name}: ~{self.listed.seed.tokens:,} tokens", view.seed(self.listed.seed))
        )

    async def action_log(self) -> None:
        await self.app.push_screen(Pager("Who did what and when", view.changes(reviewing.changes(self.workspace))))

    async def action_build(self) -> None:
        def start(build: Callable[[], Template]) -> None:
            self.work("build", lambda _: build(), self._created)

        await self.app.push_screen(dialogs.build_form(self.browser, start))

    async def action_import(self) -> None:
        def report(name: str, lines: Sequence[str]) -> None:
            self._changed(name, "\n".join(lines), None)

        await self.app.push_screen(dialogs.import_form(self.workspace, report))

    async def action_export(self) -> None:
        await self.app.push_screen(dialogs.export_form(self.workspace, self.template.name, self.notify))

    async def action_run(self) -> None:
        try:
            planned = running.prepare(self.workspace, Wanted(self.template.name), ())
        except running.PluginMissingError:

            def install_and_run() -> None:
                install.install(self.workspace)
                self.run_later("run")

            status = install.status(self.workspace.home)
            question = (
                f"The plugin puts the seed into each request, and it is {status}.\n\n"
                f"Copy it into {status.home} and enable it in config.yaml?"
            )
            await self.app.push_screen(Confirm("Install the plugin?", question, install_and_run))
            return
        code = self.outside(lambda: running.run(self.workspace, planned))
        self.wake_follower()
        self._changed("", f"Hermes exited with {code}." if code else "", None)
