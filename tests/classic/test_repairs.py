"""Each fault in print: the printed version shows it, and the method here does not."""

import math
from collections import Counter
from functools import partial

import as_printed as printed
import pytest
from classic_runs import gaussian, solve, tent

from nearbest import Concave, Interval, Unimodal, bounds
from nearbest._allocation.classic.unordered import known_best
from nearbest.bounds._schedule import Schedule

UNIT = Interval(0, 1)


class Recorded(list):
    """A noise-free `draw` that lists its calls."""

    def __init__(self, mean):
        self.mean = mean

    def __call__(self, arm, n):
        self.append((arm, n))
        return self.mean(arm)

    def by_arm(self):
        totals = Counter()
        for arm, n in self:
            totals[arm] += n
        return totals

    def total(self):
        return self.by_arm().total()


def ours(method, mean, space, **keywords):
    """The result and the calls."""
    draw = Recorded(mean)
    return solve(method, draw, space, **{"shape": "concave"} | keywords), draw


def theirs(algorithm, mean, *arguments, **keywords):
    draw = Recorded(mean)
    return algorithm(draw, *arguments, **keywords), draw


@pytest.mark.parametrize("means", [(1, 0, 0), (1, 1)])
def test_median_elimination_ends_on_ties(means):
    assert theirs(printed.median_elimination, means.__getitem__, len(means))[0] is None
    assert ours("median-elimination", means.__getitem__, range(len(means)), shape=None)[0].best == 0


def test_median_elimination_does_not_sample_a_single_arm():
    assert theirs(printed.median_elimination, float, 1)[1].total() > 0
    assert ours("median-elimination", float, range(1))[1].total() == 0


def test_algorithm_2_returns_the_arm_by_its_first_number():
    assert theirs(printed.algorithm_2, tent(11), 4, 0.1, undo_renumbering=False)[0] != 11
    result, calls = ours("unimodal-halving", tent(11), range(17), shape=Unimodal(0.1))
    assert (result.best, calls) == theirs(printed.algorithm_2, tent(11), 4, 0.1)


@pytest.mark.parametrize("padding", [-0.2, 0.0], ids=["the last arm's mean", "zero"])
def test_algorithm_2_pads_with_arms_that_cannot_win(padding):
    mean = tent(511, 0.3, 0.1)

    def padded(arm):
        return mean(arm) if arm < 514 else padding

    assert sum(printed.algorithm_2(gaussian(padded, 1, seed), 10, 0.1) != 511 for seed in range(100)) > 85
    runs = [
        solve("unimodal-halving", gaussian(mean, 1, s), range(514), shape=Unimodal(0.1)) for s in range(20)
    ]
    assert {run.best for run in runs} == {511}


@pytest.mark.parametrize(("fault", "waste"), [({"ends": True}, 129_926), ({"halvings": 2}, 79_851)])
def test_algorithm_4_skips_the_ends_and_halves_delta_once_a_round(fault, waste):
    result, calls = ours("concave-quartering", float, UNIT, shape=Concave(1))
    assert (result.best, calls) == theirs(printed.algorithm_4, float, 1)
    assert theirs(printed.algorithm_4, float, 1, **fault)[1].total() == result.trials + waste


def test_a_low_left_probe_rules_out_only_what_is_strictly_left_of_it():
    mean = tent(0.55, 1)
    with pytest.raises(ValueError, match="no minimum"):
        theirs(printed.algorithm_4, mean, 1, closed_cut=True)
    assert mean(theirs(printed.algorithm_4, mean, 1, as_in_prose=True)[0]) < -0.1
    assert mean(ours("concave-quartering", mean, UNIT, shape=Concave(1))[0].best) >= -0.1


def test_a_collapsed_interval_returns_its_centre_at_once_and_refutes_the_shape():
    def valley(x):
        return abs(x - 0.5)

    assert [x for x, _ in theirs(printed.algorithm_4, valley)[1][3:]] == [0.5] * 3
    result, calls = ours("concave-quartering", valley, UNIT)
    assert (result.best, result.reason, result.certified, len(calls)) == (0.5, "shape-refuted", False, 3)


def test_algorithm_3_has_no_uniform_budget():
    costs = [ours("concave-quartering", tent(1, slope), UNIT)[0].trials for slope in (1e2, 1e6, 1e10)]
    assert costs[2] - costs[1] > costs[1] - costs[0] > 0
    assert bounds.worst_case_trials("concave-quartering", epsilon=0.1, delta=0.05) == math.inf


def test_algorithm_4_outruns_theorem_3_but_not_the_bound_here():
    result, calls = ours("concave-quartering", tent(0.65, 6, 1.5), UNIT, shape=Concave(6))
    assert (len(calls) // 3, result.trials) == (8, 2_641_872)
    assert printed.theorem_3(6) == (5, pytest.approx(1_662_009, abs=1))
    twelve_rounds = 3 * sum(printed.samples(128, 6, 0.05 / 2 ** (level + 1)) for level in range(1, 13))
    assert (
        bounds.worst_case_trials("concave-quartering", epsilon=0.1, delta=0.05, lipschitz=6) == twelve_rounds
    )


def test_the_right_refinement_keeps_the_half_with_the_peak():
    assert theirs(printed.algorithm_5, tent(10), 4)[0] <= 8
    assert theirs(printed.algorithm_5, tent(6), 4)[0] == 6
    assert ours("concave-halving", tent(10), range(17))[0].best == 10


def test_a_top_up_draws_only_what_is_missing():
    """Arm 16 is refined in the first round and again in the second."""

    def mean(arm):
        return min(tent(12, 0.005)(arm), 0.1 * (16 - arm) - 0.02)

    target = printed.samples(288, 6, 0.05 / 8)
    assert theirs(printed.algorithm_5, mean, 5, mended=True)[1].by_arm()[16] > target
    assert ours("concave-halving", mean, range(33))[1].by_arm()[16] == target


def test_the_error_of_algorithm_5_adds_up_to_less_than_delta():
    """Charge each arm once for each accuracy, at the count where it first reaches that accuracy."""

    def charge(count, radius):
        return 2 * bounds.tail_probability(trials=count, epsilon=radius)

    schedule = Schedule(0.1, 0.05, 1)
    levels = range(1, 60)
    arm = [charge(schedule.probe(at), 0.1 / 8) + charge(schedule.refined(at), 0.1 / 12) for at in levels]
    middles = sum(charge(schedule.midpoint(at), 0.1 / 12) for at in levels)
    spent = arm[0] + 2 * sum(arm) + middles
    assert spent == pytest.approx(11 / 12 * 0.05, rel=1e-3)
    assert spent + 2 * charge(printed.samples(128, 4, 0.025), 0.1 / 8) == pytest.approx(
        17 / 12 * 0.05, rel=1e-3
    )


def test_theorem_5_needs_samples_to_be_re_used():
    def extremes(cost):
        shares = [cost(m) / printed.theorem_5(m) for m in range(2, 8)]
        return min(shares), max(shares)

    def here(m):
        return bounds.worst_case_trials("concave-halving", 2**m + 1, epsilon=0.1, delta=0.05)

    for re_use, expected in ((True, (0.74, 0.825)), (False, (1.08, 1.163))):
        found = extremes(partial(printed.dearest_path_of_5, re_use=re_use))
        assert found == pytest.approx(expected, abs=0.002)
    assert extremes(here) == pytest.approx((0.724, 0.814), abs=0.001)  # the ends are not sampled


@pytest.mark.parametrize("method", ["concave-halving", "concave-halving-window"])
@pytest.mark.parametrize("n", [1, 2, 3, 4, 6, 7, 8])
def test_only_arms_that_exist_are_sampled(method, n):
    mean = tent(n // 2 - 0.5 if n == 8 else n - 1, 0.2)
    if n > 1:
        arguments = (printed.algorithm_5, mean, n - 2) if n < 4 else (printed.window, mean, n)
        probed = {*theirs(*arguments)[1].by_arm(), *theirs(arguments[0], tent(2.5), arguments[2])[1].by_arm()}
        assert not probed <= set(range(n))
    result, calls = ours(method, mean, range(n))
    assert set(calls.by_arm()) <= set(range(n))
    assert mean(result.best) == max(map(mean, range(n)))


def test_the_right_hand_window_ends_at_the_last_arm():
    assert theirs(printed.window, tent(200), 100)[0] == 100
    assert ours("concave-halving-window", tent(200), range(100))[0].best == 99


def test_the_second_window_runs_at_a_quarter_of_delta():
    _, calls = ours("concave-halving-window", tent(200), range(100))
    assert calls[3][1] == printed.samples(128, 6, 0.05 / 16) != printed.samples(128, 6, 0.05 / 32)


@pytest.mark.parametrize("method", ["concave-halving", "concave-halving-window"])
@pytest.mark.parametrize("drop", [0.115, 0.1001])
def test_a_first_round_return_is_within_epsilon_of_arms_outside_the_window(method, drop):
    mean, seeds = tent(0, drop / 512), range(300)
    assert sum(mean(printed.window(gaussian(mean, 1, seed), 1024)) < -0.1 for seed in seeds) > 30
    picks = [solve(method, gaussian(mean, 1, seed), range(1024), shape="concave").best for seed in seeds[:60]]
    assert min(map(mean, picks)) >= -0.1


def test_the_early_stop_waits_one_round_more_than_printed():
    mean, rounds = tent(0, 0.03), math.floor(math.log2(1025 / 7))
    assert mean(theirs(printed.algorithm_5, mean, 10, mended=True, rounds=rounds)[0]) < -0.1
    assert mean(ours("concave-halving", mean, range(1025), shape=Concave(0.03))[0].best) >= -0.1


def test_the_early_stop_counts_the_arms_outside_the_first_window():
    mean = tent(0, 0.02)
    assert mean(theirs(printed.window, mean, 16, step=0.02)[0]) < -0.1
    assert mean(ours("concave-halving-window", mean, range(16), shape=Concave(0.02))[0].best) >= -0.1


@pytest.mark.parametrize(
    ("algorithm", "size", "method", "arms", "mean", "sigma", "rate"),
    [
        (
            partial(printed.algorithm_5, mended=True),
            10,
            "concave-halving",
            1025,
            tent(0, 0.3 / 1024),
            20,
            0.29,
        ),
        (printed.median_elimination, 2, "median-elimination", 2, tent(0, 0.101), 30, 0.34),
    ],
)
def test_counts_must_grow_with_the_noise(algorithm, size, method, arms, mean, sigma, rate):
    wrong = sum(mean(algorithm(gaussian(mean, sigma, seed), size)) < -0.1 for seed in range(1000))
    assert wrong / 1000 == pytest.approx(rate, abs=0.05)
    for seed in range(100):
        result = solve(method, gaussian(mean, sigma, seed), range(arms), shape="concave", sigma=sigma)
        assert mean(result.best) >= -0.1


def test_table_1_almost_never_ends_if_the_best_mean_is_overstated():
    def passes(best_mean, seed):
        """Up to 200. On two coins, a pass is one round of elimination and one check."""
        coins = bounds.Coins([0.6, 0.4], seed=seed)
        search, means = known_best(2, Schedule(0.1, 0.05, 0.5), best_mean), None
        for step in range(401):
            try:
                means = {arm: coins(arm, n).mean for arm, n in search.send(means).items()}
            except StopIteration:
                return step // 2
        return 200

    assert sum(passes(0.7, seed) == 200 for seed in range(50)) >= 48
    assert {passes(0.6, seed) for seed in range(50)} == {1}


def test_the_early_stop_at_its_extremes():
    never = ours("concave-halving", tent(10), range(17), shape=Concave(0.11))[0]
    assert never.trials == ours("concave-halving", tent(10), range(17))[0].trials
    at_once = ours("concave-halving", tent(0, 0), range(1000), shape=Concave(0))[0]
    assert (at_once.trials, at_once.certified) == (0, True)
