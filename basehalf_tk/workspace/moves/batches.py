"""Changing many files at once."""

import os
from collections.abc import Callable, Iterable
from typing import TypeVar

from basehalf_tk.system.errors import Refusal, reason_of

T = TypeVar("T")
R = TypeVar("R")
# Each write mostly waits for the disk.
_WRITERS = 8


def for_each(work: Callable[[T], R | None], jobs: Iterable[T], failures: list[str]) -> list[R]:
    """The results that are not None. A file that cannot be changed adds to `failures`, and stops no other."""

    def attempt(job: T) -> R | None:
        try:
            return work(job)
        except Refusal as refusal:
            failures.append(refusal.message)
        except OSError as error:
            name = os.path.basename(error.filename or "A file")
            failures.append(f"{name} could not be changed: {reason_of(error)}.")
        return None

    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(_WRITERS) as pool:
        return [result for result in pool.map(attempt, jobs) if result is not None]
