"""Quoting a passage of a PDF or a book in a note, with a link back to where it stands."""

import re
from functools import partial

from basehalf_tk.system.errors import Refusal
from basehalf_tk.workspace.attachments import markdown_link
from basehalf_tk.workspace.connections.editing import rewrite_note
from basehalf_tk.workspace.connections.splicing import line_ending
from basehalf_tk.workspace.paths import name_of
from basehalf_tk.workspace.root import Workspace
from basehalf_tk.workspace.text.decoding import decode
from basehalf_tk.workspace.undo import Step

# What Markdown would take for its own marks, and no more, so that the quote stays readable as a file.
_MARKS = re.compile(
    r"[`*]|\\(?![^\W_]| )|(?<!\w)_|_(?!\w)|<(?=[A-Za-z/!?])|&(?=#?\w+;)|\[(?=\[)|(?<=\[)\[|(?<=\])\(|~(?=~)"
    r"|^[#>]|^[-+=](?=[-= ]|$)|^\[(?=[^\]\n]*\]:)",
    re.MULTILINE,
)


def quotation(note: str, document: str, text: str, place: str, fragment: str) -> str:
    """A block quote that ends in its source. `place` is as people say it, and `fragment` as links do."""
    text = re.sub(r"(?m)^(\d+)([.)](?= |$))", r"\1\\\2", _MARKS.sub(r"\\\g<0>", text))
    text = re.sub(r"(?m)^ +", lambda indent: "\xa0" * len(indent[0]), text)
    # A backslash keeps the line breaks of verse and tables.
    lines = re.sub(r"(?<=.)\n(?=.)", "\\\\\n", text).split("\n")
    source = markdown_link(note, document, label=f"{name_of(document)}, {place}", fragment=fragment)
    return "".join(f"> {line}".rstrip() + "\n" for line in (*lines, "", f"— {source}"))


def append(workspace: Workspace, note: str, text: str) -> Step:
    """Adds a paragraph at the end, in the note's own encoding and line ends. The step takes it back."""
    addition = b""

    def without(data: bytes) -> bytes:
        head, found, tail = data.rpartition(addition)
        if not found:
            raise Refusal("changed", f"The quote in {note} has been edited since.", "Remove it in the note.")
        return head + tail

    def add() -> None:
        nonlocal addition
        before, after = rewrite_note(workspace, note, partial(_appended, note, text))
        addition = after[len(before) :]

    add()
    return Step("Add Passage", lambda: rewrite_note(workspace, note, without), add)


def _appended(note: str, text: str, data: bytes) -> bytes:
    decoded, elsewhere = decode(data), "Choose another note."
    if decoded is None or decoded.flaw:
        reason = decoded.flaw if decoded else "It is not text."
        raise Refusal("not_editable", f"{note} cannot be added to. {reason}", elsewhere)
    newline = line_ending(decoded.text)
    has_gap = not decoded.text or decoded.text.endswith(2 * newline)
    gap = "" if has_gap else "\n" if decoded.text.endswith(newline) else "\n\n"
    try:
        return data + (gap + text).replace("\n", newline).encode(decoded.encoding.codec)
    except UnicodeEncodeError:
        message = f"{note} is in {decoded.encoding.name}, which lacks some of the passage's characters."
        raise Refusal("not_editable", message, elsewhere) from None
