"""What features add to the canvas."""

import tkinter as tk
from collections.abc import Callable
from typing import NamedTuple

from basehalf_tk.ui.theme import Tone


class Mark(NamedTuple):
    """A chip along the bottom of a card. Far out, a card shows only a dot for its first urgent one."""

    text: str
    icon: str = ""
    tone: Tone = "muted"
    action: Callable[[], object] | None = None


class Gesture:
    """A drag in progress. Coordinates are the world's."""

    def move(self, x: float, y: float, event: "tk.Event[tk.Misc]") -> None:
        """Called only once the pointer has really moved."""

    def release(self, x: float, y: float, *, moved: bool) -> None:
        """The button went up."""

    def cancel(self) -> None:
        """Escape was pressed, or the canvas changed under it."""


class Layer:
    """Something drawn with the cards that can take the mouse before they do. Coordinates are the world's.

    It keeps its own items on `canvas.surface`, and never deletes those of others.
    """

    def draw(self) -> None:
        """Called after every frame's cards. Draw only what is in view."""

    def press(self, x: float, y: float, event: "tk.Event[tk.Misc]") -> Gesture | None:
        return None

    def hover(self, x: float, y: float, card: str | None) -> str | None:
        """May return the cursor to show. When the pointer leaves, the coordinates are infinite."""
        return None

    def context_menu(self, x: float, y: float, event: "tk.Event[tk.Misc]") -> bool:
        """Whether it has shown one."""
        return False
