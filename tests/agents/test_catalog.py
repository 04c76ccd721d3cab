import pytest

from basehalf_tk.agents.catalog import configured_agents, default_agent, forget_agent, join_words, save_agent
from basehalf_tk.system.settings import Settings


def settings_from(tmp_path, text):
    (tmp_path / "settings.yaml").write_text(text)
    return Settings(tmp_path / "settings.yaml")


def test_agents_are_added_and_changed_and_a_bad_entry_spoils_no_other(tmp_path):
    settings = settings_from(
        tmp_path,
        """
default_agent: aider
agents:
  aider: aider --model "a b"
  claude: {command: [/opt/claude, --model, 4]}
  empty: {name: Empty}
  unclosed: say "
  none: [x]
""",
    )
    agents = configured_agents(settings)
    assert default_agent(settings).command == ("aider", "--model", "a b")
    claude = agents["claude"]
    assert (claude.name, claude.command, claude.resume) == (
        "Claude Code",
        ("/opt/claude", "--model", "4"),
        ("--continue",),
    )
    assert not {"empty", "unclosed", "none"} & set(agents)
    assert len(settings.problems) == 3


@pytest.mark.parametrize(
    ("text", "expected", "problems"),
    [
        ("", "claude", 0),
        ("default_agent: none", None, 0),
        ("default_agent: x", "claude", 1),
        ("agents: 3", "claude", 1),
    ],
)
def test_the_default_agent(tmp_path, text, expected, problems):
    settings = settings_from(tmp_path, text)
    assert (getattr(default_agent(settings), "id", None), len(settings.problems)) == (expected, problems)


def test_saving_and_forgetting(tmp_path):
    settings = settings_from(tmp_path, "")
    words = ("C:\\my tools\\codex.exe", "it's")
    save_agent(settings, "", "Codex", join_words(words), "")
    settings.set("default_agent", "codex-2")
    assert default_agent(Settings(settings.path)).command == words
    with pytest.raises(ValueError, match="no `command`"):
        save_agent(settings, "", "Empty", "", "")
    forget_agent(settings, "codex-2")
    assert settings.path.read_text().strip() == "{}"
