"""Getting work off the main thread, and results back onto it. Only the main thread touches Tk."""

import os
import sys
import threading
import tkinter as tk
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from basehalf_tk.ui.finalising import finalise_put_off

T = TypeVar("T")
_WINDOWS_POLL_MS = 25


class Tasks:
    def __init__(self, root: tk.Tk) -> None:
        self._root = root
        self._calls: deque[Callable[[], object]] = deque()
        self._lock = threading.Lock()
        self._closed = False
        if sys.platform == "win32":
            # Tk cannot wait on a pipe there.
            self._poll()
        else:
            self._reader, self.wake_descriptor = os.pipe()
            os.set_blocking(self._reader, False)
            os.set_blocking(self.wake_descriptor, False)
            root.tk.createfilehandler(self._reader, tk.READABLE, self._on_wake)

    def post(self, call: Callable[[], object]) -> None:
        """Has the main thread make the call soon. Safe from any thread."""
        with self._lock:
            if self._closed:
                return
            self._calls.append(call)
            if sys.platform != "win32":
                with suppress(BlockingIOError):
                    os.write(self.wake_descriptor, b".")

    def run(
        self,
        work: Callable[[], T],
        done: Callable[[T], object] | None = None,
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        """Does `work`, which should mostly wait, in a thread. Without `failed`, an error becomes a notice."""

        def in_thread() -> None:
            try:
                result = work()
            except Exception as error:
                self.post(partial(failed or self._report, error))
            else:
                if done:
                    self.post(partial(done, result))

        threading.Thread(target=in_thread, daemon=True).start()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._calls.clear()
        if sys.platform != "win32":
            self._root.tk.deletefilehandler(self._reader)
            os.close(self._reader)
            os.close(self.wake_descriptor)

    def _on_wake(self, _descriptor: object, _mask: int) -> None:
        with suppress(BlockingIOError):
            os.read(self._reader, 1 << 16)
        self._drain()

    def _poll(self) -> None:
        self._root.after(_WINDOWS_POLL_MS, self._poll)
        self._drain()

    def _drain(self) -> None:
        finalise_put_off()
        for _ in range(len(self._calls)):
            try:
                if self._calls:
                    self._calls.popleft()()
            except Exception as error:
                self._report(error)

    def _report(self, error: Exception) -> None:
        self._root.report_callback_exception(type(error), error, error.__traceback__)


class Later:
    """A call that is made once, after a rest. It ends with its widget."""

    def __init__(self, widget: tk.Misc, milliseconds: int, call: Callable[[], object]) -> None:
        self._root = widget.winfo_toplevel()
        self._widget = widget
        self._milliseconds = milliseconds
        self._call = call
        self._timer: str | None = None

    @property
    def is_pending(self) -> bool:
        return self._timer is not None

    def restart(self) -> None:
        """Starts the wait afresh."""
        self.cancel()
        self.ensure()

    def ensure(self) -> None:
        """Starts the wait unless it is running. No milliseconds means when idle."""
        if self._timer is None:
            self._timer = self._root.after(self._milliseconds or "idle", self._fire)

    def cancel(self) -> None:
        if self._timer is not None:
            self._root.after_cancel(self._timer)
            self._timer = None

    def flush(self) -> None:
        """Makes the call now if it is waiting."""
        if self._timer is not None:
            self.cancel()
            self._call()

    def _fire(self) -> None:
        self._timer = None
        if self._widget.winfo_exists():
            self._call()


def while_alive(widget: tk.Misc, disconnect: Callable[[], object]) -> None:
    """Ends a subscription with the widget: `while_alive(self, app.changes.connect(self._on_changes))`."""
    name = str(widget)
    widget.bind("<Destroy>", lambda event: disconnect() if str(event.widget) == name else None, add=True)
