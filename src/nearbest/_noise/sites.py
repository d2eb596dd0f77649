"""The places along a knob where there are outcomes, and the noise at each."""

from typing import NamedTuple

import numpy as np

from nearbest._noise import estimated
from nearbest._noise.tally import DIFFERING, Moments, Tally
from nearbest._problem.assumptions import Normal
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Array

MOST_SITES = 128  # past this many settings, neighbours are pooled
BINS = 48
POOL = 40  # degrees of freedom that a variance borrows from its neighbours
NEIGHBOURHOOD = 4.0  # in sites


class Sites(NamedTuple):
    """Tried settings in the knob's order, or bins of them. Places are in the knob's own unit, from 0.

    The averages of a concave curve over disjoint bins are concave in the bins' `place`, their centres of
    mass. `anchor` is a place for each that was fixed before any outcome.
    """

    points: Array
    place: Array
    first: Array
    last: Array
    anchor: Array
    streams: Moments

    def take(self, which: Array) -> "Sites":
        return Sites(*(column[which] for column in self[:-1]), self.streams.take(which))  # type: ignore[call-arg]


def gather(problem: Problem, tally: Tally) -> Sites:
    points = np.array(tally.points())
    streams, place = tally.moments(points.tolist()), problem.space.places(points)
    sites = Sites(points, place, place, place, place, streams)
    return sites if len(points) <= MOST_SITES or problem.paired else _binned(problem, sites)


def _binned(problem: Problem, sites: Sites) -> Sites:
    width = problem.space.span / BINS
    bins, starts, member = np.unique(
        np.minimum(sites.place // width, BINS - 1), return_index=True, return_inverse=True
    )
    streams = sites.streams
    size = np.bincount(member, streams.size)
    mean = streams.mean[0] + np.bincount(member, streams.size * (streams.mean - streams.mean[0])) / size
    scatter = np.bincount(member, streams.scatter + streams.size * (streams.mean - mean[member]) ** 2)
    first, last = sites.place[starts], sites.place[np.append(starts[1:], len(member)) - 1]
    place = np.clip(np.bincount(member, streams.size * sites.place) / size, first, last)
    tied = (np.bincount(member, ~streams.tied) == 0) & (scatter == 0)
    points = problem.space.nearest(place / problem.space.span)
    return Sites(points, place, first, last, (bins + 0.5) * width, Moments(size, mean, scatter, tied))


def nearby(sites: int) -> Array:
    """How much each site counts as part of each other's neighbourhood."""
    return np.asarray(np.exp(-np.abs(np.subtract.outer(np.arange(sites), np.arange(sites))) / NEIGHBOURHOOD))


def estimate_noise(problem: Problem, sites: Sites, tolerance: float, cautious: bool) -> tuple[Array, Array]:
    """Each site's variance, and whether its neighbourhood has had enough trials for that to be believed.

    A site borrows from its neighbours, unless it is plainly noisier than they are. If `cautious`, the variance is
    inflated and the counts required are those of the default rule, applied to the neighbourhood.
    """
    streams = sites.streams
    scatter, freedom = _scatter(sites)
    counted = np.maximum(freedom, 1)
    variance = np.maximum(_pooled(scatter, freedom), scatter / counted / (1 + 1 / np.sqrt(counted)))
    variance = np.maximum(variance, (1e-13 * np.abs(streams.mean).max()) ** 2 + 1e-150)
    weights = nearby(len(variance))
    if isinstance(problem.noise, Normal):
        support = weights @ freedom
        return variance * (1 + 6 / np.maximum(support, 1)) ** 2, support >= 3
    support = weights @ streams.size
    if not cautious:
        return np.maximum(variance, tolerance**2 / support), np.ones(len(variance), dtype=bool)
    varied = weights @ np.where(streams.tied, np.minimum(scatter > 0, 1) + (streams.size == 1), streams.size)
    fewest = estimated.fewest(problem, varied < DIFFERING, 2)
    return estimated.inflate(variance, support, tolerance), support >= fewest


def _scatter(sites: Sites) -> tuple[Array, Array]:
    """Scatter and its degrees of freedom. A setting tried once is compared with the line through its neighbours."""
    streams, place = sites.streams, sites.place
    scatter, freedom = streams.scatter.copy(), streams.size - 1
    lone = np.flatnonzero(streams.size[1:-1] == 1) + 1
    before = (place[lone + 1] - place[lone]) / (place[lone + 1] - place[lone - 1])
    miss = before * (streams.mean[lone - 1] - streams.mean[lone]) + (1 - before) * (
        streams.mean[lone + 1] - streams.mean[lone]
    )
    spread = 1 + before**2 / streams.size[lone - 1] + (1 - before) ** 2 / streams.size[lone + 1]
    scatter[lone], freedom[lone] = miss**2 / spread / 2, 1 / 2  # neighbouring misses overlap
    return scatter, freedom


def _pooled(scatter: Array, freedom: Array) -> Array:
    """Pool each site's scatter with just enough of its nearest neighbours' to make `POOL` degrees of freedom."""
    count = len(scatter)
    index, reach = np.arange(count)[:, None], np.arange(count)
    distance = np.abs(index - reach)
    rings = np.zeros((2, count, count))
    np.add.at(rings[0], (index, distance), freedom)
    np.add.at(rings[1], (index, distance), scatter)
    room = np.maximum(POOL - (np.cumsum(rings[0], axis=1) - rings[0]), 0)
    taken = np.minimum(room / np.maximum(rings[0], 1e-9), 1)
    return np.asarray((taken * rings[1]).sum(axis=1) / np.maximum((taken * rings[0]).sum(axis=1), 1e-9))
