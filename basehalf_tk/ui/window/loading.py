"""Loads Tk into an interpreter while another thread imports the window.

Each is about a quarter of a start. Tkinter keeps the GIL while Tk loads; a call through ctypes does not.
"""

import _tkinter
import sys
import threading
import tkinter as tk
from importlib import import_module


def load_tk(root: tk.Tk, meanwhile_import: str) -> None:
    """For a root made with `useTk=False`. Raises TclError as Tkinter would."""
    if sys.platform == "linux":
        import ctypes

        library = ctypes.CDLL(getattr(_tkinter, "__file__", None))
        # Some builds of Python link Tk in and hide its names.
        if hasattr(library, "Tk_Init") and hasattr(library, "Tcl_GetStringResult"):
            importer = threading.Thread(target=import_module, args=[meanwhile_import])
            importer.start()
            interpreter = ctypes.c_void_p(root.tk.interpaddr())
            has_failed = library.Tk_Init(interpreter)
            importer.join()
            if has_failed:
                library.Tcl_GetStringResult.restype = ctypes.c_char_p
                raise tk.TclError(library.Tcl_GetStringResult(interpreter).decode(errors="replace"))
    root.loadtk()
