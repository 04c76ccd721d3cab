"""The picture of the PDF page that is being read."""

import tkinter as tk
from collections.abc import Callable
from tkinter import ttk

from basehalf_tk.documents import tasks
from basehalf_tk.documents.reading import Reading
from basehalf_tk.system.errors import Refusal
from basehalf_tk.system.signals import Signal
from basehalf_tk.ui.reader.viewport import Subject, Viewport
from basehalf_tk.ui.tasks import Later
from basehalf_tk.ui.theme import Theme
from basehalf_tk.ui.widgets.basics import icon_button


class PagePane(ttk.Frame):
    def __init__(
        self, parent: tk.Misc, theme: Theme, reading: Reading, turn: Callable[[int], object]
    ) -> None:
        super().__init__(parent)
        self.picked: Signal[[int]] = Signal()
        self._reading, self._turn = reading, turn
        self._wanted: int | None = None
        self._selected: int | None = None
        self._notches = 0.0
        self._asking = Later(self, 40, self._ask)
        self.viewport = Viewport(self, theme, reading.worker)
        bar = ttk.Frame(self, padding=theme.pad(8, 3))
        bar.pack(side="bottom", fill="x")
        self.viewport.pack(fill="both", expand=True)
        icon_button(bar, theme, "left", "Previous page", lambda: turn(-1)).pack(side="left")
        icon_button(bar, theme, "right", "Next page", lambda: turn(1)).pack(side="left")
        self.viewport.zoom_buttons(bar).pack(side="right")
        self.hint = ttk.Label(bar, style="Small.TLabel", anchor="center", width=1)
        self.hint.pack(fill="both", expand=True)
        self.viewport.changed.connect(self._paint)
        self.viewport.clicked.connect(self._on_click)
        self.viewport.failed.connect(self._on_failed)
        self.viewport.wheeled.connect(self._on_wheel)

    @property
    def shown(self) -> int | None:
        """The page on screen, from 0, which may be a moment behind the one that is wanted."""
        subject = self.viewport.shown
        return int(subject.measure[-1]) if subject else None

    def follow(self, section: int) -> None:
        if section != self._wanted:
            self._wanted = section
            self._asking.ensure()

    def mark(self, section: int | None) -> None:
        self._selected = section
        self._paint()

    def _ask(self) -> None:
        page = self._reading.handle, self._wanted
        self.viewport.show(Subject((tasks.measure_page, *page), (tasks.draw_page, *page), may_enlarge=True))

    def _paint(self) -> None:
        if self.shown is not None:
            is_selected = self.shown == self._selected
            self.viewport.mark(is_selected)
            self.hint.configure(
                text="This page is selected" if is_selected else "Click the page to select it"
            )

    def _on_click(self) -> None:
        if self.shown is not None:
            self.picked.emit(self.shown)

    def _on_failed(self, refusal: Refusal) -> None:
        self.hint.configure(text=refusal.message)

    def _on_wheel(self, notches: float) -> None:
        self._notches += notches
        if turns := int(self._notches):
            self._notches = 0
            self._turn(turns)
