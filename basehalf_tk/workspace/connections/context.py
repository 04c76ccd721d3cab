"""An item's surroundings, some steps up and down its connections."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any
from unicodedata import normalize

from basehalf_tk.workspace.connections.bulk import without_collecting
from basehalf_tk.workspace.connections.entries import Entry, Finder, key_of
from basehalf_tk.workspace.connections.index import Facts, build_index
from basehalf_tk.workspace.paths import name_order
from basehalf_tk.workspace.root import Workspace


def _possible_holders(lists: dict[str, Facts], key: str) -> Iterable[str]:
    """A cheap sieve, for when only one item's downstream is wanted."""
    return [holder for holder, facts in lists.items() if key in normalize("NFC", "/".join(facts.texts or ()))]


@without_collecting()
def context_of(workspace: Workspace, path: str, depth: int) -> dict[str, Any]:
    """Nearest first. Each item comes once on each side, at its least depth, so cycles end."""
    index = build_index(workspace)
    lists, finder = index.lists(), Finder(workspace, index.paths)
    by_key: defaultdict[str, list[str]] = defaultdict(list)
    for holder in lists if depth > 1 else _possible_holders(lists, key_of(path)):
        for text in lists[holder].texts or ():
            by_key[key_of(text)].append(holder)

    def above(item: str) -> list[Entry]:
        if item in index.paths:
            return finder.check(item, lists.get(item, Facts()).texts or ())
        # Git ignores it, so the index has passed it over.
        from basehalf_tk.workspace.connections.upstream import read_upstream

        return read_upstream(workspace, item)

    def below(item: str) -> list[Entry]:
        found = map(finder.look_up, sorted(by_key.get(key_of(item), ()), key=name_order))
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
