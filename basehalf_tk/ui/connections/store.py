"""The window's picture of every description and connection."""

import gc
import json
from collections.abc import Callable, Iterable

from basehalf_tk.system.signals import Signal
from basehalf_tk.ui.app import App
from basehalf_tk.ui.tasks import Later
from basehalf_tk.workspace.connections.graph import Graph, Node, nodes_in
from basehalf_tk.workspace.paths import after_moves
from basehalf_tk.workspace.root import Workspace

_MANY_NODES = 5_000


def read_nodes(workspace: Workspace, paths: Iterable[str]) -> list[Node]:
    """These items as the disk has them now. Safe in any thread."""
    from basehalf_tk.workspace.connections.facts import index_of

    wanted = list(paths)
    found = {node.path: node for node in nodes_in(workspace, index_of(workspace, wanted))}
    return [found.get(path) or Node(path) for path in wanted]


class Store:
    def __init__(self, app: App) -> None:
        self.graph = Graph()
        # The items at either end of what changed, or None for all.
        self.changed: Signal[[set[str] | None]] = Signal()
        # Items that were read here and now, which any slower reading must not overwrite.
        self.fresh: set[str] = set()
        self._app = app
        self._moves: list[dict[str, str]] = []
        self._next_piece = Later(app.root, 3, self._take_piece)
        self._unseen: set[str] = set()
        self._pieces: list[bytes] = []
        self._when_whole: Callable[[], object] = lambda: None
        app.moved.connect(self._on_moved)

    def reread(self, paths: Iterable[str]) -> None:
        """At once, after an edit made in the window."""
        nodes = read_nodes(self._app.workspace, paths)
        self.fresh.update(node.path for node in nodes)
        self._put(nodes)

    def update(self, nodes: Iterable[Node]) -> None:
        self._put(node for node in nodes if node.path not in self.fresh)

    def replace(self, pieces: list[bytes], then: Callable[[], object]) -> None:
        """Takes in a whole survey, a piece at a time so that the canvas keeps drawing."""
        self._unseen, self._pieces, self._when_whole = set(self.graph.nodes), pieces, then
        self._take_piece()

    def tracker(self) -> Callable[[str], str]:
        """A function that says where a path of this moment is by then, for undo."""
        start = len(self._moves)

        def where(path: str) -> str:
            for moves in self._moves[start:]:
                path = after_moves(path, moves)
            return path

        return where

    def _put(self, nodes: Iterable[Node]) -> None:
        touched: set[str] = set()
        for node in nodes:
            if node != (old := self.graph.node(node.path)):
                touched.update((node.path,), (entry.path for entry in (*old.entries, *node.entries)))
                self.graph.put(node)
        if touched:
            self.changed.emit(touched)

    def _take_piece(self) -> None:
        for node in map(Node.from_json, json.loads(self._pieces.pop()) if self._pieces else ()):
            self._unseen.discard(node.path)
            if node.path not in self.fresh and node != self.graph.nodes.get(node.path):
                self.graph.put(node)
        if self._pieces:
            if len(self.graph.nodes) > _MANY_NODES:
                # A full collection over so many would stop the canvas for several frames.
                gc.freeze()
            self._next_piece.ensure()
            return
        for path in self._unseen - self.fresh:
            self.graph.put(Node(path))
        self._unseen = set()
        try:
            self.changed.emit(None)
        finally:
            self._when_whole()

    def _on_moved(self, moves: dict[str, str]) -> None:
        """Lines and descriptions follow at once, ahead of the repair."""
        self._moves.append(moves)
        concerned = {holder for old in moves for holder in (old, *self.graph.downstream(old))}
        self.graph.follow(moves, concerned)
        self.fresh.update(concerned, moves.values())
        self.changed.emit(None)
