"""Making two files trade names in one step, which Linux can do on most local file systems."""

import errno
import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path

_FROM_WORKING_FOLDER, _EXCHANGE = -100, 2


def swap(first: Path, second: Path) -> bool:
    """False if it cannot be done here, and nothing has changed. Raises if either file is gone.

    Watchers hear of `first` leaving before they hear of `second` taking its name.
    """
    if not (rename := _renameat2()):
        return False
    import ctypes

    if rename(_FROM_WORKING_FOLDER, bytes(first), _FROM_WORKING_FOLDER, bytes(second), _EXCHANGE) == 0:
        return True
    if ctypes.get_errno() == errno.ENOENT:
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(first))
    return False


@cache
def _renameat2() -> Callable[[int, bytes, int, bytes, int], int] | None:
    if sys.platform != "linux":
        return None
    import ctypes

    return getattr(ctypes.CDLL(None, use_errno=True), "renameat2", None)
