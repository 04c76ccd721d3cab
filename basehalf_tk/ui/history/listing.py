"""The list of everything that changed, newest first."""

import os
import time
from functools import partial
from typing import TYPE_CHECKING

from basehalf_tk.selection.record import title_of
from basehalf_tk.system.errors import Refusal
from basehalf_tk.ui.widgets.rows import Row
from basehalf_tk.workspace.fuzzy import fold
from basehalf_tk.workspace.history.ledger import FOLDER_STAMP
from basehalf_tk.workspace.items import kind_of_file
from basehalf_tk.workspace.paths import is_within, name_of, parent_of

if TYPE_CHECKING:
    from basehalf_tk.ui.history.tracker import Tracker

_VERBS = {"created": "New", "changed": "Changed", "deleted": "Deleted"}


def when(at: float) -> str:
    then = time.localtime(at)
    clock = time.strftime("%H:%M", then)
    return (
        clock if then[:3] == time.localtime()[:3] else f"{then.tm_mday} {time.strftime('%b', then)}, {clock}"
    )


def show_list(tracker: "Tracker", folder: str) -> None:
    app, history = tracker.app, tracker.history
    changes = [(path, change) for path, change in history.pending.items() if is_within(path, folder)]
    changes.sort(key=lambda entry: (-entry[1].at, entry[0]))
    rows: list[tuple[str, Row]] = []
    for path, change in changes:
        is_gone = change.kind == "deleted"
        is_folder = history.ledger.records[path].stamp == FOLDER_STAMP
        row = Row(
            name_of(path) if is_folder else title_of(path),
            partial(_offer_to_restore, tracker, path) if is_gone else partial(app.panes.open, path),
            "trash" if is_gone else "folder" if is_folder else kind_of_file(path),
            parent_of(path),
            f"{_VERBS[change.kind]} · {when(change.at)}",
            "muted" if change.is_seen else "text",
        )
        rows.append((fold(path), row))

    def source(query: str) -> list[Row]:
        words = fold(query).split()
        found = [row for text, row in rows if all(word in text for word in words)]
        keep_all = Row(
            "Keep All", partial(tracker.keep, [path for path, _ in changes]), "check", tone="accent"
        )
        return [*found, keep_all] if found and not words else found

    empty = "Nothing matches." if rows else "Nothing has changed from outside since you last looked."
    hint = f"What changed in {name_of(folder)}" if folder else "What changed"
    app.picker.open(hint, source, lambda row: row.value(), empty=empty)
    history.mark_seen(path for path, change in changes if change.kind == "deleted")
    tracker.publish()


def restore(tracker: "Tracker", path: str) -> None:
    """Makes a file of the earlier version: the one that was deleted, or else a copy beside it."""
    app, earlier = tracker.app, tracker.history.versions_of(path)[0]
    if earlier is None:
        raise Refusal("not_kept", f"The earlier version of {path} is no longer kept.")
    name = name_of(path)
    if os.path.lexists(app.workspace.file(path)):
        stem, suffix = os.path.splitext(name)
        name = f"{stem} (earlier){suffix}"
    app.workspace.file(parent_of(path)).mkdir(parents=True, exist_ok=True)
    with app.undo.group("Restore"):
        made = app.operations.create_file(
            parent_of(path), name, earlier, None if name != name_of(path) else app.layouts.place(path)
        )
    tracker.history.adopt(made)
    while (path := parent_of(path)) and path not in tracker.history.ledger.records:
        tracker.history.adopt(path)
    app.panes.open(made)


def _offer_to_restore(tracker: "Tracker", path: str) -> None:
    offers = [("Restore", partial(restore, tracker, path)), ("Let It Go", partial(tracker.keep, [path]))]
    tracker.app.notices.show(f"{path} was deleted from outside. Its text was kept.", offers, key="changes")
