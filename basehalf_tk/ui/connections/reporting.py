"""Telling the user what a move has led to: the repair, with undo, and the offer to update links."""

from typing import Any

from basehalf_tk.system.wording import counted
from basehalf_tk.ui.app import App
from basehalf_tk.ui.connections.store import Store
from basehalf_tk.workspace.moves import following, note_links
from basehalf_tk.workspace.moves.batches import for_each
from basehalf_tk.workspace.moves.note_links import BrokenLink, Rewrite
from basehalf_tk.workspace.moves.repairing import Repair, carry_out, undo_repair
from basehalf_tk.workspace.undo import Step


def push_repair(app: App, store: Store, repair: Repair, label: str) -> None:
    """Makes a repair that has been carried out a step of undo."""

    def undo() -> None:
        show_failures(app, undo_repair(app.workspace, repair))
        store.reread(repair.paths)

    def redo() -> None:
        show_failures(app, carry_out(app.workspace, repair.plan).failures)
        store.reread(repair.paths)

    app.undo.push(Step(label, undo, redo))


def show_failures(app: App, failures: list[str]) -> None:
    if failures:
        more = f" {counted(len(failures) - 1, 'other file')} could not be changed either." * (
            len(failures) > 1
        )
        app.notices.show(failures[0] + more, tone="danger")


class Reporter:
    def __init__(self, app: App, store: Store) -> None:
        self._app = app
        self._store = store

    def repaired(self, repair: Repair, *, is_own: bool) -> None:
        """A move made in the window has its own undo, which is repaired like any other move."""
        app, moves = self._app, repair.plan.moves
        show_failures(app, repair.failures)
        if is_own or not repair.changed:
            return
        push_repair(app, self._store, repair, "Repair Connections")
        old, new = next(iter(moves.items()))
        what = f"{old} moved to {new}" if len(moves) == 1 else f"{len(moves):,} items moved"
        counts = (
            (repair.entry_count, "connection"),
            (repair.badge_count, "badge"),
            (len(repair.rewrites), "attachment link"),
        )
        parts = [counted(*count) for count in counts if count[0]]
        listed = " and ".join(filter(None, (", ".join(parts[:-1]), parts[-1])))
        app.notices.show(f"{what}. Repaired {listed}.", [("Undo", app.undo.undoer())], key="repair")

    def offer_links(self, rows: list[Any], *, unasked: bool) -> None:
        notices, links = self._app.notices, [BrokenLink(*row) for row in rows]
        if not links:
            notices.dismiss("links")
            if not unasked:
                notices.show("No link is broken by a move.", key="links")
            return
        notes = sorted({link.note for link in links})
        where = notes[0] if len(notes) == 1 else counted(len(notes), "note")
        text = f"Moving broke {counted(len(links), 'link')} in {where}."
        notices.show(text, [("Update Links", lambda: self._update(links))], key="links")

    def _update(self, links: list[BrokenLink]) -> None:
        app = self._app
        failures: list[str] = []
        app.flush()
        app.tasks.run(
            lambda: following.update_links(app.workspace, links, failures),
            lambda rewrites: self._on_updated(rewrites, failures),
        )

    def _on_updated(self, rewrites: list[Rewrite], failures: list[str]) -> None:
        app, where = self._app, self._store.tracker()
        show_failures(app, failures)
        if not rewrites:
            return

        def replay(*, undoing: bool) -> None:
            def one(done: Rewrite) -> None:
                if undoing:
                    note_links.take_back(app.workspace, done._replace(note=where(done.note)))
                else:
                    note_links.update_links(app.workspace, where(done.note), done.changes)

            problems: list[str] = []
            app.flush()
            for_each(app.workspace, one, rewrites, problems)
            show_failures(app, problems)

        app.undo.push(Step("Update Links", lambda: replay(undoing=True), lambda: replay(undoing=False)))
        count = sum(len(done.changes) for done in rewrites)
        text = f"Updated {counted(count, 'link')} in {counted(len(rewrites), 'note')}."
        app.notices.show(text, [("Undo", app.undo.undoer())], key="updated links")
