"""What the evidence cannot vouch for, in words."""

import math
from dataclasses import replace

from nearbest._data.tally import Tally
from nearbest._problem.assumptions import Curved
from nearbest._problem.problem import Problem
from nearbest._result.assessment import Assessment

# Limits on `Tally.drift`. Between them the certificate is withheld and trials go on, as chance may clear it.
DRIFT_SUSPECTED = 3.0
DRIFT_CERTAIN = 5.0


def drift_warning(problem: Problem, drift: float) -> str | None:
    if drift <= DRIFT_SUSPECTED:
        return None
    remedy = (
        "With batched=True each setting runs all its seeds in a row. Leave it out, so that they take turns."
        if problem.paired
        else "Run the trials in shuffled blocks, with paired=True (--paired). For live traffic, compare "
        "within each day, with periods=True (--periods, or --block for a log)."
    )
    return f"The level moves over time, which is drift, so the certificate is withheld. {remedy}"


def withheld(found: Assessment) -> Assessment:
    """The same findings with no claim."""
    changes = [change._replace(low=-math.inf, high=math.inf, verdict="undecided") for change in found.changes]
    lead = found.lead and found.lead._replace(low=-math.inf, high=math.inf)
    top = None if found.top is None else 1.0
    return replace(
        found, certified=False, gap=math.inf, infeasible=False, changes=changes, lead=lead, top=top
    )


def likely_slips(problem: Problem) -> list[str]:
    """Questions that are valid, but seldom the one that was meant."""
    tolerance, limits, warnings = problem.tolerance, problem.outcome_range, []
    if limits and not tolerance.relative and tolerance.size >= limits[1] - limits[0]:
        warnings.append(
            f"Any setting is within {tolerance} of the best, as outcomes lie from {limits[0]:g} to "
            f"{limits[1]:g}. Give a smaller tolerance, or a share such as 5%."
        )
    if isinstance(problem.shape, Curved) and problem.space.size == 2:
        warnings.append(
            "Only the two settings listed are compared. For all between them, give an Interval (--float)."
        )
    return warnings


def blind_spots(problem: Problem, tally: Tally, found: Assessment) -> list[str]:
    """No estimate of the noise covers an event that has not been seen."""
    if problem.noise is not None or found.pick is None:
        return []
    streams = tally.moments([found.pick, *found.contenders] if problem.shape else tally.points())
    fewest = int(streams.size[0] if problem.shape else streams.size.min())
    warnings = []
    if fewest >= 10 and found.gap < math.inf:
        warnings.append(
            f"Events rarer than about 1 in {fewest / 3:,.0f} trials may have been missed. "
            f"If such events matter, {'lower' if problem.rarest else 'set'} rarest or declare the noise."
        )
    if (streams.tied & (streams.size >= 20)).any():
        warnings.append(
            "Nearly all the outcomes of some setting are equal, so its noise is a guess. "
            "For rare successes or failures, declare Bernoulli or bounded noise."
        )
    return warnings
