"""Card Detail for a picture."""

import tkinter as tk
from tkinter import ttk

from basehalf_tk.documents import tasks
from basehalf_tk.ui.app import App
from basehalf_tk.ui.reader.file_view import FileView
from basehalf_tk.ui.reader.viewport import Subject, Viewport
from basehalf_tk.ui.tasks import while_alive
from basehalf_tk.workspace.items import Item


class PictureView(FileView):
    def __init__(self, parent: tk.Misc, app: App, item: Item) -> None:
        super().__init__(parent, app, item)
        viewport = self.viewport = Viewport(self, app.theme, app.worker)
        viewport.pack(fill="both", expand=True)
        viewport.zoom_buttons(self.tools).pack(side="right")
        self.caption = ttk.Label(self.tools, style="Small.TLabel", padding=app.theme.pad(8, 0))
        self.caption.pack(side="right")
        viewport.changed.connect(self._on_drawn)
        viewport.failed.connect(self.refuse)
        viewport.clicked.connect(self.select)
        app.commands.provide(self, viewport.actions)
        while_alive(self, app.theme.changed.connect(self.load))
        self.check_file()

    def take_focus(self) -> None:
        (self.cover or self.viewport).focus_set()

    def load(self) -> None:
        version, background = (self.file, self.stamp), self.app.theme.colours.backdrop
        measure, draw = (tasks.measure_picture, *version), (tasks.draw_picture, *version, background)
        self.viewport.show(Subject(measure, draw, may_enlarge=False))

    def _on_drawn(self) -> None:
        self.uncover()
        width, height = self.viewport.natural_size or (0, 0)
        self.caption.configure(text=f"{width} × {height}  ·  {self.viewport.zoom:.0%}")
