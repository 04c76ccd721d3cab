"""Reads YAML in the one style that we write, without importing PyYAML, which costs a third of a command.

It is naive on purpose. The caller writes the result out again, and believes it only if the text is the same.
"""

import json
import re
from collections.abc import Callable
from typing import Any

MAX_CHARACTERS = 1 << 16
_LINE = re.compile(r'( {0,16})(- )?(?:(\w{1,64}):(?: |$))?(".*"|-?\w[\w.]*|\[\]|)')


def parse(text: str, plain: Callable[[str], str]) -> dict[str, Any] | None:
    """None for anything else. `plain` marks a scalar that has no quotes."""
    if len(text) > MAX_CHARACTERS:
        return None
    document: dict[str, Any] = {}
    # The collection at each indent, and the key that is waiting for one.
    levels: dict[int, Any] = {0: document}
    waiting: tuple[dict[str, Any], str] | None = None
    try:
        for line in text.split("\n")[:-1]:
            found = _LINE.fullmatch(line)
            if not found:
                return None
            indent, (_, dash, key, word) = len(found[1]), found.groups()
            value = json.loads(word) if word[:1] in ('"', "[") else plain(word)
            if waiting and indent:
                levels[indent] = waiting[0][waiting[1]] = [] if dash else {}
            if dash:
                levels[indent + 2] = {}
                levels[indent].append(levels[indent + 2] if key else value)
                indent += 2
            if key:
                levels[indent][plain(key)] = value
            waiting = (levels[indent], plain(key)) if key and not word else None
    except (ValueError, LookupError, AttributeError, TypeError):
        return None
    return document or None
