"""How a draft looks on the canvas."""

from functools import partial
from typing import TYPE_CHECKING

from basehalf_tk.system.errors import Refusal
from basehalf_tk.ui.app import App
from basehalf_tk.ui.canvas.hooks import Mark
from basehalf_tk.ui.text_index import displayable
from basehalf_tk.workspace import drafts
from basehalf_tk.workspace.items import Item
from basehalf_tk.workspace.previews import MOST_BLOCKS, READ_BYTES, Block, Preview, Span

if TYPE_CHECKING:
    from basehalf_tk.ui.drafts.studio import Studio


class DraftCards:
    def __init__(self, app: App, studio: "Studio") -> None:
        self._app = app
        self._studio = studio

    def face(self, item: Item) -> Preview:
        try:
            draft = drafts.read_draft(self._app.workspace, item.path)
        except Refusal as refusal:
            return Preview((Block("text", (Span(displayable(refusal.message), "m"),)),))
        lines = draft.prompt[:READ_BYTES].strip().splitlines()[:MOST_BLOCKS]
        blocks = [
            Block("text", _spans(displayable(line))) if line.strip() else Block("gap") for line in lines
        ]
        blocks = blocks or [Block("text", (Span("No prompt yet. Open the draft to write one.", "m"),))]
        if failure := self._studio.state(item.path).failure:
            blocks[:0] = [Block("text", (Span(displayable(failure.message), "b"),)), Block("rule")]
        model = self._studio.catalog.get(draft)
        return Preview(tuple(blocks), caption=model.label if model else draft.model)

    def marks(self, item: Item) -> list[Mark]:
        state = self._studio.state(item.path)
        cancel = Mark("Cancel", "stop", "muted", partial(self._studio.cancel, item.path))
        retry = Mark("Retry", "restart", "accent", partial(self._studio.generate, item.path))
        # An idle card has no Generate: a click that only meant to select it would cost money.
        return {
            "idle": [Mark("Draft")],
            "running": [Mark(state.text, "ring", "accent"), cancel],
            "paused": [Mark("Paused", "warning", "warning"), retry, cancel],
            "failed": [Mark("Failed", "warning", "danger"), retry],
        }[state.phase]


def _spans(line: str) -> tuple[Span, ...]:
    spans, position = [], 0
    for mention in drafts.find_mentions(line, ()):
        spans += [Span(line[position : mention.start]), Span(f"@{mention.entry}", "l")]
        position = mention.end
    return tuple(span for span in (*spans, Span(line[position:])) if span.text)
