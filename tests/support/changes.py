"""What Changed in the real window."""

from basehalf_tk.ui.history.tracker import Tracker
from support.machine import write_files


class Changes:
    def __init__(self, window):
        self.window = window
        self.app = window.app
        providers = self.app.canvas.mark_providers
        owners = window.until(
            lambda: [p.__self__ for p in providers if isinstance(getattr(p, "__self__", 0), Tracker)]
        )
        self.tracker = owners[0]
        window.until(lambda: "surveyed" in self.tracker.history.ledger.facts)
        self.settle()

    @property
    def pending(self):
        return {path: change.kind for path, change in self.tracker.history.pending.items()}

    @property
    def strip(self):
        return self.tracker.strips.get(self.app.panes.main)

    @property
    def status(self):
        return self.app.status.items["changes"].text

    def settle(self):
        self.window.until(lambda: not self.tracker.scanner.is_busy)

    def agent_writes(self, files):
        """Returns once the history has taken them in."""
        records = self.tracker.history.ledger.records
        before = {path: records.get(path) for path in files}
        write_files(self.app.workspace.root, files)
        self.window.until(lambda: all(records.get(path) != record for path, record in before.items()))
        self.settle()

    def catch_up(self):
        """The watcher reports in order, so all that came before a marker has been heard once that has."""
        self.agent_writes({"marker": ""})
        self.app.workspace.file("marker").unlink()
        self.window.until(lambda: "marker" not in self.pending)
        self.settle()

    def until_hunks(self, count):
        self.window.until(lambda: self.strip and self.strip.review and len(self.strip.review.hunks) == count)

    def press(self, label):
        self.window.until(lambda: self.strip and self.strip.buttons.get(label)).invoke()
        self.window.pump()

    def listed(self):
        self.window.run("changes.list")
        return [(row.title, row.trailing.partition(" ·")[0]) for row in self.app.picker.list.rows]
