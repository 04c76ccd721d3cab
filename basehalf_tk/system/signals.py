"""A list of listeners, so that models can announce changes without knowing who shows them."""

from collections.abc import Callable
from typing import Generic, ParamSpec

P = ParamSpec("P")


class Signal(Generic[P]):
    def __init__(self) -> None:
        self._listeners: list[Callable[P, object]] = []

    def connect(self, listener: Callable[P, object]) -> Callable[[], None]:
        """Adds a listener, and returns the function that removes it."""
        self._listeners.append(listener)

        def disconnect() -> None:
            if listener in self._listeners:
                self._listeners.remove(listener)

        return disconnect

    def emit(self, *args: P.args, **kwargs: P.kwargs) -> None:
        """Calls every listener. One that fails does not rob the others; its error is raised afterwards."""
        failure: Exception | None = None
        for listener in tuple(self._listeners):
            if listener in self._listeners:
                try:
                    listener(*args, **kwargs)
                except Exception as error:
                    failure = failure or error
        if failure:
            raise failure
