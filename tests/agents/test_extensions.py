import os

import pytest

from basehalf_tk.agents import extensions
from basehalf_tk.system.errors import Refusal
from support.agents import write_program

pytest_plugins = ["support.agent_fixtures"]


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for VS Code is a POSIX script")
def test_the_folder_is_opened_and_then_the_extension_or_what_to_install_is_said(root, tmp_path, monkeypatch):
    monkeypatch.setattr(extensions, "WINDOW_SECONDS", 0)

    def open_extension(agent):
        extensions.open_extension(extensions.EXTENSIONS[agent], root, {"PATH": str(tmp_path)})

    with pytest.raises(Refusal, match="Install VS Code"):
        open_extension("claude")
    write_program(tmp_path / "code", '#!/bin/sh\necho "$@" >> "$0.log"; echo Anthropic.claude-code\n')
    with pytest.raises(Refusal, match=r"code --install-extension openai\.chatgpt"):
        open_extension("codex")
    open_extension("claude")
    assert (tmp_path / "code.log").read_text().splitlines()[-2:] == [
        str(root),
        "--open-url vscode://anthropic.claude-code/open",
    ]
