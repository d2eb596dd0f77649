"""How large a quantity can be on a concave curve that the evidence allows.

A *claim* is a set of linear conditions `rows @ f + offsets ≥ s` on the means at the sites. Nonnegative
least squares finds the rival: the concave curve closest to the data that meets it. Only the solver's
multipliers are used. Any nonnegative multipliers give a true bound on s, so a poor solution costs trials
and never the guarantee.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from nearbest._noise.curves import CurveEvidence
from nearbest._problem.spaces import Array


class Claim(NamedTuple):
    rows: Array
    offsets: Array


class Verdicts(NamedTuple):
    """Each field has an entry, or a row, for each claim."""

    bound: Array  # on s; inf if there is none
    misfit: Array  # half the rival's squared distance from the data
    weights: Array  # the contrast y that separates the data from the claim
    rival: Array  # less the data's means


def concavity(place: Array, lipschitz: float | None) -> Claim:
    """The conditions, with s = 0, that make means at these places concave and no steeper than `lipschitz`."""
    inner = np.arange(len(place) - 2)
    rows = np.zeros((len(inner), len(place)))
    before = (place[2:] - place[1:-1]) / (place[2:] - place[:-2])
    rows[inner, inner], rows[inner, inner + 1], rows[inner, inner + 2] = -before, 1, before - 1
    if lipschitz is None or len(place) < 2:
        return Claim(rows, np.zeros(len(rows)))
    ends = np.zeros((2, len(place)))
    ends[0, :2], ends[1, -2:] = (1, -1), (-1, 1)
    return Claim(np.vstack([rows, ends]), np.append(np.zeros(len(rows)), lipschitz * np.diff(place)[[0, -1]]))


class Solver:
    """Searches with one `metric`, and bounds with the whole of the evidence. `mean` is the data, about any origin."""

    def __init__(self, evidence: CurveEvidence, mean: Array, shape: Claim, metric: Array, bar: float) -> None:
        self.evidence, self.mean, self.shape, self.bar = evidence, mean, shape, bar
        diagonal = np.diag(metric)
        self.metric = metric + np.diag(1e-9 * diagonal + 1e-12 * diagonal.max() + 1e-290)
        self._root = np.linalg.cholesky(self.metric)
        self._slack = shape.rows @ mean + shape.offsets
        self._columns, self._norms = _columns(shape.rows @ self._root, self._slack)
        self._target = np.zeros(len(mean) + 1)
        self._target[-1] = 1

    def solve(self, claims: Sequence[Claim], levels: Array | float) -> Verdicts:
        """Test each claim at its level of s."""
        rows = np.concatenate([claim.rows for claim in claims])
        owner = np.repeat(np.arange(len(claims)), [len(claim.rows) for claim in claims])
        value = rows @ self.mean + np.concatenate([claim.offsets for claim in claims])
        levels = np.broadcast_to(levels, len(claims))
        columns, norms = _columns(rows @ self._root, value - levels[owner])
        base, own, start = np.zeros((len(claims), len(self._slack))), np.zeros((len(claims), len(rows))), 0
        for index, claim in enumerate(claims):
            mine = slice(start, start := start + len(claim.rows))
            found = _multipliers(np.concatenate([self._columns, columns[mine]]), self._target)
            base[index], own[index, mine] = found[: base.shape[1]], found[base.shape[1] :]
        base, own = base / self._norms, own / norms
        scale = np.maximum(np.maximum(base.max(axis=1, initial=0), own.max(axis=1, initial=0)), 1e-300)[
            :, None
        ]
        base, own = base / scale, own / scale
        weights, stake = base @ self.shape.rows + own @ rows, own.sum(axis=1)
        # Summing the conditions with these multipliers gives y·(f − mean) + at_data ≥ stake · s.
        at_data = base @ self._slack + own @ value
        reach = at_data + self.evidence.radius(weights, self.bar)
        bound = np.where(
            stake > 1e-12, reach / np.maximum(stake, 1e-12), np.where(reach < 0, -np.inf, np.inf)
        )
        pushed, needed = weights @ self.metric, np.maximum(stake * levels - at_data, 0)
        step = needed / np.maximum((pushed * weights).sum(axis=1), 1e-18 * needed**2 + 1e-300)
        return Verdicts(bound, step * needed / 2, weights * step[:, None], pushed * step[:, None])

    def project(self) -> Verdicts:
        """The concave curve closest to the data. Its bound is −inf if the evidence rejects every one."""
        return self.solve([Claim(np.zeros((0, len(self.mean))), np.zeros(0))], 0.0)

    def highest(self, claims: Sequence[Claim], rounds: int = 4) -> Array:
        """A tight bound on s for each claim. Each round tests at the last bound, as in Newton's method."""
        bounds, levels, strides = np.full((3, len(claims)), np.inf)
        for index, (rows, offsets) in enumerate(claims):
            errors = np.sqrt(((rows @ self.metric) * rows).sum(axis=1))
            levels[index] = np.min(rows @ self.mean + offsets + 3 * errors, initial=np.inf)
            strides[index] = np.max(3 * errors, initial=0)
            bounds[index] = np.min(offsets[~rows.any(axis=1)], initial=np.inf)  # conditions that need no data
        which = np.flatnonzero(np.isfinite(levels))
        for _ in range(rounds if which.size else 0):
            found = self.solve([claims[i] for i in which], levels[which]).bound
            bounds[which] = np.minimum(bounds[which], found)
            strides *= 4
            levels = np.where(np.isfinite(bounds), bounds, levels + strides)
        return np.asarray(bounds)


def _columns(whitened: Array, slack: Array) -> tuple[Array, Array]:
    """Conditions in the form that makes the least-distance problem one of nonnegative least squares."""
    columns = np.column_stack([whitened, -slack])
    norms = np.maximum(np.linalg.norm(columns, axis=1), 1e-300)
    return columns / norms[:, None], norms


def _multipliers(columns: Array, target: Array) -> Array:
    try:
        return (
            np.asarray(nnls(columns.T, target, maxiter=10 * len(columns))[0]) if len(columns) else np.zeros(0)
        )
    except RuntimeError:  # it did not converge; zero multipliers prove nothing
        return np.zeros(len(columns))
