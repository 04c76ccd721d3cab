"""What benchmarks share. They print figures and never fail: a miss is reported as a miss."""

import os
import random
import statistics
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from basehalf_tk.workspace.root import Workspace
from support import machine

WORDS = (  # noqa: SIM905
    "the of and to in is that for with ferry harbour morning budget light river market stone garden window "
    "travel notes reading idea project draft answer question paper method result simple careful quiet long"
).split()


@contextmanager
def scratch():
    """A scratch home, a cleared environment and a virtual screen. Yields a folder to work in."""
    with tempfile.TemporaryDirectory() as folder, machine.virtual_screen() as display:
        home = Path(folder, "home")
        home.mkdir()
        os.environ.clear()
        os.environ.update(machine.scratch_environment(home), DISPLAY=display)
        try:
            yield Path(folder).resolve()
        finally:
            os.environ.clear()
            os.environ.update(machine.OUTER_ENVIRONMENT)


def make_notes(folder, count):
    """A workspace of seeded notes, each a heading, two paragraphs and a list."""
    chance = random.Random(count)
    folder.mkdir(parents=True)
    for number in range(count):
        title, first, second, *items = (" ".join(chance.choices(WORDS, k=k)) for k in (3, 30, 60, 5, 5, 5))
        text = (
            f"# {title}\n\n{first} **{title}**.\n\n"
            + "".join(f"- {item}\n" for item in items)
            + f"\n{second}\n"
        )
        (folder / f"note {number}.md").write_text(text)
    workspace = Workspace(folder)
    workspace.prepare()
    return workspace


def timed(action):
    start = time.perf_counter()
    action()
    return (time.perf_counter() - start) * 1000


def medians(*actions, runs=15):
    """Milliseconds for each, taking turns so that all feel the same load."""
    rounds = [[timed(action) for action in actions] for _ in range(runs)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def pss_megabytes(pid):
    """Of a process and all its descendants."""
    try:
        lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
        children = [
            child
            for file in Path(f"/proc/{pid}/task").glob("*/children")
            for child in file.read_text().split()
        ]
    except OSError:
        return 0
    own = sum(int(line.split()[1]) for line in lines if line.startswith("Pss:")) / 1024
    return own + sum(map(pss_megabytes, children))


def report(name, value, unit="", *, at_most=None, at_least=None, detail=""):
    """Prints one row of a Markdown table: name, result, target, verdict."""
    target = (
        f"≤ {at_most}{unit}" if at_most is not None else f"≥ {at_least}{unit}" if at_least is not None else ""
    )
    is_met = (at_most is None or value <= at_most) and (at_least is None or value >= at_least)
    verdict = "" if not target else "met" if is_met else "**missed**"
    figure = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    print(f"| {name} | {figure}{unit}{f' ({detail})' if detail else ''} | {target} | {verdict} |", flush=True)
