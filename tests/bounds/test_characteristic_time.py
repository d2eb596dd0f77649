"""T* against closed forms, independently computed values, and a general-purpose solver."""

import math

import numpy as np
import pytest
from scipy.optimize import LinearConstraint, minimize
from scipy.special import rel_entr

import nearbest
from nearbest import Bernoulli, Bounded, SubGaussian
from nearbest.bounds import _characteristic, characteristic_time

G = 0.1001
CURVES = {
    "parabola": lambda x: -4 * (x - 0.3) ** 2,
    "tent": lambda x: -2 * abs(x - 0.62),
    "sharp": lambda x: -200 * (x - 0.4137) ** 2,
    "flat": lambda x: 0 * x,
    "ramp": lambda x: 1.5 * x,
    "plateau": lambda x: np.minimum(3 * x, 1) - 0.2 * x,
    "sqrt": lambda x: 2 * np.sqrt(x) - 3 * x,
}


def on_grid(name, points=33, shape="concave"):
    return characteristic_time(CURVES[name](np.linspace(0, 1, points)), epsilon=0.1, shape=shape)


@pytest.mark.parametrize(
    ("means", "limit"),
    [
        ([G, 0], 530),
        ([G] + [0] * 9, 2120),
        ([0] * 10, 8480),
        (-G * np.arange(10), 710),
        ([0.5] + [0] * 9, 240),
        ([G] + [0] * 99, 15_900),
        (-((np.arange(300) / 300) ** 0.6), 7520),
    ],
)
def test_unordered_limits(means, limit):
    assert characteristic_time(means, epsilon=0.1).floor(0.05) == pytest.approx(limit, rel=0.02)


def test_equal_rivals_have_a_closed_form():
    found = characteristic_time([0] * 9 + [0.3], epsilon=0.1, noise=SubGaussian(2))
    assert found.time == pytest.approx(2 * 2**2 * (1 + 3) ** 2 / 0.4**2)
    assert found.allocation == pytest.approx([1 / 12] * 9 + [1 / 4], rel=1e-4)
    assert found.pick == 9


@pytest.mark.parametrize(
    ("name", "limit"), [("parabola", 1090), ("tent", 640), ("flat", 810), ("ramp", 280), ("sqrt", 800)]
)
def test_concave_limits_on_33_points(name, limit):
    assert on_grid(name).floor(0.05) == pytest.approx(limit, rel=0.025)


def test_a_peak_narrower_than_the_grid_needs_a_finer_one():
    """Even with no shape at all, the 33 points cost less than the curve does."""
    assert on_grid("sharp").floor(0.05) < on_grid("sharp", shape=None).floor(0.05) < 600
    assert on_grid("sharp", 100_001).floor(0.05) == pytest.approx(900, rel=0.05)


def test_the_cheapest_pick_need_not_be_the_best(monkeypatch):
    found = on_grid("plateau")
    assert (found.pick, found.floor(0.05)) == (16, pytest.approx(682, rel=0.01))
    means, bends = CURVES["plateau"](np.linspace(0, 1, 33)), -np.diff(np.eye(33), 2, axis=0)
    assert closest_rival(means, found.allocation * found.time, 16, lambda _: bends, 0.1) > 0.995
    monkeypatch.setattr(_characteristic, "_likely_picks", lambda *_: [15])
    assert on_grid("plateau").floor(0.05) == pytest.approx(730, rel=0.01)


def closest_rival(means, weights, pick, rows_for, epsilon):
    """By SLSQP, over every place for the peak."""
    least = math.inf
    for peak in set(range(len(means))) - {pick}:
        lead = np.eye(len(means))[peak] - np.eye(len(means))[pick]
        conditions = [LinearConstraint(rows_for(peak), 0), LinearConstraint(lead, epsilon)]
        found = minimize(lambda f: weights @ (f - means) ** 2 / 2, means, constraints=conditions, tol=1e-12)
        least = min(least, found.fun)
    return least


@pytest.mark.parametrize("shape", ["concave", "unimodal"])
def test_the_allocation_achieves_the_time_and_no_nearby_one_does_better(shape):
    places, means = np.array([0, 1, 3, 4, 7, 8.0]), np.array([-2, -0.8, 0, -0.1, -1.6, -3])
    steps = np.diff(np.eye(6), axis=0)

    def rows_for(peak):
        if shape == "unimodal":
            return np.vstack([steps[:peak], -steps[peak:]])
        return -np.diff(steps / np.diff(places)[:, None], axis=0)

    found = characteristic_time(means, epsilon=1, shape=shape, settings=places)
    assert closest_rival(means, found.allocation, found.pick, rows_for, 1) * found.time == pytest.approx(
        1, rel=1e-3
    )
    for other in np.random.default_rng(0).dirichlet(1 + 50 * found.allocation, 5):
        assert closest_rival(means, other, found.pick, rows_for, 1) * found.time < 1.005


def test_a_stronger_shape_never_costs_more():
    concave, unimodal, unordered = (
        on_grid("parabola", 17, shape).time for shape in ("concave", "unimodal", None)
    )
    assert concave < unimodal <= 1.005 * unordered


def test_a_unimodal_peak_costs_the_same_among_a_million_settings():
    few, many = (
        characteristic_time(-0.1 * abs(np.arange(n) - n // 3), epsilon=0.05, shape="unimodal")
        for n in (17, 10**6)
    )
    assert many.time == pytest.approx(few.time, rel=0.01)
    assert (many.pick, many.allocation.sum()) == (333_333, pytest.approx(1))


@pytest.mark.parametrize(("name", "shape"), [("tent", "concave"), ("sqrt", "unimodal"), ("flat", "unimodal")])
def test_thinning_a_long_curve_changes_little(name, shape, monkeypatch):
    monkeypatch.setattr(_characteristic, "CAREFUL", _characteristic.CAREFUL._replace(picks=2, precision=0.02))
    thinned = on_grid(name, 65, shape).time
    monkeypatch.setattr(_characteristic, "CAREFUL", _characteristic.CAREFUL._replace(points=65))
    assert thinned == pytest.approx(on_grid(name, 65, shape).time, rel=0.07)


def test_two_mirrored_coins_have_a_closed_form():
    found = characteristic_time([0.9, 0.1], epsilon=0, noise=Bernoulli())
    assert found.time == pytest.approx(1 / (0.9 * math.log(1.8) + 0.1 * math.log(0.2)), rel=1e-4)
    assert found.allocation == pytest.approx([0.5, 0.5], abs=0.005)


@pytest.mark.parametrize(
    "means", [[0.02, 0.021, 0.03], [0, 0, 0], [1, 1, 0.5], [1, 0], [0.999, 0.2], [0.004, 0]]
)
def test_coins_against_a_grid_of_rivals(means):
    found, level = (
        characteristic_time(means, epsilon=0.005, noise=Bernoulli()),
        np.linspace(0, 0.995, 200_001),
    )

    def evidence(arm, rival):
        return max(found.allocation[arm], 1e-12) * (
            rel_entr(means[arm], rival) + rel_entr(1 - means[arm], 1 - rival)
        )

    rivals = set(range(len(means))) - {found.pick}
    least = min((evidence(found.pick, level) + evidence(arm, level + 0.005)).min() for arm in rivals)
    assert least * found.time == pytest.approx(1, rel=0.002)


def test_coins_keep_their_digits_when_very_close():
    assert characteristic_time([0.5, 0.5], epsilon=1e-9, noise=Bernoulli()).time == pytest.approx(
        2e18, rel=1e-3
    )
    assert characteristic_time([0, 1e-300], epsilon=0).time == math.inf


def test_close_coins_cost_what_gaussians_of_their_variance_do():
    means = 2 + np.random.default_rng(0).uniform(0, 0.02, 5000)
    coins = characteristic_time(means, epsilon=0.002, noise=Bounded(1, 3))
    assert coins.time == pytest.approx(characteristic_time(means, epsilon=0.002).time, rel=0.002)


@pytest.mark.parametrize("shape", [None, "concave", "unimodal"])
def test_one_option_is_free_two_need_no_shape_and_an_exact_tie_never_ends(shape):
    assert characteristic_time([3], epsilon=0.1, shape=shape).time == 0
    assert characteristic_time([0, 0.1], epsilon=0.1, shape=shape).time == pytest.approx(200, rel=0.005)
    assert characteristic_time([0, 1, 1], epsilon=0, shape=shape).time == math.inf


@pytest.mark.parametrize(
    ("means", "changes", "message"),
    [
        ([0, 0.1, 1, 0], {"shape": "concave"}, "at number 2"),
        ([1, 2, 0, 1], {"shape": "unimodal"}, "at number 3"),
        ([0, 1], {"shape": "convex"}, "Negate"),
        ([0, 1], {"shape": "concave", "noise": Bernoulli()}, "Gaussian"),
        ([0, 1], {"shape": "concave", "settings": [2, 1]}, "rising"),
        ([0, 2], {"noise": Bernoulli()}, "from 0 to 1"),
        ([0, 1], {"noise": None}, "noise must be"),
        ([0, 1], {"epsilon": -1}, "0 or more"),
        ([], {}, "one or more numbers"),
    ],
)
def test_refusals(means, changes, message):
    with pytest.raises(nearbest.NearbestError, match=message):
        characteristic_time(means, **{"epsilon": 0.1} | changes)
