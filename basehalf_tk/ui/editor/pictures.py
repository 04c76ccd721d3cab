"""The pictures that a note's lines show: found and scaled away from the main thread. Nothing is fetched."""

import re
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from basehalf_tk.documents.thumbnails import Thumbnail
from basehalf_tk.ui.editor.area import LONGEST_LINE
from basehalf_tk.workspace.changes import Change
from basehalf_tk.workspace.items import kind_of_file
from basehalf_tk.workspace.links import Destination, find_links, is_external, resolve_link, split_target

if TYPE_CHECKING:
    from basehalf_tk.ui.app import App

_MOST_IN_A_LINE = 8


class _Wanted(NamedTuple):
    target: str
    is_wiki: bool
    width: int


class Pictures:
    def __init__(self, app: "App", note: Callable[[], str], arrived: Callable[[], object]) -> None:
        self._app = app
        self._note = note
        self._arrived = arrived
        self._known: dict[_Wanted, Thumbnail | None] = {}
        self._is_open = True
        self.width = 0

    def of(self, text: str) -> list[Thumbnail]:
        """Those of a line's pictures that are ready. The others are sent for."""
        if not self.width or len(text) > LONGEST_LINE or ("![" not in text and "<img" not in text):
            return []
        found = []
        for link in find_links(text):
            is_picture = kind_of_file(split_target(link.target, link.is_wiki)[0]) == "picture"
            if link.is_embed and is_picture and not is_external(link.target):
                # As in ![[bay.png|300]].
                asked = re.search(r"(?:^|\|)(\d{2,4})(?:x\d+)?$", link.label) if "|" in text else None
                width = min(self.width, self._app.theme.px(int(asked[1]))) if asked else self.width
                found.append(_Wanted(link.target, link.is_wiki, max(16, width)))
        for wanted in found[:_MOST_IN_A_LINE]:
            if wanted not in self._known:
                self._known[wanted] = None
                self._send_for(wanted)
        return [picture for wanted in found if (picture := self._known.get(wanted))]

    def take_changes(self, changes: list[Change]) -> None:
        if any(change.is_folder or kind_of_file(change.path) == "picture" for change in changes):
            for wanted in self._known:
                self._send_for(wanted)

    def close(self) -> None:
        self._is_open = False

    def _send_for(self, wanted: _Wanted) -> None:
        find = partial(resolve_in, self._app, self._note(), wanted.target, wanted.is_wiki)
        self._app.tasks.run(find, partial(self._scale, wanted))

    def _scale(self, wanted: _Wanted, destination: Destination | None) -> None:
        if destination and self._is_open:
            file, box = self._app.workspace.file(destination.path), (wanted.width, self.width * 3 // 4)
            self._app.thumbnails.request(
                file, box, partial(self._keep, wanted), lambda _: self._keep(wanted, None)
            )
        else:
            self._keep(wanted, None)

    def _keep(self, wanted: _Wanted, picture: Thumbnail | None) -> None:
        if self._is_open and picture != self._known[wanted]:
            self._known[wanted] = picture
            self._arrived()


def resolve_in(app: "App", note: str, target: str, is_wiki: bool) -> Destination | None:
    """May walk the workspace, so it is for a thread."""
    return resolve_link(
        app.workspace, note, target, is_wiki, lambda: (item.path for item in app.catalogue.items())
    )
