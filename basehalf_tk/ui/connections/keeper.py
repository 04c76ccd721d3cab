"""Keeps up with the disk: follows moves, has them repaired, and refreshes the store.

Changes pile up as a backlog, and one round at a time works it off in a thread. Whatever is heavy goes
to a worker process of our own, so that indexing a large workspace never holds up a thumbnail.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from basehalf_tk.system.errors import Refusal
from basehalf_tk.ui.app import App
from basehalf_tk.ui.connections.returning import Returning
from basehalf_tk.ui.connections.store import Store, read_nodes
from basehalf_tk.ui.tasks import Later
from basehalf_tk.workspace.changes import Change
from basehalf_tk.workspace.connections.graph import Node
from basehalf_tk.workspace.moves.composing import then
from basehalf_tk.workspace.paths import is_item_path, is_within, name_of, parent_of, suffix_of

if TYPE_CHECKING:
    from basehalf_tk.system.worker import Worker
    from basehalf_tk.ui.connections.reporting import Reporter

_MIRROR = ".bh/mirror"
# Up to this many files are read in the round's own thread.
_FEW, _SMALL_WORKSPACE = 40, 300
_TIME_LIMIT = 1800
_GIT_RETRY_MS = 700


@dataclass
class _Backlog:
    own_moves: dict[str, str] = field(default_factory=dict)
    trashed: list[str] = field(default_factory=list)
    watched: dict[str, str] = field(default_factory=dict)
    # Paths to compare with the snapshot, and whether any has come or gone.
    touched: set[str] = field(default_factory=set)
    is_reshaped: bool = False
    deleted: set[str] = field(default_factory=set)
    # Items to read again, and whether to read all.
    stale: set[str] = field(default_factory=set)
    needs_survey: bool = False
    # Whether there may be any number of files to read, and whether they changed while nobody watched.
    is_bulk: bool = False
    is_catching_up: bool = False

    def __bool__(self) -> bool:
        return bool(self.own_moves or self.trashed or self.touched or self.stale or self.needs_survey)


@dataclass
class _Outcome:
    nodes: list[Node] = field(default_factory=list)
    survey: tuple[int, list[bytes]] | None = None
    has_moves: bool = False
    was_resumed: bool = False
    refusal: Refusal | None = None


class Keeper:
    def __init__(self, app: App, store: Store) -> None:
        self._app = app
        self._store = store
        self._returning = Returning(app)
        self._backlog = _Backlog(touched={""}, is_bulk=True, is_catching_up=True)
        # What git has made us put off.
        self._deferred = _Backlog()
        self._is_busy = True
        self._is_small = False
        self._complaints: set[str] = set()
        self._start = Later(app.root, 0, self._start_round)
        self._retry = Later(app.root, _GIT_RETRY_MS, self._retry_after_git)
        self._progress = Later(app.root, 800, lambda: app.status.set("index", "Checking connections…"))
        app.changes.connect(self._on_changes)
        app.operations.moved.connect(self._on_own_moves)
        app.canvas.folder_changed.connect(self._on_folder_changed)
        app.watching.connect(self._begin)
        self._entered = set(app.scope.entered)

    @property
    def is_idle(self) -> bool:
        return not (self._is_busy or self._backlog)

    def in_background(
        self,
        task: Callable[..., Any],
        *arguments: Any,
        done: Callable[[Any], object],
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        """Runs one of `moves.tasks`."""
        self._app.tasks.run(partial(self._runner(heavy=not self._is_small), task, *arguments), done, failed)

    def offer_links(self, *, unasked: bool = False) -> None:
        from basehalf_tk.workspace.moves import tasks

        self.in_background(
            tasks.broken_links, done=lambda rows: self._reporter.offer_links(rows, unasked=unasked)
        )

    @cached_property
    def _worker(self) -> "Worker":
        from basehalf_tk.system.worker import Worker

        worker = Worker(idle_seconds=15)
        self._app.closing.connect(worker.close)
        return worker

    @cached_property
    def _reporter(self) -> "Reporter":
        from basehalf_tk.ui.connections.reporting import Reporter

        return Reporter(self._app, self._store)

    def _begin(self) -> None:
        """Once the watcher runs, so that nothing falls between the first look and the first event."""
        # A survey comes first: the snapshot reads whole files, and the lines should not wait for that.
        self._run_round(_Backlog(needs_survey=True, is_bulk=True))

    def _on_folder_changed(self) -> None:
        if self._app.scope.entered != self._entered:
            self._backlog.needs_survey = self._backlog.is_bulk = True
            self._start.ensure()

    def _on_own_moves(self, moves: dict[str, str]) -> None:
        self._backlog.own_moves = then(self._backlog.own_moves, moves)
        self._start.ensure()

    def _on_changes(self, changes: list[Change]) -> None:
        backlog, graph = self._backlog, self._store.graph
        watched = {}
        for change in changes:
            paths = [change.path, change.old_path] if change.old_path else [change.path]
            if change.kind == "rescan" and change.ours:  # The window's own second look as it starts.
                continue
            for path in paths:
                if is_within(path, _MIRROR):
                    self._on_mirror_change(path[len(_MIRROR) + 1 :], change)
                elif not path or is_item_path(path):
                    backlog.touched.add(path)
                    backlog.stale.add(path)
                    if change.is_folder or name_of(path) == ".gitignore":
                        backlog.needs_survey = backlog.is_bulk = True
                    if name_of(path) == ".gitignore":
                        backlog.touched.add(parent_of(path))
                    # A new file that was put in place by a rename arrives as `modified`.
                    holders = graph.downstream(path)
                    backlog.stale.update(
                        holders if change.kind != "modified" else graph.troubled.intersection(holders)
                    )
                    backlog.is_reshaped |= change.kind != "modified"
            if change.kind == "deleted" and change.ours:
                backlog.trashed.append(change.path)
            elif change.kind == "deleted":
                backlog.deleted.add(change.path)
            elif change.kind == "moved" and not change.ours and all(map(is_item_path, paths)):
                watched[change.old_path] = change.path
        if watched:
            backlog.watched = then(backlog.watched, watched)
        self._start.ensure()

    def _on_mirror_change(self, path: str, change: Change) -> None:
        if change.is_folder or name_of(path) != "canvas.yaml":
            item = path if change.is_folder else parent_of(path)
            # A folder here may hold the mirrors of a whole folder of items.
            if change.is_folder and (not suffix_of(item) or self._app.workspace.file(item).is_dir()):
                self._backlog.needs_survey = True
            # It may be a draft that has come or gone.
            self._backlog.stale.update((item,), self._store.graph.downstream(item))

    def _retry_after_git(self) -> None:
        from basehalf_tk.workspace.git.repository import find_repository

        repository = find_repository(self._app.workspace.root)
        if repository and repository.busy_with():
            self._retry.ensure()
        else:
            self._backlog.touched |= self._deferred.touched
            self._start.ensure()

    def _start_round(self) -> None:
        if self._is_busy or not self._backlog:
            return
        batch, self._backlog = self._backlog, _Backlog()
        if batch.touched and self._deferred and self._retry.is_pending:
            # Git was still at work a moment ago.
            self._deferred.touched |= batch.touched
            self._deferred.watched = then(self._deferred.watched, batch.watched)
            batch.touched = set()
        elif batch.touched and self._deferred:
            batch.touched |= self._deferred.touched
            batch.watched = then(self._deferred.watched, batch.watched)
            batch.is_catching_up |= self._deferred.is_catching_up
            batch.is_reshaped = batch.is_bulk = batch.needs_survey = True
            self._deferred = _Backlog()
        self._run_round(batch)

    def _run_round(self, batch: _Backlog) -> None:
        self._is_busy, self._entered = True, set(self._app.scope.entered)
        self._store.fresh.clear()
        self._progress.restart()
        looks_at_all = batch.needs_survey or batch.is_reshaped or len(batch.stale) > _FEW
        run = self._runner(
            heavy=batch.is_bulk or len(batch.touched) > _FEW or (looks_at_all and not self._is_small)
        )
        work = partial(self._work, batch, run, sorted(self._entered))
        self._app.tasks.run(work, partial(self._on_worked, batch), self._on_failed)

    def _runner(self, *, heavy: bool) -> Callable[..., Any]:
        root = str(self._app.workspace.root)
        if not heavy:
            return lambda task, *arguments: task(root, *arguments)
        from basehalf_tk.system.worker import Priority

        worker = self._worker
        return lambda task, *arguments: worker.call(
            task, root, *arguments, priority=Priority.IDLE, seconds=_TIME_LIMIT
        )

    def _work(self, batch: _Backlog, run: Callable[..., Any], entered: list[str]) -> _Outcome:
        """In a thread."""
        from basehalf_tk.workspace.moves import tasks

        outcome = _Outcome()
        try:
            if batch.own_moves or batch.trashed:
                run(tasks.note_own, batch.own_moves, batch.trashed, entered)
                if batch.own_moves:
                    self._repair(batch, outcome, is_own=True)
            if batch.touched:
                noticed = run(
                    tasks.notice, sorted(batch.touched), batch.watched, entered, not batch.is_catching_up
                )
                moves, by_git, unseen, outcome.was_resumed = noticed
                outcome.has_moves |= bool(by_git or outcome.was_resumed)
                batch.needs_survey |= outcome.was_resumed
                batch.stale.update(by_git, by_git.values())
                self._app.tasks.post(partial(self._returning.follow, unseen))
                if moves:
                    self._repair(batch, outcome, is_own=False)
        except Refusal as refusal:
            outcome.refusal = refusal
        if batch.needs_survey or len(batch.stale) > _FEW:
            outcome.survey = run(tasks.survey, entered)
        else:
            outcome.nodes = read_nodes(self._app.workspace, batch.stale)
        return outcome

    def _repair(self, batch: _Backlog, outcome: _Outcome, *, is_own: bool) -> None:
        """Not in the worker, as it mostly waits for the disk, and undo needs what it did."""
        from basehalf_tk.workspace.moves.following import finish_repair

        outcome.has_moves = True
        if repair := finish_repair(self._app.workspace):
            batch.stale.update(repair.paths, repair.plan.moves.values())
            self._app.tasks.post(lambda: self._reporter.repaired(repair, is_own=is_own))

    def _on_worked(self, batch: _Backlog, outcome: _Outcome) -> None:
        finish = partial(self._finish, batch, outcome, len(self._store.graph.troubled))
        if outcome.survey:
            self._is_small = outcome.survey[0] <= _SMALL_WORKSPACE
            self._store.replace(outcome.survey[1], finish)
            return
        try:
            self._store.update(outcome.nodes)
        finally:
            finish()

    def _finish(self, batch: _Backlog, outcome: _Outcome, troubled_before: int) -> None:
        refusal, app = outcome.refusal, self._app
        self._is_busy = False
        self._backlog.stale |= self._store.fresh
        self._start.ensure()
        self._progress.cancel()
        if refusal and refusal.code == "git_busy":
            self._deferred = _Backlog(
                watched=batch.watched, touched=batch.touched, is_catching_up=batch.is_catching_up
            )
            self._retry.ensure()
        elif refusal and refusal.code not in self._complaints:
            self._complaints.add(refusal.code)
            app.notices.error(refusal)
        app.status.set("index", "Waiting for git" if self._deferred else "")
        if batch.touched and not self._backlog.touched:
            app.panes.close_missing(batch.deleted)
        if outcome.was_resumed:
            app.notices.show("Finished repairing connections after a move, which had been interrupted.")
        if batch.is_reshaped and not self._deferred and len(self._store.graph.troubled) > troubled_before:
            review = ("Review", partial(app.commands.run, "connection.problems"))
            text = "Something that was connected has been deleted, or moved in a way that was not repaired."
            app.notices.show(text, [review], tone="warning", key="broken")
        elif len(self._store.graph.troubled) < troubled_before:
            app.notices.dismiss("broken")
        if outcome.has_moves:
            self.offer_links(unasked=True)

    def _on_failed(self, error: Exception) -> None:
        expected = error if isinstance(error, Refusal) else None
        self._finish(_Backlog(), _Outcome(refusal=expected), len(self._store.graph.troubled))
        if not expected:
            raise error
