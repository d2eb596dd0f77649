"""A regression gate on real timings: `nearbest compare`, and a t-test on hyperfine's consecutive runs.

Run `python -m benchmarks.gate [RUNS] [MOST_TRIALS]` while the machine has other work. It needs hyperfine and
awk. One command counts and one waits. Making either 10% longer plants a regression of nearly that size.
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from scipy.stats import ttest_ind

from benchmarks.cells import markdown

HYPERFINE_RUNS = 30


def counting(factor):
    return f"awk 'BEGIN {{ for (i = 0; i < {round(150_000 * factor)}; i++); }}'"


def waiting(factor):
    return f"sleep {0.05 * factor:.3f}"


def gate(old, new, most):
    flags = ["--name", "old", "--name", "new", "--within", "5%", "-N", "--max-trials", str(most), "--json"]
    done = subprocess.run(
        [sys.executable, "-m", "nearbest", "compare", old, new, *flags], stdout=subprocess.PIPE
    )
    found = json.loads(done.stdout)
    return found["changes"][0]["verdict"], found["trials"]


def t_test(old, new):
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "times.json"
        flags = ["-N", "--warmup", "1", "--runs", str(HYPERFINE_RUNS), "--export-json", str(report)]
        subprocess.run(["hyperfine", *flags, old, new], capture_output=True, check=True)
        before, after = (result["times"] for result in json.loads(report.read_text("utf-8"))["results"])
    test = ttest_ind(after, before, equal_var=False)
    return "same" if test.pvalue > 0.05 else "worse" if test.statistic > 0 else "better", 2 * HYPERFINE_RUNS


def rows(command, factor, runs, most):
    """The two methods take turns, so that they meet the same load."""
    commands = command(1), command(factor)
    case = f"{command.__name__}, {'against itself' if factor == 1 else f'{factor - 1:.0%} longer'}"
    found = zip(*[(gate(*commands, most), t_test(*commands)) for _ in range(runs)], strict=True)
    for method, done in zip(("nearbest compare", "t-test on hyperfine"), found, strict=True):
        verdicts = Counter(verdict for verdict, _ in done)
        counts = {name.capitalize(): verdicts[name] for name in ("worse", "better", "same", "undecided")}
        yield {
            "Case": case,
            "Method": method,
            **counts,
            "Median trials": round(np.median([n for _, n in done])),
        }


def main(runs=50, most=5000):
    for command in (waiting, counting):
        print(
            markdown([*rows(command, 1, runs, most), *rows(command, 1.1, max(runs // 5, 1), most)]),
            end="\n\n",
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
