"""The evidence on a curve that each declared noise calls for, from independent trials."""

import numpy as np

from nearbest._noise.bets import Bets, around, between
from nearbest._noise.curves import BoundedCurveEvidence, CurveEvidence, mix
from nearbest._noise.kernels import likely_kernels
from nearbest._noise.models import fixed_distance, oriented_limits
from nearbest._noise.sites import Sites, estimate_noise, nearby
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Array

AMPLITUDE = 0.6  # of a bet on a curve, in tolerances


def gaussian_sizes(problem: Problem, sigma: float) -> tuple[float, Bets]:
    """A unit for bets on subgaussian outcomes, and their amplitudes in it."""
    known = fixed_distance(problem, AMPLITUDE)
    return (min(known, 10 * sigma), around(1.0)) if known else (sigma, between(0.004, 2))


def independent_curve(problem: Problem, sites: Sites, scale: float, cautious: bool) -> CurveEvidence | None:
    """`scale` is the tolerance as the data suggest it. Without `cautious`, estimated noise is taken as it seems."""
    limits = oriented_limits(problem)
    if limits is not None:
        return _bounded(problem, sites, *limits, scale)
    if problem.sigma is not None:
        variance = np.full(len(sites.place), problem.sigma**2)
        unit, sizes = gaussian_sizes(problem, problem.sigma)
    else:
        variance, believed = estimate_noise(problem, sites, scale, cautious)
        if not believed.any():
            return None
        sites, variance = sites.take(believed), variance[believed]
        typical = float(np.sqrt(np.median(variance)))
        unit, sizes = (
            (min(AMPLITUDE * scale, 10 * typical), around(1.0)) if scale else (typical, between(0.004, 2))
        )
    covariance, root = _moments(sites, variance)
    kernels = likely_kernels(sites.anchor, sites.streams.size, problem.space.span)
    return CurveEvidence(
        sites,
        sites.streams.mean,
        covariance,
        variance,
        *mix(covariance, root, np.full(len(root), unit), kernels, sizes),
    )


def _moments(sites: Sites, variance: Array) -> tuple[Array, Array]:
    of_mean = variance / sites.streams.size
    return np.diag(of_mean), np.diag(of_mean**-0.5)


def _bounded(problem: Problem, sites: Sites, low: float, width: float, scale: float) -> CurveEvidence:
    size = sites.streams.size
    share = np.clip((sites.streams.mean - low) / width, 0, 1)
    weights = nearby(len(size)) ** 2
    smooth = (weights @ (share * size) + 0.5) / (weights @ size + 1)
    smooth = (share * size + smooth * 5 / np.minimum(smooth, 1 - smooth)) / (
        size + 5 / np.minimum(smooth, 1 - smooth)
    )
    variance = smooth * (1 - smooth) * width**2
    least = 4 * fixed_distance(problem, AMPLITUDE) / width or AMPLITUDE * problem.tuning.size or 0.02
    # Only one amplitude is used at a time, so they are few and far apart.
    ranks = np.arange(7)
    sizes = Bets(min(least, 1) * 3.0 ** (ranks - 1), np.log([0.03, 0.45, 0.22, 0.16, 0.08, 0.04, 0.02]))
    kernels = likely_kernels(sites.anchor, size, problem.space.span)
    covariance, root = _moments(sites, variance)
    return BoundedCurveEvidence(
        sites,
        sites.streams.mean,
        covariance,
        variance,
        *mix(covariance, root, variance / width, kernels, sizes),
        share,
        width,
        kernels,
        sizes.log_weights,
    )
