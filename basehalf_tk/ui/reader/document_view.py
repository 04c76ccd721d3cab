"""Card Detail for a PDF or a book: opening it, asking for its password, and reopening it when it changes."""

import tkinter as tk
from tkinter import ttk
from typing import Any

from basehalf_tk.documents import tasks
from basehalf_tk.documents.content import Facts, Handle
from basehalf_tk.documents.reading import Reading
from basehalf_tk.selection.value import of_card
from basehalf_tk.system.errors import Refusal
from basehalf_tk.system.worker import Job
from basehalf_tk.ui.app import App
from basehalf_tk.ui.reader.file_view import FileView
from basehalf_tk.ui.reader.pointing import Pointed
from basehalf_tk.ui.reader.reader import Reader
from basehalf_tk.ui.widgets.basics import Field
from basehalf_tk.workspace.items import Item
from basehalf_tk.workspace.spot import Spot


class DocumentView(FileView):
    def __init__(self, parent: tk.Misc, app: App, item: Item) -> None:
        super().__init__(parent, app, item)
        self.reader: Reader | None = None
        self.password_field: Field | None = None
        # Lives as long as this view, and goes nowhere but down the worker's pipe.
        self._password = ""
        self._job: Job | None = None
        self._spot: Spot | None = None
        self._pointed: Pointed | None = None
        self.check_file()

    def take_focus(self) -> None:
        (self.password_field or self.cover or (self.reader and self.reader.panel.text) or self).focus_set()

    def select(self) -> None:
        if self.reader:
            self.reader.pointing.publish()
        else:
            super().select()

    def deselect(self) -> None:
        self._pointed = None
        if self.reader:
            self.reader.pointing.clear()

    def reveal(self, spot: Spot) -> None:
        if self.reader:
            self.reader.navigation.reveal(spot)
        else:
            self._spot = spot

    def flush(self) -> None:
        if self.reader:
            self.reader.navigation.remember()

    def close(self) -> None:
        if self._job:
            self._job.cancel()

    def load(self) -> None:
        handle = Handle(str(self.file), self.stamp, self._password)
        self._drop_reader()
        self._job = self.app.worker.submit(
            tasks.read_facts, handle, done=lambda facts: self._show(handle, facts), failed=self.refuse
        )

    def refuse(self, refusal: Refusal) -> None:
        self._drop_reader()
        if refusal.code in ("password_needed", "wrong_password"):
            self._ask_password(refusal)
        else:
            super().refuse(refusal)

    def uncover(self) -> None:
        self.password_field = None
        super().uncover()

    def _drop_reader(self) -> None:
        self.close()
        if self.reader:
            self.flush()
            self._pointed = self.reader.pointing.pointed
            if self.has_keyboard:
                self.focus_set()
            self.reader.destroy()
            self.reader = None
            # The passage may no longer be in the file. It is selected again if it proves to be.
            self.app.selection.revise(of_card(self.item), self)

    def _show(self, handle: Handle, facts: list[Any]) -> None:
        self.uncover()
        had_keyboard = self.has_keyboard
        self.reader = Reader(self, Reading(self.app.worker, handle, Facts.received(facts)))
        self.reader.pack(fill="both", expand=True)
        if had_keyboard:
            self.take_focus()
        if self._pointed and self.app.selection.source is self:
            self.reader.pointing.restore(self._pointed)
        if self._spot:
            self.reveal(self._spot)
        self._spot = self._pointed = None

    def _ask_password(self, refusal: Refusal) -> None:
        def unlock(_event: object = None) -> str:
            self._password = field.value.get()
            self.load()
            return "break"

        theme, had_keyboard = self.app.theme, self.has_keyboard
        cover = self.show_message(
            "lock", "This PDF is locked", f"{refusal.message} What you type is never stored.", []
        )
        row = ttk.Frame(cover)
        row.place(in_=cover.winfo_children()[0], relx=0.5, rely=1, anchor="n")
        field = self.password_field = Field(row, theme, "Password", show="•", width=24)
        field.pack(side="left", padx=(0, theme.px(8)))
        field.bind("<Return>", unlock)
        ttk.Button(row, text="Unlock", style="Accent.TButton", command=unlock).pack(side="left")
        if had_keyboard:
            self.take_focus()
