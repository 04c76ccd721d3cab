"""An item's surroundings, some steps up and down its connections."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from basehalf_tk.workspace.connections.bulk import without_collecting
from basehalf_tk.workspace.connections.entries import Entry, Finder, key_of
from basehalf_tk.workspace.connections.index import Facts, build_index
from basehalf_tk.workspace.paths import name_order
from basehalf_tk.workspace.root import Workspace


@without_collecting()
def context_of(workspace: Workspace, path: str, depth: int) -> dict[str, Any]:
    """Nearest first. Each item comes once on each side, at its least depth, so cycles end."""
    index = build_index(workspace)
    lists, finder = index.lists(), Finder(workspace, index.paths)
    by_text: defaultdict[str, list[str]] = defaultdict(list)
    for holder, facts in lists.items():
        for text in facts.texts or ():
            by_text[text].append(holder)
    for text in [text for text in by_text if not text.isascii() or text[-1:] == "/"]:
        by_text[key_of(text)] += by_text[text]

    def above(item: str) -> list[Entry]:
        if item in index.paths:
            return finder.check(item, lists.get(item, Facts()).texts or ())
        # Git ignores it, so the index has passed it over.
        from basehalf_tk.workspace.connections.upstream import read_upstream

        return read_upstream(workspace, item)

    def below(item: str) -> list[Entry]:
        found = map(finder.look_up, sorted(by_text.get(key_of(item), ()), key=name_order))
        return [entry for entry in found if entry.path]

    def description(item: str) -> str:
        return index.badges.get(item, Facts()).description

    def reach(neighbours: Callable[[str], Iterable[Entry]]) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = []
        seen, frontier, level = {key_of(path)}, [path], 0
        while frontier and level < depth:
            entries, frontier, level = (
                [entry for item in frontier for entry in neighbours(item)],
                [],
                level + 1,
            )
            for entry in entries:
                name, exists = entry.path or entry.text, bool(entry.path)
                if key_of(name) not in seen:
                    seen.add(key_of(name))
                    rows.append(
                        {"path": name, "description": description(name), "exists": exists, "depth": level}
                    )
                    frontier += [name] * exists
        return rows

    return {"description": description(path), "upstream": reach(above), "downstream": reach(below)}
