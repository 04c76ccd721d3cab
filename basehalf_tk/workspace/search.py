"""Finding words in the workspace's text files."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from basehalf_tk.system.files import read_regular
from basehalf_tk.workspace.items import Item
from basehalf_tk.workspace.root import Workspace
from basehalf_tk.workspace.spot import Spot
from basehalf_tk.workspace.text.decoding import decode_text

MAX_FILE_BYTES = 8 << 20
MOST_PER_FILE = 20
_BEFORE, _AFTER = 28, 120


class Hit(NamedTuple):
    path: str
    # One line around the match, and the match's place in it.
    excerpt: str
    marked: tuple[int, int]
    spot: Spot
    # As in "line 8" or "page 7".
    place: str


def pattern_for(query: str) -> re.Pattern[str]:
    """The words in order, whatever their case, their spacing, and the form of their accents and quotes."""
    forms = dict.fromkeys(unicodedata.normalize(form, query) for form in ("NFC", "NFD"))
    pattern = "|".join(r"\s+".join(map(re.escape, form.split())) for form in forms)
    return re.compile(pattern.replace("'", "['‘’]").replace('"', '["“”]'), re.IGNORECASE)


def excerpt_of(text: str, start: int, end: int) -> tuple[str, tuple[int, int]]:
    before = text[max(0, start - _BEFORE) : start].rpartition("\n")[2]
    before = f"…{before.partition(' ')[2] or before}" if len(before) == _BEFORE else before.lstrip()
    found = " ".join(text[start:end].split())
    return before + found + text[end : end + _AFTER].partition("\n")[0], (len(before), len(before + found))


def search_file(workspace: Workspace, item: Item, pattern: re.Pattern[str]) -> Iterator[Hit]:
    """The first match of each line."""
    if item.kind not in ("note", "file"):
        return
    try:
        text = decode_text(read_regular(workspace.file(item.path), MAX_FILE_BYTES)) or ""
    except OSError:
        return
    line, counted_to, start = 1, 0, 0
    for _ in range(MOST_PER_FILE):
        found = pattern.search(text, start)
        # Asked only of a file that matches, as following links is slow.
        if not found or not (start or workspace.really_holds(item.path)):
            return
        line, counted_to = line + text.count("\n", counted_to, found.start()), found.start()
        spot = Spot(lines=(line, line + found[0].count("\n")), match=found[0])
        yield Hit(item.path, *excerpt_of(text, *found.span()), spot, f"line {line}")
        start = text.find("\n", found.end()) + 1 or len(text)
