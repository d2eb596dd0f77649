"""The example scripts run as they stand. Real timings prove nothing in a test, so they get only a few."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(
    ("name", "needs", "trials", "said"),
    [
        ("compiler_flags", ["cc"], 6, "opt=-O3 unroll=-funroll-loops"),
        ("gate_demo", ["cc", "git"], 2, "| "),
        ("daily_ab_test", [], 8000, "variant=short"),
        ("zstd_level", ["zstd"], 12, "level="),
        ("fewest_threads", ["xz"], 4, "threads="),
        ("three_knobs", ["zstd"], 4, "hash=17 search=1 match=5"),
    ],
)
def test_a_script_reaches_a_verdict(name, needs, trials, said):
    if not all(map(shutil.which, needs)):
        pytest.skip(f"needs {needs}")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    words = ["sh", EXAMPLES / f"{name}.sh", "--max-trials", str(trials)]
    ran = subprocess.run(words, env=os.environ | {"PATH": path}, capture_output=True, text=True)
    assert ran.returncode in (0, 3), ran.stderr
    assert said in ran.stdout
    assert f"{name}.sh" in (EXAMPLES / "README.md").read_text(encoding="utf-8")
