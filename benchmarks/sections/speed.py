"""How time and memory grow, and how long the command takes to start."""

import multiprocessing
import re
import statistics
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import cases
from benchmarks.bench import Findings, Target
from benchmarks.case import options, run
from benchmarks.pool import spread


def _many_options(size):
    """Certify a long list. Returns the trials, own CPU seconds and this process's peak memory in MB."""
    run(cases.named("slip2"), 0)  # so that imports are not timed
    one = run(options("spread", -((np.arange(size) / size) ** 0.6)), 0, max_trials=None)
    # `getrusage` would count the parent's memory too, as its peak survives `exec`.
    peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return one.trials, one.cpu, int(peak[1]) * 1024 / 1e6


def _many_trials(name, budget):
    """Spend a budget one call at a time, on a tolerance that it cannot reach."""
    one = run(cases.named(name), 0, within=1e-4, batched=False, max_trials=budget)
    return one.trials, one.cpu, None


def scale(bench):
    size, budget = (3000, 5000) if bench.quick else (100_000, 50_000)
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn"), max_tasks_per_child=1) as fresh:
        pairs = {"options": list(fresh.map(_many_options, (size // 10, size)))}
    rows = [
        {"Work": f"{count:,} options, to a certificate", **_cells(*figures)}
        for count, figures in zip((size // 10, size), pairs["options"], strict=True)
    ]
    for name in ("equal10", "parabola"):
        pairs[f"trials ({name})"] = pair = spread(
            [partial(_many_trials, name, n) for n in (budget, 10 * budget)]
        )
        rows += [{"Work": f"{name}, one trial a call", **_cells(*figures)} for figures in pair]
    growth = {name: large[1] / small[1] for name, (small, large) in pairs.items()}
    memory = pairs["options"][1][2]
    targets = [
        Target(
            "Memory",
            "100,000 options in under 500 MB",
            f"{memory:.0f} MB for {size:,}",
            None if bench.quick else memory < 500,
        ),
        Target(
            "Ten times the options or trials",
            "at most about 12 times the time",
            "; ".join(f"{name} {factor:.1f}" for name, factor in growth.items()),
            max(growth.values()) < 12.5,
        ),
    ]
    if cases.CAPTIONS:
        [figures] = bench.ours([cases.named("captions674")], bench.runs(4))
        met = figures.cpu <= 10 and not figures.uncertified
        targets.insert(
            0, Target("3,084 captions", "certified in ≤ 10 s of own CPU", f"{figures.cpu:.1f} s", met)
        )
    return Findings(rows, "One run each.", targets)


def _cells(trials, cpu, memory):
    return {"Trials": f"{trials:,}", "Own CPU, s": f"{cpu:.2f}", "Peak MB": f"{memory:.0f}" if memory else ""}


def _seconds(command):
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def startup(bench):
    commands = {
        "nearbest --help": [Path(sys.executable).with_name("nearbest"), "--help"],
        'python -c "import scipy.optimize"': [sys.executable, "-c", "import scipy.optimize"],
    }
    turns = [list(map(_seconds, commands.values())) for _ in range(3 if bench.quick else 9)]
    ours, theirs = medians = [statistics.median(column) for column in zip(*turns, strict=True)]
    rows = [
        {"Command": f"`{name}`", "Seconds": f"{median:.3f}"}
        for name, median in zip(commands, medians, strict=True)
    ]
    target = Target(
        "Start-up",
        "no slower than importing `scipy.optimize`",
        f"{ours / theirs:.2f} of its time",
        ours <= theirs,
    )
    return Findings(rows, f"Wall time: the median of {len(turns)} runs, taken in turns.", [target])
