"""Puts descriptions, connections and the repair of moves into the window."""

import tkinter as tk
from collections.abc import Callable
from functools import cached_property, partial
from typing import TYPE_CHECKING

from basehalf_tk.ui.app import App
from basehalf_tk.ui.commands import Command
from basehalf_tk.ui.connections.keeper import Keeper
from basehalf_tk.ui.connections.lines import Lines
from basehalf_tk.ui.connections.marks import Marks
from basehalf_tk.ui.connections.store import Store
from basehalf_tk.ui.pane import Pane
from basehalf_tk.workspace.placing import Place

if TYPE_CHECKING:
    from basehalf_tk.ui.connections.actions import Actions
    from basehalf_tk.ui.connections.badge import BadgePanel, BadgeStrip
    from basehalf_tk.ui.connections.problems import ProblemsPanel


class Connections:
    """The feature's parts. Those that wait for the user are made when first used."""

    def __init__(self, app: App) -> None:
        self.app = app
        self.store = Store(app)
        self.keeper = Keeper(app, self.store)
        self.lines = Lines(app, self.store, lambda: self.actions)
        self.strips: dict[Pane, BadgeStrip] = {}
        Marks(app, self.store, self.show_badge, self.show_problems)
        app.canvas.tidy = self._tidy
        app.panes.strips.append(self._add_strip)
        app.panes.closing.connect(self._close_strip)
        for pane in app.panes.all:
            pane.build_strips(app.panes.strips)
        self._add_commands()

    @cached_property
    def actions(self) -> "Actions":
        from basehalf_tk.ui.connections.actions import Actions

        return Actions(self.app, self.store)

    @cached_property
    def badge_panel(self) -> "BadgePanel":
        from basehalf_tk.ui.connections.badge import BadgePanel

        return BadgePanel(self.app, self.store, self.actions, self.show_problems)

    @cached_property
    def problems_panel(self) -> "ProblemsPanel":
        from basehalf_tk.ui.connections.problems import ProblemsPanel

        return ProblemsPanel(self.app, self.store, self.actions, self.keeper)

    def show_badge(self, path: str) -> None:
        self.app.canvas.select([path])
        self.badge_panel.open()

    def show_problems(self, path: str = "", entry: str | None = None) -> None:
        self.problems_panel.open(path, entry)

    def _add_commands(self) -> None:
        app = self.app

        def on_card(action: Callable[[str], object]) -> Callable[[], object]:
            return lambda: action(app.cards()[0].path)

        def any_card() -> bool:
            return bool(app.panes.active or app.canvas.board.selected)

        def one_card() -> bool:
            return bool(app.panes.active) or len(app.canvas.board.selected) == 1

        in_menu = partial(Command, menu="Card", group=20)
        card = partial(in_menu, context=("card",))
        app.commands.add(
            card(
                "badge.edit",
                "Description and Connections",
                self._edit_badge,
                ("Ctrl+Shift+B",),
                enabled=one_card,
            ),
            card(
                "connection.add_upstream",
                "Add Upstream…",
                on_card(lambda path: self.actions.pick_upstream(path)),
                ("Ctrl+Shift+J",),
                enabled=one_card,
            ),
            card(
                "connection.add_downstream",
                "Connect To…",
                lambda: self.actions.pick_downstream([item.path for item in app.cards()]),
                ("Ctrl+Shift+K",),
                enabled=any_card,
            ),
            card(
                "connection.new_note",
                "New Connected Note",
                on_card(lambda path: self.actions.new_connected_note(path)),
                enabled=lambda: one_card() and not app.panes.active,
            ),
            in_menu(
                "connection.remove",
                "Disconnect",
                self.lines.remove_selected,
                context=("connection",),
                enabled=lambda: self.lines.selected is not None,
            ),
            in_menu("connection.problems", "Broken Connections…", self.show_problems, ("Ctrl+Shift+M",)),
            in_menu("connection.links", "Update Links Broken by Moves…", self.keeper.offer_links),
        )

    def _edit_badge(self) -> None:
        if pane := self.app.panes.active:
            self.strips[pane].edit()
        else:
            self.badge_panel.open()

    def _add_strip(self, parent: tk.Misc, pane: Pane) -> None:
        from basehalf_tk.ui.connections.badge import BadgeStrip

        old = self.strips.get(pane)
        self.strips[pane] = BadgeStrip(parent, pane, self.app, self.store, self.actions, self.show_problems)
        # A move has rebuilt the strip under the user's hands.
        if old and old.description.is_edited:
            self.strips[pane].description.value.set(old.description.value.get())
            self.strips[pane].edit()

    def _close_strip(self, pane: Pane) -> None:
        if strip := self.strips.pop(pane, None):
            strip.description.save()

    def _tidy(self, places: dict[str, Place]) -> dict[str, Place]:
        from basehalf_tk.workspace.connections.arranging import tidy_along

        return tidy_along(
            places, ((source, path) for path in places for source in self.store.graph.upstream(path))
        )


def install(app: App) -> None:
    Connections(app)
