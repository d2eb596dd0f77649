"""Tests of what was declared about a concave curve. They can only withdraw a certificate, so δ stands."""

import math

import numpy as np

from nearbest._certificates.concave import Concave
from nearbest._certificates.unordered import BEST_MEAN_BEATEN, BEST_MEAN_UNMET, CHECK_LEVEL
from nearbest._evidence.curves.fit import Outline
from nearbest._geometry.alternatives import Solver, concavity
from nearbest._geometry.cells import peak_claim
from nearbest._problem.problem import Problem

STEEP = 5.0  # the misfit that a Lipschitz constant may add
ESTIMATED_LEVEL = 0.01  # of the usual level, since heavy tails can pass for a bend


def suspect(problem: Problem, outline: Outline) -> bool:
    """A quick look at whether the full tests could find anything."""
    if outline.misfit > 4 + len(outline.mean) / 2:
        return True
    peak = None if problem.paired else problem.peak
    if peak is not None and abs(outline.origin + outline.fit.max() - peak) > 4 * outline.error:
        return True
    if problem.lipschitz is None:
        return False
    place, fit = outline.sites.place, outline.rough
    excess = np.abs(fit[:, None] - fit) - problem.lipschitz * np.abs(place[:, None] - place)
    return bool(np.any(excess > outline.errors / 2))


def too_steep(standing: Concave) -> bool:
    """Whether the declared Lipschitz constant looks false, though not yet provably. Then trials go on."""
    place, covariance = standing.sites.place, standing.evidence.covariance
    bounded, free = (
        Solver(standing.mean, concavity(place, slope), covariance).project().misfit[0]
        for slope in (standing.problem.lipschitz, None)
    )
    return bool(bounded - free > STEEP)


def refutation(standing: Concave) -> str | None:
    """Why the data contradict what was declared, if they do. `standing` should rest on the mixture."""
    problem, evidence = standing.problem, standing.evidence
    bar = -math.log(min(problem.delta, CHECK_LEVEL) * (1 if problem.sigma else ESTIMATED_LEVEL))
    shape = concavity(standing.sites.place, problem.lipschitz)
    for solver in (Solver(standing.mean, shape, evidence.covariance), standing.solver):
        closest = solver.project()
        if closest.bound(evidence.radius(closest.weights, bar))[0] < 0:
            steep = "" if problem.lipschitz is None else f" with slopes of at most {problem.lipschitz:g}"
            return (
                f"No {type(problem.shape).__name__.lower()} curve{steep} fits these outcomes. "
                "Declare a weaker shape (unimodal or none, on a list of settings), or narrow the space."
            )
    if problem.peak is None or problem.paired:
        return None
    nowhere = np.zeros(len(standing.mean))
    claims = [standing.mean_claims(standing.place)[0]]
    claims += [peak_claim(standing.sites, cell, nowhere, problem.lipschitz, None) for cell in standing.cells]
    below, *peaks = standing.solver.highest(claims, lambda weights: evidence.radius(weights, bar), 3)
    known = problem.peak - standing.origin
    return BEST_MEAN_BEATEN if -below > known else BEST_MEAN_UNMET if max(peaks) < known else None
