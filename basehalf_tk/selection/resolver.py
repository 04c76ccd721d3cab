"""Tells an agent what "this" is, or why that cannot be known. It only reads files."""

import hashlib
import os
import time
from pathlib import Path
from typing import Any

from basehalf_tk.selection import RECORD
from basehalf_tk.selection.matching import copy_in_worktree, match_window
from basehalf_tk.system import yamlio
from basehalf_tk.system.errors import Refusal, reason_of
from basehalf_tk.workspace import windows
from basehalf_tk.workspace.paths import is_item_path
from basehalf_tk.workspace.root import Workspace

# How long the window gets to catch up with an edit, a rename or a `git clean`.
CATCH_UP_SECONDS = 1.0
_SELECT_AGAIN = "Select it again in the BaseHalf window."


def resolve(cwd: Path, flag: str | None = None, binding: str | None = None) -> dict[str, Any]:
    cwd = Path(os.path.realpath(cwd))
    deadline = time.monotonic() + CATCH_UP_SECONDS
    while True:
        root, matched_by = match_window(cwd, flag, binding)
        if reason := windows.why_unshared(root):
            raise reason
        try:
            record = _read_record(Workspace(root))
            _check_against_disk(root, record)
            break
        except Refusal as refusal:
            if refusal.code == "document_dirty" or time.monotonic() > deadline:
                raise
            time.sleep(0.025)
    own_root = copy_in_worktree(root, cwd)
    answer = {"workspace": str(root), "matched_by": matched_by} | (
        {"worktree": str(own_root)} if own_root else {}
    )
    return {**answer, "pointer": _pointer(record, root, own_root), "record": record}


def _paths(record: dict[str, Any]) -> Any:
    return record.get("paths") if record.get("selected") == "cards" else [record.get("path")]


def _read_record(workspace: Workspace) -> dict[str, Any]:
    try:
        content = workspace.read_own(RECORD)
        if content is None:
            raise Refusal("not_shared", "The window has not shared a selection.", _SELECT_AGAIN)
        record = yamlio.typed(yamlio.load(content))
        if not isinstance(record, dict) or record.get("selected") not in ("folder", "card", "cards", "text"):
            raise yamlio.YamlError("it does not say what is selected")
        paths = _paths(record)
        if not (
            isinstance(paths, list) and paths and all(path == "." or is_item_path(path) for path in paths)
        ):
            raise yamlio.YamlError("it does not name a path in the workspace")
    except (OSError, yamlio.YamlError) as error:
        message = f"The selection record cannot be read: {reason_of(error)}."
        raise Refusal("record_unreadable", message, _SELECT_AGAIN) from None
    return record


def _check_against_disk(root: Path, record: dict[str, Any]) -> None:
    if record.get("unsaved"):
        raise Refusal(
            "document_dirty",
            f"{_paths(record)[0]} has typing that could not be saved, so the file differs from the window.",
            "In the BaseHalf window, settle the notice on that note so that it is saved.",
        )
    for path in _paths(record):
        if not os.path.lexists(root / path) and not _is_draft(root, path):
            raise Refusal("file_missing", f"{path} was selected, but is no longer there.", _SELECT_AGAIN)
    if "sha256" in record and _digest(root / _paths(record)[0]) != record["sha256"]:
        message = f"{_paths(record)[0]} has changed since it was selected."
        raise Refusal("selection_outdated", message, _SELECT_AGAIN)


def _is_draft(root: Path, path: str) -> bool:
    # Imported late, as nearly every selection has a file.
    from basehalf_tk.workspace.items import is_draft

    return is_draft(Workspace(root), path)


def _digest(file: Path) -> str | None:
    if not os.path.isfile(file):
        return None
    try:
        with open(file, "rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()
    except OSError:
        return None


def _pointer(record: dict[str, Any], root: Path, own_root: Path | None) -> dict[str, Any]:
    kind = {"text": "selection"}.get(record["selected"], record["selected"])
    pointer: dict[str, Any] = {
        "kind": "cursor" if "cursor" in record else kind,
        "captured_at": record.get("at"),
    }
    documents = [_document(path, root, own_root) for path in _paths(record)]
    pointer |= {"documents": documents} if kind == "cards" else {"document": documents[0]}
    if any(document.get("differs") for document in documents):
        pointer["differs"] = True
    if cursor := record.get("cursor"):
        pointer["selections"] = [{"start": cursor, "end": cursor, "reversed": False}]
    elif "ranges" in record:
        pointer["selections"] = record["ranges"]
    places = ("cursor", "first_page", "last_page", "page", "chapter_number")
    return pointer | {key: record[key] for key in places if key in record}


def _document(path: str, root: Path, own_root: Path | None) -> dict[str, Any]:
    file = (own_root or root) / path
    document = {"path": str(file), "uri": file.as_uri(), "dirty": False}
    if own_root:
        if os.path.lexists(root / path) and not os.path.lexists(file):
            raise Refusal(
                "file_missing",
                f"{path} is selected, but this git worktree has no copy of it.",
                f"Copy {root / path} to {file}.",
            )
        if _digest(file) != _digest(root / path):
            document["differs"] = True
    return document
