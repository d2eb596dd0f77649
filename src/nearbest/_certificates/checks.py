"""What the evidence cannot vouch for, in words."""

import math
from dataclasses import replace

from nearbest._data.tally import Tally
from nearbest._evidence.caution import Caution
from nearbest._evidence.designs import design
from nearbest._problem.assumptions import Curved
from nearbest._problem.problem import Problem
from nearbest._result.assessment import Assessment

# Limits on `Tally.drift`. Between them the certificate is withheld and trials go on, as chance may clear it.
DRIFT_SUSPECTED = 3.0
DRIFT_CERTAIN = 5.0
COLD = 10  # times the next outcomes, from which a first one looks like a cold start
SPREAD_PATIENCE = 1000  # equal outcomes for each setting, after which no other value is waited for
LEAST_GAP = 1e-60  # a gap below this comes from the floor under an estimated variance, and not from the data
NO_SPREAD = (
    "Every outcome is the same, so nothing shows how much they can differ. If a setting always gives the "
    "same outcome, declare Deterministic(); for rare successes, Bernoulli or bounds."
)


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


def has_no_spread(problem: Problem, tally: Tally) -> bool:
    """Whether the noise is to be estimated from outcomes that are all one and the same value."""
    if problem.sigma is not None or not (problem.periods or design(problem).of_fresh_trials):
        return False
    points = [point for point in tally.in_order_tried() if point not in tally.excluded]
    glances = (tally.moments(some) for some in (points[:2], points))
    return len(points) > 1 and all(streams.least.min() == streams.most.max() for streams in glances)


def blind_spots(problem: Problem, tally: Tally, found: Assessment) -> list[str]:
    """No estimate of the noise covers an event that has not been seen."""
    if problem.noise is not None or problem.quantile is not None or found.pick is None or found.exact:
        return []
    streams = tally.moments([found.pick, *found.contenders] if problem.shape else tally.points())
    sizes = streams.size[:1] if problem.shape else streams.size
    # A rival with fewer trials than an estimate needs was cleared by the bet, which misses nothing.
    believed, warnings = sizes[sizes >= (10 if problem.shape else Caution.of(problem, 1).least)], []
    if believed.size and (found.gap < math.inf or any(c.verdict != "undecided" for c in found.changes)):
        warnings.append(
            f"Events rarer than about 1 in {believed.min() / 3:,.0f} trials may have been missed. "
            f"If such events matter, {'lower' if problem.rarest else 'set'} rarest or declare the noise."
        )
    starts = (tally.first_outcomes(point)[:3] for point in found.contenders[:100])
    if any(len(first) == 3 and first[0] < COLD * min(first[1:]) < 0 for first in starts):
        warnings.append(
            "A setting's first outcome was far larger than its next ones, and stays in its mean. "
            "If that was a cold start, warm it up first (nearbest.timed, or --warmup)."
        )
    if has_no_spread(problem, tally):
        return warnings
    if streams.size.max() >= 3 and (streams.least >= streams.most).all() and not problem.items:
        warnings.append(
            "No setting's outcome has varied. If each always gives the same one, declare Deterministic(): "
            "one trial then settles it."
        )
    elif (streams.tied & (streams.size >= 20)).any():
        warnings.append(
            "Nearly all the outcomes of some setting are equal, so its noise is a guess. "
            "For rare successes or failures, declare Bernoulli or bounded noise."
        )
    return warnings
