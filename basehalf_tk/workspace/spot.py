"""A place inside a file, to scroll to or point at."""

from typing import NamedTuple


class Spot(NamedTuple):
    # From 1, both ends included.
    lines: tuple[int, int] | None = None
    page: int | None = None
    chapter: int | None = None
    heading: str = ""
    # Words to mark there, letter case aside, as after a search.
    match: str = ""
