"""The classic methods behind a study: any space and direction, partial answers, budgets and refusals."""

import json
import math

import numpy as np
import pytest
from classic_runs import gaussian, solve, tent

import nearbest
from nearbest import (
    Bernoulli,
    Bounded,
    Concave,
    Convex,
    Interval,
    Normal,
    Study,
    SubGaussian,
    Summary,
    Unimodal,
)

CURVED = {"shape": "concave"}
FITTING = {
    "median-elimination": (range(7), {}),
    "unimodal-halving": (range(7), {"shape": Unimodal(0.1)}),
    "concave-quartering": (Interval(0, 6), CURVED),
    "concave-halving": (range(13), CURVED),
    "concave-halving-window": (range(13), CURVED),
    "known-best": (range(7), {"best_mean": 0}),
    "all-heads": (range(7), {"noise": Bounded(-2, 0.5)}),
}
each_method = pytest.mark.parametrize("method", FITTING)


def study_of(method, **changes):
    space, keywords = FITTING[method]
    keywords = {"direction": "maximize", "within": 0.1, "noise": SubGaussian(0.02)} | keywords | changes
    return Study(keywords.pop("space", space), method=method, **keywords)


@each_method
def test_minimizing_mirrors_maximizing(method):
    space, keywords = FITTING[method]
    draw, high = gaussian(tent(4), 0.02, 1), solve(method, gaussian(tent(4), 0.02, 1), space, **keywords)
    mirrored = {"noise": Bounded(-0.5, 2)} if method == "all-heads" else {"noise": SubGaussian(1)}
    mirrored |= {"shape": "convex"} if keywords == CURVED else {}
    low = nearbest.minimize(
        lambda x, n: Summary(n, -draw(x, n)),
        space,
        within=0.1,
        batched=True,
        method=method,
        **keywords | mirrored,
    )
    assert (low.best, low.trials, low.estimate, low.certified) == (
        high.best,
        high.trials,
        -high.estimate,
        True,
    )
    assert low.interval[0] <= -tent(4)(low.best) <= low.interval[1]
    assert low.best in low.contenders


def test_all_heads_minimizes_to_a_coin_that_never_lands_heads():
    coins = nearbest.bounds.Coins([0.5, 1, 0], seed=0)
    result = nearbest.minimize(coins, coins.arms, within=0.1, noise=Bernoulli(), method="all-heads")
    assert (result.best, result.trials) == (2, 144)


@pytest.mark.parametrize(
    ("method", "space", "place", "lipschitz"),
    [
        ("concave-quartering", Interval(-40, 60), lambda x: (x + 40) / 100, 0.01),
        ("concave-quartering", Interval(1, math.e**4, log=True), lambda x: math.log(x) / 4, 0.25),
        ("concave-halving", range(640, -1, -10), lambda x: x / 640, 1 / 640),
        ("concave-halving", np.linspace(0.1, 0.3, 65), lambda x: (x - 0.1) / 0.2, 5),
    ],
)
def test_the_lipschitz_constant_is_per_unit_of_the_knob(method, space, place, lipschitz):
    result = solve(method, gaussian(place), space, shape=Concave(lipschitz))
    assert place(result.best) == pytest.approx(0.9375)


@each_method
def test_how_outcomes_are_grouped_changes_nothing(method):
    def run(piece):
        study, random = study_of(method, within=0.5), np.random.default_rng(5)
        while not study.done:
            for request in study.ask():
                outcomes = tent(4)(request.setting) + random.choice([-0.02, 0.02], request.count)
                for start in range(0, request.count, piece):
                    study.tell(request, outcomes[start : start + piece])
        return study.result()

    assert run(7) == run(10**6)


@pytest.mark.parametrize("mean", [0.1, 1 / 3, -1e6 - 0.7])
def test_ties_stay_ties_however_they_are_told(mean):
    study = study_of("median-elimination", noise=SubGaussian(0.1))
    while not study.done:
        for request in reversed(study.ask()):
            first = 1 + 7 * request.setting
            study.tell(request, [mean] * first)
            study.tell(request, Summary(request.count - first, mean))
    assert study.result().best == 0


def test_asking_for_more_never_repeats_a_round():
    study = study_of("median-elimination")
    requests = study.ask()
    study.tell(requests[3], [0.0])
    assert sum(request.count for request in study.ask(more=True)) == sum(r.count for r in requests) - 1


@each_method
def test_a_budget_leaves_a_pick_but_no_gap(method):
    space, keywords = FITTING[method]
    whole = solve(method, gaussian(tent(4)), space, **keywords)
    result = solve(method, gaussian(tent(4)), space, max_trials=whole.trials - 1, **keywords)
    assert (result.reason, result.certified, result.gap) == ("budget", False, math.inf)
    assert result.trials == whole.trials - 1
    assert abs(result.best - 4) <= 1
    assert result.remaining >= 1
    assert solve(method, gaussian(tent(4)), space, max_trials=whole.trials, **keywords).certified


@each_method
def test_a_result_before_any_trial(method):
    result = study_of(method).result()
    assert (result.best, result.reason, result.gap) == (None, "running", math.inf)
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["remaining"] > 0


def test_ctrl_c_ends_a_huge_unbatched_run():
    calls = iter(range(1000))

    def trial(setting):
        if next(calls, None) is None:
            raise KeyboardInterrupt
        return 0.0

    result = nearbest.maximize(
        trial, range(10), within=1e-3, noise=SubGaussian(1), method="median-elimination"
    )
    assert (result.reason, result.trials) == ("interrupted", 1000)
    assert result.remaining > 10**10


def test_an_overstated_best_mean_ends_on_the_budget_and_is_named():
    coins = nearbest.bounds.Coins([0.6, 0.4], seed=0)
    keywords = {"within": 0.1, "noise": Bernoulli(), "batched": True, "method": "known-best"}
    result = nearbest.maximize(coins, coins.arms, best_mean=0.7, max_trials=30_000_000, **keywords)
    assert (result.reason, result.certified, result.best) == ("budget", False, 0)
    assert "worse than best_mean" in result.warnings[0]
    assert nearbest.maximize(coins, coins.arms, best_mean=0.6, **keywords).certified


def test_an_understated_best_mean_is_refuted():
    result = solve("known-best", gaussian(float), range(2), best_mean=0.5)
    assert (result.reason, result.certified, result.best) == ("shape-refuted", False, 1)


def test_an_overstated_best_mean_ends_even_with_no_budget(monkeypatch):
    monkeypatch.setattr("nearbest._allocation.classic.unordered.MOST_PASSES", 20)
    result = solve("known-best", gaussian(float), range(2), best_mean=2)
    assert (result.reason, result.certified, result.gap) == ("insufficient-data", False, math.inf)


def test_a_curve_too_steep_for_floating_point_is_not_certified():
    result = solve("concave-quartering", gaussian(tent(1, 1e30)), Interval(0, 1), **CURVED)
    assert (result.reason, result.certified) == ("insufficient-data", False)
    assert "floating-point" in result.warnings[0]


def test_an_untried_pick_has_an_interval_from_its_lipschitz_constant():
    mean = tent(0.375, 0.25)
    result = solve("concave-quartering", gaussian(mean), Interval(0, 1), shape=Concave(0.25))
    assert result.best not in [row.setting for row in result.table]
    assert result.interval[0] <= mean(result.best) <= result.interval[1]


@each_method
@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"noise": None}, "known noise"),
        ({"noise": Normal()}, "known noise"),
        ({"within": "5%", "best_mean": 0.1}, "absolute tolerance"),
        ({"paired": True}, "independent trials"),
        ({"noise": Bounded(-1e12, 1e12), "within": 1e-3}, "Widen the tolerance"),
    ],
)
def test_what_every_classic_method_refuses(method, changes, message):
    with pytest.raises(nearbest.UsageError, match=message):
        study_of(method, **changes)


@pytest.mark.parametrize(
    ("method", "changes", "message"),
    [
        ("median-elimination", {"on_failure": "exclude"}, "every option to stay in"),
        ("median-elimination", {"within": 0, "max_trials": 9}, "above 0"),
        ("median-elimination", {"space": Interval(0, 1), "shape": "concave"}, "a list or a range"),
        ("median-elimination", {"space": range(10**9), "shape": "concave"}, "at most 1,000,000"),
        ("unimodal-halving", {"shape": "unimodal"}, "min_step"),
        ("concave-quartering", {"space": range(9)}, "use 'concave-halving'"),
        ("concave-halving", {"space": Interval(0, 1)}, "use 'concave-quartering'"),
        ("concave-halving", {"shape": "unimodal"}, "a concave curve"),
        ("concave-halving", {"shape": None, "direction": "minimize"}, "a convex curve"),
        (
            "concave-halving-window",
            {"space": [1, 2, 4], "shape": Convex(), "direction": "minimize"},
            "evenly",
        ),
        ("known-best", {"best_mean": None}, "Give best_mean"),
        ("all-heads", {"noise": SubGaussian(1)}, "Bernoulli or bounded"),
    ],
)
def test_what_each_method_refuses(method, changes, message):
    with pytest.raises(nearbest.UsageError, match=message):
        study_of(method, **changes)


def test_an_unknown_method_lists_the_names():
    with pytest.raises(nearbest.UsageError, match="auto, median-elimination"):
        Study(["a", "b"], direction="maximize", within=1, method="median")


@each_method
def test_a_stored_run_resumes_in_the_middle_of_a_round(method, tmp_path):
    space, keywords = FITTING[method]
    whole = solve(method, gaussian(tent(4)), space, **keywords)
    keywords = keywords | {"storage": tmp_path / "study.db"}
    assert not solve(method, gaussian(tent(4)), space, max_trials=whole.trials // 2, **keywords).certified
    resumed = solve(method, gaussian(tent(4)), space, max_trials=whole.trials, **keywords)
    assert (resumed.best, resumed.trials, resumed.certified) == (whole.best, whole.trials, True)
