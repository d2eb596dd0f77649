"""Run a classic method on made-up means."""

import math

import numpy as np

import nearbest
from nearbest import SubGaussian, Summary


def gaussian(mean, sigma=0.0, seed=0):
    """`draw(setting, n)`: the mean of n outcomes, from its exact distribution."""
    random = np.random.default_rng(seed)
    return lambda setting, n: mean(setting) + sigma * random.standard_normal() / math.sqrt(n)


def solve(method, draw, space, *, sigma=1.0, **keywords):
    """Maximize with ε = 0.1 and δ = 0.05, unless the keywords say otherwise."""
    keywords = {"within": 0.1, "noise": SubGaussian(sigma), "batched": True} | keywords
    return nearbest.maximize(lambda x, n: Summary(n, draw(x, n)), space, method=method, **keywords)


def tent(peak, left=0.1, right=None):
    """Means that fall from 0 at `peak`, with these slopes."""
    return lambda x: -(left if x < peak else right or left) * abs(x - peak)
