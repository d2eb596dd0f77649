"""Everyday problems: `python -m benchmarks.everyday`.

A trial is its mean times lognormal(0, 0.03), and costs what it returns. The figure is the time to a
certificate within 5%, in passes: one pass runs every option once.
"""

import argparse
import math
from functools import partial

import numpy as np

from benchmarks.case import options, run
from benchmarks.cases import DATA
from benchmarks.pool import geometric_mean, spread

MEANS = {
    "1, 20": [1, 20],
    "1, 2, 20": [1, 2, 20],
    "1, 1.4, 4, 28": [1, 1.4, 4, 28],
    "ten, from 1 to 5": np.linspace(1, 5, 10),
    "sixty, from 1 to 10": np.linspace(1, 10, 60),
    "1, 1.1": [1, 1.1],
    "1, 1": [1, 1],
}
WAYS = {
    "Default": {},
    "As `run`": {"paired": True, "rarest": 0.05},
    "Medians": {"quantile": 0.5},
}


def jitter(case, random, spread=0.03):
    def trial(setting, count):
        count = len(count) if case.paired else count
        return case.mean(setting) * random.lognormal(-(spread**2) / 2, spread, count)

    return trial


def everyday(name, means, **keywords):
    keywords = {"draw": jitter, "noise": None, "within": "5%"} | keywords
    return options(name, means, **keywords).but(direction="minimize", best=float(min(means)))


def passes(case, seed):
    """The time that one run took, and whether its certificate was wrong."""
    done = run(case, seed)
    spent = sum(row.count * case.mean(row.setting) for row in done.result.table)
    return spent / case.means().sum() if done.certified else math.inf, done.wrong


def kernel(path, **keywords):
    """Every setting of a GPU kernel that runs. A trial draws one of its recorded timings."""
    timings = np.genfromtxt(path, delimiter=",", skip_header=1)[:, -32:]
    timings = timings[~np.isnan(timings).any(axis=1)]

    def draw(case, random):
        return lambda setting, count: random.choice(timings[setting], len(count) if case.paired else count)

    return everyday(path.name.split(".")[0], timings.mean(axis=1), draw=draw, **keywords)


def kernels(runs):
    print("\n| Kernel | Settings | Default | As `run` | Wrong |\n" + "|---" * 5 + "|")
    for path in sorted(DATA.glob("kernel_*")):
        cases = [kernel(path, **WAYS[way]) for way in ("Default", "As `run`")]
        done = np.array(spread([partial(passes, case, seed) for case in cases for seed in range(runs)]))
        cells = " | ".join(f"{figure:.1f}" for figure in done[:, 0].reshape(2, runs).mean(axis=1))
        print(
            f"| {cases[0].name} | {len(cases[0].space):,} | {cells} | {done[:, 1].sum():.0f} of {len(done)} |"
        )


def own_time():
    print("\n| Options, from 1 to 10 | Trials | Own CPU a trial, µs |\n" + "|---" * 3 + "|")
    run(everyday("imports", [1, 2]), 0)
    for size in (100, 100_000):
        done = run(everyday("many", np.linspace(1, 10, size)), 0)
        print(f"| {size:,} | {done.trials:,} | {done.cpu / done.trials * 1e6:.0f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--only", choices=["lists", "kernels", "time"])
    arguments = parser.parse_args()
    parts = {
        "lists": partial(lists, arguments.runs),
        "kernels": partial(kernels, max(arguments.runs // 30, 1)),
        "time": own_time,
    }
    for name in [arguments.only] if arguments.only else parts:
        parts[name]()


def lists(runs):
    print("| Means | " + " | ".join(WAYS) + " | Wrong |\n" + "|---" * (len(WAYS) + 2) + "|")
    figures = []
    for name, means in MEANS.items():
        cases = [everyday(name, means, **keywords) for keywords in WAYS.values()]
        done = np.array(spread([partial(passes, case, seed) for case in cases for seed in range(runs)]))
        figures.append(done[:, 0].reshape(len(WAYS), runs).mean(axis=1))
        cells = " | ".join(f"{figure:.1f}" for figure in figures[-1])
        print(f"| {name} | {cells} | {done[:, 1].sum():.0f} of {len(done)} |", flush=True)
    for name, rows in (("geometric mean", figures), ("of the first five", figures[:5])):
        print(f"| {name} | " + " | ".join(f"{geometric_mean(way):.1f}" for way in np.array(rows).T) + " | |")


if __name__ == "__main__":
    main()
