"""Mannor and Tsitsiklis's bounds against worked values, for n = 10, ε = 0.05 and δ = 10⁻⁶ unless stated."""

import math
import re

import numpy as np
import pytest

import nearbest
from nearbest import bounds

TERMS = {"epsilon": 0.05, "delta": 1e-6}
LOW, HIGH = (0.5, 0.48, 0.4, 0.2), (0.75, 0.74, 0.6)


@pytest.mark.parametrize(
    ("bound", "first", "changes", "value"),
    [
        (bounds.minimax_floor, 10, {}, 111.863),
        (bounds.instance_floor, LOW, {"cutoff": 0.3}, 5.28123),
        (bounds.high_bias_floor, HIGH, {"epsilon": 0.02, "s": 2, "cutoff": 0.3}, 0.839862),
        (bounds.bayesian_floor, 10, {}, 16.9959),
        (bounds.permutation_floor, 10, {}, 9.50622),
        (bounds.permutation_floor, 10**5, {}, 1318.47),
        (bounds.pathwise_floor, 10, {}, 85.5559),
    ],
)
def test_worked_values(bound, first, changes, value):
    assert bound(first, **TERMS | changes) == pytest.approx(value, rel=4e-6)


def test_the_constant_100_suffices_in_theorems_1_and_5():
    assert 4 * 1.78 / math.sqrt(100) + 16 * 1.78 / 100 == pytest.approx(0.9968)
    x = np.linspace(0, math.sqrt(0.5), 1000)
    assert np.all(np.log1p(-x) + 1.78 * x >= 0)


@pytest.mark.parametrize(
    ("bound", "means", "terms"),
    [(bounds.instance_floor, LOW, TERMS), (bounds.high_bias_floor, HIGH, TERMS | {"epsilon": 0.02})],
)
def test_the_default_cutoff_gives_the_highest_bound(bound, means, terms):
    scan = max(bound(means, cutoff=cutoff, **terms) for cutoff in np.linspace(0.001, 0.499, 499))
    assert scan <= bound(means[::-1], **terms) <= 1.01 * scan


def test_a_lone_coin_has_no_floor():
    assert bounds.instance_floor([0.5], **TERMS) == bounds.instance_floor([0.5, 0.1], **TERMS) == 0


@pytest.mark.parametrize("trials", [1, 1000, 10**4, 10**5, 10**8])
def test_the_regret_floor_is_the_minimum_of_equation_17(trials):
    deltas = np.geomspace(1e-9, 1 / 4, 200_001)
    each = np.log(1 / (4 * deltas)) / (100 * 0.1**2) + np.minimum(deltas, math.exp(-4) / 4) * trials / 18
    assert bounds.regret_floor(10, trials=trials, gap=0.1) == pytest.approx(
        0.1 / 4 * 9 * each.min(), rel=1e-6
    )


def test_the_printed_regret_constant_is_too_high():
    floor = bounds.regret_floor(10, trials=10**5, gap=0.1)
    printed = 9 / 40 * (math.log(10**5 / 9) + 1 / 4 + math.log(100 * 0.1**2 / 2))
    assert (floor, printed) == pytest.approx((1.85316, 1.99632), abs=1e-5)
    assert (printed - floor) / (9 / 40) == pytest.approx(0.636, abs=1e-3)


def test_theorem_11_as_printed():
    assert bounds.worst_case_trials("median-elimination", 10, epsilon=0.05 / 3, delta=0.5) == 32_508_102
    assert bounds.known_best_ceiling(10, **TERMS) == pytest.approx(65_070_965.04, abs=0.01)


def test_known_best_lies_between_its_floor_and_its_ceiling():
    coins = bounds.permutation_coins(10, epsilon=0.05, seed=0)
    keywords = {"within": 0.05, "confidence": 1 - 1e-6, "noise": nearbest.Bernoulli(), "batched": True}
    result = nearbest.maximize(coins, coins.arms, best_mean=0.55, method="known-best", **keywords)
    assert coins.means[result.best] == 0.55
    assert (
        bounds.permutation_floor(10, **TERMS)
        < result.trials
        < bounds.known_best_ceiling(10, sigma=0.5, **TERMS)
    )


def test_where_the_reductions_of_theorems_13_and_14_turn_positive():
    unit, check = 0.45**2 / 100 / 0.05**2, math.ceil(math.log(1e6) / 0.05**2)
    slope = bounds.permutation_floor(2 * 10**5, **TERMS) - bounds.permutation_floor(10**5, **TERMS)
    assert 10**5 * (1 - bounds.permutation_floor(10**5, **TERMS) / slope) == pytest.approx(2700, rel=0.01)
    printed = {n: unit * n * math.log(1e6 / 16) - check for n in (10, 617, 618, 10**6)}
    assert printed[10] == pytest.approx(-5437.55, abs=0.01)
    assert printed[617] < 0 < printed[618]
    assert all(bounds.pathwise_floor(n, **TERMS) > value for n, value in printed.items())


@pytest.mark.parametrize(
    ("bound", "first", "changes", "named"),
    [
        (bounds.minimax_floor, 10, {"epsilon": 0.125}, "0 < epsilon < 1/8"),
        (bounds.minimax_floor, 10, {"delta": 0.05}, "delta < e^−4/4 = 0.004579"),
        (bounds.minimax_floor, 1, {}, "at least 2"),
        (bounds.bayesian_floor, 10, {"delta": 0.002}, "e^−4/12"),
        (bounds.instance_floor, HIGH, {}, "means from 0 to 1/2"),
        (bounds.instance_floor, LOW, {"delta": 1e-4}, "e^−8/8"),
        (bounds.instance_floor, LOW, {"cutoff": 0.5}, "cutoff < 1/2"),
        (bounds.instance_floor, [0.5, math.nan], {}, "finite"),
        (bounds.high_bias_floor, HIGH, {"epsilon": 0.0625}, "2^−(s+2), with s = 2"),
        (bounds.high_bias_floor, [0.8, 0.7], {"s": 2}, "1 − 2^−s"),
        (bounds.high_bias_floor, [1, 0.7], {}, "1 − 2^−s"),
        (bounds.permutation_floor, 10, {"epsilon": 0.1307}, "0.1306"),
        (bounds.permutation_floor, 10, {"delta": 1e-5}, "e^−8/40"),
        (bounds.pathwise_floor, 10, {"epsilon": 0}, "0 < epsilon"),
        (bounds.known_best_ceiling, 10, {"epsilon": 1}, "between 0 and 1"),
        (bounds.worst_case_trials, "median-elimination", {"n": 3, "epsilon": 1e-200}, "too small"),
        (bounds.worst_case_trials, "auto", {"n": 3}, "no classic method"),
    ],
)
def test_a_bound_refuses_outside_its_range_and_names_it(bound, first, changes, named):
    with pytest.raises(nearbest.UsageError, match=re.escape(named)):
        bound(first, **TERMS | changes)


def test_the_ends_of_ranges():
    assert bounds.pathwise_floor(2, epsilon=0.1306, delta=1e-6) > 0
    with pytest.raises(nearbest.UsageError, match="gap < 1/4"):
        bounds.regret_floor(10, trials=10, gap=0.25)


def test_the_tail_bound_and_its_inverses_agree():
    trials = bounds.tail_trials(epsilon=0.1, delta=0.05, sigma=2)
    assert trials == 2397
    chances = [bounds.tail_probability(trials=n, epsilon=0.1, sigma=2) for n in (trials, trials - 1)]
    assert chances[0] <= 0.05 < chances[1]
    assert bounds.tail_radius(trials=trials, delta=chances[0], sigma=2) == pytest.approx(0.1)


def test_the_hard_coins_and_their_prior():
    assert bounds.hard_coins(3, epsilon=0.05).means == (0.55, 0.5, 0.5)
    assert bounds.hard_coins(3, epsilon=0.05, raised=2).means == (0.55, 0.5, 0.6)
    best = [np.argmax(bounds.hard_prior(3, epsilon=0.05, seed=seed).means) for seed in range(1000)]
    assert np.bincount(best) / 1000 == pytest.approx([0.5, 0.25, 0.25], abs=0.05)
    with pytest.raises(nearbest.UsageError, match="from 1 to 2"):
        bounds.hard_coins(3, epsilon=0.05, raised=3)


def test_coins_toss_singly_and_in_batches():
    coins = bounds.Coins([0.2, 0.9], seed=0)
    assert np.mean([coins(1) for _ in range(2000)]) == pytest.approx(0.9, abs=0.03)
    batch = coins(0, 10**6)
    assert (batch.mean, batch.variance) == pytest.approx((0.2, 0.16), abs=0.002)
