"""Seeded random cases, to show that the figures do not rest on the standard ones.

Each has its own offset and scale, a tolerance from 1/20 to 1/5 of the noise, and a declared `sigma`.
"""

import numpy as np

from benchmarks.case import curve, options
from nearbest import SubGaussian


def _units(random):
    """An offset, the tolerance, and the keywords that go with them."""
    sigma = 10 ** random.uniform(-2, 2)
    within = sigma / (5 * 4 ** random.random())
    return (
        random.normal(0, 30 * sigma),
        within,
        {"sigma": sigma, "noise": SubGaussian(sigma), "within": within},
    )


def random_curve(number):
    """Concave: a power from 1 to 4 on each flank, which falls by 1 to 1,000 tolerances over a unit."""
    random = np.random.default_rng([1, number])
    offset, within, keywords = _units(random)
    peak = float(np.clip(random.uniform(-0.1, 1.1), 0, 1))
    powers = random.choice([1, 1.5, 2, 2, 4], 2).tolist()
    falls = (within * 10 ** (random.uniform(0.5, 2.5) + random.uniform(-0.5, 0.5, 2))).tolist()

    def mean(x):
        side = int(x > peak)
        return offset - falls[side] * abs(x - peak) ** powers[side]

    return curve(f"curve-{number}", mean, peak, **keywords)


def random_hill(number):
    """Unimodal: 5 to 80 settings, with steps of random height, a fifth of them level."""
    random = np.random.default_rng([2, number])
    offset, within, keywords = _units(random)
    size = int(5 * 16 ** random.random())
    steps = within * 10 ** random.uniform(-0.7, 0.5) * random.exponential(size=size)
    climbed = np.cumsum(steps * (random.random(size) > 0.2))
    means = offset - np.abs(climbed - climbed[random.integers(size)])
    return options(f"hill-{number}", means, shape="unimodal", **keywords)


def random_options(number):
    """Unordered: 2 to 100 means, Gaussian, uniform or skewed, spread by 0.5 to 10 tolerances."""
    random = np.random.default_rng([3, number])
    offset, within, keywords = _units(random)
    size = int(2 * 50 ** random.random())
    draws = (random.normal(size=size), 12**0.5 * random.random(size), -random.exponential(size=size))
    means = offset + within * 0.5 * 20 ** random.random() * draws[random.integers(3)]
    return options(f"list-{number}", means, **keywords)
