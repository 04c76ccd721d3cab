"""Start-up, memory and idling, from source.

The time runs from starting the process until the screen's pixels show a card's border, or for the empty Tk
window its background; the programs take turns, and the median of 25 counts. The 200-note folder is new
each time. Memory is the PSS of all our processes, read once the background work of a first look has ended.
"""

import shutil
import statistics
import sys
import time
from pathlib import Path

from screen_probe import Screen

from basehalf_tk.agents import skill
from support import bench
from support.machine import BASEHALF, wait_until

EMPTY = [
    sys.executable,
    "-c",
    "import tkinter as t; r = t.Tk(); r.geometry('1320x804'); r['bg'] = '#123456'; r.mainloop()",
]


def cpu_milliseconds(pid):
    return (
        sum(int(file.read_text().split()[0]) for file in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e6
    )


def time_to(screen, argv, *colour):
    with screen.started(argv, *colour) as (_, milliseconds):
        time.sleep(0.5)
        return milliseconds


with bench.scratch() as folder:
    skill.install()
    screen = Screen()
    small, middle, large = (bench.make_notes(folder / str(count), count) for count in (200, 1_000, 10_000))
    with screen.started([*BASEHALF, large.root]):
        wait_until(lambda: large.read_own("mirror/canvas.yaml"))
        time.sleep(5)
    rounds = []
    for number in range(25):
        fresh = shutil.copytree(small.root, folder / f"fresh {number}")
        starts = ((EMPTY, "#123456"), ([*BASEHALF, fresh],), ([*BASEHALF, large.root],))
        rounds.append([time_to(screen, *start) for start in starts])
    empty, *ours = (statistics.median(times) for times in zip(*rounds, strict=True))
    for name, taken, limit in zip(("200 notes", "10,000 notes, opened before"), ours, (2, 5), strict=True):
        detail = f"{taken:.0f} ms against {empty:.0f}"
        bench.report(
            f"First cards of {name}, against an empty Tk window",
            taken / empty,
            "×",
            at_most=limit,
            detail=detail,
        )

    with screen.started([*BASEHALF, middle.root]) as (process, _):
        peak = 0
        for _ in range(100):
            peak = max(peak, bench.pss_megabytes(process.pid))
            time.sleep(0.25)
        memory = bench.pss_megabytes(process.pid)
        bench.report("Memory with 1,000 cards", memory, " MB", at_most=60, detail=f"{peak:.0f} at the peak")
        before = cpu_milliseconds(process.pid)
        time.sleep(10)
        bench.report(
            "CPU when idle, over 10 s", (cpu_milliseconds(process.pid) - before) / 100, "%", at_most=0.1
        )
