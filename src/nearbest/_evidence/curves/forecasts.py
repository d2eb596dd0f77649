"""Evidence on a curve from forecasts that were made before the outcomes they are scored on.

Where the order of the trials is known, a bet need not guess how a proposed curve f is wrong: it can stake
on a forecast m of the true one. An outcome r then earns b(r − f) − b²σ²/2, with b = η(m − f)/σ². The trust η
is small while the forecast is poor, which costs far less than being wrong at full stakes.
See docs/guarantee.md.
"""

import numpy as np

from nearbest._data.tally import Snapshot, Tally
from nearbest._evidence.curves.evidence import CurveEvidence
from nearbest._evidence.curves.fit import CurveFit, top_step
from nearbest._evidence.curves.sites import Sites, make_sites
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Array, Point

DOUBT = 4.2  # how strongly a forecast's variance, in squared tolerances, lowers the trust in it
LEAST_TRUST, MOST_TRUST = 0.05, 0.9


class Forecaster:
    """Scores each stretch between two of the tally's snapshots on the forecast that the first of them gives.

    With f measured from a site's origin, σ² times the log evidence there is curvature·f²/2 − pull·f + level.
    """

    def __init__(self, problem: Problem, tally: Tally) -> None:
        self._problem, self._tally = problem, tally
        self._stretches = 0
        self._mean, self._trust = np.zeros((2, 0))
        self._settled: dict[Point, Array] = {}  # origin, curvature, pull and level, up to the last snapshot

    def evidence(self, sites: Sites, variance: Array) -> CurveEvidence | None:
        """The evidence at those of `sites` that have been bet on, for noise of the given variance."""
        history = self._tally.history
        for index in range(self._stretches, len(history)):
            if index:
                self._settled = self._scored(history[index - 1], history[index])
            self._mean, self._trust = _forecast(self._problem, history[index])
        self._stretches = len(history)
        sums = self._scored(history[-1], self._tally.snapshot()) if history else {}
        used = np.array([point in sums for point in sites.points.tolist()])
        if not used.any():
            return None
        origin, curvature, pull, level = np.array([sums[point] for point in sites.points[used].tolist()]).T
        centre, variance = pull / curvature, variance[used]
        regret = float(np.sum((centre * pull / 2 - level) / variance))
        return CurveEvidence.single(sites.take(used), origin + centre, np.diag(variance / curvature), regret)

    def _scored(self, start: Snapshot, stop: Snapshot) -> dict[Point, Array]:
        """The settled sums with one more stretch. A setting's first has no forecast, and is not bet on."""
        before, after = start.streams, stop.streams.take(np.searchsorted(stop.points, start.points))
        ran = np.flatnonzero(after.size > before.size)
        points, count, trust = start.points[ran].tolist(), (after.size - before.size)[ran], self._trust[ran]
        earlier = zip(points, before.mean[ran].tolist(), strict=True)
        sums = np.array([self._settled.get(point, (mean, 0, 0, 0)) for point, mean in earlier]).reshape(-1, 4)
        outcome = before.mean[ran] - sums[:, 0] + ((after.mean - before.mean) * after.size)[ran] / count
        guess = self._mean[ran] - sums[:, 0]
        terms = [2 - trust, outcome + (1 - trust) * guess, guess * (outcome - trust * guess / 2)]
        sums[:, 1:] += (count * trust * terms).T
        return self._settled | dict(zip(points, sums, strict=True))


def _forecast(problem: Problem, past: Snapshot) -> tuple[Array, Array]:
    """Each tried setting's mean, and the trust that maximizes the expected evidence against a close rival."""
    curve = CurveFit.independent(problem, make_sites(problem, past))
    fit, doubt = curve.smoothed
    # With a tiny tolerance or none, the rivals that matter are those just out of the data's reach.
    needed = curve.tolerance + top_step(problem.space, curve.sites.points, fit)
    squared = max(needed**2, 2 * curve.error**2)
    return curve.origin + fit, np.clip(squared / (squared + DOUBT * doubt), LEAST_TRUST, MOST_TRUST)
