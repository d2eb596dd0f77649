"""Pictures of how a search went: the gap as it shrank, and the outcomes in their order."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nearbest._problem.spaces import Array
from nearbest._result.charts.chart import BLUE, GREEN, GREY, ORANGE, Axis, Chart, Mark, level, ribbon
from nearbest._result.charts.scene import Scene
from nearbest._result.notation import counted
from nearbest._result.verdict import forecast

_DOTS, _STRETCHES, _FEWEST = 1500, 40, 20


class Course(NamedTuple):
    """`gaps` holds (trials, gap) at some earlier moments.

    `settings` and `outcomes` hold each single trial in the order recorded; equal numbers in `settings` mean
    the same setting. They are empty where only summaries were kept. A log has no history of its own,
    so a course that comes `from_log` is pieced together, and its captions say how.
    """

    gaps: Sequence[tuple[int, float]] = ()
    settings: Sequence[float] | Array = ()
    outcomes: Sequence[float] | Array = ()
    from_log: bool = False


def gap(scene: Scene, course: Course) -> Chart | None:
    """`None` if there is no line to draw."""
    result, tolerance = scene.result, scene.problem.tolerance
    known = [pair for pair in (*course.gaps, (result.trials, result.gap)) if pair[0] and pair[1] < math.inf]
    ahead = bool(result.remaining) and result.gap < math.inf and not scene.assessment.refuted
    if len(dict(known)) + ahead < 2:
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
        level(x, asked, GREEN, "asked for" if asked else "the very best"),
        Mark("line", trials, gaps, BLUE, "supported by the data"),
        Mark("dots", trials, gaps, BLUE, size=5, tips=tips),
    ]
    caption = "The gap is the most by which the pick of that moment could trail the best."
    if course.from_log and len(trials) > 1:
        part = "a random part of the blocks" if scene.problem.paired else "each setting's first trials"
        caption += f" Earlier points use {part}."
    if ahead:
        marks.append(Mark("dashes", [result.trials, end], [gaps[-1], asked], ORANGE, "forecast"))
        caption += f" The forecast, {forecast(result, None)}, is an estimate and no promise."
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
    stretches = min(_STRETCHES, len(excess) // 10)
    middles, averages = ([part.mean() for part in np.array_split(row, stretches)] for row in (order, excess))
    x = Axis.around("trial, in order", order, whole=True)
    title = "% above its setting's mean" if relative else f"above its setting's mean{scene.unit}"
    y = Axis.around(title, [*np.quantile(excess, [0.005, 0.995]), *averages, 0])
    some = slice(None, None, math.ceil(len(excess) / _DOTS))
    chance = np.full(2, 2.5 * excess.std() / math.sqrt(len(excess) / stretches))
    marks = [
        ribbon(np.array([x.low, x.high]), -chance, chance, BLUE, "range of chance"),
        Mark("dots", order[some], y.clip(excess[some]), GREY, "one trial", size=3.5, opacity=0.55),
        Mark("line", middles, averages, ORANGE, "local average"),
    ]
    caption = "In steady conditions the line seldom leaves the shaded range. "
    if scene.problem.paired:
        caption += "Trials ran in shuffled blocks, which cancels drift that affects all settings alike."
    else:
        caption += "The verdict does not allow for drift."
    if course.from_log:
        caption += " If the settings ran one after another, a change between them cannot show here."
    return Chart("Drift", caption, x, y, marks)
