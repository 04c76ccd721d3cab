"""What each card shows, loaded when it first comes into view and kept until its file changes."""

import math
import struct
import time
import tkinter as tk
from collections.abc import Callable
from typing import TYPE_CHECKING

from basehalf_tk.system.errors import Refusal
from basehalf_tk.ui.canvas.typesetting import Piece
from basehalf_tk.ui.tasks import Later
from basehalf_tk.workspace.items import Item, Kind
from basehalf_tk.workspace.paths import is_within, name_of
from basehalf_tk.workspace.previews import Preview, preview_of

if TYPE_CHECKING:
    from basehalf_tk.documents.thumbnails import Thumbnail
    from basehalf_tk.system.worker import Job
    from basehalf_tk.ui.app import App

_PICTURE_KINDS = ("picture", "pdf", "book")
_SPARE_FACES, _SPARE_PICTURES = 400, 8
_READING_SECONDS_PER_FRAME = 0.012
# Zooming asks for pictures in steps of this ratio, so that few sizes are ever made.
_SIZE_STEP = 1.12


class Face:
    def __init__(self) -> None:
        self.preview: Preview | None = None
        self.is_stale = False
        # The typeset blocks, and the measures that they were set for.
        self.pieces: list[Piece] = []
        self.measures: tuple[int, ...] = ()
        # The box that the picture was asked for, and the picture by how much it is reduced.
        self.box = (0, 0)
        self.images: dict[int, tk.PhotoImage] = {}
        self.job: Job | None = None


class Faces:
    def __init__(self, app: "App", widget: tk.Misc, arrived: Callable[[list[str]], object]) -> None:
        # For kinds whose preview a feature makes. Called on the main thread, so they must be quick.
        self.providers: dict[Kind, Callable[[Item], Preview]] = {}
        # Off until the window has started, so that the first cards do not wait for their contents.
        self.is_loading = False
        self._app = app
        self._arrived = arrived
        self._faces: dict[str, Face] = {}
        self._seconds_spent = 0.0
        self._put_off: list[str] = []
        self._wanted: dict[str, tuple[int, int]] = {}
        self._fetched: dict[str, tuple[Face, Preview]] = {}
        # Pictures that come one by one are drawn a few at a time, as each drawing costs a frame.
        self._gather = Later(widget, 200, self._show_fetched)
        self._catch_up = Later(widget, 1, self._report_put_off)
        self._fetch = Later(widget, 60, self._fetch_pictures)

    def begin_frame(self) -> None:
        self._seconds_spent = 0.0

    def of(self, item: Item, box: tuple[int, int]) -> Face:
        """Its preview is None until it has loaded. `box` is the room for a picture, in pixels."""
        face = self._faces[item.path] = self._faces.pop(item.path, Face())
        if not self.is_loading:
            return face
        if item.kind in _PICTURE_KINDS:
            width, height = (int(_SIZE_STEP ** int(math.log(max(8, side), _SIZE_STEP))) for side in box)
            if face.is_stale or face.box != (width, height):
                self._wanted[item.path] = width, height
                (self._fetch.restart if face.preview else self._fetch.ensure)()
        elif face.preview is None or face.is_stale:
            started = time.perf_counter()
            if self._seconds_spent < _READING_SECONDS_PER_FRAME:
                provider = self.providers.get(item.kind)
                face.preview = (
                    provider(item)
                    if provider
                    else preview_of(self._app.workspace, item, self._app.secret_patterns)
                )
                face.is_stale, face.measures = False, ()
                self._seconds_spent += time.perf_counter() - started
            else:
                self._put_off.append(item.path)
                self._catch_up.ensure()
        return face

    def image_of(self, face: Face, box: tuple[int, int]) -> tk.PhotoImage | None:
        """The picture, coarsely reduced for now if zooming out has left it too big."""
        if not (face.preview and face.preview.picture) or min(box) < 4:
            return None
        width, height = struct.unpack(">II", face.preview.picture[16:24])
        reduction = max(1, math.ceil(width / box[0]), math.ceil(height / box[1]))
        if 1 not in face.images:
            face.images[1] = tk.PhotoImage(master=self._app.root, format="png", data=face.preview.picture)
        if reduction not in face.images:
            face.images[reduction] = face.images[1].subsample(reduction)
        return face.images[reduction]

    def expire(self, path: str, *, with_contents: bool = False) -> None:
        """The old face is shown until the new one is there."""
        for known in [known for known in self._faces if is_within(known, path)] if with_contents else [path]:
            if known in self._faces:
                self._faces[known].is_stale = True

    def trim(self, in_view: Callable[[str], bool]) -> None:
        """Drops work and pictures for cards that have left the view."""
        spare = [(path, face) for path, face in self._faces.items() if not in_view(path)]
        pictures = [path for path, face in spare if face.images]
        waiting = [path for path, face in spare if face.job or path in self._wanted]
        for path in {*pictures[:-_SPARE_PICTURES], *waiting, *(path for path, _ in spare[:-_SPARE_FACES])}:
            self._wanted.pop(path, None)
            if job := self._faces.pop(path).job:
                job.cancel()

    def _report_put_off(self) -> None:
        paths, self._put_off = self._put_off, []
        self._arrived(paths)

    def _fetch_pictures(self) -> None:
        wanted, self._wanted = self._wanted, {}
        for path, box in wanted.items():
            self._fetch_picture(path, self._faces[path], box)
        # Those that were in the cache.
        self._gather.flush()

    def _show_fetched(self) -> None:
        fetched, self._fetched = self._fetched, {}
        for face, preview in fetched.values():
            face.preview, face.images = preview, {}
        self._arrived(list(fetched))

    def _fetch_picture(self, path: str, face: Face, box: tuple[int, int]) -> None:
        def show(preview: Preview) -> None:
            was_awaited, face.job = face.job, None
            self._fetched[path] = face, preview
            self._gather.ensure()
            if was_awaited and not any(other.job for other in self._faces.values()):
                self._gather.flush()

        def done(thumbnail: "Thumbnail") -> None:
            caption = " · ".join(filter(None, (thumbnail.extent, thumbnail.title)))
            show(Preview(picture=thumbnail.png, icon="book", caption=caption))

        def failed(refusal: Refusal) -> None:
            # The card has the name already, and it would push the cause out of sight.
            cause = refusal.message.removeprefix(f"{name_of(path)} ")
            caption = cause if cause == refusal.message else f"It {cause}"
            show(Preview(icon="lock" if "password" in refusal.code else "warning", caption=caption))

        if face.job:
            face.job.cancel()
        face.box, face.is_stale = box, False
        face.job = self._app.thumbnails.request(self._app.workspace.file(path), box, done, failed)
