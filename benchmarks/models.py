"""Two simulation models whose true means are known, with the parameters of SimOpt's CNTNEWS-1 and MM1-1.

An outcome depends on the setting and the seed alone, so settings that share a seed share their luck.
"""

from functools import lru_cache

import numpy as np
from scipy.special import hyp2f1

# The newsvendor buys at 5, sells at 9 and salvages at 1. Demand exceeds x with probability (1 + x²)^−20.
BUY, SELL, SALVAGE, TAIL = 5.0, 9.0, 1.0, 20

# The queue starts empty. The cost is the mean stay of customers 51 to 250, plus 0.1 × the service rate².
ARRIVALS, WARM_UP, CUSTOMERS, PRICE = 1.5, 50, 250, 0.1


def exponentials(seeds, count):
    """`count` unit exponentials for each seed. SplitMix64 on (seed, index) spares a generator per seed."""
    counter = (np.asarray(seeds, dtype=np.uint64)[:, None] << 16) + np.arange(1, count + 1, dtype=np.uint64)
    bits = counter * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> 27) * np.uint64(0x94D049BB133111EB)
    return -np.log((((bits ^ bits >> 31) >> 11) + 0.5) / 2**53)


def newsvendor(order, seeds):
    """One day's profit for each seed."""
    demand = np.sqrt(np.expm1(exponentials(seeds, 1)[:, 0] / TAIL))
    return (SELL - SALVAGE) * np.minimum(demand, order) - (BUY - SALVAGE) * order


def newsvendor_mean(order):
    sold = order * hyp2f1(0.5, TAIL, 1.5, -(order**2))  # the integral of the demand's tail up to `order`
    return (SELL - SALVAGE) * sold - (BUY - SALVAGE) * order


def queue(rate, seeds):
    """One run's cost for each seed."""
    return np.concatenate([_queue(rate, seeds[start : start + 64]) for start in range(0, len(seeds), 64)])


def _queue(rate, seeds):
    draws = exponentials(seeds, 2 * CUSTOMERS)
    service, gaps = draws[:, :CUSTOMERS] / rate, draws[:, CUSTOMERS:] / ARRIVALS
    # Lindley's recursion unrolled: a wait is the height of this walk above its lowest point so far.
    walk = np.zeros_like(service)
    np.cumsum(service[:, :-1] - gaps[:, 1:], axis=1, out=walk[:, 1:])
    stay = walk - np.minimum.accumulate(walk, axis=1) + service
    return stay[:, WARM_UP:].mean(axis=1) + PRICE * rate**2


@lru_cache(maxsize=4096)
def queue_mean(rate):
    """Exact: the number of customers that each arrival finds is a Markov chain."""
    leaves = rate / (rate + ARRIVALS)  # the chance that the next event is a departure
    found = np.arange(CUSTOMERS)
    departures = found[:, None] + 1 - found
    step = np.where(departures >= 0, leaves ** np.abs(departures) * (1 - leaves), 0)
    step[:, 0] = leaves ** (found + 1)
    chances, stays = (found == 0).astype(float), []
    for _ in range(CUSTOMERS):
        stays.append((chances @ found + 1) / rate)
        chances = chances @ step
    return float(np.mean(stays[WARM_UP:])) + PRICE * rate**2
