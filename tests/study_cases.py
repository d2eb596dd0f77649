"""Small studies, and trials whose noise is fixed by their arguments."""

import random

from nearbest import Study, SubGaussian

MEANS = {"a": 0.0, "b": 0.3, "c": 0.6}
NAMES = list(MEANS)
KNOWN = {"within": 0.25, "noise": SubGaussian(1)}


def study_of(space=NAMES, **changes):
    return Study(space, **{"direction": "maximize", "seed": 1} | KNOWN | changes)


def seeded(name, seed):
    return random.Random(f"{name} {seed}").gauss(MEANS[name], 1)


def noisy(seed=0):
    """An unpaired trial, with a list of its calls."""
    stream = random.Random(seed)

    def trial(name):
        trial.calls.append(name)
        return stream.gauss(MEANS[name], 1)

    trial.calls = []
    return trial


def counts(result):
    return {row.setting: row.count for row in result.table}
