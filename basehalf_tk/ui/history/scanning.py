"""Feeds the watcher's reports to the history, in slices, and waits for git to finish what it has begun."""

import math
from collections import deque
from collections.abc import Callable, Iterator

from basehalf_tk.system.wording import counted
from basehalf_tk.ui.app import App
from basehalf_tk.ui.slices import advance
from basehalf_tk.ui.tasks import Later
from basehalf_tk.workspace.changes import Change
from basehalf_tk.workspace.history.checkouts import Checkouts
from basehalf_tk.workspace.history.history import History
from basehalf_tk.workspace.history.survey import Survey
from basehalf_tk.workspace.paths import is_within


class Scanner:
    def __init__(self, app: App, history: History, publish: Callable[[], None]) -> None:
        self._app = app
        self._history = history
        self._publish = publish
        self._checkouts = Checkouts(history)
        # Reports come before the look at everything, which would take a changed file for one that was so.
        self._rounds: deque[Iterator[None]] = deque()
        self._everything: Iterator[None] | None = None
        self._settling: Iterator[None] | None = None
        # Our own writes come before both, but not while they go on: two threads at the disk slow each other.
        self._written: deque[tuple[str, bytes, bytes]] = deque()
        self._wait_for_writes = Later(app.root, 100, self._work)
        self._next_slice = Later(app.root, 1, self._work)
        self._wait_for_git = Later(app.root, 100, self._work)

    @property
    def is_busy(self) -> bool:
        return any(wait.is_pending for wait in (self._next_slice, self._wait_for_git, self._wait_for_writes))

    @property
    def has_reports(self) -> bool:
        return bool(self._rounds or self._written)

    def start(self) -> None:
        self._app.changes.connect(self._on_changes)
        self._everything = Survey(self._history, self._app.scope).everything()
        self._next_slice.ensure()

    def note_batch_write(self, path: str, before: bytes, after: bytes) -> None:
        self._written.append((path, before, after))
        self._wait_for_writes.restart()

    def take_in_writes(self) -> None:
        advance(self._note_writes(), math.inf)

    def finish(self) -> None:
        """What the user made just before quitting must not be news at the next start."""
        self.take_in_writes()
        for steps in self._rounds:
            advance(steps, 0.2)

    def _on_changes(self, changes: list[Change]) -> None:
        if changes := [change for change in changes if not is_within(change.path, ".bh")]:
            self._rounds.append(Survey(self._history, self._app.scope).changes(changes))
            self._next_slice.ensure()

    def _work(self) -> None:
        if self._wait_for_writes.is_pending:
            return
        if self.has_reports or self._everything:
            self._next_slice.ensure()
            self._settling = None
            self._look()
            self._history.ledger.flush()
        elif self._settling is None and self._history.pending and self._checkouts.is_under_way():
            self._wait_for_git.ensure()
        else:
            self._settle()

    def _look(self) -> None:
        if self._written:
            advance(self._note_writes())
        elif self._rounds:
            if advance(self._rounds[0]):
                self._rounds.popleft()
                if self._everything and not self._checkouts.is_under_way():
                    self._publish()
        elif self._everything and advance(self._everything):
            self._everything = None

    def _note_writes(self) -> Iterator[None]:
        while self._written:
            self._history.note_own_write(*self._written.popleft())
            yield

    def _settle(self) -> None:
        checkouts = self._checkouts
        self._settling = self._settling or checkouts.settle()
        if not advance(self._settling):
            self._next_slice.ensure()
            return
        self._settling = None
        if checkouts.has_news:
            checkouts.has_news = False
            did = (
                f"switched to {checkouts.switched_to}, which changed" if checkouts.switched_to else "updated"
            )
            self._app.notices.show(
                f"Git {did} {counted(checkouts.count, 'file')}.", tone="muted", key="checkout"
            )
        self._publish()
