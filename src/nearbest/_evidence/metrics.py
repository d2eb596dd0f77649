"""Evidence on the mean of a named metric, in the user's orientation and with that metric's own noise.

Estimated noise keeps its guards, with three changes that suit the metrics that people limit:

- Outcomes that are all 0 or 1, under a limit between the two, are judged as a rate, after the usual least
  count. No run of zeros then passes for a tiny rate.
- A metric that has never been negative is taken never to be. The bet of `betting.py` then shows that a mean
  is high with no least count: a handful of trials at twice the limit.
- A setting whose outcomes are all the same number, other than 0, may hide an event that doubles it or wipes
  it out. Its bounds allow for as many of those as could have gone unseen.
"""

import math
from dataclasses import replace
from functools import cache

import numpy as np

from nearbest._data.moments import Moments
from nearbest._data.tally import Tally
from nearbest._evidence.bets import Bets
from nearbest._evidence.betting import Betting
from nearbest._evidence.caution import Caution
from nearbest._evidence.designs import design
from nearbest._evidence.items import Items
from nearbest._evidence.pools import PoolBets
from nearbest._problem.assumptions import Bernoulli, Deterministic, Noise
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Array, Point
from nearbest._problem.tolerance import Tolerance

# Most of the weight stakes nearly everything, as sizes and prices hardly vary.
_STAKES = Bets(np.array([0.999, 0.8, 0.4]), np.log([0.8, 0.13, 0.07]))


def noise_of(problem: Problem, name: str) -> Noise | None:
    """As declared. On items even a deterministic outcome varies from one to the next."""
    own = problem.noise if name == problem.metric else None
    noise = next((limit.noise for limit in problem.limits if limit.metric == name), None) or own
    return None if problem.items and noise == Deterministic() else noise


def _is_rate(problem: Problem, name: str, streams: Moments) -> bool:
    bounds = [x for limit in problem.limits if limit.metric == name for x in (limit.at_least, limit.at_most)]
    coins = np.allclose(streams.scatter, streams.size * streams.mean * (1 - streams.mean), atol=0)
    return coins and bool((streams.most <= 1).all()) and any(x and 0 < x < 1 for x in bounds)


class Metric:
    """Each array has an entry for each of `points`, which all have outcomes. Bets are sized for `room`."""

    def __init__(
        self, problem: Problem, tally: Tally, name: str, points: list[Point], room: float = 0.0
    ) -> None:
        outcomes, noise, tolerance = tally.metric(name), noise_of(problem, name), Tolerance(room)
        self.streams = streams = outcomes.moments(points)
        self.estimated = noise is None
        self.has_floor = self.estimated and bool((streams.least >= 0).all())
        if self.has_floor and _is_rate(problem, name, streams):
            noise = Bernoulli()
        own = replace(problem, direction="maximize", tolerance=tolerance, tuning=tolerance, noise=noise)
        own = replace(own, quantile=None, best_mean=None, best_outcome=None)
        self.contrasts = design(own)(own, outcomes, points, 1.0, 1)
        self.least = min(Caution.of(problem, 1).least, problem.items or math.inf) if self.estimated else 1
        self.mean, self.bounds = self.contrasts.mean, cache(self._bounds)

    def _bounds(self, error: float) -> tuple[Array, Array]:
        """Each one ever fails with probability at most `error`."""
        (low, high), streams = self.contrasts.bounds(error), self.streams
        if not self.estimated:
            return low, high
        steady = (streams.most == streams.least) & (streams.mean != 0)
        steady &= self.contrasts.problem.noise is None
        radius = np.where(steady, np.abs(streams.mean) * -math.log(error) / streams.size, np.inf)
        low, high = np.maximum(low, streams.mean - radius), np.minimum(high, streams.mean + radius)
        believed = streams.size >= self.least
        return np.where(believed, low, -np.inf), np.where(believed, high, np.inf)

    def above(self, level: float, error: float) -> Array:
        """Whose mean is shown to be above `level`. Half the error goes to the bet, where there is one."""
        if not self.has_floor:
            return np.asarray(self.bounds(error)[0] > level)
        if isinstance(self.contrasts, Items):
            odds = _STAKES._replace(sizes=_STAKES.sizes / (1 - _STAKES.sizes))
            wealth = PoolBets(self.contrasts.own, 0.0, level, odds).against(np.full(len(self.mean), level))
        else:
            distance = (self.streams.mean - level)[:, None]
            wealth = Betting(0.0, math.inf, _STAKES).against(self.streams, distance, 1)[:, 0]
        return np.asarray((wealth >= -math.log(error / 2)) | (self.bounds(error / 2)[0] > level))

    def below(self, level: float, error: float) -> Array:
        return np.asarray(self.bounds(error)[1] < level)
