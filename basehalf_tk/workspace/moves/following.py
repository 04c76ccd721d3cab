"""Following moves from start to end: notice them, journal their repair, carry it out.

The window, its worker and `check --fix` all come through here, one at a time. Besides its records, the
snapshot keeps these notes:

- `git`: where HEAD and the stash were.
- `journal`: the plan of a repair that is not known to be finished.
- `owed`: repaired moves, one of whose lists had itself moved away before it could be edited.
- `unlinked` and `links`: moves whose links have not been looked for, and the broken links found so far.
- `handed`: moves repaired a moment ago, which the places and an open window may have yet to follow.
"""

import math
import os
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import NamedTuple

from basehalf_tk.system.errors import Refusal
from basehalf_tk.workspace.connections.index import build_index
from basehalf_tk.workspace.ignoring import Scope
from basehalf_tk.workspace.items import item_at, kind_of_file
from basehalf_tk.workspace.links import fold
from basehalf_tk.workspace.moves import note_links
from basehalf_tk.workspace.moves.composing import ancestors, essential, repeatable, then
from basehalf_tk.workspace.moves.difference import Difference, compare
from basehalf_tk.workspace.moves.note_links import BrokenLink, Rewrite
from basehalf_tk.workspace.moves.recognising import Recognition, recognise
from basehalf_tk.workspace.moves.repairing import Plan, Repair, carry_out, plan_repair
from basehalf_tk.workspace.moves.snapshot import Record, Snapshot, open_snapshot, peek_at_snapshot
from basehalf_tk.workspace.moves.yielding import GitWitness, require_git_at_rest
from basehalf_tk.workspace.paths import after_moves
from basehalf_tk.workspace.root import Workspace

# How long after a write the matching delete may come, or the other way round.
PAIRING_SECONDS = 120
KEEP_GONE_SECONDS = 90 * 24 * 3600
_HANDING_SECONDS = 10


class Noticed(NamedTuple):
    """Moves to repair, moves that git made, and those of either kind that places have yet to follow."""

    moves: dict[str, str]
    by_git: dict[str, str]
    unseen: dict[str, str]


def notice_moves(
    workspace: Workspace,
    touched: Collection[str] = ("",),
    watched: dict[str, str] | None = None,
    entered: Iterable[str] = (),
    live: bool = False,
) -> Noticed:
    """Brings the snapshot up to date and journals what must be repaired. Raises `git_busy`, changing nothing.

    `watched` are renames that were seen, and `live` says that the changes have only just happened.
    """
    now, watched = time.time(), watched or {}
    with open_snapshot(workspace) as snapshot:
        # A plan describes the files as it found them, so the one before must be done first.
        _finish_journal(workspace, snapshot)
        git = GitWitness(workspace, snapshot.recall("git"))
        difference = compare(workspace, snapshot, touched, renamed=watched)
        seen = {old: new for old, new in watched.items() if _is_news(workspace, snapshot, old, new)}
        found = recognise(snapshot, difference, seen, now - PAIRING_SECONDS)
        if found.moves or difference.before.keys() - difference.after.keys():
            require_git_at_rest(git.repository)
        everything = {old: move.new for old, move in found.moves.items()}
        # When another folder has taken a moved one's name, what is still in it must not be taken along.
        for folder in everything.keys() & difference.after.keys():
            stayed = [record.path for record in snapshot.below(folder) if record.path not in everything]
            everything |= {path: path for path in stayed if os.path.lexists(workspace.file(path))}
        gits = git.made_by_git(found.moves)
        around = {folder for old in gits for folder in ancestors(old)}
        by_git = {
            old: new for old, new in everything.items() if old in around or gits & {old, *ancestors(old)}
        }
        moves = essential({old: new for old, new in everything.items() if old not in by_git})

        moment = now if live and not (git.head_moved and gits) else 0
        _record(snapshot, difference, found, now, moment)
        remembered = [record for record in snapshot.born_after(now) if live or "" in touched]
        snapshot.put(record._replace(born=moment) for record in remembered)
        if "" in touched:
            snapshot.forget_gone_before(now - KEEP_GONE_SECONDS)
        snapshot.keep("git", git.mark)
        _owe(workspace, snapshot, essential(everything), moves, entered, with_mirrors=True)

        # A card that another file was moved onto keeps its own place.
        replaced = difference.before.keys() - everything.keys()
        unseen = _take_handed(snapshot, now) | {
            old: new for old, new in everything.items() if new not in replaced
        }
        unseen = {old: new for old, new in unseen.items() if after_moves(old, watched) != new}
        return Noticed(moves, essential(by_git), essential(unseen))


def note_own_moves(workspace: Workspace, moves: dict[str, str], entered: Iterable[str] = ()) -> None:
    """Journals the repair of moves made in the window, which has moved the mirror files itself."""
    with open_snapshot(workspace) as snapshot:
        _finish_journal(workspace, snapshot)
        records = [record for old in moves for record in snapshot.below(old) if not record.gone]
        snapshot.put(_left_for(record, after_moves(record.path, moves), time.time()) for record in records)
        snapshot.put(record._replace(path=after_moves(record.path, moves)) for record in records)
        _owe(workspace, snapshot, moves, moves, entered, with_mirrors=False)


def note_own_removals(workspace: Workspace, paths: Iterable[str]) -> None:
    """What the user has put in the Trash has not moved, however like some new file it is."""
    with open_snapshot(workspace) as snapshot:
        snapshot.remove([record.path for path in paths for record in snapshot.below(path)])


def hand_to_window(workspace: Workspace, moves: dict[str, str]) -> None:
    with open_snapshot(workspace) as snapshot:
        snapshot.keep("handed", [time.time(), repeatable(moves)])


def finish_repair(workspace: Workspace) -> Repair | None:
    """Carries out the repair in the journal."""
    with open_snapshot(workspace) as snapshot:
        return _finish_journal(workspace, snapshot)


def resume_repair(workspace: Workspace) -> Repair | None:
    """Finishes an interrupted repair. Places may not have followed either, so its moves are handed on."""
    if repair := finish_repair(workspace):
        hand_to_window(workspace, repair.plan.moves)
    return repair


def broken_links(workspace: Workspace) -> list[BrokenLink]:
    """The links that moves have broken and that are broken still."""
    with open_snapshot(workspace) as snapshot:
        moves, links = (
            snapshot.recall("unlinked"),
            [BrokenLink(*row) for row in snapshot.recall("links") or ()],
        )
        if moves or links:
            paths = {item.path for item, _ in Scope(workspace).walk()}
            links += note_links.broken_by(workspace, paths, moves) if moves else []
            links = note_links.still_broken(workspace, paths, links)
            snapshot.keep("unlinked", None)
            snapshot.keep("links", links)
        return links


def update_links(workspace: Workspace, links: list[BrokenLink], failures: list[str]) -> list[Rewrite]:
    """Takes up the offer. It must then be forgotten: after a swap, updated links look like broken ones."""
    with open_snapshot(workspace) as snapshot:
        rewrites = note_links.update_all(workspace, links, failures)
        updated = {done.note for done in rewrites}
        snapshot.keep("links", [row for row in snapshot.recall("links") or () if row[0] not in updated])
        _look_again(workspace, snapshot, updated)
        return rewrites


def remember(workspace: Workspace, paths: Iterable[str]) -> None:
    """Notes what items look like, so that their moves can be followed though no window was ever open."""
    with suppress(Refusal, OSError), open_snapshot(workspace, wait=0.2) as snapshot:
        if snapshot.recall("git") is None:
            snapshot.put(compare(workspace, snapshot, [""], read=False).after.values())
            snapshot.keep("git", GitWitness(workspace, None).mark)
        _look_again(workspace, snapshot, [path for path in paths if path])


def guesses(workspace: Workspace) -> dict[str, str]:
    """Where vanished items seem to be, moves that are yet to be followed included. It writes nothing."""
    with suppress(Refusal), peek_at_snapshot(workspace) as snapshot:
        known = {record.path: record.guess for record in snapshot.gone_after(0) if record.guess}
        found = recognise(snapshot, compare(workspace, snapshot, [""]), {}, 0)
        return found.guesses | known | {old: move.new for old, move in found.moves.items()}
    return {}


def _look_again(workspace: Workspace, snapshot: Snapshot, paths: Collection[str]) -> None:
    """For items that we have just edited, so that they are still known by their digest if they move."""
    before, after, refreshed, _ = compare(workspace, snapshot, paths)
    snapshot.put(refreshed)
    # A new item may be the far end of a move, so it stays new until moves are next looked for.
    snapshot.put(
        new._replace(born=before[path].born if path in before else math.inf) for path, new in after.items()
    )


def _is_news(workspace: Workspace, snapshot: Snapshot, old: str, new: str) -> bool:
    """Whether a watched rename still stands, and has not been followed already."""
    record = snapshot.at(old)
    is_followed = record and record.gone and record.guess == new and not record.digest
    if is_followed or not os.path.lexists(workspace.file(new)):
        return False
    try:
        status = os.lstat(workspace.file(old))
    except OSError:
        return True
    return fold(old) == fold(new) or bool(record and not record.gone and record.inode != hash(status.st_ino))


def _left_for(record: Record, new: str, now: float) -> Record:
    """What stays of an item that is known to have moved: a suggestion, and nothing to be matched again."""
    return record._replace(gone=now - PAIRING_SECONDS, guess=new, digest=b"", sample=b"")


def _record(
    snapshot: Snapshot, difference: Difference, found: Recognition, now: float, moment: float
) -> None:
    """`moment` is when things came and went, or 0 if they must never be paired with later changes."""
    long_ago = now - PAIRING_SECONDS
    origins = {move.new: difference.before.get(old) or snapshot.at(old) for old, move in found.moves.items()}
    arrivals = [record for new in origins.keys() - difference.after.keys() if (record := snapshot.at(new))]
    snapshot.remove(difference.unwatched)
    snapshot.put(difference.refreshed)
    for path in (
        difference.before.keys() | found.moves.keys() | found.guesses.keys()
    ) - difference.after.keys():
        if record := difference.before.get(path) or snapshot.at(path):
            if move := found.moves.get(path):
                record = _left_for(record, move.new, now)
            else:
                record = record._replace(
                    gone=record.gone or moment or long_ago, guess=found.guesses.get(path, "")
                )
            snapshot.put([record])
    snapshot.put(record._replace(born=0) for record in arrivals)
    formers = difference.before | origins
    snapshot.put(
        record._replace(born=min(former.born, now) if (former := formers.get(path)) else moment)
        for path, record in difference.after.items()
    )


def _owe(
    workspace: Workspace,
    snapshot: Snapshot,
    moves: dict[str, str],
    to_repair: dict[str, str],
    entered: Iterable[str],
    *,
    with_mirrors: bool,
) -> None:
    if moves:
        snapshot.keep("unlinked", then(snapshot.recall("unlinked") or {}, moves))
        snapshot.keep(
            "links", [note_links.moved(BrokenLink(*row), moves) for row in snapshot.recall("links") or ()]
        )
    if to_repair:
        owed = {old: after_moves(new, to_repair) for old, new in (snapshot.recall("owed") or {}).items()}
        index = build_index(workspace, entered)
        snapshot.keep("journal", plan_repair(workspace, index, to_repair, owed, with_mirrors=with_mirrors))
        snapshot.keep("owed", None)


def _finish_journal(workspace: Workspace, snapshot: Snapshot) -> Repair | None:
    if not (row := snapshot.recall("journal")):
        return None
    plan = Plan.from_json(row)
    if not any(item_at(workspace, new) or not item_at(workspace, old) for old, new in plan.moves.items()):
        # The moves have been taken back since, perhaps by git.
        plan = Plan({}, [], {}, [])

    def mirrors_moved() -> None:
        snapshot.keep("journal", plan._replace(mirror_files={}))
        snapshot.commit()

    try:
        repair = carry_out(workspace, plan, mirrors_moved)
    except OSError as error:
        # It would fail again at every start, and hold up all later repairs. `check` reports what is left.
        repair = Repair(plan._replace(mirror_files={}), [], [], [f"Badges could not be moved: {error}."])
    edited = [*(edit.path for edit in repair.edits), *(done.note for done in repair.rewrites)]
    _look_again(workspace, snapshot, [path for path in edited if kind_of_file(path) == "note"])
    missed = [planned for planned in plan.lists if not os.path.lexists(workspace.file(planned.path))]
    owed = {old: new for planned in missed for old, new in planned.renames.items()}
    snapshot.keep("owed", {old: new for old, new in owed.items() if not os.path.lexists(workspace.file(old))})
    snapshot.keep("journal", None)
    snapshot.commit()
    return repair


def _take_handed(snapshot: Snapshot, now: float) -> dict[str, str]:
    moment, moves = snapshot.recall("handed") or (0, {})
    snapshot.keep("handed", None)
    return dict(moves) if now - moment < _HANDING_SECONDS else {}
