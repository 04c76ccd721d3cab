"""Named delays on someone else's clock: the window's event loop, or a test's."""

from collections.abc import Callable, Hashable

# Calls back after so many seconds, and returns the function that cancels that.
Schedule = Callable[[float, Callable[[], object]], Callable[[], object]]


class Timers:
    def __init__(self, schedule: Schedule) -> None:
        self._schedule = schedule
        self._running: dict[Hashable, Callable[[], object]] = {}

    def __contains__(self, name: Hashable) -> bool:
        return name in self._running

    def start(self, name: Hashable, seconds: float, action: Callable[[], object]) -> None:
        """Takes the place of a running timer of the same name."""

        def run() -> None:
            del self._running[name]
            action()

        self.cancel(name)
        self._running[name] = self._schedule(seconds, run)

    def cancel(self, *names: Hashable) -> None:
        for name in names:
            if cancel := self._running.pop(name, None):
                cancel()

    def cancel_all(self) -> None:
        self.cancel(*self._running)
