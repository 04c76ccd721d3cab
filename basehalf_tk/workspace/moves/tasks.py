"""The slow steps of keeping up with a workspace, in the form that the worker process runs.

Each takes the root first, and gives JSON. What they write is journalled, so a kill is harmless.
The modules behind them are imported late, because a window that only hands them over has no use for them.
"""

import json
from itertools import islice
from pathlib import Path
from typing import Any

from basehalf_tk.system.serving import task
from basehalf_tk.workspace.root import Workspace

# As many as the window can take in between two frames.
NODES_PER_PIECE = 400


@task
def survey(root: str, entered: list[str]) -> tuple[int, list[bytes]]:
    """How many items there are, and every node, in pieces of JSON."""
    from basehalf_tk.workspace.connections.graph import nodes_in
    from basehalf_tk.workspace.connections.index import build_index

    workspace = Workspace(Path(root))
    index = build_index(workspace, entered)
    nodes, pieces = nodes_in(workspace, index), []
    while piece := list(islice(nodes, NODES_PER_PIECE)):
        pieces.append(json.dumps(piece).encode())
    return len(index.paths), pieces


@task
def notice(root: str, touched: list[str], watched: dict[str, str], entered: list[str], live: bool) -> Any:
    """What `notice_moves` gives, then whether an interrupted repair was finished first."""
    from basehalf_tk.workspace.moves import following

    workspace = Workspace(Path(root))
    finished = None if live else following.resume_repair(workspace)
    return *following.notice_moves(workspace, touched, watched, entered, live), bool(
        finished and finished.changed
    )


@task
def note_own(root: str, moves: dict[str, str], removed: list[str], entered: list[str]) -> None:
    from basehalf_tk.workspace.moves import following

    following.note_own_removals(Workspace(Path(root)), removed)
    if moves:
        following.note_own_moves(Workspace(Path(root)), moves, entered)


@task
def broken_links(root: str) -> Any:
    from basehalf_tk.workspace.moves import following

    return following.broken_links(Workspace(Path(root)))


@task
def suggestions(root: str, entered: list[str]) -> list[tuple[str, str | None, str]]:
    """For each problem that has one: its path, its entry, and the suggestion."""
    from basehalf_tk.workspace.connections.index import build_index
    from basehalf_tk.workspace.connections.problems import problems_in

    workspace = Workspace(Path(root))
    found = problems_in(workspace, build_index(workspace, entered))
    return [(problem.path, problem.entry, suggestion) for problem, suggestion in found if suggestion]
