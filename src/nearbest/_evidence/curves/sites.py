"""The places along a knob where there are outcomes, and the noise at each.

A log with very many settings is pooled into equal bins, fixed by the space, and bets are constant on each.
Averaging the three-point inequality over independent draws from three bins shows that the bins' mean values
are concave in their centres of mass. The same holds for chords.

An estimated variance is pooled over neighbouring sites and then used as if known. That is approximate: the
noise must vary slowly enough along the knob for the trials to show it.
"""

from typing import NamedTuple

import numpy as np

from nearbest._data.tally import DIFFERING, Moments, Snapshot, Tally
from nearbest._evidence import caution
from nearbest._evidence.noise.model import oriented_range, tolerance_scale
from nearbest._problem.assumptions import Normal
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Array

MOST_SITES, BINS = 128, 48  # past that many settings a log is binned, since work grows as their cube
# These hold the curves with unequal noise in benchmarks/validity.py within δ.
POOL, NORMAL_POOL = 120, 20  # degrees of freedom that a variance borrows from its neighbours
NEIGHBOURHOOD = 4.0  # in sites


class Sites(NamedTuple):
    """Tried settings in the knob's order, or bins of them. Places are in the knob's own unit, from 0.

    A bin's `place` is its centre of mass. `anchor` is a place for each that was fixed before any outcome.
    """

    points: Array
    place: Array
    first: Array
    last: Array
    anchor: Array
    streams: Moments

    @property
    def binned(self) -> bool:
        return bool(np.any(self.anchor != self.place))

    def take(self, which: Array) -> "Sites":
        points, place, first, last, anchor = (column[which] for column in self[:5])
        return Sites(points, place, first, last, anchor, self.streams.take(which))


def make_sites(problem: Problem, snapshot: Snapshot) -> Sites:
    place = problem.space.places(snapshot.points)
    return Sites(snapshot.points, place, place, place, place, snapshot.streams)


def gather(problem: Problem, tally: Tally) -> Sites:
    """A site for each setting or, for a log with very many, for each bin."""
    sites = make_sites(problem, tally.snapshot())
    return (
        sites
        if len(sites.place) <= MOST_SITES or problem.paired or tally.history
        else _binned(problem, sites)
    )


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
    away = streams.mean - mean[member]
    own = streams.kurtosis * streams.scatter**2 / streams.size
    fourths = np.bincount(member, own + away**2 * (6 * streams.scatter + streams.size * away**2))
    kurtosis = size * fourths / np.maximum(scatter**2, caution.TINY)
    extremes = np.minimum.reduceat(streams.least, starts), np.maximum.reduceat(streams.most, starts)
    pooled = Moments(size, mean, scatter, np.full(len(size), np.nan), kurtosis, *extremes, tied)
    return Sites(points, place, first, last, (bins + 0.5) * width, pooled)


def nearby(sites: int) -> Array:
    """How much each site counts as part of each other's neighbourhood."""
    return np.asarray(np.exp(-np.abs(np.subtract.outer(np.arange(sites), np.arange(sites))) / NEIGHBOURHOOD))


def site_noise(problem: Problem, sites: Sites) -> Array:
    """The variance of one trial at each site: as declared, or as it seems.

    An estimate borrows from the site's neighbours, unless the site is plainly noisier than they are.
    """
    streams, limits = sites.streams, oriented_range(problem)
    if limits is not None:
        return _bernoulli_variance(streams, *limits)
    if problem.sigma is not None:
        return np.full(len(sites.place), problem.sigma**2)
    scatter, freedom = _scatter(sites)
    counted = np.maximum(freedom, 1)
    if isinstance(problem.noise, Normal):
        worth = freedom / NORMAL_POOL
    else:  # however many outcomes are tied, they say little about how rare the others are
        worth = np.where(streams.tied, np.minimum(freedom, 12 * (scatter > 0)), freedom) / POOL
    variance = np.maximum(_pooled(scatter, freedom, worth), scatter / counted / (1 + 1 / np.sqrt(counted)))
    return np.asarray(
        np.maximum(variance, least_variance(problem, streams, nearby(len(variance)) @ streams.size))
    )


def least_variance(problem: Problem, streams: Moments, trials: Array) -> Array:
    """Equal outcomes count as a little noisy: by rounding, and by what may have been missed."""
    missed = tolerance_scale(problem, streams)
    return np.asarray(missed**2 / trials + (1e-14 * np.abs(streams.mean).max()) ** 2 + 1e-150)


def believed_noise(problem: Problem, sites: Sites, variance: Array) -> tuple[Sites, Array]:
    """The sites whose estimated variance can be believed, with that variance inflated.

    The counts and the inflation are the default rule's for one option, applied to a site's neighbourhood.
    """
    if problem.sigma is not None:
        return sites, variance
    streams, weights = sites.streams, nearby(len(variance))
    if isinstance(problem.noise, Normal):
        scatter, support = (weights @ part for part in _scatter(sites))
        variance = variance * caution.curve_inflation(problem, support, 0)
        believed = support >= caution.fewest_if_normal(scatter - (1e-14 * np.abs(streams.mean).max()) ** 2)
    else:
        support = weights @ streams.size
        varied = weights @ np.where(streams.tied, (streams.scatter > 0) | (streams.size == 1), streams.size)
        excess = weights @ (streams.size * caution.excess(streams)) / support
        variance = variance * caution.curve_inflation(problem, support, excess)
        believed = support >= caution.Caution.of(problem, 2).fewest(varied < DIFFERING)
    return sites.take(believed), variance[believed]


def _bernoulli_variance(streams: Moments, low: float, width: float) -> Array:
    """p(1 − p), with each site's p shrunk towards its neighbours' by the weight of five rare outcomes."""
    wins, weights = np.clip((streams.mean - low) / width, 0, 1) * streams.size, nearby(len(streams.size)) ** 2
    local = (weights @ wins + 0.5) / (weights @ streams.size + 1)
    prior = 5 / np.minimum(local, 1 - local)
    share = (wins + local * prior) / (streams.size + prior)
    return np.asarray(share * (1 - share) * width**2)


def _scatter(sites: Sites) -> tuple[Array, Array]:
    """Scatter and its degrees of freedom. A setting tried once is compared with its neighbours' chord."""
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


def _pooled(scatter: Array, freedom: Array, worth: Array) -> Array:
    """Pool each site's scatter with just enough of its neighbours' for their `worth` to add up to 1."""
    count = len(scatter)
    index = np.arange(count)
    cell = (index[:, None] * count + np.abs(index[:, None] - index)).ravel()
    scatter, freedom, worth = (
        np.bincount(cell, np.tile(values, count), count**2).reshape(count, count)
        for values in (scatter, freedom, worth)
    )  # a row for each site, and a column for each distance from it
    taken = np.clip((1 - np.cumsum(worth, axis=1) + worth) / np.maximum(worth, 1e-9), 0, 1)
    return np.asarray((taken * scatter).sum(axis=1) / np.maximum((taken * freedom).sum(axis=1), 1e-9))
