"""Opening the workspace in VS Code, with an agent's extension showing."""

import time
from pathlib import Path
from typing import NamedTuple

from basehalf_tk.agents.environment import find_program, is_batch_file, run_briefly
from basehalf_tk.system.errors import Refusal

_PROGRAMS = ("code", "/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code")
_PATIENCE = 30
# The link goes to the window in front, and `code` returns before the folder's window is there.
WINDOW_SECONDS = 2.0


class Extension(NamedTuple):
    name: str
    id: str
    link: str


EXTENSIONS = {
    "claude": Extension(
        "Claude Code Extension", "anthropic.claude-code", "vscode://anthropic.claude-code/open"
    ),
    "codex": Extension("Codex Extension", "openai.chatgpt", "vscode://openai.chatgpt/"),
}


def open_extension(extension: Extension, root: Path, environment: dict[str, str]) -> None:
    program = next(filter(None, (find_program(name, environment) for name in _PROGRAMS)), None)
    if program is None:
        raise Refusal(
            "no_editor",
            f"{extension.name} needs Visual Studio Code, whose `code` command was not found.",
            f"Install VS Code, then run: code --install-extension {extension.id}",
        )

    def code(*words: str, folder: Path | None = None) -> str:
        outcome = run_briefly([program, *words], environment, _PATIENCE, folder)
        if outcome.code != 0:
            said = outcome.last_line or "it did not answer"
            raise Refusal("editor_failed", f"VS Code failed: {said}", "Check that `code` starts by itself.")
        return outcome.output

    if extension.id not in code("--list-extensions").lower().split():
        raise Refusal(
            "no_extension",
            f"VS Code does not have the {extension.name}.",
            f"Install it with: code --install-extension {extension.id}",
        )
    if is_batch_file(program):
        code(".", folder=root)
    else:
        code(str(root))
    time.sleep(WINDOW_SECONDS)
    code("--open-url", extension.link)
