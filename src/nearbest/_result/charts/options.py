"""Pictures of options that have no order."""

import numpy as np

from nearbest._problem.spaces import Array
from nearbest._result.charts.chart import Axis, Chart, Mark
from nearbest._result.charts.scene import Scene, shortened

NAMED = 20  # options in a chart that names them
_RANKS = 600  # options in a chart of them all: about one a pixel


def _leaders(scene: Scene) -> tuple[Array, Axis]:
    """The options worth naming, and their axis. Those that could still be best get a place first."""
    ranked = scene.ranked()
    shown = ranked[np.sort(np.argsort(scene.standing[ranked], kind="stable")[:NAMED])]
    return shown, Axis("", len(shown) - 0.4, -0.6, names=shortened([scene.name(i) for i in shown]))


def _outcomes(scene: Scene, shown: Array) -> Axis:
    """Room for the means and their intervals. A few very wide intervals run off the edge."""
    means, lows, highs = scene.means[shown], scene.lows[shown], scene.highs[shown]
    widths = (highs - lows)[np.isfinite(highs - lows)]
    reach = 1.5 * np.median(widths) if len(widths) else 0.2 * np.ptp(means)
    ends = np.clip(np.r_[lows, highs], means.min() - reach, means.max() + reach)
    return Axis.around(scene.outcome, np.r_[means, ends])


def means(scene: Scene) -> Chart:
    shown, y = _leaders(scene)
    x, marks = _outcomes(scene, shown), []
    for places, legend, colour in scene.groups(shown):
        these = shown[places]
        marks += [
            Mark("strokes", x.clip([scene.lows[these], scene.highs[these]]), [places, places], colour),
            Mark("dots", scene.means[these], places, colour, legend, size=9, tips=scene.tips(these)),
        ]
    total = len(scene.rows)
    return Chart(
        "The means" if total <= NAMED else f"The leading {NAMED} of {total:,} options",
        "Each line is an interval for a true mean; one that reaches the edge goes on beyond it. The verdict "
        "compares options directly, so it can settle a comparison whose intervals still overlap.",
        x,
        y,
        marks,
    )


def everyone(scene: Scene) -> Chart:
    """Every option by rank, on a logarithmic axis so that the leaders stand apart."""
    ranked = scene.ranked()
    ranks = np.arange(1, len(ranked) + 1)
    if len(ranked) > _RANKS:
        ranks = np.unique(np.geomspace(1, len(ranked), _RANKS).round().astype(int))
    shown = ranked[ranks - 1]
    y, marks = _outcomes(scene, shown), []
    for places, legend, colour in scene.groups(shown):
        these, at = shown[places], ranks[places]
        marks += [
            Mark("strokes", [at, at], y.clip([scene.lows[these], scene.highs[these]]), colour, opacity=0.3),
            Mark("dots", at, scene.means[these], colour, legend, size=5, tips=scene.tips(these)),
        ]
    thinned = " Where ranks crowd together, only some are drawn." if len(ranked) > _RANKS else ""
    return Chart(
        f"All {len(ranked):,} options",
        f"Means and their intervals, from the best to the worst.{thinned}",
        Axis.around("rank", ranks, log=True, whole=True),
        y,
        marks,
    )


def spending(scene: Scene) -> Chart:
    shown, y = _leaders(scene)
    marks = []
    for places, legend, colour in scene.groups(shown):
        counts, tips = scene.counts[shown[places]], scene.tips(shown[places])
        marks.append(Mark("strokes", [0 * counts, counts], [places, places], colour, legend, 14, tips=tips))
    total, named = scene.counts.sum(), scene.counts[shown].sum()
    caption = f"The pick had {scene.counts[scene.standing == 0].sum() / total:.0%} of the trials."
    if others := len(scene.rows) - len(shown):
        share, each = 1 - named / total, (total - named) / others
        caption += f" The {others:,} not shown had {share:.0%}: {each:,.0f} each, on average."
    x = Axis("trials", 0, 1.04 * scene.counts[shown].max(), whole=True)
    return Chart("Where the trials went", caption, x, y, marks)
