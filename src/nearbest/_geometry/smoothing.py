"""A smooth guess at the means along a knob. It decides what a certificate costs, not whether it is true."""

import numpy as np

from nearbest._problem.spaces import Array

BEND = 3.0  # the prior weight on an even curvature, against curvature that varies; 10 did as well


def smooth(place: Array, mean: Array, variance: Array) -> tuple[Array, Array]:
    """Smoothing splines of all stiffnesses, averaged by marginal likelihood: the fit and its variance."""
    if len(place) < 4:
        return mean, variance
    x, error = (place - place[0]) / (place[-1] - place[0]), np.sqrt(variance)
    origin = mean[np.argmin(variance)]
    data, relative = (mean - origin) / error, (error.min() / error)[:, None]
    line, _ = np.linalg.qr(np.column_stack([np.ones(len(x)), x]) * relative)
    hinges = np.maximum(x[:, None] - x[1:-1], 0) * np.sqrt((x[2:] - x[:-2]) / 2)
    bends = np.column_stack([hinges, BEND * x**2 / 2]) * relative
    modes, sizes, _ = np.linalg.svd(bends - line @ (line.T @ bends), full_matrices=False)
    modes, sizes = modes[:, : len(x) - 2], sizes[: len(x) - 2]
    scores = data @ modes
    logs = np.arange(-3.0, 45.0)
    signal = np.exp(logs)[:, None] * (sizes / sizes[0]) ** 2
    likelihood = -(np.log1p(signal) + scores**2 / (1 + signal)).sum(axis=1) / 2
    weights = np.exp(likelihood - likelihood.max())
    kept = weights @ (signal / (1 + signal)) / weights.sum()
    fit = line @ (line.T @ data) + modes @ (kept * scores)
    return origin + fit * error, variance * ((line**2).sum(axis=1) + modes**2 @ kept)
