"""Have the window point the user at a card, some lines or a page."""

import os
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from basehalf_tk.cli.report import Report
from basehalf_tk.selection.matching import copy_in_worktree, match_window
from basehalf_tk.system.errors import Refusal, reason_of
from basehalf_tk.workspace import requests, windows
from basehalf_tk.workspace.connections.entries import Finder
from basehalf_tk.workspace.items import Item, is_hidden, item_at
from basehalf_tk.workspace.root import Workspace, find_workspace
from basehalf_tk.workspace.spot import Spot


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH")
    place = parser.add_mutually_exclusive_group()
    place.add_argument("--lines", type=_lines, metavar="A-B", help="of a text file, from 1, both included")
    place.add_argument("--page", type=int, metavar="N", help="of a PDF, counted in the file from 1")


def run(arguments: Namespace) -> Report:
    workspace, path = _locate(arguments.path)
    item = item_at(workspace, Finder(workspace).look_up(path).path or path)
    if item is None or any(map(is_hidden, path.split("/"))):
        message = f"The window on {workspace.root} has no card for {path}."
        raise Refusal("file_missing", message, "Check the path, which is relative to the working folder.")
    lines = arguments.lines and _checked_lines(workspace, item, arguments.lines)
    if arguments.page is not None:
        _check_page(workspace, item, arguments.page)
    request = requests.Request("show", item.path, Spot(lines=lines, page=arguments.page))
    try:
        is_taken = requests.send(workspace, request, requests.LIFETIME)
    except OSError as error:
        message = f"The request cannot be written to {workspace.root / '.bh/cache'}: {reason_of(error)}."
        recovery = "Run this with permission to write there, or give the user the place in words."
        raise Refusal("cannot_reach_window", message, recovery) from None
    if not is_taken:
        raise Refusal(
            "no_answer", f"The window on {workspace.root} did not answer.", "Try again in a moment."
        )
    data = {"workspace": str(workspace.root), "path": item.path or "."}
    place = {"lines": lines} if lines else {"page": arguments.page} if arguments.page else {}
    return Report(data | place, f"The window points the user at {item.path or workspace.name}.")


def _lines(text: str) -> tuple[int, int]:
    if found := re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", text):
        first, last = int(found[1]), int(found[2] or found[1])
        if 1 <= first <= last:
            return first, last
    raise ArgumentTypeError(f"{text!r} is not a line or a range of lines, such as 8 or 8-12")


def _locate(argument: str) -> tuple[Workspace, str]:
    """The window that has the file, or else the one whose files the agent has a worktree of."""
    holder = find_workspace(argument)
    if holder and windows.is_open(holder.root):
        return holder, holder.path_of(argument)
    cwd = Path.cwd()
    try:
        root = match_window(cwd, None, os.environ.get("BASEHALF_WORKSPACE"))[0]
        path = Workspace(copy_in_worktree(root, cwd) or root).path_of(argument)
    except Refusal as refusal:
        if refusal.code == "ambiguous_workspace" or (refusal.code == "outside_workspace" and not holder):
            raise
        folder = holder.root if holder else cwd
        message = f"No BaseHalf window is open on {folder}."
        raise Refusal("not_running", message, f"Open {folder} in BaseHalf Tk.") from None
    return Workspace(root), path


def _checked_lines(workspace: Workspace, item: Item, lines: tuple[int, int]) -> tuple[int, int]:
    from basehalf_tk.workspace.text.content import Content
    from basehalf_tk.workspace.text.document import read_text

    if item.kind not in ("note", "file"):
        recovery = "Use --page." if item.kind == "pdf" else "Leave out --lines."
        raise Refusal("not_text", f"{item.path or '.'} is not a text file, so it has no lines.", recovery)
    found = Content.of(read_text(workspace.file(item.path))[1].text).lines
    count = max(1, len(found) - (not found[-1]))
    if lines[0] > count:
        message = f"{item.path} ends at line {count}, so there is no line {lines[0]}."
        raise Refusal("out_of_range", message, "Read the file again, and count its lines from 1.")
    return lines[0], min(lines[1], count)


def _check_page(workspace: Workspace, item: Item, page: int) -> None:
    from basehalf_tk.cli.document import open_document

    if item.kind != "pdf":
        raise Refusal(
            "not_a_pdf", f"{item.path or '.'} is not a PDF, so it has no pages.", "Leave out --page."
        )
    if not 0 < page < 1 << 30:
        raise Refusal("out_of_range", f"There is no page {page}.", "Count pages in the file, from 1.")
    try:
        with open_document(Namespace(document=workspace.file(item.path), password_stdin=False)) as document:
            document.check_page(page)
    except Refusal as refusal:
        # The window may have the password, and says itself why a file cannot be read.
        if refusal.code == "out_of_range":
            raise
