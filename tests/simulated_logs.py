"""Logs whose true means are known, and how often the gap reported for them is too small.

The best option leads the others by about 1.5 standard errors, where a wrong pick is both likely and costly.
"""

import math
from typing import NamedTuple

import numpy as np

from nearbest import Summary, certify

NOISES = {
    "normal": lambda random, size: random.normal(size=size),
    "lognormal": lambda random, size: (
        (random.lognormal(size=size) - math.exp(0.5)) / math.sqrt(math.e**2 - math.e)
    ),
}


class Simulated(NamedTuple):
    data: object
    shortfall: object  # from a setting to how far its true mean lies below the best
    keywords: dict


def summaries(outcomes):
    return {k: Summary(len(x), x.mean(), x.var(ddof=1)) for k, x in enumerate(outcomes)}


def fixed(random, sizes, sds=1.0, noise="normal", lead=1.5):
    """Independent trials. Option 0 is best, and its noise is not mirrored in the others'."""
    sizes, sds = np.array(sizes), np.broadcast_to(sds, len(sizes))
    leads = lead * np.hypot(sds[0] / math.sqrt(sizes[0]), sds / np.sqrt(sizes))
    leads[0] = 0
    outcomes = [sd * NOISES[noise](random, n) - less for n, sd, less in zip(sizes, sds, leads, strict=True)]
    return Simulated(summaries(outcomes), leads.__getitem__, {})


def conversions(random, sizes, rate):
    sizes = np.array(sizes)
    leads = np.minimum(1.5 * np.sqrt(rate * (1 - rate) * (1 / sizes[0] + 1 / sizes)), 0.9 * rate)
    leads[0] = 0
    rows = zip(random.binomial(sizes, rate - leads).tolist(), sizes.tolist(), strict=True)
    data = [{"setting": k, "successes": won, "count": n} for k, (won, n) in enumerate(rows)]
    return Simulated(data, leads.__getitem__, {})


def paired(random, options, blocks, binary=False):
    leads = np.append(0, np.full(options - 1, (0.8 if binary else 2) / math.sqrt(blocks)))
    if binary:
        outcomes = random.random((blocks, options)) < random.uniform(0.4, 1, (blocks, 1)) - leads
    else:
        outcomes = random.normal(-leads, 1, (blocks, options)) + random.normal(0, 5, (blocks, 1))
    return Simulated(dict(enumerate(outcomes.T)), leads.__getitem__, {"paired": True})


def adaptive(random, options, most=3000):
    """Trials go to the two leaders, and end at the first look at which a wrong one seems clearly ahead."""
    leads = np.append(0, np.full(options - 1, 0.02))
    outcomes = [random.normal(-lead, 1, 20).tolist() for lead in leads]
    totals = list(map(sum, outcomes))
    while sum(sizes := list(map(len, outcomes))) < most:
        means = [total / size for total, size in zip(totals, sizes, strict=True)]
        second, first = sorted(range(options), key=means.__getitem__)[-2:]
        error = math.sqrt(1 / sizes[first] + 1 / sizes[0])
        if first and means[first] - means[0] > (1.7 + (options > 2) / 2) * error:
            break
        for k in (first, second):
            outcomes[k] += random.normal(-leads[k], 1, 10).tolist()
            totals[k] += sum(outcomes[k][-10:])
    return Simulated(summaries(map(np.array, outcomes)), leads.__getitem__, {})


def scattered(random, count, sd, kink=False):
    """A concave curve, with each setting tried once."""
    peak, settings = random.uniform(0.2, 0.8), random.random(count)

    def shortfall(x):
        return 2 * abs(x - peak) if kink else 4 * (x - peak) ** 2

    values = random.normal(-shortfall(settings), sd)
    data = [{"setting": x, "value": y} for x, y in zip(settings.tolist(), values.tolist(), strict=True)]
    return Simulated(data, shortfall, {"shape": "concave"})


def understated(simulate, runs, **keywords):
    """In how many of `runs` logs the true gap exceeds the reported one, and the median reported gap."""
    wrong, gaps = 0, []
    for seed in range(runs):
        log = simulate(np.random.default_rng(seed))
        result = certify(log.data, direction="maximize", **log.keywords, **keywords)
        wrong += log.shortfall(result.best) > result.gap
        gaps.append(result.gap)
    return int(wrong), float(np.median(gaps))
