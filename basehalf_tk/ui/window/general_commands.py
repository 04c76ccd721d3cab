"""The commands of the window as a whole, and those that whatever has the keyboard gives a meaning."""

import tkinter as tk
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from basehalf_tk.ui.app import App
from basehalf_tk.ui.commands import Command
from basehalf_tk.ui.pane import Pane
from basehalf_tk.ui.theme import THEMES

if TYPE_CHECKING:
    from basehalf_tk.ui.window.finding import TextSearch
    from basehalf_tk.ui.window.tree import Tree

_TEXT_EVENTS = {
    "edit.cut": "<<Cut>>",
    "edit.copy": "<<Copy>>",
    "edit.paste": "<<Paste>>",
    "edit.select_all": "<<SelectAll>>",
}


def add_shared_commands(app: App) -> None:
    """Views `provide` the actions."""
    edit, view = partial(Command, menu="Edit"), partial(Command, menu="View", group=10)
    app.commands.add(
        edit("edit.undo", "Undo", keys=("Ctrl+Z",), group=10),
        edit("edit.redo", "Redo", keys=("Ctrl+Shift+Z", "Ctrl+Y"), group=10),
        edit("edit.cut", "Cut", keys=("Ctrl+X",), group=18, context=("card", "text")),
        edit("edit.copy", "Copy", keys=("Ctrl+C",), group=18, context=("card", "text")),
        edit("edit.paste", "Paste", keys=("Ctrl+V",), group=18, context=("canvas", "text")),
        edit("edit.select_all", "Select All", keys=("Ctrl+A",), group=18, context=("canvas", "text")),
        edit("edit.find", "Find", partial(app.commands.run, "go.search"), ("Ctrl+F",), group=30),
        edit("edit.find_next", "Find Next", keys=("F3", "Ctrl+G"), mac_keys=("Ctrl+G",), group=30),
        edit(
            "edit.find_previous",
            "Find Previous",
            keys=("Shift+F3", "Ctrl+Shift+G"),
            mac_keys=("Ctrl+Shift+G",),
            group=30,
        ),
        view("view.zoom_in", "Zoom In", keys=("Ctrl+=",)),
        view("view.zoom_out", "Zoom Out", keys=("Ctrl+-",)),
        view("view.zoom_reset", "Actual Size", keys=("Ctrl+0",)),
        Command("view.outline", "Outline", keys=("Ctrl+Shift+O",), menu="Go", group=10),
        Command("view.back_out", "Close Card Detail, or Select Nothing", keys=("Escape",), in_palette=False),
    )

    def give_text_commands(event: "tk.Event[tk.Misc]") -> None:
        widget = event.widget
        if isinstance(widget, tk.Text | tk.Entry):
            actions = {
                name: partial(widget.event_generate, virtual) for name, virtual in _TEXT_EVENTS.items()
            }
            app.commands.provide(widget, dict(actions), only_missing=True)

    app.root.bind("<FocusIn>", give_text_commands, add=True)


def install(app: App, quit_app: Callable[[], object]) -> None:
    @cache
    def search() -> "TextSearch":
        from basehalf_tk.ui.window.finding import TextSearch

        return TextSearch(app)

    @cache
    def tree() -> "Tree":
        from basehalf_tk.ui.window.tree import Tree

        return Tree(app)

    def palette() -> None:
        from basehalf_tk.ui.window.finding import show_palette

        show_palette(app)

    def open_by_name() -> None:
        from basehalf_tk.ui.window.finding import pick_item

        pick_item(app, "Open a card by name", lambda item: app.panes.open(item.path))

    def show_keys() -> None:
        from basehalf_tk.ui.window.help import show_keys

        show_keys(app)

    def show_about() -> None:
        from basehalf_tk.ui.window.help import show_about

        show_about(app)

    def focus_tree() -> None:
        app.frame.left.set_shown(True)
        tree().list.canvas.focus_set()

    def focus_other_side() -> None:
        other = app.panes.main if app.panes.active is app.panes.side else app.panes.side
        (other.view.take_focus if other else app.canvas.surface.focus_set)()

    def remember(pane: Pane) -> None:
        others = (path for path in app.state.get("recent_files", [""]) if path != pane.item.path)
        app.state.set("recent_files", [pane.item.path, *others][:12])

    left, right = app.frame.left, app.frame.right
    go, view, file = partial(Command, menu="Go"), partial(Command, menu="View"), partial(Command, menu="File")
    app.commands.add(
        file("file.open_folder", "Open Folder…", partial(_open_folder, app), ("Ctrl+O",), group=30),
        file("file.open_recent", "Open Recent…", partial(_open_recent, app), group=30),
        file("file.save", "Save Now", app.flush, ("Ctrl+S",), group=40),
        file("file.quit", "Quit", quit_app, ("Ctrl+Q",), group=99),
        go("go.palette", "Command Palette…", palette, ("Ctrl+Shift+P", "F1"), group=5, in_palette=False),
        go("go.open_by_name", "Open by Name…", open_by_name, ("Ctrl+P",), group=5),
        go("go.search", "Search in Workspace…", lambda: search().open(), ("Ctrl+Shift+F",), group=5),
        go("go.tree", "Go to Folder Tree", focus_tree, ("Ctrl+Shift+E",), group=30),
        go(
            "go.other_side",
            "Go to the Other Side",
            focus_other_side,
            ("F6",),
            group=30,
            enabled=lambda: bool(app.panes.side),
        ),
        go("go.notice", "Answer the Latest Notice", app.notices.take_latest_offer, ("F8",), group=30),
        view(
            "view.tree", "Folder Tree", left.toggle, ("Ctrl+Alt+B",), group=30, checked=lambda: left.is_shown
        ),
        view(
            "view.agents", "Agent Area", right.toggle, ("Ctrl+J",), group=30, checked=lambda: right.is_shown
        ),
        *(
            Command(
                f"theme.{name}",
                name.title(),
                partial(app.settings.set, "theme", name),
                menu="View/Theme",
                group=60,
                checked=partial(lambda wanted: app.settings.choice("theme", THEMES) == wanted, name),
            )
            for name in THEMES
        ),
        Command("help.keys", "Keyboard Shortcuts", show_keys, ("Ctrl+/",), menu="Help", group=10),
        Command("help.about", "About BaseHalf Tk", show_about, menu="Help", group=90),
    )
    app.panes.opened.connect(remember)
    left.toggled.connect(lambda: left.is_shown and tree())
    if left.is_shown:
        tree()


def _open_folder(app: App) -> None:
    from basehalf_tk.ui.widgets.choosing import Question, ask_path
    from basehalf_tk.ui.window.launching import open_in_new_window

    ask_path(
        app.root, app.theme, app.tasks, Question("Open Folder", app.workspace.root.parent, open_in_new_window)
    )


def _open_recent(app: App) -> None:
    from basehalf_tk.ui.widgets.rows import Row
    from basehalf_tk.ui.window.launching import open_in_new_window
    from basehalf_tk.workspace.fuzzy import best_matches
    from basehalf_tk.workspace.windows import recent_roots

    roots = [root for root in recent_roots() if root != app.workspace.root]
    app.picker.open(
        "Open a recent folder",
        lambda query: [
            Row(root.name, root, "folder", str(root.parent))
            for root in best_matches(query, roots, Path.as_posix)
        ],
        lambda row: open_in_new_window(row.value),
        empty="No other folder has been opened.",
    )
