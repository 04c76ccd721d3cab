"""Things remembered for comfort, such as a window's size. Losing them is never an error."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from basehalf_tk.system.files import read_regular, write_private

T = TypeVar("T")


class State:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._values: dict[str, Any] = {}
        self._dirty = False
        with suppress(OSError, ValueError):
            if isinstance(values := json.loads(read_regular(path, 16 << 20)), dict):
                self._values = values

    def get(self, key: str, default: T) -> T:
        """The stored value if it has the default's type."""
        value = self._values.get(key)
        return value if isinstance(value, type(default)) else default

    def set(self, key: str, value: object) -> None:
        """Takes anything that JSON can hold; None forgets the key."""
        if self._values.get(key) != value:
            self._values[key] = value
            if value is None:
                del self._values[key]
            self._dirty = True

    def save(self) -> None:
        if self._dirty:
            with suppress(OSError):
                write_private(self._path, json.dumps(self._values).encode(), durable=False)
                self._dirty = False
