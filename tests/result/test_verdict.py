import math

import pytest

from nearbest import Bernoulli, Concave, Interval, SubGaussian
from nearbest._problem.budget import Budget
from nearbest._problem.problem import make_problem
from nearbest._problem.tolerance import Tolerance
from nearbest._result.assessment import Assessment, Estimate
from nearbest._result.notation import Notation
from nearbest._result.result import Reason, make_result
from nearbest._result.verdict import Occasion, rows, verdict


def result_of(space, otherwise="running", problem=None, failures=0, **assessed):
    problem = make_problem(space, **{"direction": "maximize", "within": 0.1} | (problem or {}))
    assessed = {"pick": 0, "estimate": 1.0, "table": [Estimate(0, 9, 1.0)]} | assessed
    return make_result(problem, Assessment(**assessed), otherwise=otherwise, trials=4410, failures=failures)


def test_a_timed_run_that_ran_out_says_how_to_carry_on():
    result = result_of(
        range(1, 20),
        "budget",
        {"direction": "minimize", "within": "2%"},
        pick=2,
        estimate=-0.06661,
        interval=(-0.06842, -0.06488),
        gap=0.0331,
        exact=False,
        remaining=7960,
        contenders=[0, 1, 2, 3],
    )
    occasion = Occasion(Budget(seconds=300), pace=0.068, resume="nearbest resume zstd.db")
    assert verdict(result, Notation("level", timed=True), occasion).splitlines() == [
        "Not certified: the 5 minute budget ran out after 4,410 trials.",
        "Best so far   level=3, 66.6 ms (64.9 to 68.4)",
        "Guarantee     within 3.4% of the best, at 95% confidence; you asked for 2%",
        "Still in      1, 2, 3, 4",
        "Next          about 8,000 more trials (9 min): nearbest resume zstd.db --max-time 10m",
        "Assumes       no shape; noise estimated from the data, so the confidence is approximate",
    ]


@pytest.mark.parametrize("reason", [r for r in Reason.__args__ if r != "certified"])
def test_only_a_certificate_reads_as_one(reason):
    assert str(result_of(["a", "b"], reason, gap=0.05)).startswith("Not certified")


def test_a_certificate_states_what_it_assumes():
    problem = {"shape": Concave(lipschitz=3), "noise": SubGaussian(0.5), "best_mean": 2}
    result = result_of(
        Interval(0, 2), problem=problem, pick=1 / 3, certified=True, gap=0.1, region=(0.25, 0.5)
    )
    assert dict(rows(result)) == {
        "Best": "0.66667, 1",
        "Guarantee": "within 0.1 of the best, at 95% confidence",
        "Still in": "0.5 to 1.0",
        "Assumes": "a concave shape with slopes of at most 3; a best mean of 2; "
        "subgaussian noise with sigma 0.5",
    }


def test_a_refuted_shape_claims_nothing():
    said = dict(
        rows(result_of(range(9), problem={"shape": "concave"}, refuted=True, gap=0.01, region=(0, 3)))
    )
    assert said["Guarantee"] == "none"
    assert (said["Best so far"], list(said)) == ("0", ["Best so far", "Guarantee", "Assumes"])


def test_before_any_trial_there_is_no_leader_and_no_gap():
    said = dict(rows(result_of(["a", "b"], problem={"noise": Bernoulli()}, pick=None, table=[])))
    assert said == {"Guarantee": "none yet; you asked for 0.1", "Assumes": "no shape; outcomes of 0 or 1"}


def test_thousands_of_contenders_fit_on_a_line():
    listed = dict(rows(result_of(range(3000), contenders=range(3000))))["Still in"]
    shown, more = listed.removesuffix(" more").split(" and ")
    assert len(listed) < 100
    assert len(shown.split(", ")) + int(more.replace(",", "")) == 3000


def test_labels_cannot_drive_the_terminal():
    said = str(result_of(["\x1b[2Ja\nb", "c d"], contenders=[0, 1], warnings=["Look out."]))
    assert "Still in      \\x1b[2Ja\\nb, [c d]\n" in said
    assert said.endswith("Warning       Look out.")


def test_failures_that_did_not_stop_the_run_are_shown():
    said = dict(rows(result_of(["a", "b"], problem={"on_failure": -1}, failures=3)))
    assert said["Failed"] == "3 trials, counted as -1"


@pytest.mark.parametrize(
    ("numbers", "timed", "written"),
    [
        (
            (1e9 + 0.5, 1e9 + 0.41, 1e9 + 0.6),
            False,
            "1,000,000,000.50 (1,000,000,000.41 to 1,000,000,000.60)",
        ),
        ((1.234e-9, 1.1e-9, 1.4e-9), False, "1.23e-9 (1.10e-9 to 1.40e-9)"),
        ((-0.0001, -0.3, 0.3), False, "0.00 (-0.30 to 0.30)"),
        ((0.0213, 0.0191, 0.0236), False, "0.0213 (0.0191 to 0.0236)"),
        ((3.14159, -math.inf, math.inf), False, "3.142"),
        ((3.14159, -math.inf, math.inf), True, "3.142 s"),
        ((0.0, 0.0, 0.0), False, "0 (0 to 0)"),
        ((0.00042, -0.0001, 0.00094), True, "420 µs (0 to 940)"),
    ],
)
def test_digits_follow_the_width_of_the_interval(numbers, timed, written):
    assert Notation(timed=timed).estimate(*numbers) == written


@pytest.mark.parametrize(
    ("gap", "within", "written"),
    [(0.02001, "2%", "2.1%"), (0.0124, 0.0125, "0.0125"), (0.03, 1, "0.03"), (2.51, "5%", "260%")],
)
def test_a_gap_is_rounded_up_but_stays_on_its_side_of_the_target(gap, within, written):
    assert Notation().gap(gap, Tolerance.parse(within)) == written
