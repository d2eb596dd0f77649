"""Spaces whose true means are known, for the tests and benchmarks of `top`."""

import numpy as np

from nearbest import Interval, Space, SubGaussian, maximize
from nearbest._problem.draws import hashed
from nearbest._problem.product import product_of

_WEIGHTS = np.array([1, 1.2, 3, 3.2])
_SHARPNESS = np.array(
    [
        [10, 3, 17, 3.5, 1.7, 8],
        [0.05, 10, 17, 0.1, 8, 14],
        [3, 3.5, 1.7, 10, 17, 8],
        [17, 8, 0.05, 10, 0.1, 14],
    ]
)
_CENTRES = 1e-4 * np.array(
    [
        [1312, 1696, 5569, 124, 8283, 5886],
        [2329, 4135, 8307, 3736, 1004, 9991],
        [2348, 1451, 3522, 2883, 3047, 6650],
        [4047, 8828, 8732, 5743, 1091, 381],
    ]
)
CUBE = Space({f"x{i}": Interval(0, 1) for i in range(6)})


def hartmann(setting):
    """Hartmann's function of six knobs, as a hill whose top is 3.322."""
    place = np.array([setting[name] for name in CUBE.knobs])
    return float(_WEIGHTS @ np.exp(-(_SHARPNESS * (place - _CENTRES) ** 2).sum(axis=1)))


def trap_is_wrong(seed, top, sigma, confidence, paired=False, misled=True):
    """Whether a run on the hardest case ends with a false claim.

    A scattered share just over `top` has the mean 1. A hill leads the search to a plateau, a third of the
    space, that is just outside the tolerance of that. If `misled`, the search proposes nothing but the
    plateau, so it cannot find a good setting by luck either.
    """
    within, random = 0.1, np.random.default_rng(seed)
    space = Space({"x": range(10**6), "y": range(10**6)})

    def mean(setting):
        if hashed(setting["x"], setting["y"], 10**6) < 1.02 * top * 10**6:
            return 1.0
        return 1 - 1.02 * within - 3 * max(abs(setting["x"] / 10**6 - 0.5) - 1 / 6, 0)

    def trial(setting, seed):
        return mean(setting) + sigma * random.normal()

    def plateau(means, count):
        settings = [{"x": 500_000, "y": y} for y in random.integers(10**6, size=2).tolist()]
        return [product_of(space).locate(setting) for setting in settings if mean(setting) < 1]

    product_of(space).guide = (lambda _: plateau) if misled else None
    result = maximize(
        trial if paired else lambda setting: trial(setting, 0),
        space,
        within=within,
        top=top,
        noise=SubGaussian(sigma),
        confidence=confidence,
        paired=paired,
        seed=seed,
    )
    assert result.certified
    return mean(result.best) < 1 - within
