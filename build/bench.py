"""Runs the benchmarks and prints their results as Markdown: python3 build/bench.py [NAME ...]"""

import os
import subprocess
import sys

from environment import ROOT
from test import prepare

if __name__ == "__main__":
    python, failed = prepare(), []
    for script in sorted((ROOT / "tests" / "bench").glob("bench_*.py")):
        name = script.stem.removeprefix("bench_")
        if name in sys.argv[1:] or not sys.argv[1:]:
            print(f"\n## {name}\n\n| Measure | Result | Target | |\n| --- | --- | --- | --- |", flush=True)
            variables = os.environ | {"PYTHONPATH": str(ROOT / "tests")}
            if subprocess.call([python, script], cwd=ROOT, env=variables):
                failed.append(name)
    sys.exit(f"Could not run: {', '.join(failed)}" if failed else 0)
