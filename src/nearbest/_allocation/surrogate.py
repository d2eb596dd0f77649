"""A small Gaussian process that ranks untried settings. A heuristic: it can only cost trials."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.special import ndtr

from nearbest._problem.spaces import Array

# Smooth or rough, and quiet or noisy, for scores of variance 1. The likeliest pair is used.
DECAYS = (1.0, 2.5)
NOISES = (0.003, 0.06)
_JITTER = 1e-4


class _Fit(NamedTuple):
    likelihood: float
    decay: float
    factor: Array
    whitened: Array
    smoothed: Array


class Surrogate:
    """Fitted to `scores`, each the mean of `sizes` trials, at settings that lie `distances` apart."""

    def __init__(self, distances: Array, scores: Array, sizes: Array) -> None:
        scores = (scores - scores.mean()) / (scores.std() or 1)
        fits = []
        for decay in DECAYS:
            prior = _correlation(decay * distances)
            fits += [_fit(decay, prior, noise / sizes + _JITTER, scores) for noise in NOISES]
        self._fit = max(fits, key=lambda fit: fit.likelihood)
        self._scale = math.sqrt(np.mean(self._fit.whitened**2)) or 1.0
        self.smoothed = self._fit.smoothed

    def promising(
        self, to_tried: Array, among: Callable[[int], Array], admit: Callable[[int], bool], best: float
    ) -> Iterator[int]:
        """The candidates that `admit` accepts, by their expected improvement on the smoothed score `best`.

        `to_tried` has a column for each, and `among` gives one's distances to the rest. Each one yielded
        counts as tried, which spreads a batch out.
        """
        decay = self._fit.decay
        basis = _solve(self._fit.factor, _correlation(decay * to_tried))
        mean, variance = self._fit.whitened @ basis, 1 - (basis**2).sum(axis=0)
        unseen = np.ones(len(mean), bool)
        while True:
            variance = np.maximum(variance, _JITTER)
            spread = self._scale * np.sqrt(variance)
            z = (mean - best) / spread
            gain = spread * (z * ndtr(z) + np.exp(-z * z / 2) / math.sqrt(2 * math.pi))
            for index in np.flatnonzero(unseen)[np.argsort(-gain[unseen], kind="stable")].tolist():
                unseen[index] = False
                if admit(index):
                    break
            else:
                return
            yield index
            shared = _correlation(decay * among(index)) - basis[:, index] @ basis
            basis = np.vstack([basis, shared / math.sqrt(variance[index] + NOISES[0])])
            variance = variance - basis[-1] ** 2


def _fit(decay: float, prior: Array, noise: Array, scores: Array) -> _Fit:
    factor = cholesky(prior + np.diag(noise), lower=True, check_finite=False)
    whitened = _solve(factor, scores)
    likelihood = -len(scores) / 2 * np.log(whitened @ whitened + _JITTER) - np.log(factor.diagonal()).sum()
    return _Fit(likelihood, decay, factor, whitened, scores - noise * _solve(factor, whitened, "T"))


def _solve(factor: Array, values: Array, trans: str = "N") -> Array:
    return np.asarray(solve_triangular(factor, values, trans=trans, lower=True, check_finite=False))


def _correlation(distance: Array) -> Array:
    """Matérn's, of order 3/2."""
    return np.asarray((1 + distance) * np.exp(-distance))
