"""`plan` for baselines, periods, items, quantiles and deterministic outcomes."""

import json

import pytest

from benchmarks.baseline import normal, run
from nearbest import Bernoulli, Deterministic, Limit, SubGaussian, UsageError, plan

UNIT = {"within": 0.1, "noise": SubGaussian(1)}


@pytest.mark.parametrize("changes", [[0], [0.2], [0, 0.06, -0.1]], ids=str)
def test_a_comparison_costs_about_what_was_planned(changes):
    means = [1, *(1 + change for change in changes)]
    made = plan(range(len(means)), means=means, sd=0.03, within="5%", baseline=0, direction="minimize")
    assert made.floor < made.typical < made.worst
    assert 0.6 < run(changes, normal(0.03), 0).trials / made.typical < 1.6
    assert not made.classic
    assert "from the baseline" in repr(made)


def test_traffic_turns_trials_into_days_and_days_into_a_budget():
    terms = {"means": [0.05, 0.05], "noise": Bernoulli(), "periods": True, "baseline": 0, "traffic": 7000}
    made = plan(range(2), max_time="14d", **terms)
    assert "98,000 trials should certify" in repr(made)
    assert 11 <= made.days <= 15
    assert json.loads(json.dumps(made.to_dict()))["days"] == made.days
    assert plan(range(2), **UNIT).days is None


def test_a_pool_caps_the_cost_and_no_noise_takes_one_trial_each():
    assert plan(range(5), items=100, **UNIT).worst <= 500 < plan(range(5), **UNIT).floor
    assert plan(range(5), within=0, noise=Deterministic()).worst == 5


def test_a_far_quantile_costs_more_than_the_median():
    median, far = (plan(range(5), within=0.2, sd=1, quantile=q).typical for q in (0.5, 0.99))
    assert plan(range(5), within=0.2, noise=SubGaussian(1)).typical < median < far / 5


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"limits": [Limit("size", at_most=1)]}, "Plan without limits"),
        ({"prefer": float}, "half the tolerance"),
        ({"top": "10%"}, "about 42 settings"),
        ({"traffic": 10, "trial_time": 1}, "Give one"),
        ({"traffic": 0}, "traffic"),
        ({"baseline": 0, "within": "5%"}, "Give means"),
        ({"noise": Deterministic(), "shape": "unimodal"}, "plan without it"),
    ],
)
def test_what_cannot_be_planned_says_what_can(keywords, words):
    with pytest.raises(UsageError, match=words):
        plan(range(100), **(UNIT | keywords))
