"""Recognising real notes that were renamed and edited while the window was closed.

The notes are those of the sample vault, the topics of Python's reference (`pydoc_data`) and the chapters of
Moby-Dick, one paragraph to a line. In each round a seeded half of them are written under new names in other
folders, with a share of their lines, headers included, replaced by lines of another book, and the originals
are deleted, so no file keeps its number. At the same time a tenth are deleted for good, as are notes filled
in from the vault's templates, and unrelated notes and more notes from the same templates appear.

A move counts as recognised only if it is repaired without asking. Notes of at least 100 words and shorter
ones, mostly a bare header, are also reported apart. A note with an identical twin is never
repaired without asking, by design, and is left out. Any other automatic move is a false repair, unless
the two files have the very same bytes, as when a template was filled in with nothing.

A last series is harder on false repairs: one note from a template is deleted and one appears, with nothing
else in the workspace to show which lines are the template's.
"""

import random
import re
import zipfile
from collections import Counter
from pydoc_data.topics import topics

from basehalf_tk.workspace.moves import following
from basehalf_tk.workspace.root import Workspace
from support import bench
from support.machine import SAMPLES, write_files

ROUNDS = 6
LONG_WORDS = 100
GROUPS = {"All notes": (True, False), "Long notes": (True,), "Short notes": (False,)}


def paragraphs(book):
    with zipfile.ZipFile(SAMPLES / "epub" / book) as archive:
        pages = [archive.read(name).decode() for name in sorted(archive.namelist()) if name.endswith("html")]
    for page in pages:
        found = (
            " ".join(re.sub("<.*?>", "", text, flags=re.S).split())
            for text in re.findall("(?s)<p[ >](.*?)</p>", page)
        )
        yield [text for text in found if text]


def real_notes():
    vault = SAMPLES / "vault"
    notes = {
        file.relative_to(vault).as_posix(): file.read_text("utf-8") for file in sorted(vault.rglob("*.md"))
    }
    notes |= {f"python/{name}.md": text for name, text in topics.items()}
    return notes | {
        f"novel/part {n}.md": "\n\n".join(page) for n, page in enumerate(paragraphs("moby-dick.epub")) if page
    }


def rewritten(text, share, chance, spare):
    """Each new line is about as long as the one it replaces."""
    lines = text.split("\n")
    filled = [number for number, line in enumerate(lines) if line.strip() not in ("", "---")]
    for number in chance.sample(filled, round(len(filled) * share)):
        lines[number] = spare(len(lines[number].split()))
    return "\n".join(lines)


def filled_in(template, chance, spare):
    text = re.sub(
        r"(?m)^(\w+):( \[\])?$",
        lambda hit: f"{hit[1]}: {spare(2)}" if chance.random() < 0.5 else hit[0],
        template,
    )
    return text.replace("{{date}}", "2026-03-14") + "".join(
        f"\n{spare(12)}" for _ in range(chance.randrange(4))
    )


def moves_found(folder, before, after):
    """Takes the snapshot of `before`, then turns the folder into `after`."""
    write_files(folder, before)
    workspace = Workspace(folder)
    following.notice_moves(workspace)
    write_files(folder, {path: text for path, text in after.items() if path not in before})
    for path in before.keys() - after.keys():
        workspace.file(path).unlink()
    return following.notice_moves(workspace).moves, workspace


def main():
    notes = real_notes()
    twins = {text for text, count in Counter(notes.values()).items() if count > 1}
    templates = [text for path, text in notes.items() if path.startswith("Templates/")]
    words = " ".join(text for page in paragraphs("childrens-literature.epub") for text in page).split()
    false_repairs = decoys = 0
    with bench.scratch() as scratch:
        for share, target in ((0, 100), (0.2, 95), (0.4, 80)):
            tally = Counter()
            for seed in range(ROUNDS):
                chance = random.Random(f"{share} {seed}")

                def spare(count, chance=chance):
                    start = chance.randrange(len(words) - count)
                    return " ".join(words[start : start + count])

                def name(folder, chance=chance):
                    return f"{folder}/{''.join(chance.choices('abcdefghijklmnop', k=8))}.md"

                order = chance.sample(sorted(notes), len(notes))
                moving, staying = order[: len(order) // 2], order[len(order) * 6 // 10 :]
                truth = {path: name(chance.choice("xyz")) for path in moving}
                doomed = {name("x"): filled_in(text, chance, spare) for text in templates}
                strangers = {name("y"): filled_in(text, chance, spare) for text in templates}
                strangers |= {name("z"): "\n".join(spare(14) for _ in range(20)) for _ in range(40)}
                after = {path: notes[path] for path in staying} | strangers
                after |= {new: rewritten(notes[old], share, chance, spare) for old, new in truth.items()}
                # An empty file keeps each folder from being taken for moved.
                keep = {f"{path.rpartition('/')[0] or 'x'}/.keep": "" for path in (*notes, *doomed)}
                moves, workspace = moves_found(
                    scratch / f"{share}-{seed}", notes | doomed | keep, after | keep
                )
                everything = notes | doomed
                wrong = [
                    old
                    for old, new in moves.items()
                    if truth.get(old) != new and everything[old] != after[new]
                ]
                false_repairs, decoys = false_repairs + len(wrong), decoys + len(strangers)
                guesses = following.guesses(workspace)
                copies = Counter([*(after[path] for path in strangers), *doomed.values()])
                for old, new in truth.items():
                    if notes[old] not in twins and not copies[notes[old]]:
                        is_long = len(notes[old].split()) >= LONG_WORDS
                        tally[is_long, "all"] += 1
                        tally[is_long, "repaired"] += moves.get(old) == new
                        tally[is_long, "suggested"] += old not in moves and guesses.get(old) == new
            for label, kinds in GROUPS.items():
                total, repaired, suggested = (
                    sum(tally[is_long, what] for is_long in kinds)
                    for what in ("all", "repaired", "suggested")
                )
                bench.report(
                    f"{label} recognised, {share:.0%} of lines rewritten",
                    100 * repaired / total,
                    "%",
                    at_least=target if True in kinds else None,
                    detail=f"of {total}; {suggested / total:.0%} more suggested",
                )
        bench.report("False repairs", false_repairs, at_most=0, detail=f"{decoys} other notes appeared")

        lone = [[filled_in(text, chance, spare) + f"\n{spare(3)}" for _ in "ab"] for text in templates * 3]
        count = sum(
            bool(moves_found(scratch / f"lone-{number}", {"old.md": old}, {"new.md": new})[0])
            for number, (old, new) in enumerate(lone)
        )
        bench.report(
            "False repairs between a template's only two notes", count, at_most=0, detail=f"of {len(lone)}"
        )


if __name__ == "__main__":
    main() if SAMPLES else print("Skipped: BASEHALF_SAMPLES is not set.")
