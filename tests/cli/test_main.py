import json
import os
import subprocess
import sys

import pytest

from basehalf_tk import __version__
from support.machine import ROOT, run_cli, write_files


def test_version_and_help(tmp_path):
    assert run_cli("--version", cwd=tmp_path).stdout.strip() == f"basehalf {__version__}"
    listed = [
        line.split()[0]
        for line in run_cli("--help", cwd=tmp_path).stdout.partition("commands:\n")[2].splitlines()
    ]
    assert {"this", "skill"} <= set(listed)
    assert "relay" not in listed


def test_a_usage_error_is_exit_2_and_json_when_asked(tmp_path):
    result = run_cli("this", "--nonsense", "--json", cwd=tmp_path)
    assert (result.returncode, json.loads(result.stdout)["error"]["code"]) == (2, "usage")


def test_a_missing_folder_is_named(tmp_path):
    result = run_cli("nowhere", cwd=tmp_path)
    assert (result.returncode, "nowhere" in result.stderr) == (1, True)


@pytest.mark.skipif(sys.platform != "linux", reason="only X11 can lack a display")
def test_without_a_display_or_tk_it_gives_the_remedy_and_leaves_nothing(tmp_path):
    write_files(tmp_path, {"notes/a.md": "", "broken/_tkinter.py": "raise ImportError"})
    assert "DISPLAY is not set" in run_cli("notes", cwd=tmp_path).stderr
    assert (
        "apt install python3-tk" in run_cli("notes", cwd=tmp_path, PYTHONPATH=str(tmp_path / "broken")).stderr
    )
    assert os.listdir(tmp_path / "notes") == ["a.md"]


def test_a_file_in_the_home_folder_does_not_make_it_a_workspace(home):
    write_files(home, {"a.md": ""})
    assert "home folder" in run_cli("a.md", cwd=home).stderr
    assert not (home / ".bh").exists()


def test_python_files_in_the_working_folder_are_never_imported(tmp_path):
    write_files(tmp_path, dict.fromkeys(["argparse.py", "json.py"], "raise SystemExit('ran')"))
    argv, variables = (
        [sys.executable, "-m", "basehalf_tk", "--version"],
        os.environ | {"PYTHONPATH": str(ROOT)},
    )
    assert subprocess.run(argv, cwd=tmp_path, env=variables, capture_output=True).returncode == 0
