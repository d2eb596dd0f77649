"""Pictures of how a search went: the gap as it shrank, and the outcomes in their order."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nearbest._problem.spaces import Array
from nearbest._report.charts.chart import BLUE, GREEN, GREY, ORANGE, Axis, Chart, Mark, level
from nearbest._report.charts.scene import Scene
from nearbest._result.notation import counted

_DOTS, _STRETCHES, _FEWEST = 1500, 40, 20


class Course(NamedTuple):
    """`gaps` holds (trials, gap) at some earlier moments.

    `settings` and `outcomes` hold each single trial in the order recorded; equal numbers in `settings` mean
    the same setting. They are empty where only summaries were kept.
    """

    gaps: Sequence[tuple[int, float]] = ()
    settings: Sequence[float] | Array = ()
    outcomes: Sequence[float] | Array = ()


def gap(scene: Scene, course: Course) -> Chart | None:
    """`None` if the data never supported any gap."""
    result, tolerance = scene.result, scene.problem.tolerance
    known = [pair for pair in (*course.gaps, (result.trials, result.gap)) if pair[0] and pair[1] < math.inf]
    if not known:
        return None
    scale, unit = (0.01, ", % of the best mean") if tolerance.relative else (scene.scale, scene.unit)
    trials, gaps = np.array(sorted(dict(known).items())).T / [[1], [scale]]
    asked, end = tolerance.size / scale, result.trials + (result.remaining or 0)
    x = Axis.around("trials", [*trials, end], log=bool(end > 8 * trials[0]), whole=True)
    heights = [*gaps, asked]
    log = min(heights) > 0 and max(heights) > 8 * min(heights)
    y = Axis.around(f"gap{unit}", heights if log else [0, *heights], log=log)
    tips = [f"{value:.3g} after {counted(int(n), 'trial')}" for n, value in zip(trials, gaps, strict=True)]
    marks = [
        level(x, asked, GREEN, "asked for"),
        Mark("line", trials, gaps, BLUE, "supported by the data"),
        Mark("dots", trials, gaps, BLUE, size=5, tips=tips),
    ]
    caption = "The gap is the most by which the pick of that moment could trail the best."
    if result.remaining and result.gap < math.inf and not scene.assessment.refuted:
        marks.append(Mark("dashes", [result.trials, end], [gaps[-1], asked], ORANGE, "forecast"))
        caption += f" The forecast, {result.remaining:,} more trials, is an estimate and no promise."
    return Chart("How the gap closed" if result.certified else "The gap so far", caption, x, y, marks)


def drift(scene: Scene, course: Course) -> Chart | None:
    """`None` if too few trials share a setting to show anything."""
    _, which, counts = np.unique(course.settings, return_inverse=True, return_counts=True)
    if len(course.outcomes) - len(counts) < _FEWEST:
        return None
    outcomes = np.asarray(course.outcomes, dtype=float)
    usual = (np.bincount(which, outcomes) / counts)[which]
    relative = scene.notation.timed and usual.min() > 0
    excess = 100 * (outcomes / usual - 1) if relative else (outcomes - usual) / scene.scale
    order = np.arange(1, len(excess) + 1)
    stretches = min(_STRETCHES, len(excess) // 5)
    middles, averages = ([part.mean() for part in np.array_split(row, stretches)] for row in (order, excess))
    x = Axis.around("trial, in the order recorded", order, whole=True)
    title = "% above its setting's mean" if relative else f"above its setting's mean{scene.unit}"
    y = Axis.around(title, [*np.quantile(excess, [0.005, 0.995]), *averages, 0])
    some = slice(None, None, math.ceil(len(excess) / _DOTS))
    marks = [
        Mark("dots", order[some], y.clip(excess[some]), GREY, "one trial", size=3.5, opacity=0.55),
        level(x, 0, GREY),
        Mark("line", middles, averages, ORANGE, "local average"),
    ]
    protection = (
        "Trials ran in shuffled blocks, which cancels drift that affects all settings alike."
        if scene.problem.paired
        else "The verdict does not allow for drift."
    )
    caption = f"In steady conditions the line stays near zero; a trend or a step is drift. {protection}"
    return Chart("Drift", caption, x, y, marks)
