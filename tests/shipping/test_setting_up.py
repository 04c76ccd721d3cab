"""Getting from a checkout to a working `basehalf`."""

import os
import shutil
import subprocess
import sys

import pytest

from support.documents import line, write_pdf
from support.machine import OUTER_ENVIRONMENT, ROOT, commit_all, run_cli, run_json

pytestmark = pytest.mark.skipif(os.name == "nt", reason="POSIX paths")
DEBIAN_PYTHON = "/usr/bin/python3"


@pytest.fixture
def checkout(tmp_path):
    folder = tmp_path / "checkout"
    for name in ("basehalf_tk", "skill", "build"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    return folder


def test_a_wheel_made_from_a_git_url_gives_a_working_basehalf(checkout, tmp_path, home, launch, workspace):
    def pip(*arguments):
        constraints = {"PIP_CONSTRAINT": "build/constraints.txt"}
        argv = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check", *arguments]
        subprocess.run(argv, env=OUTER_ENVIRONMENT | constraints, cwd=checkout, check=True)

    commit_all(checkout)
    pip("wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", tmp_path, f"git+{checkout.as_uri()}")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    pip("--python", tmp_path / "venv/bin/python", "install", "--no-compile", *tmp_path.glob("*.whl"))
    shutil.rmtree(checkout)
    options = {"program": [str(tmp_path / "venv/bin/basehalf")], "cwd": workspace.root}

    run_json("skill", "remove", **options)
    run_json("skill", "install", **options)
    skill = home / ".claude/skills/basehalf"
    for page in (ROOT / "skill/basehalf").rglob("*.md"):
        assert (skill / page.relative_to(ROOT / "skill/basehalf")).read_bytes() == page.read_bytes()
    assert str(tmp_path / "venv") in (skill / "scripts/basehalf").read_text()
    write_pdf(workspace.file("paper.pdf"), [line("Tides and ferries", 700)])
    assert "Tides and ferries" in run_cli("text", "paper.pdf", **options).stdout
    launch("paper.pdf", program=options["program"]).until_record(path="paper.pdf")
    assert "paper.pdf" in run_cli("this", program=[skill / "scripts/basehalf"], cwd=workspace.root).stdout


@pytest.mark.skipif(not os.path.exists("/etc/debian_version"), reason="Debian's own Python")
@pytest.mark.parametrize(
    ("absent", "remedy"),
    [
        (["ensurepip", "tkinter"], "sudo apt install python3-venv python3-tk\n"),
        (["tkinter"], "python3-tk\n"),
        (["ensurepip"], "sudo apt install python3-venv"),
    ],
)
def test_what_debians_python_lacks_is_named_before_anything_is_made(checkout, tmp_path, absent, remedy):
    for name in absent:
        (tmp_path / f"{name}.py").write_text("raise ImportError")
    result = run_cli(program=[DEBIAN_PYTHON, "build/run.py"], cwd=checkout, PYTHONPATH=str(tmp_path))
    assert result.returncode == 1
    assert remedy in result.stderr and "Traceback" not in result.stderr
    assert not (checkout / ".venv").exists()
