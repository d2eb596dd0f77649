"""The mixture of bets on a whole curve: Gaussian processes of several lengths and sizes, fixed in advance.

A bet is a guess at how the true curve differs from a proposed one. It is about as large as the tolerance
and as wide as the hilltop, whatever the curve itself looks like, so nothing is paid for learning the curve.
"""

from typing import NamedTuple

import numpy as np

from nearbest._problem.spaces import Array

RATIO = 2.5  # between successive lengths
LONGEST = 1.0  # in spans of the knob
FADE = 2.0  # the larger, the more evenly the lengths are weighted
WHITE = 0.02  # the weight on bets that ignore the knob, which expose a false shape
NUGGET = 0.003
SMOOTH = False
CANDIDATES = 3
BIAS = 1.0


class Kernels(NamedTuple):
    correlation: Array  # a matrix for each
    log_weights: Array


def likely_kernels(anchors: Array, trials: Array, span: float) -> Kernels:
    """The members of the family whose lengths suit where the trials went. Leaving the rest out is safe."""
    low, high = np.interp([0.1, 0.9], (np.cumsum(trials) - trials / 2) / trials.sum(), anchors)
    spread = max(high - low, 1e-16 * span) / span if span else 1.0
    first = max(0, round(np.log(LONGEST / (BIAS * spread)) / np.log(RATIO) - (CANDIDATES - 1) / 2))
    ranks = np.arange(first, first + CANDIDATES)
    lengths = LONGEST * (span or 1) / RATIO**ranks
    apart = np.abs(anchors[:, None] - anchors) / lengths[:, None, None]
    smooth = (1 + 2 * apart) * np.exp(-2 * apart) if SMOOTH else np.exp(-apart)
    identity = np.eye(len(anchors))
    weights = (1 - WHITE) * FADE / ((ranks + FADE) * (ranks + FADE + 1))  # these sum to 1 over all ranks
    return Kernels(np.concatenate([smooth + NUGGET * identity, identity[None]]), np.log([*weights, WHITE]))
