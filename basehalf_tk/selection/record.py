"""The selection as agents get it, and the words in which the user is shown the same thing."""

from typing import Any

from basehalf_tk.selection.value import Position, Selection
from basehalf_tk.workspace.items import kind_of_file
from basehalf_tk.workspace.paths import name_of, stem_of

MAX_TEXT = 10_000
_QUOTE_LENGTH = 40

Record = dict[str, Any]


def to_record(selection: Selection, at: str, *, withhold: bool) -> Record:
    record: Record = {"selected": selection.selected}
    if selection.selected == "cards":
        record["paths"] = list(selection.paths)
    else:
        record["path"] = selection.path or "."
    if lines := selection.lines:
        record["first_line"], record["last_line"] = lines
    if selection.pages:
        record["first_page"], record["last_page"] = selection.pages
    has_text = selection.selected == "text"
    optional = {
        "draft": selection.draft,
        "page": selection.page,
        "chapter": selection.chapter,
        "chapter_number": selection.chapter_number,
        "text": has_text and not withhold and selection.text[:MAX_TEXT],
        "text_is_cut": has_text and not withhold and len(selection.text) > MAX_TEXT,
        "text_withheld": has_text and withhold,
        "ranges": [
            {"start": _position(passage.start), "end": _position(passage.end), "reversed": passage.reversed}
            for passage in selection.passages
        ]
        or None,
        "cursor": selection.cursor and _position(selection.cursor),
        "sha256": selection.sha256,
        "unsaved": selection.unsaved,
    }
    return (
        record
        | {key: value for key, value in optional.items() if value is not None and value is not False}
        | {"at": at}
    )


def _position(position: Position) -> dict[str, int]:
    return {"line": position.line, "character": position.character}


def place_in_file(record: Record) -> str:
    """As in "lines 8–9"; empty for a whole item."""
    for unit in ("line", "page"):
        if f"first_{unit}" in record:
            first, last = record[f"first_{unit}"], record[f"last_{unit}"]
            return f"{unit} {first}" if first == last else f"{unit}s {first}–{last}"
    if "page" in record:
        return f"page {record['page']}"
    if "chapter_number" in record:
        number = record["chapter_number"]
        return str(record.get("chapter") or (f"chapter {number}" if number else "front matter"))
    return ""


def title_of(path: str) -> str:
    """A card's name as the window shows it: a note goes without its extension."""
    return stem_of(path) if kind_of_file(path) == "note" else name_of(path)


def summary(record: Record, workspace_name: str) -> str:
    """One line for the status bar."""
    if record["selected"] == "cards":
        names = ", ".join(title_of(path) for path in record["paths"][:3])
        return f"{len(record['paths']):,} cards ({names}{', …' if len(record['paths']) > 3 else ''})"
    if record["selected"] == "folder":
        return f"the folder {workspace_name if record['path'] == '.' else name_of(record['path'])}"
    parts = [title_of(record["path"]), place_in_file(record)]
    if len(record.get("ranges", ())) > 1:
        parts.append(f"{len(record['ranges'])} passages")
    if "cursor" in record:
        parts.append(f"cursor on line {record['cursor']['line'] + 1}")
    line = ", ".join(part for part in parts if part)
    if "text" in record:
        words = " ".join("".join(c if c.isprintable() else " " for c in record["text"][:400]).split())
        line += f" “{words[:_QUOTE_LENGTH].rstrip()}{'…' if len(words) > _QUOTE_LENGTH else ''}”"
    notes = {"text_withheld": "text withheld", "text_is_cut": "text cut", "unsaved": "not saved"}
    return line + "".join(f" ({note})" for key, note in notes.items() if record.get(key))


def reference(record: Record) -> str:
    """The path, the place and the quote, to paste to an agent that cannot read the record."""
    if record["selected"] == "cards":
        return "\n".join(record["paths"])
    place = place_in_file(record).replace("–", "-") if "chapter" not in record else record["chapter"]
    lines = [f"{record['path']}, {place}" if place else record["path"]]
    if "text" in record:
        lines += [f"> {line}".rstrip() for line in record["text"].rstrip("\n").split("\n")]
    if record.get("text_is_cut"):
        lines.append(f"(only the first {MAX_TEXT:,} characters are quoted)")
    return "\n".join(lines)
