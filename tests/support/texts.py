"""Documents on a clock that the test moves."""

import itertools

from basehalf_tk.workspace.text.document import Document


class Clock:
    def __init__(self):
        self.now = 0.0
        self._due = {}
        self._numbers = itertools.count()

    def schedule(self, seconds, action):
        key = self.now + seconds, next(self._numbers)
        self._due[key] = action
        return lambda: self._due.pop(key, None)

    def advance(self, seconds=10):
        until = self.now + seconds
        while self._due and (key := min(self._due))[0] <= until:
            self.now = key[0]
            self._due.pop(key)()
        self.now = until

    @property
    def is_idle(self):
        return not self._due


def open_note(workspace, content, path="note.md"):
    workspace.file(path).write_bytes(content.encode() if isinstance(content, str) else content)
    clock = Clock()
    return Document(workspace, path, clock.schedule), clock


def type_at(document, point, text):
    for letter in text:
        point = document.buffer.replace(point, point, letter)
    return point


def random_range(chance, lines):
    """Two points in order, mostly close together."""
    first = chance.randrange(len(lines))
    last = min(len(lines) - 1, first + chance.choice([0, 0, 0, 1, 3]))
    return sorted((line, chance.randint(0, len(lines[line]))) for line in (first, last))
