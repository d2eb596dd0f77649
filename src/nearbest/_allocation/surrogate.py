"""A small Gaussian process that ranks untried settings. A heuristic: it can only cost trials."""

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.special import ndtr

from nearbest._problem.spaces import Array

# Each pair is a decay with distance and a noise variance. The likeliest is used.
FITS = [(decay, nugget) for decay in (1.0, 2.5) for nugget in (0.003, 0.06)]


def correlation(distance: Array) -> Array:
    """Matérn's, of order 3/2."""
    return np.asarray((1 + distance) * np.exp(-distance))


class Surrogate:
    """Fitted to `scores`, each the mean of `sizes` trials, at settings that lie `distances` apart."""

    def __init__(self, distances: Array, scores: Array, sizes: Array) -> None:
        scores = (scores - scores.mean()) / (scores.std() or 1)
        fits = [self._fit(distances, scores, decay, nugget / sizes + 1e-4) for decay, nugget in FITS]
        _, self._decay, self._factor, self._whitened, self._best = max(fits, key=lambda fit: fit[0])
        self._scale = float(np.sqrt(np.mean(self._whitened**2))) or 1.0

    @staticmethod
    def _fit(distances: Array, scores: Array, decay: float, noise: Array):
        prior = correlation(decay * distances)
        factor = cholesky(prior + np.diag(noise), lower=True, check_finite=False)
        whitened = solve_triangular(factor, scores, lower=True, check_finite=False)
        likelihood = -len(scores) / 2 * np.log(whitened @ whitened + 1e-300) - np.log(factor.diagonal()).sum()
        weights = solve_triangular(factor, whitened, lower=True, trans=1, check_finite=False)
        return likelihood, decay, factor, whitened, (scores - noise * weights).max()

    def choose(self, to_tried, among, admit, count):
        basis = solve_triangular(self._factor, correlation(self._decay * to_tried), lower=True, check_finite=False)
        mean, variance = self._whitened @ basis, np.maximum(1 - (basis**2).sum(axis=0), 1e-9)
        open_, updates = np.ones(len(mean), bool), []
        for _ in range(count):
            spread = self._scale * np.sqrt(variance)
            z = (mean - self._best) / spread
            gain = spread * (z * ndtr(z) + np.exp(-z * z / 2) / 2.5066)
            for index in np.flatnonzero(open_)[np.argsort(-gain[open_])].tolist():
                open_[index] = False
                if admit(index):
                    break
            else:
                return
            shared = correlation(self._decay * among(index)) - basis[:, index] @ basis
            for update in updates:
                shared -= update[index] * update
            updates.append(shared / np.sqrt(variance[index] + 0.003))
            variance = np.maximum(variance - updates[-1] ** 2, 1e-9)
