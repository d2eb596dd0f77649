"""Warnings about how live traffic was divided. No proof rests on the split, so they withdraw nothing."""

import numpy as np
from scipy.special import chdtrc

from nearbest._data.periods import Traffic
from nearbest._data.tally import Tally
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Array

MISMATCH_LEVEL = 0.001  # the chance of the warning at one look, where traffic is divided as asked


def traffic_warnings(problem: Problem, tally: Tally) -> list[str]:
    if not tally.periods:
        return []
    counts = Traffic.of(tally, list(range(problem.space.size or 0))).size
    return [warning for warning in (_mismatch(tally, counts), _never_met(problem, counts)) if warning]


def _mismatch(tally: Tally, counts: Array) -> str | None:
    """Pearson's test of the counts against the shares, in each period and in their total."""
    asked = [(period, row) for period, row in zip(tally.periods, counts, strict=True) if period.shares]
    if not asked:
        return None
    seen = np.array([row for _, row in asked])
    shares = np.array([[(one.shares or {}).get(i, 0.0) for i in range(len(row))] for one, row in asked])
    due = shares * seen.sum(axis=1, keepdims=True)
    seen, due = (np.vstack([rows, rows.sum(axis=0)]) for rows in (seen, due))
    # Square roots keep small counts from raising false alarms (Freeman and Tukey).
    squares = 4 * (np.sqrt(seen + 0.375) - np.sqrt(due + 0.375)) ** 2
    chances = chdtrc(np.maximum((due > 0).sum(axis=1) - 1, 1), squares.sum(axis=1))
    if chances[:-1].min() * len(asked) < MISMATCH_LEVEL / 2:
        row = int(chances[:-1].argmin())
        where = f"In the period {asked[row][0].name}"
    elif chances[-1] < MISMATCH_LEVEL / 2:
        row, where = -1, "Over all periods"
    else:
        return None
    worst = int(squares[row].argmax())
    return (
        f"{where}, the counts contradict the split: a setting had {seen[row, worst]:,.0f} visitors where its "
        f"share comes to {due[row, worst]:,.0f}. If visitors are lost or not assigned at random, the "
        "comparison is biased. Check the assignment and the logging."
    )


def _never_met(problem: Problem, counts: Array) -> str | None:
    tried = counts[:, counts.sum(axis=0) > 0]
    centres = tried if problem.baseline is None else counts[:, [int(problem.baseline)]]
    if (centres.T @ tried).all():
        return None
    if not centres.any():
        return "The baseline has had no visitors, so nothing can be compared with it. Give it a share."
    return (
        "Some settings never ran in the same period, so they cannot be compared with each other. "
        "Run them side by side."
    )
