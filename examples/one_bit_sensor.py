"""Locate a voltage with a sensor that says only whether a noisy reading is above a threshold.

Set the threshold far from the voltage, and two readings nearly always agree. Set it at the voltage, and
each is a coin toss, so they disagree half the time. If a reading is above with chance p, two disagree with
chance 2p(1 − p). That rises and then falls along the thresholds, whatever the noise, and it peaks at the
median reading. Estimation thus becomes a unimodal search.
"""

import numpy as np

import nearbest

VOLTAGE, NOISE = 1370, 250  # in millivolts; the search knows neither
circuit = np.random.default_rng(1)


def disagreements(threshold, count):
    """`count` trials at once, each of two one-bit readings."""
    first, second = circuit.normal(VOLTAGE, NOISE, (2, count)) > threshold
    return first != second


result = nearbest.maximize(
    disagreements,
    range(0, 3301, 50),
    within=0.02,  # 2p(1 − p) is within 0.02 of a half when p is between 0.4 and 0.6
    shape="unimodal",
    noise=nearbest.Bernoulli(),
    batched=True,
)
print(result)
print(
    f"\nThe voltage is about {result.best} mV, from {2 * result.trials:,} bits. In truth it is {VOLTAGE} mV."
)
