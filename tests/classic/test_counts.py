"""Noise-free runs: the arm and the exact number of samples, for ε = 0.1, δ = 0.05 and σ = 1."""

import math

import pytest
from classic_runs import gaussian, solve, tent

from nearbest import Bernoulli, Bounded, Concave, Interval, Unimodal, bounds

FIVE = (0.1, 0.5, 0.9, 0.3, 0.7).__getitem__
UNIT = Interval(0, 1)


def ramp(slope):
    return lambda x: slope * x


@pytest.mark.parametrize(
    ("method", "space", "shape", "mean", "arm", "samples"),
    [
        ("median-elimination", range(5), None, FIVE, 2, 590_032),
        ("median-elimination", range(3), None, (1, 0, 0).__getitem__, 0, 216_636),
        ("unimodal-halving", range(17), Unimodal(0.1), tent(11), 11, 36_906),
        ("unimodal-halving", range(12), Unimodal(0.1), ramp(0.1), 11, 30_928),
        ("concave-quartering", UNIT, "concave", ramp(0), 0.5, 237_075),
        ("concave-quartering", UNIT, "concave", ramp(1), 0.96875, 1_451_544),
        ("concave-quartering", UNIT, Concave(1), ramp(1), 0.9375, 791_076),
        ("concave-quartering", UNIT, Concave(1), tent(0.625, 1), 0.625, 791_076),
        ("concave-quartering", UNIT, Concave(0.1), ramp(0.1), 0.5, 0),
        ("concave-halving", range(3), "concave", ramp(0.1), 2, 237_075),
        ("concave-halving", range(17), "concave", ramp(0.1), 16, 729_797),
        ("concave-halving", range(17), "concave", tent(10), 10, 913_842),
        ("concave-halving", range(17), "concave", tent(6), 6, 913_842),
        ("concave-halving", range(100), "concave", ramp(0.1), 99, 1_056_417),
        ("concave-halving", range(100), "concave", tent(70), 70, 1_727_354),
        ("concave-halving-window", range(100), "concave", ramp(0.1), 99, 2_709_268),
        ("concave-halving", range(1025), Concave(0.03), ramp(-0.03), 2, 1_902_379),
    ],
)
def test_reference_values(method, space, shape, mean, arm, samples):
    result = solve(method, gaussian(mean), space, shape=shape)
    assert (result.best, result.trials, result.certified) == (arm, samples, True)
    assert result.gap == (0 if method == "unimodal-halving" else 0.1)
    assert result.guarantee == "exact"


def test_the_probe_counts_of_the_first_four_rounds():
    asked = []
    solve("concave-quartering", lambda x, n: asked.append(n) or x, UNIT, shape="concave")
    assert asked[:12:3] == [79_025, 87_897, 96_770, 105_642]


def test_table_1_scales_both_of_its_stages_by_the_noise():
    """The printed counts add up to 3,103,076, but they take σ = 1 to eliminate and σ = 1/2 to check."""

    def stages(noise):
        total = solve("known-best", gaussian(FIVE), range(5), best_mean=0.9, noise=noise)
        first = solve(
            "median-elimination", gaussian(FIVE), range(5), within=0.1 / 3, confidence=0.5, noise=noise
        )
        assert total.best == 2
        return first.trials, total.trials - first.trials

    unit, coins = stages(Bounded(-1, 1)), stages(Bernoulli())
    assert unit[0] + coins[1] == 3_103_076
    assert sum(unit) == 3_108_056
    assert coins[1] == math.ceil(9 * math.log(2 / 0.05) / (2 * 0.1**2))
    # At σ = 1 the printed check would pass an arm ε too low more often than δ/2, even with Gaussian noise.
    assert math.erfc(0.1 / 3 * math.sqrt(coins[1] / 2)) / 2 > 0.08
    assert bounds.tail_probability(trials=unit[1], epsilon=0.1 / 3) <= 0.025


@pytest.mark.parametrize(("noise", "top", "scale"), [(Bernoulli(), 1, 1), (Bounded(-0.2, 2.8), 2.8, 3)])
def test_all_heads_stops_after_its_tosses_or_falls_back_at_half_delta(noise, top, scale):
    tosses = 3 * math.ceil(scale * math.log(2 * 3 / 0.05) / 0.1)
    sure = solve("all-heads", gaussian((0.5, top, top).__getitem__), range(3), noise=noise)
    assert (sure.best, sure.trials) == (1, tosses)
    draw = gaussian((0.5, 0.9, 0.7).__getitem__)
    fallback = solve("median-elimination", draw, range(3), noise=noise, confidence=0.975)
    unsure = solve("all-heads", draw, range(3), noise=noise)
    assert (unsure.best, unsure.trials) == (1, tosses + fallback.trials)


def test_counts_grow_with_the_variance_inside_the_ceiling():
    result = solve("concave-quartering", gaussian(ramp(0)), UNIT, shape="concave", sigma=3)
    assert result.trials == 3 * math.ceil(9 * 128 * math.log(6 / 0.0125) / 0.1**2)


def test_a_billion_arms_take_a_few_dozen_calls():
    calls = []
    mean = tent(123_456_789)
    result = solve("concave-halving", lambda x, n: calls.append(n) or mean(x), range(10**9), shape="concave")
    assert result.best == 123_456_789
    assert len(calls) < 200
