"""The agents that can be started: those we know, changed and added to by the `agents` setting."""

import shlex
from dataclasses import dataclass, replace
from typing import Any

from basehalf_tk.system import yamlio
from basehalf_tk.system.host import IS_WINDOWS
from basehalf_tk.system.settings import Settings

SHELL = "terminal"
NO_AGENT = "none"


@dataclass(frozen=True)
class Agent:
    id: str
    name: str
    # Empty for the user's shell.
    command: tuple[str, ...] = ()
    resume: tuple[str, ...] = ()
    install: str = ""
    # Offered only when its program is found.
    optional: bool = False


KNOWN = (
    Agent("claude", "Claude Code", ("claude",), ("--continue",), "npm install -g @anthropic-ai/claude-code"),
    Agent("codex", "Codex", ("codex",), ("resume", "--last"), "npm install -g @openai/codex"),
    Agent(SHELL, "Terminal"),
    Agent("opencode", "OpenCode", ("opencode",), ("--continue",), "npm install -g opencode-ai", True),
    Agent("gemini", "Gemini CLI", ("gemini",), ("--resume",), "npm install -g @google/gemini-cli", True),
)


def configured_agents(settings: Settings) -> dict[str, Agent]:
    """A bad entry is reported and passed over."""
    agents = {agent.id: agent for agent in KNOWN}
    entries = settings.get("agents") or {}
    if not isinstance(entries, dict):
        settings.complain("`agents` must give each agent's id and its command, as in `aider: [aider]`.")
        return agents
    for key, entry in entries.items():
        try:
            agents[str(key)] = _configured(agents.get(key) or Agent(str(key), str(key)), entry)
        except ValueError as error:
            settings.complain(f"the agent `{key}` is passed over: {error}.")
    return agents


def default_agent(settings: Settings) -> Agent | None:
    agents = configured_agents(settings)
    return agents.get(settings.choice("default_agent", [*agents, NO_AGENT]))


def split_words(value: Any) -> tuple[str, ...]:
    """A list of words, or one line split as a shell would split it, with nothing expanded."""
    if isinstance(value, str):
        value = shlex.split(value.replace("\\", "\\\\") if IS_WINDOWS else value)
    if not isinstance(value, list) or not all(isinstance(word, str) and "\0" not in word for word in value):
        raise ValueError("a command must be a list of words")
    return tuple(map(str, value))


def join_words(words: tuple[str, ...]) -> str:
    if IS_WINDOWS:
        return " ".join(f'"{word}"' if set(word) & set(" '") or not word else word for word in words)
    return shlex.join(words)


def _configured(agent: Agent, entry: Any) -> Agent:
    given = entry if isinstance(entry, dict) else {"command": entry}
    given = {key: value for key, value in given.items() if not yamlio.is_null(value)}
    if not isinstance(name := given.get("name", agent.name), str) or not name.strip():
        raise ValueError("its `name` must be text")
    command = split_words(given["command"]) if "command" in given else agent.command
    resume = split_words(given["resume"]) if "resume" in given else agent.resume
    if agent.id == NO_AGENT:
        raise ValueError("that id is reserved")
    if not command and agent.id != SHELL:
        raise ValueError("it has no `command`")
    return replace(agent, name=str(name).strip(), command=command, resume=resume, optional=False)
