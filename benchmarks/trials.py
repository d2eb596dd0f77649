"""Cheap simulated trials. Each function takes a case and a generator, and returns what `maximize` calls.

Unpaired batches come back as a `Summary` drawn from its exact distribution, so a batch of a million trials
costs no more than a batch of one.
"""

import math
from itertools import cycle

import numpy as np

from nearbest import Summary


def gaussian(case, random):
    """Independent Gaussian noise with the case's `sigma`. Seeds, if any, share nothing."""
    if not case.batched:
        return lambda setting, seed=None: random.normal(case.mean(setting), case.sigma)

    def trial(setting, count):
        mean = case.mean(setting)
        if case.paired:
            return random.normal(mean, case.sigma, len(count))
        if case.noise is None:  # the tails count
            return random.normal(mean, case.sigma, count)
        variance = case.sigma**2 * random.chisquare(count - 1) / (count - 1) if count > 1 else 0.0
        return Summary(count, random.normal(mean, case.sigma / math.sqrt(count)), variance)

    return trial


def coin(case, random):
    """Outcomes of 0 or 1."""

    def trial(setting, count):
        share = random.binomial(count, case.mean(setting)) / count
        return Summary(count, share, share * (1 - share) * count / max(count - 1, 1))

    return trial


def ratings(shares, case, random):
    """Ratings of 1, 2 or 3, with a row of `shares` for each option."""

    def trial(setting, count):
        ones, twos, threes = random.multinomial(count, shares[setting]).tolist()
        mean = (ones + 2 * twos + 3 * threes) / count
        scatter = ones * (1 - mean) ** 2 + twos * (2 - mean) ** 2 + threes * (3 - mean) ** 2
        return Summary(count, mean, scatter / max(count - 1, 1))

    return trial


def simulated(model, case, random):
    """A model of `models.py`: on the study's seeds if paired, and otherwise on fresh ones."""

    def trial(setting, count):
        if case.paired:
            return model(setting, count)
        return model(setting, random.integers(2**47, size=count))

    return trial


def replayed(series, case, random):
    """A recorded series as the noise, in order from a random start, one trial a call."""
    noise = cycle(np.roll(series, random.integers(len(series))).tolist())
    return lambda setting, seed=None: float(case.mean(setting)) + next(noise)
