"""What the editors of one window share: the open documents, the text size, and word of kept versions."""

import tkinter as tk
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from basehalf_tk.system import desktop
from basehalf_tk.system.errors import Refusal
from basehalf_tk.system.signals import Signal
from basehalf_tk.ui.detail import DetailView
from basehalf_tk.ui.editor.status import Status
from basehalf_tk.ui.editor.view import EditorView
from basehalf_tk.ui.text_index import displayable
from basehalf_tk.ui.widgets.basics import Message
from basehalf_tk.ui.widgets.basics import Offer as Button
from basehalf_tk.workspace.items import Item
from basehalf_tk.workspace.text.content import Point
from basehalf_tk.workspace.text.library import Library
from basehalf_tk.workspace.text.recovery import Offer

if TYPE_CHECKING:
    from basehalf_tk.ui.app import App

TEXT_SIZE, _SMALLEST, _LARGEST = 16, 9, 40
_MOST_NOTICES = 3


class Editors:
    def __init__(self, app: "App") -> None:
        self.app = app
        self.library = Library(app.workspace, self._schedule)
        self.status = Status(app)
        self.resized: Signal[[]] = Signal()
        # The caret and the top line that each file was left at.
        self.places: dict[str, tuple[Point, int]] = {}
        self.library.offered.connect(self._announce)
        app.changes.connect(self.library.take_changes)
        app.moved.connect(self.library.take_moves)
        # What changed before the watcher began, or without its noticing.
        app.watching.connect(self.library.check_all)
        app.activated.connect(self.library.check_all)
        app.closing.connect(self.library.close)
        app.quit_guards.append(self._guard_quit)
        app.settings.changed.connect(lambda key: self.resized.emit() if key == "text_size" else None)

    @property
    def text_size(self) -> int:
        size = str(self.app.settings.get("text_size") or TEXT_SIZE)
        if size in map(str, range(_SMALLEST, _LARGEST + 1)):
            return int(size)
        self.app.settings.complain(f"`text_size` must be a whole number from {_SMALLEST} to {_LARGEST}.")
        return TEXT_SIZE

    def change_text_size(self, step: int) -> None:
        """No step goes back to the usual size."""
        size = max(_SMALLEST, min(_LARGEST, self.text_size + step))
        self.app.settings.set("text_size", size if step else None)

    def make_view(self, parent: tk.Misc, item: Item, card_zoom: float | None = None) -> DetailView:
        try:
            document = self.library.open(item.path)
        except Refusal as refusal:
            view = DetailView(parent, self.app, item)
            offer = (
                "Open in System Program",
                lambda: desktop.open_file(self.app.workspace.file(view.item.path)),
            )
            words = displayable(item.name), displayable(refusal.message)
            Message(view, self.app.theme, item.kind, *words, [offer]).pack(fill="both", expand=True)
            return view
        self.app.notices.dismiss(f"kept {item.path}")
        return EditorView(parent, self, item, document, card_zoom)

    def offer_what_was_left(self) -> None:
        for offer in list({offer.path: offer for offer in self.library.recover()}.values())[-_MOST_NOTICES:]:
            if self.library.find(offer.path) is None:
                self._announce(offer)

    def _announce(self, offer: Offer) -> None:
        name = displayable(offer.path)
        if self.library.can_open(offer.path):
            what = "was overwritten by another program" if offer.reason == "undone" else "is not in the file"
            text = f"Some of what was written in {name} {what}. It has been kept."
            buttons: list[Button] = [("Review", partial(self.app.panes.open, offer.path))]
        else:
            text = f"{name} cannot be opened, but what you typed in it has been kept."
            buttons = [
                ("Restore", partial(self._restore, offer)),
                ("Dismiss", partial(self.library.dismiss, offer)),
            ]
        self.app.notices.show(text, buttons, tone="warning", key=f"kept {offer.path}", sticky=True)

    def _restore(self, offer: Offer) -> None:
        self.app.panes.open(self.app.operations.adopt(self.library.restore_file(offer), "Restore"))

    def _guard_quit(self, quit_anyway: Callable[[], object]) -> bool:
        at_risk = self.library.save_all()
        if not at_risk:
            return False
        document = at_risk[0]
        text = f"Your typing in {displayable(document.path)} cannot be saved anywhere. {document.problem}"
        offers: list[Button] = [
            (
                "Copy the Text",
                partial(self.app.copy_text, document.buffer.text, "The text is on the clipboard."),
            ),
            ("Quit and Lose It", quit_anyway),
        ]
        self.app.notices.show(text, offers, tone="danger", key="quit", sticky=True)
        return True

    def _schedule(self, seconds: float, action: Callable[[], object]) -> Callable[[], object]:
        return partial(self.app.root.after_cancel, self.app.root.after(round(seconds * 1000), action))
