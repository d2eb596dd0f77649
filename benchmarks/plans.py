"""Check `nearbest.plan` against what `auto` spends: its typical figure should be within a factor of 2.

Run `python -m benchmarks.plans [RUNS]`. It exits with status 1 if a standard case misses. The random cases
show how far the formulas carry; none of them was used to fit the formulas.
"""

import sys
import time

import numpy as np

import nearbest
from benchmarks import cases
from benchmarks.cells import markdown
from benchmarks.pool import measure
from nearbest import Bernoulli, SubGaussian
from nearbest.bounds import characteristic_time


def planned(case):
    terms = {name: getattr(case, name) for name in ("within", "confidence", "direction", "shape", "noise")}
    return nearbest.plan(case.space, means=case.mean, sd=None if case.noise else case.sigma, **terms)


def compare(name, group, runs, **changes):
    group = [case.but(**changes) for case in group]
    ratios = [
        planned(case).typical / spent.trials for case, spent in zip(group, measure(group, runs), strict=True)
    ]
    return {
        "Cases": name,
        "Within a factor of 2": f"{sum(0.5 <= ratio <= 2 for ratio in ratios)} of {len(ratios)}",
        "Lowest": f"{min(ratios):.2f} ({group[np.argmin(ratios)].name})",
        "Median": f"{np.median(ratios):.2f}",
        "Highest": f"{max(ratios):.2f} ({group[np.argmax(ratios)].name})",
    }, all(0.5 <= ratio <= 2 for ratio in ratios)


def limits():
    """The floor of each standard case. A curve's is given on 33 even points, and on `plan`'s own."""
    for case in cases.CONCAVE:
        coarse = characteristic_time(case.means(33), epsilon=case.within, shape="concave").floor(0.05)
        yield f"{case.name} {coarse:,.0f} and {planned(case).floor:,}"
    yield from (f"{case.name} {planned(case).floor:,}" for case in cases.UNORDERED)


def slowest():
    """The CPU time of the largest plans, each with a tolerance, a guess and a budget."""
    rates, terms = np.random.default_rng(0).uniform(0, 0.1, 10**6), {"within": 0.01, "max_trials": 10**10}
    for name, space, keywords in [
        ("a million coins", range(10**6), {"noise": Bernoulli(), "means": rates}),
        (
            "a billion concave integers",
            range(10**9),
            {"noise": SubGaussian(1), "shape": "concave", "means": [0, 1, 1, 0]},
        ),
        ("a billion unimodal integers", range(10**9), {"sd": 1, "shape": "unimodal", "means": [0, 10**6, 0]}),
    ]:
        start = time.process_time()
        nearbest.plan(space, **terms, **keywords)
        print(f"Planning for {name} took {time.process_time() - start:.1f} s of CPU.")


def main(runs=20):
    rows, held = [], True
    for name in ("CONCAVE", "UNORDERED", "UNIMODAL", "PUBLISHED"):
        row, within = compare(name.capitalize(), getattr(cases, name), runs)
        rows, held = [*rows, row], held and within
    family = [cases.named(f"{kind}-{number}") for kind in ("curve", "hill", "list") for number in range(6)]
    rows.append(compare("Random", family, max(runs // 3, 2))[0])
    rows.append(compare("Random, noise estimated", family, max(runs // 3, 2), noise=None)[0])
    print(markdown(rows), end="\n\n")
    print(f"Floors: {'; '.join(limits())}.")
    slowest()
    return 0 if held else 1


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
