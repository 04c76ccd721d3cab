"""Keep and Revert for a file that is open as a document."""

from collections.abc import Callable

from basehalf_tk.system.errors import Refusal
from basehalf_tk.workspace.history.history import History
from basehalf_tk.workspace.history.review import Review, able_to_hold, encoded
from basehalf_tk.workspace.history.versions import version_of
from basehalf_tk.workspace.text.content import Content
from basehalf_tk.workspace.text.decoding import Encoding
from basehalf_tk.workspace.text.diff import Hunk
from basehalf_tk.workspace.text.document import Document
from basehalf_tk.workspace.text.merge import merge


def review_of(history: History, document: Document) -> Review | None:
    """None if nothing is pending, or the versions that it takes are not kept."""
    earlier, theirs = history.versions_of(history.real_path(document.path))
    return None if earlier is None or theirs is None else Review.of(earlier, theirs, document.buffer.content)


def is_in_step(history: History, document: Document) -> bool:
    """False for the moment in which only one of them has taken in an outside write."""
    record = history.ledger.records.get(history.real_path(document.path))
    if record is None or document.sha256 is None or not record.version:
        return not document.trouble
    return document.sha256.startswith(record.version.partition("-")[0])


def keep_hunk(history: History, document: Document, review: Review, hunk: Hunk) -> None:
    path = _require_current(history, document, review)
    history.forget_reverts(path)
    history.set_earlier(path, review.keeping(hunk))


def revert(
    history: History, document: Document, review: Review, hunk: Hunk | None
) -> Callable[[Document], None]:
    """Reverts one change or all, as one step of the text's own undo.

    Returns what takes that back in a document of the file, whatever has been typed since.
    """
    _require_current(history, document, review)
    if document.read_only:
        raise Refusal("read_only", f"{document.path} cannot be changed. {document.read_only}")
    encoding_before = document.encoding
    content, encoding = review.restored, review.encoding
    if hunk and len(review.hunks) > 1:
        content, encoding = review.reverting(hunk), encoding_before
    _become(history, document, content, encoding, review.earlier)

    def take_back(opened: Document) -> None:
        now, left = opened.buffer.content.copy(), review_of(history, opened)
        again = review.current if now == content else merge(content, now, review.current).content
        _become(
            history, opened, again, encoding_before, left.earlier if left else encoded(now, opened.encoding)
        )

    return take_back


def _become(
    history: History, document: Document, content: Content, encoding: Encoding, earlier: bytes
) -> None:
    document.save()
    encoding = able_to_hold(content, encoding)
    sides = encoded(document.buffer.content, document.encoding), encoded(content, encoding)
    history.expect_revert(history.real_path(document.path), *sides, earlier)
    document.become(content, encoding)


def _require_current(history: History, document: Document, review: Review) -> str:
    """What the user saw must still be what is in the file."""
    path = history.real_path(document.path)
    document.check()
    document.save()
    history.look(path)
    if document.trouble:
        raise Refusal("not_saved", document.problem, "Settle that first.")
    on_record = history.ledger.records[path].version if path in history.ledger.records else ""
    if document.is_dirty or on_record != version_of(encoded(review.current, document.encoding)):
        raise Refusal("changed_again", f"{document.path} has just changed again.", "Look at it once more.")
    return path
