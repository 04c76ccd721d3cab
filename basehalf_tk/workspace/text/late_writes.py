"""Writes that reach a file after a save has replaced it, from a program that had it open already."""

from collections.abc import Callable

from basehalf_tk.workspace.text.saving import Replaced
from basehalf_tk.workspace.text.timers import Timers

_WAITS = (0.03, 0.3, 1.5)


class LateWrites:
    def __init__(self, timers: Timers, take_in: Callable[[bytes, bytes], None]) -> None:
        """`take_in` gets the replaced file's bytes as they were and as they have become."""
        self._timers = timers
        self._take_in = take_in
        self._watched: list[Replaced] = []

    def watch(self, old: Replaced) -> None:
        self._watched.append(old)
        self._look_later(old, _WAITS)

    def finish(self) -> None:
        while self._watched:
            self._look(self._watched[0], ())

    def _look_later(self, old: Replaced, waits: tuple[float, ...]) -> None:
        self._timers.start(old, waits[0], lambda: self._look(old, waits[1:]))

    def _look(self, old: Replaced, waits: tuple[float, ...]) -> None:
        before, late = old.content, old.read_again()
        if waits:
            self._look_later(old, waits)
        else:
            self._timers.cancel(old)
            self._watched.remove(old)
            old.close()
        is_half_written = not late or (bool(waits) and before.startswith(late))
        if late != before and not is_half_written:
            old.content = late
            self._take_in(before, late)
