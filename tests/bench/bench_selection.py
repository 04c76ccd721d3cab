"""From selecting to the record, and the resolver.

The program runs as its own process. Real key and button events are sent through XTEST, and the time runs
until the record on disk has changed: the median of 60. The resolver is the installed `basehalf` command,
taking turns with the baseline, 31 times.
"""

import ctypes
import statistics
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

from basehalf_tk.agents import skill
from basehalf_tk.selection import RECORD
from support import bench
from support.desktop import Running, xdotool

SHIFT, RIGHT = 0xFFE1, 0xFF53

with bench.scratch() as folder:
    skill.install()
    workspace = bench.make_notes(folder / "notes", 200)
    running = Running(workspace)
    x11, xtest = ctypes.CDLL("libX11.so.6"), ctypes.CDLL("libXtst.so.6")
    x11.XOpenDisplay.restype = ctypes.c_void_p
    display = ctypes.c_void_p(x11.XOpenDisplay(None))

    def until_recorded(send):
        time.sleep(0.05)
        before, start = workspace.read_own(RECORD), time.perf_counter()
        send()
        x11.XFlush(display)
        while workspace.read_own(RECORD) == before:
            assert time.perf_counter() - start < 5, "The record did not change"
            time.sleep(0.0002)
        return (time.perf_counter() - start) * 1000

    def click():
        for is_down in (1, 0):
            xtest.XTestFakeButtonEvent(display, 1, is_down, 0)

    def shift_right():
        for keysym, is_down in ((SHIFT, 1), (RIGHT, 1), (RIGHT, 0), (SHIFT, 0)):
            xtest.XTestFakeKeyEvent(display, x11.XKeysymToKeycode(display, keysym), is_down, 0)

    time.sleep(2)
    clicks = []
    for number in range(60):
        xdotool("mousemove", "--window", running.id, (150, 390)[number % 2], 190)
        clicks.append(until_recorded(click))
    bench.report("Click on a card to record on disk", statistics.median(clicks), " ms", at_most=30)
    running.open("note 7.md")
    running.key("ctrl+Home")
    keys = [until_recorded(shift_right) for _ in range(60)]
    bench.report("Key in a saved note to record on disk", statistics.median(keys), " ms", at_most=30)

    run = partial(subprocess.run, cwd=workspace.root, check=True, stdout=subprocess.DEVNULL)
    ours, baseline = bench.medians(
        partial(run, [Path(sys.executable).with_name("basehalf"), "this", "--json"]),
        partial(run, [sys.executable, "-c", "import argparse, json, hashlib, yaml"]),
        runs=31,
    )
    name = "`basehalf this` against importing argparse, json, hashlib and yaml"
    bench.report(name, ours / baseline, "×", at_most=1.3, detail=f"{ours:.0f} ms against {baseline:.0f}")
    running.close()
