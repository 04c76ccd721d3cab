"""Host an agent in this terminal. The Agent Area has a terminal run this."""

import argparse
import sys
from pathlib import Path

from basehalf_tk.agents.relay import relay

INTERNAL = True


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("launch_file", type=Path)
    parser.add_argument(
        "--lend-pane", nargs=argparse.REMAINDER, help="offer this tmux pane, which these words would show"
    )


def run(arguments: argparse.Namespace) -> int:
    if sys.platform != "win32" and arguments.lend_pane:
        from basehalf_tk.agents.relay_posix import lend_pane

        return lend_pane(arguments.launch_file, arguments.lend_pane)
    return relay(arguments.launch_file.absolute())
