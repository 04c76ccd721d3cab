"""Files dropped on the window from a file manager. Without the tkdnd library, nothing accepts them."""

import tkinter as tk
from collections.abc import Callable
from pathlib import Path

# The files, and where on the screen they were dropped.
DropHandler = Callable[[list[Path], int, int], object]


class Drops:
    def __init__(self, root: tk.Tk) -> None:
        self._root = root
        self._is_available: bool | None = None

    def accept(self, widget: tk.Misc, handle: DropHandler) -> None:
        if not self._load():
            return

        def on_drop(names: str, x: str, y: str) -> str:
            files = [Path(name) for name in self._root.tk.splitlist(names)]
            # After the drag has ended, so that the file manager is not kept waiting.
            self._root.after_idle(handle, files, int(x), int(y))
            return "copy"

        self._root.tk.call("tkdnd::drop_target", "register", widget, "DND_Files")
        self._root.tk.call("bind", widget, "<<Drop>>", f"{widget.register(on_drop)} %D %X %Y")

    def _load(self) -> bool:
        if self._is_available is None:
            try:
                from tkinterdnd2 import TkinterDnD

                self._is_available = bool(TkinterDnD._require(self._root))
            except (ImportError, RuntimeError, tk.TclError):
                self._is_available = False
        return self._is_available
