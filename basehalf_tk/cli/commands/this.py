"""Print what is selected in the window."""

import argparse
import os
from pathlib import Path

from basehalf_tk.cli.report import Report
from basehalf_tk.selection.resolver import resolve


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--workspace", metavar="DIR", help="the workspace whose window to ask")


def run(arguments: argparse.Namespace) -> Report:
    answer = resolve(Path.cwd(), arguments.workspace, os.environ.get("BASEHALF_WORKSPACE"))
    if arguments.json:
        return Report(answer, "")
    from basehalf_tk.selection.record import reference

    text = reference(answer["record"])
    if "worktree" in answer:
        text += f"\n(in your own worktree, {answer['worktree']})"
    return Report(answer, text)
