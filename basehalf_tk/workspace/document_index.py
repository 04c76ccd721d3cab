"""The text of every PDF and book, kept in `.bh/cache/documents/` so that search need not parse them.

Everything here waits on the worker, so it belongs in a thread. An index is named after one version of one
file, and holds a line of JSON for each page or chapter.
"""

import json
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from basehalf_tk.documents import tasks
from basehalf_tk.documents.content import Facts, Handle, one_line, showable
from basehalf_tk.documents.opening import stamp_of
from basehalf_tk.system.errors import Refusal
from basehalf_tk.system.files import discard, read_regular
from basehalf_tk.system.folders import key_for
from basehalf_tk.system.worker import Priority, Worker, task
from basehalf_tk.workspace.paths import name_order
from basehalf_tk.workspace.root import MAX_OWN_FILE_BYTES, Workspace
from basehalf_tk.workspace.search import MOST_PER_FILE, Hit, excerpt_of, pattern_for
from basehalf_tk.workspace.spot import Spot

VERSION = 1
FOLDER = "cache/documents"
# A document is given up after this many pages that crash the worker or run out of time.
MAX_FAILURES = 3
_FILES_PER_JOB = 8
# These say nothing about the file, so it is tried again later.
_PASSING = ("cancelled", "changed", "file_missing")


@task
def search_indexes(files: list[str], query: str) -> list[list[Any]]:
    """For each index, the first match of each of its pages or chapters."""
    return [list(islice(_matches_in(Path(file), query), MOST_PER_FILE)) for file in files]


def _matches_in(file: Path, query: str) -> Iterator[list[Any]]:
    pattern, seen = pattern_for(query), set()
    with suppress(OSError, ValueError, TypeError, RecursionError):
        for line in read_regular(file, MAX_OWN_FILE_BYTES).splitlines():
            is_book, number, name, text = json.loads(line)
            if number not in seen and (found := pattern.search(text)):
                seen.add(number)
                excerpt, marked = excerpt_of(text, *found.span())
                yield [bool(is_book), int(number), one_line(str(name)), showable(excerpt), marked, found[0]]


class DocumentIndex:
    def __init__(self, workspace: Workspace, worker: Worker) -> None:
        self._workspace, self._worker = workspace, worker
        self._building = threading.Lock()

    def update(self, paths: list[str], progress: Callable[[int], object]) -> None:
        """Indexes what is new, and forgets what has gone. `progress` gets the number still to do."""
        names = self._names(paths)
        missing = [path for path in names if not self._has(names[path])]
        for done, path in enumerate(missing):
            progress(len(missing) - done)
            self._build(path, names[path])
        kept = {name.rpartition("/")[2] for name in self._names(paths).values()}
        with self._building, suppress(FileNotFoundError):
            for name in set(os.listdir(folder := self._workspace.own_file(FOLDER))) - kept:
                discard(folder / name)

    def search(self, paths: list[str], query: str, cancelled: threading.Event) -> Iterator[list[Hit]]:
        """First the documents that are indexed, then the others as each becomes so."""
        names = self._names(paths)
        missing = [path for path in names if not self._has(names[path])]
        ready = sorted(names.keys() - set(missing), key=name_order)
        batches = [ready[at : at + _FILES_PER_JOB] for at in range(0, len(ready), _FILES_PER_JOB)]
        for batch in (*batches, *([path] for path in missing)):
            if cancelled.is_set():
                return
            self._build(batch[0], names[batch[0]])
            files = [self._workspace.own_file(names[path]) for path in batch]
            found = self._worker.call(search_indexes, files, query, priority=Priority.NEXT)
            yield [
                _hit(path, *match) for path, matches in zip(batch, found, strict=True) for match in matches
            ]

    def _names(self, paths: list[str]) -> dict[str, str]:
        """Each document's index. The smallest come first, so that a long manual holds up nothing."""
        found = []
        for path in filter(self._workspace.really_holds, paths):
            with suppress(Refusal, OSError):
                version = f"{path}\n{stamp_of(self._workspace.file(path))}"
                found.append((self._workspace.file(path).stat().st_size, path, key_for(version)))
        return {path: f"{FOLDER}/{key}.v{VERSION}.jsonl" for _, path, key in sorted(found)}

    def _has(self, name: str) -> bool:
        return self._workspace.own_file(name).is_file()

    def _build(self, path: str, name: str) -> None:
        if self._has(name):
            return
        with self._building:
            if self._has(name):
                return
            content = bytearray()
            try:
                for line in self._lines(self._workspace.file(path)):
                    if len(content) + len(line) > MAX_OWN_FILE_BYTES:
                        break
                    content += line
            except Refusal as refusal:
                if refusal.code in _PASSING:
                    return
            # Empty for a file that is locked or damaged, so that it is not tried at every start.
            self._workspace.write_own(name, bytes(content))

    def _lines(self, file: Path) -> Iterator[bytes]:
        handle = Handle(str(file), stamp_of(file))
        facts = Facts.received(self._worker.call(tasks.read_facts, handle, priority=Priority.IDLE))
        section = failures = 0
        while section < facts.length:
            try:
                texts = self._worker.call(
                    tasks.read_texts, handle, section, facts.length, priority=Priority.IDLE
                )
            except Refusal as refusal:
                failures, texts = failures + 1, [""]
                if refusal.code in _PASSING or failures >= MAX_FAILURES:
                    raise
            for text in texts:
                number = facts.chapter_at(section) if facts.is_book else section + 1
                name = facts.name_of(section) if facts.is_book else f"page {number}"
                yield json.dumps([facts.is_book, number, name, text], ensure_ascii=False).encode() + b"\n"
                section += 1


def _hit(
    path: str, is_book: bool, number: int, name: str, excerpt: str, marked: list[int], words: str
) -> Hit:
    spot = Spot(chapter=number, match=words) if is_book else Spot(page=number, match=words)
    return Hit(path, excerpt, (marked[0], marked[1]), spot, name)
