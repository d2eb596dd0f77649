"""Tests of what was declared about a concave curve. They can only withdraw a certificate, so δ stands."""

import math

import numpy as np

from nearbest._certificates.concave_set import ConcaveSet
from nearbest._certificates.unordered import BEST_MEAN_BEATEN, BEST_MEAN_UNMET
from nearbest._evidence.curves.fit import CurveFit
from nearbest._geometry.alternatives import Solver, concavity
from nearbest._geometry.cells import peak_claim
from nearbest._problem.problem import Problem

STEEP = 5.0  # the misfit that a Lipschitz constant may add: in Gaussian terms, about three standard errors
ESTIMATED_LEVEL = 0.01  # of the usual level, since heavy tails can pass for a bend


def suspect(problem: Problem, fit: CurveFit) -> bool:
    """A quick look at whether the full tests could find anything."""
    if fit.misfit > 4 + len(fit.mean) / 2:
        return True
    peak = None if problem.paired else problem.peak
    if peak is not None and abs(fit.origin + fit.heights.max() - peak) > 4 * fit.error:
        return True
    if problem.lipschitz is None:
        return False
    place, heights = fit.sites.place, fit.concave
    excess = np.abs(heights[:, None] - heights) - problem.lipschitz * np.abs(place[:, None] - place)
    return bool(np.any(excess > fit.errors / 2))


def too_steep(curves: ConcaveSet) -> bool:
    """Whether the declared Lipschitz constant looks false, though not yet provably. Then trials go on."""
    place, covariance = curves.sites.place, curves.evidence.covariance
    bounded, free = (
        Solver(curves.mean, concavity(place, slope), covariance).project().misfit[0]
        for slope in (curves.problem.lipschitz, None)
    )
    return bool(bounded - free > STEEP)


def no_curve_fits(problem: Problem) -> str:
    steep = "" if problem.lipschitz is None else f" with slopes of at most {problem.lipschitz:g}"
    return (
        f"No {type(problem.shape).__name__.lower()} curve{steep} fits these outcomes. "
        "Declare a weaker shape (unimodal or none, on a list of settings), or narrow the space."
    )


def refutation(curves: ConcaveSet) -> str | None:
    """Why the data contradict what was declared, if they do. `curves` should rest on the mixture."""
    problem, evidence = curves.problem, curves.evidence
    threshold = -math.log(curves.budget.checks * (1 if problem.sigma else ESTIMATED_LEVEL))
    shape = concavity(curves.sites.place, problem.lipschitz)
    for solver in (Solver(curves.mean, shape, evidence.covariance), curves.solver):
        nearest = solver.project()
        if nearest.bound(evidence.radius(nearest.weights, threshold))[0] < 0:
            return no_curve_fits(problem)
    if problem.peak is None or problem.paired:
        return None
    nowhere = np.zeros(len(curves.mean))
    claims = [curves.mean_claims(curves.place)[0]]
    claims += [peak_claim(curves.sites, cell, nowhere, problem.lipschitz, None) for cell in curves.cells]
    below, *peaks = curves.solver.highest(claims, lambda weights: evidence.radius(weights, threshold), 3)
    known = problem.peak - curves.origin
    return BEST_MEAN_BEATEN if -below > known else BEST_MEAN_UNMET if max(peaks) < known else None
