"""Long work on the main thread, done a few milliseconds at a time so that the window keeps drawing."""

import time
import tkinter as tk
from collections.abc import Callable, Iterator

from basehalf_tk.ui.tasks import Later

_SLICE_SECONDS = 0.006


def advance(steps: Iterator[None], seconds: float = _SLICE_SECONDS) -> bool:
    """Whether the work is done."""
    deadline = time.monotonic() + seconds
    return all(time.monotonic() < deadline for _ in steps)


def run_in_slices(widget: tk.Misc, one_slice: Callable[[], bool]) -> Later:
    """Calls `one_slice` now, and again between events until it returns True."""

    def go_on() -> None:
        if not one_slice():
            later.ensure()

    later = Later(widget, 1, go_on)
    go_on()
    return later
