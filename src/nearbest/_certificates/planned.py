"""Hsu's multiple comparisons with the best: the bound for sample sizes that were fixed beforehand.

Let b be the truly best setting and m(b, j) a margin for each other j, such that with probability 1 − δ

    mean(j) − mean(b) ≤ μ(j) − μ(b) + m(b, j)    for every j at once.                                   (1)

These are one-sided comparisons with a control, as in Dunnett's test. Where (1) holds, no j is ahead of b by
more than m(b, j), so b is among the *contenders*, the settings of which that is true. Also the pick i falls
short of b by at most mean(b) − mean(i) + m(b, i). The gap is the largest such bound over the contenders.
There is no union over which setting is best, and none over looks at the data: hence the gain, and hence the
need for a single look. A relative gap divides by a lower bound on μ(b), which takes a tenth of δ.

The margins are in `_evidence/fixed_sample.py`.
"""

import math

import numpy as np

from nearbest._certificates.allowance import LEVEL_FRACTION
from nearbest._certificates.budget import ErrorBudget
from nearbest._data.tally import Moments, Tally
from nearbest._evidence.fixed_sample import comparisons, plain_interval, radii
from nearbest._problem.problem import Problem
from nearbest._result.assessment import Assessment, Estimate, Lead

_WITNESSES = 16  # a setting is tested against this many of the strongest; using fewer only keeps more in


def assess_planned(problem: Problem, tally: Tally) -> Assessment:
    """The points of the problem must be 0, 1, 2 and so on, each with outcomes. A shape is not used."""
    streams = tally.moments(tally.points())
    budget = ErrorBudget.divide(problem, {"level": LEVEL_FRACTION * problem.tolerance.relative, "rivals": 1})
    compare = comparisons(problem, tally, tally.points(), budget.shares["rivals"])
    below, above = radii(problem, streams, budget.intervals / (2 * len(streams.size)))
    pick = int(np.argmax(streams.mean))
    witnesses = np.append(pick, np.argsort(below - streams.mean, kind="stable")[:_WITNESSES])
    shortfalls = {}
    for control in range(len(streams.size)):
        bounds = np.where(witnesses == control, 0.0, compare.bounds(control, witnesses))
        bounds[np.isnan(bounds)] = math.inf  # a bound that could not be computed rules nothing out
        if control == pick or bounds.min() >= 0:
            shortfalls[control] = float(bounds[0])
    gap = _gap(problem, streams, shortfalls, budget.shares["level"])
    rows = zip(streams.size.tolist(), streams.mean.tolist(), below.tolist(), above.tolist(), strict=True)
    table = [Estimate(i, int(n), mean, mean - down, mean + up) for i, (n, mean, down, up) in enumerate(rows)]
    second = int(np.argmax(np.where(np.arange(len(table)) == pick, -np.inf, streams.mean)))
    ends = plain_interval(problem, tally, [pick, second], budget.intervals)
    return Assessment(
        lead=Lead(second, min(max(table[pick].mean - table[second].mean, ends[0]), ends[1]), *ends),
        pick=pick,
        estimate=table[pick].mean,
        interval=(table[pick].low, table[pick].high),
        certified=gap <= problem.tolerance.size,
        gap=gap,
        exact=False,
        contenders=sorted(shortfalls, key=lambda point: -streams.mean[point]),
        table=table,
    )


def _gap(problem: Problem, streams: Moments, shortfalls: dict[int, float], level_error: float) -> float:
    if not problem.tolerance.relative or not any(shortfalls.values()):
        return max(shortfalls.values())
    below, above = radii(problem, streams, level_error)
    level = streams.mean - below if problem.sign > 0 else -streams.mean - above
    return max(
        float(short / level[i]) if 0 < level[i] < math.inf else math.inf
        for i, short in shortfalls.items()
        if short
    )
