"""No wrong pick beyond δ, and no run beyond its worst case."""

import math

import numpy as np
import pytest
from classic_runs import gaussian, solve, tent
from scipy.stats import binom

import nearbest
from nearbest import Bernoulli, Concave, Interval, Unimodal, bounds
from nearbest._allocation.classic import concave
from nearbest.bounds._schedule import Schedule

DELTA = 0.05


def too_many(wrong, runs):
    return binom.sf(wrong - 1, runs, DELTA) < 0.001


def concave_means(random, n):
    """Steps from far under ε to far over it, at times with a plateau."""
    steps = np.sort(random.normal(random.normal(), 1, n - 1))[::-1] * 10 ** random.uniform(-4, 0)
    steps[np.abs(steps) < np.abs(steps).max(initial=0) * random.choice([0, 0.3])] = 0
    return np.r_[0, np.cumsum(steps)] + random.normal(0, 10)


def unimodal_means(random, n, least):
    steps = least * (1 + random.exponential(random.choice([0, 3]), n - 1))
    return (
        np.r_[0, np.cumsum(np.where(np.arange(n - 1) < random.integers(n), steps, -steps))] + random.normal()
    )


@pytest.mark.parametrize("method", ["concave-halving", "concave-halving-window", "median-elimination"])
def test_random_concave_arms(method):
    random, wrong = np.random.default_rng(1), 0
    sizes = range(1, 41) if method == "median-elimination" else range(1, 301, 3)  # it tries every arm
    for n in sizes:
        means, sigma = concave_means(random, n), 10 ** random.uniform(-1, 1)
        step = np.abs(np.diff(means)).max(initial=0) if random.random() < 0.5 else None
        draw = gaussian(means.__getitem__, sigma, n)
        result = solve(method, draw, range(n), shape=Concave(step), sigma=sigma)
        limit = bounds.worst_case_trials(method, n, epsilon=0.1, delta=DELTA, sigma=sigma, lipschitz=step)
        assert result.certified
        assert result.trials <= limit
        wrong += means[result.best] < means.max() - 0.1
    assert wrong <= DELTA * len(sizes)


def test_random_unimodal_arms():
    random, wrong = np.random.default_rng(2), 0
    for n in range(1, 301, 3):
        least, sigma = 10 ** random.uniform(-2, 0.5), 10 ** random.uniform(-1, 1)
        means = unimodal_means(random, n, least)
        draw = gaussian(means.__getitem__, sigma, n)
        result = solve("unimodal-halving", draw, range(n), shape=Unimodal(least), sigma=sigma)
        assert result.trials <= bounds.worst_case_trials(
            "unimodal-halving", n, min_step=least, delta=DELTA, sigma=sigma
        )
        wrong += result.best != means.argmax()
    assert wrong <= DELTA * 100


def test_random_concave_curves():
    random, wrong = np.random.default_rng(3), 0
    for n in range(2, 302, 3):
        places, means = np.linspace(-3, 5, n), concave_means(random, n)
        slope = np.abs(np.diff(means) / np.diff(places)).max()
        draw = gaussian(lambda x, places=places, means=means: np.interp(x, places, means), 1, n)
        result = solve("concave-quartering", draw, Interval(-3, 5), shape=Concave(slope if n % 2 else None))
        limit = bounds.worst_case_trials("concave-quartering", epsilon=0.1, delta=DELTA, lipschitz=8 * slope)
        assert result.trials <= limit or not n % 2
        wrong += np.interp(result.best, places, means) < means.max() - 0.1
    assert wrong <= DELTA * 100


SLIP = (0, 0.101).__getitem__
HARDEST = {
    "median-elimination": (SLIP, 0.101, range(2), {}),
    "known-best": (SLIP, 0.101, range(2), {"best_mean": 0.101}),
    "unimodal-halving": (tent(11, 0.101), 0, range(17), {"shape": Unimodal(0.101)}),
    "concave-quartering": (tent(0, 0.405), 0, Interval(0, 1), {"shape": Concave(0.405)}),
    "concave-halving": (tent(0, 0.3 / 1024), 0, range(1025), {"shape": "concave"}),
    "concave-halving-window": (tent(0, 0.1001 / 512), 0, range(1024), {"shape": "concave"}),
}


@pytest.mark.parametrize("method", HARDEST)
def test_the_hardest_case_holds_and_fails_once_counts_ignore_the_noise(method):
    mean, best, space, keywords = HARDEST[method]

    def wrong(declared, seeds):
        runs = [
            solve(method, gaussian(mean, 60, seed), space, sigma=declared, **keywords)
            for seed in range(seeds)
        ]
        return sum(run.certified and mean(run.best) < best - 0.1 for run in runs)

    assert not too_many(wrong(declared=60, seeds=60), 60)
    assert too_many(wrong(declared=1, seeds=200), 200)


def test_all_heads_holds_and_fails_with_too_few_tosses(monkeypatch):
    def wrong():
        draws = [bounds.Coins([0.899] * 9 + [1], seed=seed) for seed in range(200)]
        keywords = {"within": 0.1, "noise": Bernoulli(), "batched": True, "method": "all-heads"}
        return sum(nearbest.maximize(coins, coins.arms, **keywords).best != 9 for coins in draws)

    assert not too_many(wrong(), 200)
    monkeypatch.setattr(
        Schedule, "tosses", lambda self, n: math.ceil(math.log(1 / self.delta) / self.epsilon)
    )
    assert too_many(wrong(), 200)


class Script(Exception):
    """Raised when a search needs a decision beyond those scripted."""


def dearest(search, monkeypatch):
    """The most that a search spends, over every way that its comparisons can come out."""
    most, scripts = 0, [[]]
    while scripts:
        script, spent = scripts.pop(), 0
        left = list(script)

        def sides(means, margin, centre, left=left):
            if not left:
                raise Script(means[2] == -math.inf)
            return left.pop(0)

        monkeypatch.setattr(concave, "_sides", sides)
        running, means = search(), None
        try:
            while counts := running.send(means):
                spent, means = spent + sum(counts.values()), dict.fromkeys(counts, 0.0)
        except StopIteration:
            most = max(most, spent)
        except Script as needed:
            turns = [(1, -1), (-1, -1), (0, -1)] + [(-1, 1), (-1, 0), (0, 0)] * (not needed.args[0])
            scripts += [[*script, turn] for turn in turns]
    return most


@pytest.mark.parametrize("method", ["concave-halving", "concave-halving-window"])
@pytest.mark.parametrize("step", [None, 0.1, 0.03])
def test_some_path_reaches_the_worst_case_of_algorithm_5(method, step, monkeypatch):
    search, schedule = getattr(concave, method.replace("-", "_")), Schedule(0.1, DELTA, 1)
    for n in [*range(1, 19), 25] + [33] * (step is None):
        most = dearest(lambda n=n: search(n, schedule, 0.1 / step if step else 0), monkeypatch)
        assert most == bounds.worst_case_trials(method, n, epsilon=0.1, delta=DELTA, lipschitz=step)


def test_some_path_reaches_the_worst_case_of_algorithm_4(monkeypatch):
    most = dearest(lambda: concave.concave_quartering(Schedule(0.1, DELTA, 1), 0.1 / 0.7, 0), monkeypatch)
    assert most == bounds.worst_case_trials("concave-quartering", epsilon=0.1, delta=DELTA, lipschitz=0.7)


@pytest.mark.parametrize("n", [1, 2, 3, 4, 6, 12, 13, 17, 100])
def test_the_other_worst_cases_are_reached(n):
    draw, terms = gaussian(tent(0, 0.001)), {"epsilon": 0.1, "min_step": 0.001, "delta": DELTA, "sigma": 0.5}
    for method in ("median-elimination", "unimodal-halving", "all-heads"):
        result = solve(method, draw, range(n), shape=Unimodal(0.001), noise=nearbest.Bounded(-0.5, 0.5))
        assert result.trials == bounds.worst_case_trials(method, n, **terms)
