"""A problem whose true means are known, and one run of nearbest on it."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

import nearbest
from benchmarks import trials
from nearbest import Interval, SubGaussian

UNIT = SubGaussian(1)
STALLED = 50_000_000  # no run of `auto` on these cases should come near this many trials

_NOT_KEYWORDS = {"name", "space", "mean", "best", "draw", "sigma", "direction"}


@dataclass(frozen=True)
class Case:
    """`mean(setting)` is the true mean, and `best` the best of them. `draw` is a function of `trials.py`."""

    name: str
    space: Any
    mean: Callable[[Any], float]
    best: float
    draw: Callable = trials.gaussian
    sigma: float = 1.0
    direction: str = "maximize"
    within: float | str = 0.1
    confidence: float = 0.95
    shape: Any = None
    noise: Any = UNIT
    rarest: float | None = None
    best_mean: float | None = None
    best_outcome: float | None = None
    quantile: float | None = None
    paired: bool = False
    batched: bool = True
    method: str = "auto"
    on_failure: str = "stop"
    max_trials: int | None = STALLED

    def but(self, **changes):
        """The same case with other keywords, such as `noise=None`."""
        return replace(self, **changes)

    def keywords(self):
        """What `maximize`, `minimize` and `Study` need besides the space and the direction."""
        return {name: value for name, value in vars(self).items() if name not in _NOT_KEYWORDS}

    def trial(self, seed):
        return self.draw(self, np.random.default_rng([seed, *self.name.encode()]))

    def grid(self, size=33):
        """Every setting of a list, or `size` evenly spaced ones of an interval."""
        if isinstance(self.space, Interval):
            return np.linspace(self.space.low, self.space.high, size).tolist()
        return self.space

    def means(self, size=33):
        return np.array([self.mean(setting) for setting in self.grid(size)])

    def near(self, setting):
        """Whether a pick is truly within the tolerance of the best."""
        relative = isinstance(self.within, str)
        allowed = self.best * float(self.within.rstrip("%")) / 100 if relative else self.within
        return setting is not None and bool(abs(self.best - self.mean(setting)) <= allowed + 1e-12)


class Run(NamedTuple):
    """`near` says that the pick was right. `cpu` is in seconds, and leaves out the trials themselves."""

    trials: int
    certified: bool
    near: bool
    cpu: float
    result: Any = None

    @property
    def wrong(self):
        return self.certified and not self.near


def options(name, means, **keywords):
    """A case on a list, whose settings are 0, 1, 2 and so on."""
    means = [float(mean) for mean in means]
    return Case(name, range(len(means)), means.__getitem__, max(means), **keywords)


def curve(name, mean, peak, **keywords):
    """A concave case on the unit interval, highest at `peak`."""
    return Case(name, Interval(0, 1), mean, float(mean(peak)), shape="concave", **keywords)


def run(case, seed, **changes):
    """Run nearbest once. `changes` are as for `Case.but`."""
    case = case.but(**changes)
    trial, optimize, inside = case.trial(seed), getattr(nearbest, case.direction), 0.0

    def timed(*arguments):
        nonlocal inside
        start = time.perf_counter()
        outcomes = trial(*arguments)
        inside += time.perf_counter() - start
        return outcomes

    wall, cpu = time.perf_counter(), time.process_time()
    result = optimize(timed, case.space, seed=seed, **case.keywords())
    # The CPU clock is too dear to read around every trial, so the wall clock apportions it.
    own = (time.process_time() - cpu) * (1 - inside / (time.perf_counter() - wall))
    return Run(result.trials, result.certified, case.near(result.best), own, result)
