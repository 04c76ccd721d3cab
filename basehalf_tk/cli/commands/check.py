"""Report broken and invalid entries and orphaned badges. With --fix, follow moves first."""

import time
from argparse import ArgumentParser, Namespace
from typing import Any

from basehalf_tk.cli.connections import pairs
from basehalf_tk.cli.report import Report
from basehalf_tk.system.errors import Refusal
from basehalf_tk.system.wording import counted
from basehalf_tk.workspace.badges import correct_badge
from basehalf_tk.workspace.connections.index import build_index
from basehalf_tk.workspace.connections.problems import problems_in, warnings_in
from basehalf_tk.workspace.layout import Layouts
from basehalf_tk.workspace.moves import following
from basehalf_tk.workspace.root import Workspace, require_workspace

GIT_PATIENCE_SECONDS = 2


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--fix", action="store_true", help="follow the moves since the last window or --fix")
    parser.add_argument(
        "--links", action="store_true", help="with --fix, also update the links that moves broke"
    )


def run(arguments: Namespace) -> Report:
    if arguments.links and not arguments.fix:
        raise Refusal("usage", "--links needs --fix.", "Run: basehalf check --fix --links")
    workspace = require_workspace()
    data: dict[str, Any] = {"moves": []}
    lines: list[str] = []
    failure, failures = None, list[str]()
    if arguments.fix:
        try:
            data |= _fix(workspace, arguments.links, lines, failures)
        except Refusal as refusal:
            failure = refusal
    index = build_index(workspace)
    if arguments.fix and not failure:
        with workspace.write_lock():
            wrong = [path for path, badge in index.badges.items() if badge.subject not in (None, path)]
            if [path for path in wrong if path in index.paths and correct_badge(workspace, path)]:
                index = build_index(workspace)
    problems = problems_in(workspace, index)
    warnings = [*warnings_in(workspace, index), *((".", message) for message in failures)]
    data["problems"] = [problem._asdict() | {"suggestion": suggestion} for problem, suggestion in problems]
    data["warnings"] = [{"path": path, "message": message} for path, message in warnings]
    lines += [f"{path}: warning: {message}" for path, message in warnings]
    for problem, suggestion in problems:
        lines.append(f"{problem.path}: {problem.message}" + (f" Is it {suggestion}?" if suggestion else ""))
    if problems and not failure:
        recovery = "basehalf relink OLD NEW, or basehalf disconnect OLD PATH"
        first = "" if arguments.fix else "basehalf check --fix, then for what is left "
        failure = Refusal(
            "problems_found", f"{counted(len(problems), 'problem')}.", f"Run: {first}{recovery}"
        )
    return Report(data, "\n".join(lines if failure else [*lines, "No problems."]), failure)


def _fix(workspace: Workspace, with_links: bool, lines: list[str], failures: list[str]) -> dict[str, Any]:
    interrupted = following.resume_repair(workspace)
    noticed = _notice_once_git_rests(workspace)
    layouts = Layouts(workspace)
    layouts.follow_moves(noticed.unseen)
    layouts.save()
    following.hand_to_window(workspace, noticed.unseen)
    for repair in filter(None, (interrupted, following.finish_repair(workspace))):
        failures += repair.failures
    moves = (interrupted.plan.moves if interrupted else {}) | noticed.moves
    lines += [f"Followed {old} → {new}" for old, new in sorted(moves.items())]

    links = following.broken_links(workspace)
    updated = (
        {done.note for done in following.update_links(workspace, links, failures)} if with_links else set()
    )
    rows = [
        {"path": link.note, "from": link.target, "to": link.replacement, "updated": link.note in updated}
        for link in links
    ]
    if done := sum(link.note in updated for link in links):
        lines.append(f"Updated {counted(done, 'link')} in {counted(len(updated), 'note')}.")
    elif links and not with_links:
        lines.append(f"Moves broke {counted(len(links), 'link')}. To update: basehalf check --fix --links")
    return {"moves": pairs(moves), "links": rows}


def _notice_once_git_rests(workspace: Workspace) -> following.Noticed:
    deadline = time.monotonic() + GIT_PATIENCE_SECONDS
    while True:
        try:
            return following.notice_moves(workspace)
        except Refusal as refusal:
            if refusal.code != "git_busy" or time.monotonic() > deadline:
                raise
        time.sleep(0.2)
