"""Listens for `basehalf show`."""

import time
import tkinter as tk
from functools import cache
from typing import TYPE_CHECKING

from basehalf_tk.ui import keys
from basehalf_tk.workspace.spot import Spot

if TYPE_CHECKING:
    from basehalf_tk.ui.app import App
    from basehalf_tk.ui.pointing.pointer import Pointer

TYPING_SECONDS = 2


def install(app: "App") -> None:
    typed_at = -float("inf")

    @cache
    def pointer() -> "Pointer":
        from basehalf_tk.ui.pointing.pointer import Pointer

        return Pointer(app)

    def on_key(event: "tk.Event[tk.Misc]") -> None:
        nonlocal typed_at
        if event.char and not keys.held(event, keys.CONTROL) and isinstance(event.widget, tk.Text | tk.Entry):
            typed_at = time.monotonic()

    def on_pointed_at(path: str, spot: Spot) -> None:
        pointer().point(path, spot, is_typing=time.monotonic() - typed_at < TYPING_SECONDS)

    app.root.bind_all("<KeyPress>", on_key, add=True)
    app.pointed_at.connect(on_pointed_at)
