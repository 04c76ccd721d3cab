"""Where a caret or a selected passage is after someone else's edits."""

from collections.abc import Iterable

from basehalf_tk.workspace.text.content import Content, Edit, Point, point_after, shifted

# Shorter text that turns up elsewhere is more likely another use of the same words than a move.
_MIN_MOVED_LENGTH = 12


def follow_caret(point: Point, edits: Iterable[Edit]) -> Point:
    """It stays before text put at its place, unless that is whole lines above its own."""
    for edit in edits:
        pushed = point == edit.end and edit.text.endswith(("\n", "\r"))
        if point > edit.start or pushed:
            point = shifted(point, edit.end, edit.new_end) if point >= edit.end else edit.new_end
    return point


def follow_passage(
    start: Point, end: Point, text: str, edits: Iterable[Edit], content: Content
) -> tuple[Point, Point] | None:
    """The passage's text if that is still there, else what replaced it, or None if it was deleted."""
    for edit in edits:
        if start >= edit.end:
            start = shifted(start, edit.end, edit.new_end)
        elif start > edit.start:
            start = edit.start
        if end > edit.start:
            end = shifted(end, edit.end, edit.new_end) if end >= edit.end else edit.new_end
        end = max(start, end)
    covered = content.text_between(start, end)
    if covered == text:
        return start, end
    origin = start
    if text not in covered and len(text.strip()) >= _MIN_MOVED_LENGTH and not covered.strip():
        origin, covered = (0, 0), "\n".join(content.lines)
    if covered.count(text) == 1:
        start = point_after(origin, covered[: covered.index(text)])
        end = point_after(start, text)
    return (start, end) if start < end else None
