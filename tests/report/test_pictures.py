"""What the charts show, and `Result.plot`."""

import re
import subprocess
import sys

import numpy as np
import pictured
import pytest
from matplotlib.figure import Figure

from nearbest import UsageError
from nearbest._report import course
from nearbest._report.course import Course
from nearbest._result.charts.choose import main_chart
from nearbest._result.charts.scene import Scene
from nearbest._result.notation import Notation
from nearbest._result.view import View

EMPTY = ("no-trials", "no-need")


def scene(kind, **notation):
    return Scene(View(pictured.result(kind), Notation(**notation)))


def marks(chart):
    return {mark.legend: mark for mark in chart.marks}


@pytest.mark.filterwarnings("ignore:Glyph")  # the default font has no Japanese
@pytest.mark.parametrize("kind", [kind for kind in pictured.KINDS if kind not in EMPTY])
def test_every_kind_of_result_is_drawn_on_the_axes_given(kind):
    axes = Figure(dpi=30).add_subplot()
    assert pictured.result(kind).plot(axes) is axes
    axes.figure.draw_without_rendering()  # mathtext would raise here on the hostile labels
    assert axes.collections
    assert "is better" in axes.get_xlabel() + axes.get_ylabel()
    assert not re.search(r"\b(nan|inf)\b", pictured.result(kind)._repr_html_().partition("<svg")[2])


def test_plot_names_the_options_from_the_best_down():
    axes = pictured.result("three").plot(Figure().add_subplot())
    assert [label.get_text() for label in axes.get_yticklabels()] == ["arc", "lru", "fifo"]
    assert axes.yaxis_inverted()


@pytest.mark.parametrize("kind", EMPTY)
def test_without_trials_there_is_a_verdict_and_no_picture(kind):
    assert "<svg" not in pictured.result(kind)._repr_html_()
    with pytest.raises(UsageError, match="before the first trial"):
        pictured.result(kind).plot()


def test_without_matplotlib_the_notebook_works_and_plot_names_the_extra():
    program = """
import sys; sys.modules["matplotlib"] = None
import nearbest
result = nearbest.maximize(float, [1, 2], within=5, noise=nearbest.SubGaussian(1))
print("<svg" in result._repr_html_()); result.plot()
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout == "True\n"
    assert 'pip install ".[plot]"' in done.stderr.splitlines()[-1]


def test_a_minimized_curve_is_drawn_in_the_users_terms_and_its_band_holds_the_truth():
    chart = main_chart(scene("convex-log"))
    band, stretch = marks(chart)["the true curve lies in here"], marks(chart)["could still be best"]
    (at, _), (low, high) = np.split(band.x, 2), np.split(band.y, 2)
    truth = 5 + np.log10(at / 1e-3) ** 2
    assert chart.x.log
    assert np.all((low <= truth) & (truth <= high[::-1]))
    assert stretch.x.min() < 1e-3 < stretch.x.max()


def test_a_unimodal_fit_has_one_peak_at_the_pick():
    fit = marks(main_chart(scene("powers")))["fitted curve"]
    top = np.argmax(fit.y)
    assert fit.x[top] == 16
    assert np.all(np.diff(fit.y[: top + 1]) >= 0)
    assert np.all(np.diff(fit.y[top:]) <= 0)


def test_a_peak_in_a_long_range_is_shown_close_up():
    x = main_chart(scene("billion")).x
    assert x.low < 271_828_182 < x.high < x.low + 1000


def test_the_forecast_runs_from_the_present_gap_to_the_tolerance():
    result = pictured.result("many")
    forecast = marks(course.gap(scene("many"), Course([(1000, 2.0)])))["forecast"]
    assert list(forecast.x) == [result.trials, result.trials + result.remaining]
    assert list(forecast.y) == [result.gap, 0.1]


def test_drift_shows_a_slowdown_and_not_the_differences_between_settings():
    settings = np.arange(600) % 2
    times = (1 + 9 * settings) * np.where(np.arange(600) < 300, 0.9, 1.1)
    line = marks(course.drift(scene("three", timed=True), Course((), settings, times)))["local average"]
    assert line.y == pytest.approx([-10] * 15 + [10] * 15)
