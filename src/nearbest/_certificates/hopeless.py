"""Clearing plainly worse rivals in a few trials, where no outcome can be better than `best_outcome`.

Two claims, each with a share of δ:

- pick: no setting's mean is ever below its own lower bound, the *floor*. The share is divided among the
  settings.
- hopeless: the bet of `_evidence/betting.py` against the truly best setting's true mean never wins.

The bet's wealth falls as the proposed mean gets worse. So if it rejects "this rival's mean is at least the
pick's floor plus s", that rival is not the best, or not that far ahead. This holds whatever the rival's
noise, so a rival needs no least count. The only estimate is the floor, and the guards for estimated noise
apply to the pick alone.

Drift would break the bet, since a slow spell counts against a rival in full. So each factor is divided by how
far the pick's outcome at that time fell below its floor, which cancels a slowdown by a common factor. A first
outcome may pay for imports or a cold cache, so the better of the first two counts in its place. All that only
lowers the wealth, and so does cutting a run short.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nearbest._data.moments import Moments
from nearbest._evidence.bets import Bets
from nearbest._evidence.betting import Betting
from nearbest._evidence.caution import TINY, excess, shared_outlier
from nearbest._evidence.contrasts import Contrasts
from nearbest._evidence.designs import design
from nearbest._evidence.noise.model import Sizing
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Array

# Of δ, in turn. A near tie then costs about a fifth more than with no bet.
FRACTIONS = {"hopeless": 0.45, "pick": 0.1}
# Most of the weight stakes nearly everything, which is best for a rival that is always far worse.
_STAKES = Bets(np.array([0.999, 0.9, 0.6, 0.25]), np.log([0.8, 0.1, 0.07, 0.03]))
_MIXTURE = 2.3  # the log evidence that the floor pays for not knowing its bet's size
_LONG = 1000.0  # trials over which the pace of a bet is taken


def ceiling(problem: Problem) -> float | None:
    """The best possible outcome as the mathematics sees it, if the bet is to be used.

    Declared bounds give such evidence already. In blocks, declared noise says nothing of the floor.
    """
    if not design(problem).of_fresh_trials or problem.outcome_range or (problem.paired and problem.noise):
        return None
    if problem.best_outcome is not None:
        return problem.sign * problem.best_outcome
    return 0.0 if problem.noise is None and problem.sign < 0 and problem.tuning.relative else None


class HopelessRivals:
    """The bet for one leader, whose floor must reach `threshold`."""

    def __init__(self, contrasts: Contrasts, leader: int, best: float, threshold: float) -> None:
        self.contrasts, self.leader, self.best, self._threshold = contrasts, leader, best, threshold
        self._bet = Betting(-math.inf, best, _STAKES)
        self._own = contrasts.streams.take([leader])
        self._outlier = (
            0.0 if contrasts.noise.exact else shared_outlier(contrasts.streams, 1, contrasts.scale)
        )
        self._evidence = contrasts.noise.of_mean(Sizing(rivals=contrasts.crowd, outlier=self._outlier))
        self._discounts: dict[float, Array] = {}
        self.fewest = float(self._evidence.fewest(self._own)[0])

    @cached_property
    def floor(self) -> float:
        """A run that was cut short flatters its setting, which therefore has no floor."""
        if self.contrasts.points[self.leader] in self.contrasts.tally.censored:
            return -math.inf
        if self._own.size[0] < self.fewest:
            return -math.inf
        return float(self._own.mean[0] - self._evidence.radius(self._own, self._threshold, 1)[0])

    def clears(self, rivals: Array, shortfall: Array | float, threshold: float, floor: float) -> Array:
        return np.asarray(self.evidence(rivals, shortfall, floor) >= threshold)

    def evidence(self, rivals: Array, shortfall: Array | float, floor: float) -> Array:
        """The log evidence that each rival's mean is below `floor + shortfall`."""
        if floor == -math.inf:
            return np.full(len(rivals), -math.inf)
        streams, target = self._warm.take(rivals), floor + shortfall
        wealth = self._bet.against(streams, (target - streams.mean)[:, None], -1)[:, 0]
        return np.where(target > self.best, math.inf, wealth - self._discount(floor)[rivals])

    def pace(self, rivals: Array, shortfall: Array, floor: float) -> Array:
        """The log evidence that each further trial should bring. A forecast."""
        streams = self._warm.take(rivals)
        lone = streams.size == 1  # its outcome will count once a second bears it out
        streams = streams._replace(mean=np.where(lone, self.contrasts.streams.mean[rivals], streams.mean))
        streams = streams._replace(most=np.where(lone, streams.mean, streams.most))
        long = streams._replace(
            size=np.full(len(rivals), _LONG), scatter=streams.scatter / streams.size * _LONG
        )
        growth = self._bet.against(long, (floor + shortfall - streams.mean)[:, None], -1)[:, 0] / _LONG
        return np.asarray(growth - self._discount(floor)[rivals] / streams.size)

    def likely_floor(self, size: float) -> float:
        """The floor that the leader should have once it has `size` trials, at least `fewest`. A forecast."""
        own, contrasts = self._own, self.contrasts
        if size == own.size[0]:
            return self.floor
        if contrasts.problem.sigma is not None:
            variance = contrasts.problem.sigma**2
        else:
            seen = own.size[0]
            plain = (own.scatter[0] + contrasts.scale**2 / seen**2) / max(seen - 1, 1)
            variance = plain * contrasts.caution.inflation(np.array(size), excess(own, 1)[0])
        return float(own.mean[0] - math.sqrt(2 * (self._threshold + _MIXTURE) * variance / size))

    def condition(self, floor: float) -> str:
        """That the leader's mean is no lower than `floor`, in words."""
        mean = float(self._own.mean[0])
        slack = f"{math.ceil(100 * (floor / mean - 1))}%" if self.best == 0 > mean else f"{mean - floor:.2g}"
        return f"if the leader's true mean is at most {slack} worse than it looks"

    @cached_property
    def _warm(self) -> Moments:
        """The streams, with each first outcome no worse than the second. A lone one ties with the leader."""
        streams, tally = self.contrasts.streams, self.contrasts.tally
        if self.contrasts.noise.exact or not tally.live:
            return streams
        firsts = [
            (tally.first_outcomes(point) or [mean])[:2]
            for point, mean in zip(self.contrasts.points, streams.mean.tolist(), strict=True)
        ]
        first, second = np.array([(pair[0], pair[-1]) for pair in firsts]).T
        gain = np.maximum(np.where(streams.size > 1, second, self._own.mean) - first, 0)
        mean = streams.mean + gain / streams.size
        scatter = np.maximum(streams.scatter + gain * (2 * first + gain - mean - streams.mean), 0)
        return streams._replace(mean=mean, scatter=scatter, most=np.maximum(streams.most, mean))

    def _discount(self, floor: float) -> Array:
        """For each setting, the logarithm of all that its factors are divided by."""
        if floor not in self._discounts:
            discount = self._discounts[floor] = np.zeros(len(self.contrasts.points))
            for members, outcomes in (
                () if self.contrasts.noise.exact else self.contrasts.alongside(self.leader)
            ):
                worse = (self.best - outcomes) / max(self.best - floor, TINY)
                discount[members] += np.log(np.maximum(worse, 1)).sum()
        return self._discounts[floor]


class Wager(NamedTuple):
    """For the allocation: the shortfall and the threshold at which the bet would clear each setting."""

    bet: HopelessRivals
    shortfall: Array
    threshold: Array
