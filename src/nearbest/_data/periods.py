"""Live traffic as a table, with a row for each period and a column for each setting."""

from typing import NamedTuple

import numpy as np

from nearbest._data.tally import Tally
from nearbest._problem.spaces import Array, Point

_TIE_BREAK = 1e-7  # the pull towards the plain means, which places settings that share no period


class Traffic(NamedTuple):
    """All are 0 where a setting missed a period. `scatter` is NaN where a summary left it out."""

    size: Array
    mean: Array
    scatter: Array

    @classmethod
    def of(cls, tally: Tally, points: list[Point]) -> "Traffic":
        cells, column = np.zeros((3, len(tally.periods), len(points))), {p: i for i, p in enumerate(points)}
        for row, period in enumerate(tally.periods):
            for point, part in period.parts.items():
                if point in column:
                    scatter = part.scatter if part.scatter_known else np.nan
                    cells[:, row, column[point]] = part.size, part.mean, scatter
        return cls(*cells)

    def take(self, settings: Array | list[int]) -> "Traffic":
        return Traffic(*(cells[:, settings] for cells in self))

    def weights(self, other: "Traffic") -> Array:
        """What each period is worth to a difference: nm/(n + m) for n and m outcomes."""
        return np.asarray(self.size * other.size / np.maximum(self.size + other.size, 1))

    def average(self, weights: Array) -> Array:
        return np.asarray((weights * self.mean).sum(axis=0) / np.maximum(weights.sum(axis=0), 1e-300))

    def adjusted_means(self) -> Array:
        """Each setting's mean had all met the same periods: least squares for setting plus period."""
        totals, everyone = self.size.sum(axis=0), np.maximum(self.size.sum(axis=1, keepdims=True), 1)
        plain, levels = self.average(self.size), (self.size * self.mean).sum(axis=1, keepdims=True) / everyone
        links = np.diag(totals) - self.size.T @ (self.size / everyone)
        surplus = (self.size * (self.mean - levels)).sum(axis=0) - links @ (plain - plain[0])
        return np.asarray(plain + np.linalg.solve(links + _TIE_BREAK * np.diag(totals), surplus))
