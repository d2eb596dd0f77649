"""How much dough should a bakery prepare? A simulation, searched with and without shared seeds.

With `paired=True`, all the settings in a block meet the same week of customers. The luck of the week then
cancels out of every comparison, and far fewer weeks need simulating.
"""

import numpy as np

import nearbest
from nearbest import Interval

PRICE, COST = 6.0, 2.0  # of a kilogram


def weekly_profit(kilograms, seed):
    """Take all the randomness from the seed, and draw it in the same way whatever the setting."""
    demand = np.random.default_rng(seed).gamma(shape=9, scale=10, size=7)
    return float(np.sum(PRICE * np.minimum(demand, kilograms) - COST * kilograms))


# Each further kilogram is less likely to sell than the last, so the mean profit is concave.
question = {"within": 10, "shape": "concave", "seed": 1}
shared = nearbest.maximize(weekly_profit, Interval(40, 200), paired=True, **question)
print(shared)

luck = np.random.default_rng(1)
fresh = nearbest.maximize(lambda kilograms: weekly_profit(kilograms, luck), Interval(40, 200), **question)
print(f"\nWithout shared seeds: {fresh.trials:,} trials, {fresh.trials / shared.trials:.1f} times as many.")
