"""What must not change an answer, on random problems of every design."""

import pickle

import numpy as np
import pytest

import nearbest
from nearbest import Bounded, Interval, Normal, SubGaussian

NOISES = {
    "estimated": lambda low, high: {},
    "subgaussian": lambda low, high: {"noise": SubGaussian((high - low) / 8)},
    "bounded": lambda low, high: {"noise": Bounded(low, high)},
    "normal": lambda low, high: {"noise": Normal()},
    "median": lambda low, high: {"quantile": 0.5},
}
KINDS = [(noise, None) for noise in NOISES] + [("estimated", "unimodal"), ("subgaussian", "concave")]


def sample(seed):
    """A row of outcomes in (0, 1) for each of some settings, whose means are concave."""
    random = np.random.default_rng(seed)
    places = np.linspace(0, 1, random.integers(3, 11))
    means = 0.7 - 0.4 * (places - random.random()) ** 2
    return means[:, None] + random.uniform(-0.2, 0.2, (len(means), random.integers(70, 150)))


def answer(outcomes, noise, shape, *, shift=0.0, scale=1.0, order=None, pieces=1):
    low, high = sorted([shift, shift + scale])
    keywords = NOISES[noise](low, high) | {
        "direction": "maximize" if scale > 0 else "minimize",
        "within": 0.02 * abs(scale),
    }
    rows = dict(enumerate(shift + scale * outcomes))
    if shape:
        result = nearbest.certify(
            rows, shape="convex" if shape == "concave" and scale < 0 else shape, **keywords
        )
    else:
        study = nearbest.Study(order or list(rows), **keywords)
        for setting, row in rows.items():
            for piece in np.array_split(row, pieces):
                study.add(setting, piece)
        result = study.result()
    return result.best, result.gap / abs(scale), set(result.contenders)


@pytest.mark.parametrize(("noise", "shape"), KINDS)
def test_shift_scale_sign_order_and_grouping_change_nothing(noise, shape):
    outcomes = sample(KINDS.index((noise, shape)) % 2)
    best, gap, contenders = answer(outcomes, noise, shape)
    assert gap < 0.3
    backwards = list(range(len(outcomes)))[::-1]
    changes = [{"shift": 1e6}, {"scale": 1e-9}, {"scale": -3e20, "shift": 1e21}, {"pieces": 7}]
    for change in changes + [{"order": backwards}] * (shape is None):
        assert answer(outcomes, noise, shape, **change) == (best, pytest.approx(gap, rel=0.01), contenders), (
            change
        )


@pytest.mark.usefixtures("large_rounds")
@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.parametrize("space", [[0.1, 0.3, 0.8], Interval(0, 1)], ids=["list", "interval"])
def test_the_grouping_of_tells_changes_nothing_and_results_pickle(space, paired):
    def played(whole):
        shape = "concave" if isinstance(space, Interval) else None
        study = nearbest.Study(space, direction="maximize", within=0.05, shape=shape, paired=paired, seed=0)
        random, told = np.random.default_rng(0), 0
        while not study.done and told < 300:
            for request in study.ask():
                told += request.count
                outcomes = random.normal(-((request.setting - 0.3) ** 2), 0.1, request.count)
                for piece in [outcomes] if whole else outcomes:
                    study.tell(request, piece)
        return study.result()

    whole, singly = played(True), played(False)
    assert whole.to_dict() == singly.to_dict() == pickle.loads(pickle.dumps(whole)).to_dict()
