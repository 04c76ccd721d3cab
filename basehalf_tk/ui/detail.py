"""What a kind of card must do to be shown in Card Detail."""

import tkinter as tk
from collections.abc import Callable
from tkinter import ttk
from typing import TYPE_CHECKING

from basehalf_tk.selection.value import of_card
from basehalf_tk.workspace.items import Item
from basehalf_tk.workspace.spot import Spot

if TYPE_CHECKING:
    from basehalf_tk.ui.app import App


class DetailView(ttk.Frame):
    """Proposes selections to `app.selection` with itself as the source."""

    def __init__(self, parent: tk.Misc, app: "App", item: Item) -> None:
        super().__init__(parent, takefocus=True)
        self.app = app
        self.item = item

    def take_focus(self) -> None:
        self.focus_set()

    def select(self) -> None:
        """Makes what this view shows as selected the selection. Called when the user opens it."""
        self.app.selection.propose(of_card(self.item), self)

    def deselect(self) -> None:
        """The user has selected something elsewhere: stop showing a selection here."""

    def reveal(self, spot: Spot) -> None:
        """Scrolls there and marks it for a moment, leaving the selection and the keyboard alone."""

    def go_to(self, spot: Spot) -> None:
        """As `reveal`, when the user asked to go there, so that a caret may follow."""
        self.reveal(spot)

    def flush(self) -> None:
        """Saves what has been typed, now."""

    def follow_move(self, item: Item) -> None:
        self.item = item

    def outlives_file(self) -> bool:
        """Whether the view must stay open although its file is gone, as with typing that is not saved."""
        return False

    def close(self) -> None:
        """Called once, after `flush`, before the widget is destroyed."""


ViewFactory = Callable[[tk.Misc, Item], DetailView]
# Also takes the canvas's zoom.
InPlaceFactory = Callable[[tk.Misc, Item, float], DetailView]
