"""What many workers change. Run: python -m benchmarks.workers [errors] [speed] [dask]"""

import random
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import nearbest
from benchmarks.simulated_workers import Clockwork, is_wrong, is_wrong_in_completion_order

SLEEP = 0.05
SHARED = {"within": 0.1, "noise": nearbest.SubGaussian(1)}
# A setting is its own mean, except on an interval.
CASES = {
    "3 options, a short study": SHARED | {"space": [0.0, 0.3, 0.6], "within": 0.25},
    "2 options": SHARED | {"space": [0.0, 0.1001]},
    "10 options": SHARED | {"space": [0.1001 * i for i in range(10)]},
    "3 options, paired": SHARED | {"space": [0.0, 0.1001, 0.2002], "paired": True},
    "a convex knob": SHARED | {"space": nearbest.Interval(0, 1), "shape": "convex", "within": 0.2},
}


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


def _noisy(case, seed, sleep):
    """Each setting has its own stream of noise, so runs with any number of workers meet the same luck."""
    streams = {}

    def trial(x, block=None):
        if x not in streams:
            streams[x] = random.Random(f"{seed} {x}")
        outcome = streams[x].gauss(4 * (x - 0.3) ** 2 if "shape" in case else x, 1)
        time.sleep(sleep) if sleep else None
        return outcome

    return trial


def speed(seeds=40, timed=10):
    """Trials are counted over many seeds on a simulated clock, and time over a few on the real one."""
    for name, case in CASES.items():
        one, sixteen = (
            sum(_simulated(case, workers, seed) for seed in range(seeds)) / seeds for workers in (1, 16)
        )
        with ThreadPoolExecutor(timed) as side_by_side:  # they only sleep
            alone = sum(side_by_side.map(partial(_seconds, case, None), range(timed))) / timed
        with ThreadPoolExecutor(16) as threads:
            many = sum(_seconds(case, threads, seed) for seed in range(timed)) / timed
        print(
            f"{name}: {one:,.0f} trials against {sixteen:,.0f} ({sixteen / one:.2f} times), "
            f"{alone:.1f} s against {many:.2f} ({alone / many:.1f} times sooner)"
        )


def _simulated(case, workers, seed):
    return Clockwork(workers, lambda _: SLEEP).minimize(_noisy(case, seed, 0), seed=seed, **case).trials


def _seconds(case, executor, seed):
    started = time.perf_counter()
    assert nearbest.minimize(_noisy(case, seed, SLEEP), seed=seed, executor=executor, **case).certified
    return time.perf_counter() - started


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
            results.append(nearbest.minimize(trial, seed=0, executor=client.get_executor(), **case))
            print(f"Dask, {name}: {results[-1].trials} trials in {time.perf_counter() - started:.1f} s")
        print(f"Results equal: {results[0] == results[1]}; workers left: {len(client.nthreads())}")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("errors", "speed", "dask"):
        {"errors": errors, "speed": speed, "dask": dask}[part]()
