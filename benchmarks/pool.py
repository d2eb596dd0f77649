"""Repeat runs on every core, and average them."""

import math
import multiprocessing
import os
from typing import NamedTuple

import numpy as np

from benchmarks.case import run

_jobs = []  # cases hold lambdas, which do not pickle, so forked workers inherit the jobs instead


def _do(index):
    return _jobs[index]()


def spread(jobs, workers=None):
    """Call each of `jobs`, in `workers` processes (by default, one a core). Returns their values in order."""
    _jobs[:] = jobs
    workers = workers or int(os.environ.get("NEARBEST_WORKERS", os.cpu_count()))
    if workers == 1:
        return [job() for job in _jobs]
    with multiprocessing.get_context("fork").Pool(workers) as pool:
        return pool.map(_do, range(len(_jobs)), chunksize=1)


class Figures(NamedTuple):
    """Averages over runs. `error` is the standard error of `trials`; `wrong` and `uncertified` count runs."""

    runs: int
    trials: float
    error: float
    wrong: int
    uncertified: int
    near: float
    cpu: float

    @classmethod
    def of(cls, runs):
        trials = np.array([one.trials for one in runs], dtype=float)
        return cls(
            len(runs),
            float(trials.mean()),
            float(trials.std(ddof=1) / math.sqrt(len(runs))) if len(runs) > 1 else math.nan,
            sum(one.wrong for one in runs),
            sum(not one.certified for one in runs),
            float(np.mean([one.near for one in runs])),
            float(np.mean([one.cpu for one in runs])),
        )


def measure(cases, runs, *, first=0, workers=None, **changes):
    """The figures of nearbest on each case, over seeds from `first` on. `changes` are as for `Case.but`."""
    seeds = range(first, first + runs)
    done = spread(
        [
            lambda case=case, seed=seed: run(case, seed, **changes)._replace(result=None)
            for case in cases
            for seed in seeds
        ],
        workers,
    )
    return [Figures.of(done[start : start + runs]) for start in range(0, len(done), runs)]


def geometric_mean(values):
    return float(np.exp(np.mean(np.log(list(values)))))
