"""What the `text` and `page` commands share. They write nothing of their own, so they work in a sandbox."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import NamedTuple

from basehalf_tk.documents import tasks
from basehalf_tk.documents.content import Facts, Handle
from basehalf_tk.documents.opening import stamp_of
from basehalf_tk.system.errors import Refusal
from basehalf_tk.system.wording import counted
from basehalf_tk.system.worker import Worker
from basehalf_tk.workspace.items import kind_of_file
from basehalf_tk.workspace.root import find_workspace


class Document(NamedTuple):
    worker: Worker
    handle: Handle
    facts: Facts

    def check_page(self, page: int) -> None:
        if not 1 <= page <= self.facts.length:
            name, length = os.path.basename(self.handle.file), self.facts.length
            message = f"{name} has {counted(length, 'page')}, so there is no page {page}."
            raise Refusal("out_of_range", message, f"Count pages in the file, from 1 to {length}.")


def add_document_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("document", metavar="DOCUMENT")
    parser.add_argument(
        "--password-stdin", action="store_true", help="read a PDF's password from standard input"
    )


@contextmanager
def open_document(arguments: Namespace) -> Iterator[Document]:
    file = os.path.abspath(arguments.document)
    stamp = stamp_of(file)
    if kind_of_file(file) not in ("pdf", "book"):
        message = f"{arguments.document} is neither a .pdf nor an .epub file."
        raise Refusal("not_a_document", message, "Read other files directly.")
    password = sys.stdin.readline().rstrip("\r\n") if arguments.password_stdin else ""
    handle = Handle(file, stamp, password)
    with closing(Worker()) as worker:
        yield Document(worker, handle, Facts.received(worker.call(tasks.read_facts, handle)))


def printed_path(file: str) -> str:
    """Workspace-relative for an item of a workspace, and absolute for anything else."""
    with suppress(Refusal):
        if workspace := find_workspace(file):
            return workspace.path_of(file)
    return os.path.abspath(file)
