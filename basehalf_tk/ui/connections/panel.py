"""A titled box that floats over the work area, and leaves the rest of the window usable."""

import tkinter as tk
from tkinter import ttk

from basehalf_tk.ui.app import App
from basehalf_tk.ui.widgets.basics import icon_button


class Panel(tk.Frame):
    def __init__(self, app: App, title: str) -> None:
        theme = app.theme
        super().__init__(app.frame.work, highlightthickness=theme.px(1))
        self.app = app
        self.is_open = False
        head = ttk.Frame(self, padding=theme.pad(16, 8, 8, 4))
        head.pack(fill="x")
        icon_button(head, theme, "close", "Close (Escape)", self.close).pack(side="right")
        self.title = ttk.Label(head, text=title, style="Strong.TLabel")
        self.title.pack(side="left")
        app.commands.provide(self, {"view.back_out": self.close})
        theme.follow(self, self._paint)

    def close(self) -> None:
        if self.is_open:
            self.is_open = False
            self.place_forget()
            if str(self.tk.call("focus", "-lastfor", self)).startswith(str(self)):
                main = self.app.panes.main
                (main.view.take_focus if main else self.app.canvas.surface.focus_set)()

    def _paint(self) -> None:
        colours = self.app.theme.colours
        border = colours.strong_border
        self.configure(background=colours.surface, highlightbackground=border, highlightcolor=border)


def lend_undo(app: App, widget: tk.Misc) -> None:
    """Undo and redo mean in this widget what they mean on the canvas."""
    actions = {name: app.commands.action_for(name, app.canvas.surface) for name in ("edit.undo", "edit.redo")}
    app.commands.provide(widget, {name: action for name, action in actions.items() if action})
