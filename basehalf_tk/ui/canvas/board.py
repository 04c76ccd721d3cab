"""The cards of the folder on show: what they are, where they are, and which are selected."""

import os

from basehalf_tk.workspace.items import Item, card_order, list_folder
from basehalf_tk.workspace.layout import Layouts
from basehalf_tk.workspace.paths import name_of, parent_of
from basehalf_tk.workspace.placing import Place, PlaceIndex, nearest_free, place_new
from basehalf_tk.workspace.root import Workspace

# Rows of files that are gone are kept for their return, up to this many.
_MOST_SPARE_ROWS = 1_000


class Board:
    def __init__(self, workspace: Workspace, layouts: Layouts, folder: str) -> None:
        self.folder = folder
        self.items: dict[str, Item] = {}
        self.index = PlaceIndex({})
        self.selected: set[str] = set()
        # Cards that were selected when somebody moved them to another folder. They are still "this".
        self.selected_elsewhere: set[str] = set()
        self.problem: OSError | None = None
        # The names that have mirror files, so that the rest need no look for them.
        self.mirrored: set[str] = set()
        self._workspace = workspace
        self._layouts = layouts
        self.read()

    @property
    def places(self) -> dict[str, Place]:
        return self.index.places

    def read(self) -> list[str]:
        """Lists the folder again, placing what is new. Returns the paths that have appeared."""
        try:
            listed, self.problem = list_folder(self._workspace, self.folder), None
        except OSError as error:
            listed, self.problem = [], error
        try:
            self.mirrored = set(os.listdir(self._workspace.own_file(f"mirror/{self.folder}".rstrip("/"))))
        except OSError:
            self.mirrored = set()
        before, self.items = self.items, {item.path: item for item in listed}
        layout = self._layouts.of(self.folder)
        stored, start = layout.places, len(self.folder) + bool(self.folder)
        known = {path: stored[path[start:]] for path in self.items if path[start:] in stored}
        returning = [path for path in known if path not in before and known[path].auto] if before else []
        if known != self.index.places:
            self.index = PlaceIndex(known)
        for path in returning[:100]:
            self.index.remove(path)
            self._place(self.items[path], nearest_free(known[path], self.index))
        if unplaced := [item for item in listed if item.path not in known]:
            for path, place in place_new(sorted(unplaced, key=card_order), self.index).items():
                self._place(self.items[path], place)
        if not self.problem and len(stored) > len(listed) + _MOST_SPARE_ROWS:
            present = {name_of(path) for path in self.items}
            for name in [name for name, place in stored.items() if place.auto and name not in present]:
                layout.put(name, None)
        self.selected_elsewhere = {
            path for path in self.selected | self.selected_elsewhere if parent_of(path) != self.folder
        }
        self.selected &= self.items.keys()
        return [path for path in self.items if path not in before]

    def _place(self, item: Item, place: Place) -> None:
        self.index.put(item.path, place)
        self._layouts.of(self.folder).put(item.name, place, is_folder=item.is_folder)
