"""What many workers change. Run: python -m benchmarks.workers [errors] [speed] [dask]"""

import os
import random
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

import nearbest
from benchmarks.simulated_workers import Clockwork, is_wrong, is_wrong_in_completion_order

SLEEP = 0.05
CASES = {
    "2 options": {"space": [0.0, 0.1001]},
    "10 options": {"space": [0.1001 * i for i in range(10)]},
    "3 options, paired": {"space": [0.0, 0.1001, 0.2002], "paired": True},
}
SHARED = {"within": 0.1, "noise": nearbest.SubGaussian(1)}


def errors(runs=1000):
    # A wrong certificate comes early or not at all, so the runs are cut short.
    for rarest in (0.05, None):
        keywords = {"rarest": rarest, "max_trials": 300}
        one, eight = (sum(is_wrong(seed, n, **keywords) for seed in range(runs)) for n in (1, 8))
        trap = sum(is_wrong_in_completion_order(seed, 8, **keywords) for seed in range(runs))
        print(
            f"rarest={rarest}: wrong of {runs}: {one} with 1 worker, {eight} with 8, "
            f"{trap} in completion order"
        )


def _noisy(seed, sleep):
    """Each option has its own stream of noise, so runs with any number of workers meet the same luck."""
    streams = {}

    def trial(mean, block=None):
        if mean not in streams:
            streams[mean] = random.Random(f"{seed} {mean}")
        outcome = streams[mean].gauss(mean, 1)
        time.sleep(sleep) if sleep else None
        return outcome

    return trial


def speed(seeds=40, timed=5):
    for name, case in CASES.items():
        trials = {1: [], 16: []}
        for seed in range(seeds):
            for workers, counts in trials.items():
                clock = Clockwork(workers, lambda _: SLEEP)
                counts.append(clock.minimize(_noisy(seed, 0), seed=seed, **case, **SHARED).trials)
        print(
            f"{name}, {seeds} seeds: 16 workers use {sum(trials[16]) / sum(trials[1]):.2f} times the trials"
        )
        with ThreadPoolExecutor(timed) as side_by_side:  # they only sleep
            alone = np.sum(list(side_by_side.map(partial(_timed, case, None), range(timed))), axis=0)
        with ThreadPoolExecutor(16) as threads:
            many = np.sum([_timed(case, threads, seed) for seed in range(timed)], axis=0)
        print(
            f"  really sleeping, {timed} seeds: {alone[0]:.0f} s and {alone[1]:.0f} trials "
            f"against {many[0]:.1f} s "
            f"and {many[1]:.0f}: {alone[0] / many[0]:.1f} times sooner (load {os.getloadavg()[0]:.1f})"
        )


def _timed(case, executor, seed):
    started = time.perf_counter()
    result = nearbest.minimize(_noisy(seed, SLEEP), seed=seed, executor=executor, **case, **SHARED)
    assert result.certified
    return time.perf_counter() - started, result.trials


def dask():
    from benchmarks.cluster import cluster

    def trial(mean, seed):
        time.sleep(SLEEP)
        return random.Random(f"{seed} {mean}").gauss(mean, 1)

    with tempfile.TemporaryDirectory() as directory, cluster(directory, threads=8) as (client, workers):
        results = []
        for name in ("undisturbed", "a worker killed after 2 s"):
            if results:
                threading.Timer(2, workers[0].kill).start()
            started, case = time.perf_counter(), CASES["3 options, paired"]
            results.append(nearbest.minimize(trial, seed=0, executor=client.get_executor(), **case, **SHARED))
            print(f"Dask, {name}: {results[-1].trials} trials in {time.perf_counter() - started:.1f} s")
        print(f"Results equal: {results[0] == results[1]}; workers left: {len(client.nthreads())}")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("errors", "speed", "dask"):
        {"errors": errors, "speed": speed, "dask": dask}[part]()
