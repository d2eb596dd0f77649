"""The pick when a budget ends the search before any certificate, and what the search itself costs."""

import time
from functools import partial

import numpy as np

from benchmarks import cases, cells
from benchmarks.bench import Findings, Target
from benchmarks.case import run
from benchmarks.pool import spread
from benchmarks.tpe import tpe
from nearbest import Study

BUDGETS = (300, 1000)


def grid_search(case, budget, runs=10_000, size=11):
    """The share of runs in which the best sample mean on an even grid is truly within the tolerance."""
    noise = np.random.default_rng(budget).standard_normal((runs, size)) / (budget // size) ** 0.5
    picks = (case.means(size) + case.sigma * noise).argmax(axis=1)
    return np.array([case.near(setting) for setting in case.grid(size)])[picks].mean()


def longest_decision(case, seed):
    """The most CPU seconds that passed between one trial and the next, on the way to a certificate."""
    study = Study(case.space, direction=case.direction, seed=seed, **case.keywords())
    trial, longest, start = case.trial(seed), 0.0, time.process_time()
    while requests := study.ask():
        for request in requests:
            longest = max(longest, time.process_time() - start)
            outcomes = trial(request.setting, request.count)
            start = time.process_time()
            study.tell(request, outcomes)
    study.result()
    return max(longest, time.process_time() - start)


def _own_cpu(case, seed):
    """As a user would call it: one trial a call."""
    one = run(case, seed, batched=False, max_trials=BUDGETS[-1])
    return one.cpu / one.trials


def early(bench):
    case, runs, few = cases.named("parabola"), bench.runs(300), bench.runs(12)
    near = [bench.ours([case], runs, max_trials=budget)[0].near for budget in BUDGETS]
    stops = spread([partial(tpe, case, seed, BUDGETS) for seed in range(few)])
    theirs = np.mean([stop[-1].cpu for stop in stops]) / BUDGETS[-1]
    ours = np.mean(spread([partial(_own_cpu, case, seed) for seed in range(few)]))
    longest = max(spread([partial(longest_decision, case, seed) for seed in range(few)]))
    shares = {
        "nearbest": (near, runs, f"{1000 * ours:.3f}"),
        "Optuna's TPE": (
            np.mean([[s.near for s in stop] for stop in stops], axis=0),
            few,
            f"{1000 * theirs:.3f}",
        ),
        "11-point grid": ([grid_search(case, budget) for budget in BUDGETS], 10_000, ""),
    }
    rows = [
        {"Method": name, "Runs": f"{count:,}"}
        | {
            f"Within ε at {budget:,} trials": f"{share:.1%}"
            for budget, share in zip(BUDGETS, row, strict=True)
        }
        | {"Own CPU a trial, ms": cpu}
        for name, (row, count, cpu) in shares.items()
    ]
    targets = [
        Target(
            "Stopped early, on the parabola",
            "within ε in ≥ 90% of runs at 300 trials and ≥ 98% at 1,000",
            f"{near[0]:.1%} and {near[1]:.1%}",
            near[0] >= 0.9 and near[1] >= 0.98,
        ),
        Target(
            "Own CPU a trial, on the parabola",
            "≤ 1/50 of TPE's at 1,000 trials; no decision over 0.2 s",
            f"1/{cells.count(theirs / ours)}; longest {longest:.3f} s",
            bool(50 * ours <= theirs and longest <= 0.2),
        ),
    ]
    return Findings(rows, "", targets)
