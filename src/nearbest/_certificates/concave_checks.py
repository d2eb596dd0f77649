"""Tests of what was declared about a concave curve. They can only withdraw a certificate, so δ stands."""

import math

import numpy as np

from nearbest._certificates.concave_set import ConcaveSet
from nearbest._certificates.unordered import BEST_MEAN_BEATEN, BEST_MEAN_UNMET
from nearbest._evidence.curves.fit import CurveFit
from nearbest._geometry.alternatives import Solver, concavity
from nearbest._geometry.cells import peak_claim
from nearbest._problem.problem import Problem

STEEP = 5.0  # the misfit that a Lipschitz constant may add
ESTIMATED_LEVEL = 0.01  # of the usual level, since heavy tails can pass for a bend


def suspect(problem: Problem, curve: CurveFit) -> bool:
    """A quick look at whether the full tests could find anything."""
    if curve.misfit > 4 + len(curve.mean) / 2:
        return True
    peak = None if problem.paired else problem.peak
    if peak is not None and abs(curve.origin + curve.fit.max() - peak) > 4 * curve.error:
        return True
    if problem.lipschitz is None:
        return False
    place, fit = curve.sites.place, curve.rough
    excess = np.abs(fit[:, None] - fit) - problem.lipschitz * np.abs(place[:, None] - place)
    return bool(np.any(excess > curve.errors / 2))


def too_steep(proof: ConcaveSet) -> bool:
    """Whether the declared Lipschitz constant looks false, though not yet provably. Then trials go on."""
    place, covariance = proof.sites.place, proof.evidence.covariance
    bounded, free = (
        Solver(proof.mean, concavity(place, slope), covariance).project().misfit[0]
        for slope in (proof.problem.lipschitz, None)
    )
    return bool(bounded - free > STEEP)


def no_curve_fits(problem: Problem) -> str:
    steep = "" if problem.lipschitz is None else f" with slopes of at most {problem.lipschitz:g}"
    return (
        f"No {type(problem.shape).__name__.lower()} curve{steep} fits these outcomes. "
        "Declare a weaker shape (unimodal or none, on a list of settings), or narrow the space."
    )


def refutation(proof: ConcaveSet) -> str | None:
    """Why the data contradict what was declared, if they do. `proof` should rest on the mixture."""
    problem, evidence = proof.problem, proof.evidence
    threshold = -math.log(proof.budget.checks * (1 if problem.sigma else ESTIMATED_LEVEL))
    shape = concavity(proof.sites.place, problem.lipschitz)
    for solver in (Solver(proof.mean, shape, evidence.covariance), proof.solver):
        closest = solver.project()
        if closest.bound(evidence.radius(closest.weights, threshold))[0] < 0:
            return no_curve_fits(problem)
    if problem.peak is None or problem.paired:
        return None
    nowhere = np.zeros(len(proof.mean))
    claims = [proof.mean_claims(proof.place)[0]]
    claims += [peak_claim(proof.sites, cell, nowhere, problem.lipschitz, None) for cell in proof.cells]
    below, *peaks = proof.solver.highest(claims, lambda weights: evidence.radius(weights, threshold), 3)
    known = problem.peak - proof.origin
    return BEST_MEAN_BEATEN if -below > known else BEST_MEAN_UNMET if max(peaks) < known else None
