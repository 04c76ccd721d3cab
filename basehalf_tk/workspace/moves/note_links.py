"""The Markdown links and wikilinks that moves have broken, and updating them."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple
from urllib.parse import quote, unquote

from basehalf_tk.system.files import read_regular
from basehalf_tk.workspace.connections.editing import rewrite_note
from basehalf_tk.workspace.connections.upstream import has_header
from basehalf_tk.workspace.items import kind_of_file
from basehalf_tk.workspace.links import (
    Link,
    Resolver,
    attachment_in,
    find_links,
    fold,
    is_external,
    split_target,
)
from basehalf_tk.workspace.moves.batches import for_each
from basehalf_tk.workspace.paths import after_moves, join, name_of, parent_of, stem_of, suffix_of
from basehalf_tk.workspace.root import Workspace
from basehalf_tk.workspace.text.decoding import decode

MAX_NOTE_BYTES = 16 << 20


class BrokenLink(NamedTuple):
    """A `target` in `note` that used to lead to `meant`, and now leads to `found`, if anywhere.

    `style` is how it named it: `name`, `top` (from the top of the workspace) or `beside` (from the note).
    """

    note: str
    target: str
    is_wiki: bool
    meant: str
    style: str
    found: str = ""
    replacement: str = ""


class Rewrite(NamedTuple):
    """Links changed in one note. Each change is the old target, whether it is a wikilink, and the new."""

    note: str
    changes: list[tuple[str, bool, str]]
    before: bytes
    after: bytes


def broken_by(workspace: Workspace, paths: Collection[str], moves: dict[str, str]) -> list[BrokenLink]:
    """Links that may have been broken, for `still_broken` to judge. `paths` are the items after the moves."""
    origins = {new: old for old, new in moves.items()}
    earlier = {path: after_moves(path, origins) for path in paths}
    then, now = Resolver(earlier.values()), Resolver(paths)
    # A name that arrives somewhere can capture links to its namesake, so both names count.
    stems = {_stem(name) for path, old in earlier.items() if path != old for name in (path, old)}
    found = []
    for note, old_note in earlier.items():
        text = _text_of(workspace, note) if kind_of_file(note) == "note" else ""
        if note == old_note and len(stems) < 50:
            plain = fold(unquote(text)).replace("\\", "")
            text = text if any(stem in plain for stem in stems) else ""
        for target, is_wiki in dict.fromkeys((link.target, link.is_wiki) for link in _links_in(text)):
            file = split_target(target, is_wiki)[0]
            if not file or (not is_wiki and is_external(target)):
                continue
            if was := then.find(old_note, file, is_wiki):
                meant, style = after_moves(was, moves), _style(old_note, file, was, is_wiki)
                found.append(
                    BrokenLink(note, target, is_wiki, meant, style, now.find(note, file, is_wiki) or "")
                )
    return [link for link in found if not _works(link)]


def still_broken(
    workspace: Workspace, paths: Collection[str], links: Iterable[BrokenLink]
) -> list[BrokenLink]:
    """Those that nobody has put right or given a new meaning, each with its `replacement`."""
    resolver = Resolver(paths)
    present: dict[str, set[tuple[str, bool]]] = {}
    result: dict[tuple[str, str, bool], BrokenLink] = {}
    for link in links:
        if link.note not in present:
            present[link.note] = {(at.target, at.is_wiki) for at in _links_in(_text_of(workspace, link.note))}
        found = resolver.find(link.note, split_target(link.target, link.is_wiki)[0], link.is_wiki) or ""
        is_there = (link.target, link.is_wiki) in present[link.note] and link.meant in paths
        if is_there and found in ("", link.found) and not _works(link._replace(found=found)):
            replacement = _replacement(link, resolver)
            if replacement not in ("", link.target):
                result.setdefault(link[:3], link._replace(found=found, replacement=replacement))
    return list(result.values())


def moved(link: BrokenLink, moves: dict[str, str]) -> BrokenLink:
    note, meant, found = (after_moves(path, moves) for path in (link.note, link.meant, link.found))
    return link._replace(note=note, meant=meant, found=found)


def update_all(workspace: Workspace, links: Iterable[BrokenLink], failures: list[str]) -> list[Rewrite]:
    changes: dict[str, list[tuple[str, bool, str]]] = {}
    for link in links:
        changes.setdefault(link.note, []).append((link.target, link.is_wiki, link.replacement))
    return for_each(workspace, lambda note: update_links(workspace, note, changes[note]), changes, failures)


def update_links(workspace: Workspace, note: str, changes: Iterable[tuple[str, bool, str]]) -> Rewrite | None:
    replacements = {(target, is_wiki): replacement for target, is_wiki, replacement in changes}
    return _retarget(workspace, note, lambda link: replacements.get((link.target, link.is_wiki)))


def reanchor_attachments(workspace: Workspace, note: str) -> Rewrite | None:
    """Gives each link into `.bh/attachments/` as many `../` as the note now needs."""

    def anchored(link: Link) -> str | None:
        attachment = None if link.is_wiki or link.target.startswith("/") else attachment_in(link.target)
        return attachment and "../" * note.count("/") + attachment

    return _retarget(workspace, note, anchored)


def take_back(workspace: Workspace, done: Rewrite) -> None:
    """Exactly, if the note has not been edited since, and otherwise link by link."""
    before, _ = rewrite_note(workspace, done.note, lambda data: done.before if data == done.after else data)
    if before != done.after:
        update_links(workspace, done.note, [(new, is_wiki, old) for old, is_wiki, new in done.changes])


def _retarget(workspace: Workspace, note: str, new_target: Callable[[Link], str | None]) -> Rewrite | None:
    changes: list[tuple[str, bool, str]] = []

    def edited(data: bytes) -> bytes:
        decoded = decode(data)
        if decoded is None or decoded.flaw:
            return data
        changes.clear()
        pieces, at = [], 0
        for link in sorted(_links_in(decoded.text), key=lambda link: link.target_start):
            if (target := new_target(link)) and target != link.target:
                changes.append((link.target, link.is_wiki, target))
                pieces += [decoded.text[at : link.target_start], target]
                at = link.target_end
        try:
            return decoded.encoding.encode("".join(pieces) + decoded.text[at:]) if pieces else data
        except UnicodeEncodeError:
            return data

    if not has_header(workspace, note):
        return None
    before, after = rewrite_note(workspace, note, edited)
    return Rewrite(note, changes, before, after) if before != after else None


def _text_of(workspace: Workspace, note: str) -> str:
    try:
        data = read_regular(workspace.file(note), MAX_NOTE_BYTES) if has_header(workspace, note) else b""
    except OSError:
        return ""
    decoded = decode(data)
    return decoded.text if decoded and not decoded.flaw else ""


def _links_in(text: str) -> list[Link]:
    return find_links(text) if any(mark in text for mark in ("[[", "](", "]:", "src=", "href=")) else []


def _stem(path: str) -> str:
    return fold(stem_of(path))


def _names(spelling: str, path: str) -> bool:
    return fold(posixpath.normpath(spelling)) in (fold(path), fold(path).removesuffix(".md"))


def _style(note: str, file: str, path: str, is_wiki: bool) -> str:
    if file.startswith(("./", "../")) or (not is_wiki and _names(join(parent_of(note), file), path)):
        return "beside"
    return "top" if "/" in file.rstrip("/") else "name"


def _works(link: BrokenLink) -> bool:
    """Obsidian would find a relative link's file by its name, but other programs would not."""
    if link.style != "beside":
        return link.found == link.meant
    file = split_target(link.target, link.is_wiki)[0]
    is_exact = link.is_wiki or name_of(link.meant).startswith(name_of(file.rstrip("/")))
    return is_exact and _names(join(parent_of(link.note), file), link.meant)


def _replacement(link: BrokenLink, resolver: Resolver) -> str:
    """The new target, written the way the old one was. Empty if a wikilink cannot hold the name."""
    written, mark, fragment = link.target.partition("#")
    file = split_target(link.target, link.is_wiki)[0]
    path = link.meant
    if suffix_of(path) == ".md" and suffix_of(file) not in (".md", ".markdown"):
        path = path[:-3]
    if link.style == "beside":
        path = posixpath.relpath(f"/{path}", f"/{parent_of(link.note)}")
        path = f"./{path}" if not path.startswith("../") and (link.is_wiki or file.startswith("./")) else path
    elif link.style == "name" and resolver.find(link.note, name_of(path), link.is_wiki) == link.meant:
        path = name_of(path)
    elif file.startswith("/") or resolver.find(link.note, path, link.is_wiki) != link.meant:
        path = f"/{path}"
    path += "/" * file.endswith("/")
    if link.is_wiki:
        return "" if re.search(r"[\[\]|#\r\n]", path) else path + mark + fragment
    # Spaces were left as they are only between angle brackets, or quotes.
    unsafe = r"""[\x00-\x1f%#?<>\\:&"']""" if " " in written else r"""[\x00-\x20%#?()<>\\:&"']"""
    return re.sub(unsafe, lambda hit: quote(hit[0]), path) + mark + fragment
