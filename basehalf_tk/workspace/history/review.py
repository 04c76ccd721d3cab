"""One file's outside changes as they stand now, to keep or revert one by one."""

from contextlib import suppress

from basehalf_tk.workspace.history.subtracting import subtract
from basehalf_tk.workspace.text.content import Content
from basehalf_tk.workspace.text.decoding import UTF8, Decoded, Encoding, decode
from basehalf_tk.workspace.text.diff import Hunk, differences


class Review:
    """`restored` is the text with every change reverted, and each hunk leads from that to `current`."""

    def __init__(self, earlier: Decoded, theirs: Decoded, current: Content) -> None:
        self.current = current.copy()
        self.restored = subtract(Content.of(earlier.text), Content.of(theirs.text), current)
        self.hunks = differences(self.restored.lines, current.lines)
        self.encoding = able_to_hold(self.restored, earlier.encoding)

    @classmethod
    def of(cls, earlier: bytes, theirs: bytes, current: Content) -> "Review | None":
        """None unless both versions are text that can be written back faithfully."""
        old, new = decode(earlier), decode(theirs)
        return cls(old, new, current) if old and new and not old.flaw and not new.flaw else None

    @property
    def earlier(self) -> bytes:
        return self.encoding.encode(self.restored.raw)

    def reverting(self, hunk: Hunk) -> Content:
        """The text with that one change taken out."""
        return _spliced(self.current, hunk[2:], self.restored, hunk[:2])

    def keeping(self, hunk: Hunk) -> bytes:
        """The earlier version with that one change in it."""
        return encoded(_spliced(self.restored, hunk[:2], self.current, hunk[2:]), self.encoding)


def earlier_with_typing(earlier: bytes, theirs: bytes, current: bytes) -> bytes:
    """What reverting everything would give; `earlier` itself if one of them is not text."""
    decoded = None if current == theirs else decode(current)
    review = decoded and Review.of(earlier, theirs, Content.of(decoded.text))
    return review.earlier if review else earlier


def able_to_hold(content: Content, preferred: Encoding) -> Encoding:
    with suppress(UnicodeEncodeError):
        preferred.encode(content.raw)
        return preferred
    return UTF8


def encoded(content: Content, preferred: Encoding) -> bytes:
    return able_to_hold(content, preferred).encode(content.raw)


def _spliced(target: Content, place: tuple[int, ...], source: Content, part: tuple[int, ...]) -> Content:
    lines, ends = target.copy()
    lines[slice(*place)], ends[slice(*place)] = source.lines[slice(*part)], source.ends[slice(*part)]
    usual = target.ends[0] or source.line_end_at(0)
    spliced = Content(lines or [""], [*(end or usual for end in ends[:-1]), ""])
    spliced.mend_ends(0, len(lines))
    return spliced
