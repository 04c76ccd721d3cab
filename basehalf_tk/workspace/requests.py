"""How another process asks the window to reveal something: a short-lived file that the window acknowledges.

Anything can write under `.bh/`, so a request can do no more than name a place in the workspace.
"""

import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from basehalf_tk.system.files import discard
from basehalf_tk.workspace.paths import is_item_path
from basehalf_tk.workspace.root import Workspace
from basehalf_tk.workspace.spot import Spot

FOLDER = "cache/requests"
LIFETIME = 5.0


class Request(NamedTuple):
    """`open` comes from a second start and raises the window; `show` only points."""

    action: Literal["open", "show"]
    path: str
    spot: Spot = Spot()


def send(workspace: Workspace, request: Request, wait: float) -> bool:
    """Whether the window took the request within `wait` seconds."""
    name = f"{FOLDER}/{os.urandom(8).hex()}"
    content = {"action": request.action, "path": request.path, "sent": time.time()}
    place = {"lines": request.spot.lines, "page": request.spot.page}
    workspace.write_own(f"{name}.json", json.dumps(content | place).encode())
    acknowledgement = workspace.own_file(f"{name}.taken")
    deadline = time.monotonic() + wait
    try:
        while not acknowledgement.exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        # Withdrawn before the last look, so that a request is never both taken and reported as not.
        discard(workspace.own_file(f"{name}.json"))
        return acknowledgement.exists()
    finally:
        discard(acknowledgement)


def take(workspace: Workspace) -> Iterator[Request]:
    """Acknowledges and yields the requests that are waiting, and clears away old ones."""
    try:
        files = sorted(workspace.own_file(FOLDER).iterdir())
    except OSError:
        return
    for file in files:
        request = _read(workspace, file.name) if file.suffix == ".json" else None
        with suppress(OSError):
            if request:
                file.rename(file.with_suffix(".taken"))
            elif file.suffix == ".json" or time.time() - file.lstat().st_mtime > 2 * LIFETIME:
                file.unlink()
        if request and not file.exists():
            yield request


def _read(workspace: Workspace, name: str) -> Request | None:
    try:
        content = json.loads(workspace.read_own(f"{FOLDER}/{name}", 1 << 14) or b"")
        action, path, lines, page = (content.get(key) for key in ("action", "path", "lines", "page"))
        is_fresh = abs(time.time() - content["sent"]) <= LIFETIME
        first, last = lines or (1, 1)
        numbers = (first, last, 1 if page is None else page)
    except (OSError, ValueError, TypeError, KeyError, AttributeError, RecursionError, OverflowError):
        return None
    if not (is_fresh and action in ("open", "show") and (path == "" or is_item_path(path))):
        return None
    if not all(type(number) is int and 0 < number < 1 << 30 for number in numbers):
        return None
    return Request(action, path, Spot(lines=(first, last) if lines else None, page=page))
