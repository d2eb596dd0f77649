"""Draw a result's main picture on Matplotlib axes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from nearbest._problem.errors import UsageError
from nearbest._result.charts.chart import Axis, Mark
from nearbest._result.charts.choose import main_chart
from nearbest._result.charts.scene import Scene
from nearbest._result.findings import Findings

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

_POINTS = 0.75  # in a pixel
_MOST_NAMES = 20


def plot(result: Findings, axes: "Axes | None") -> "Axes":
    scene = Scene(result, result._source.notation)
    if not scene.rows:
        raise UsageError("There is nothing to plot before the first trial. Run some trials first.")
    chart = main_chart(scene)
    if axes is None:
        axes = _new_axes(1.8 + 0.24 * len(chart.y.names) if chart.y.names else 4.2)
    for mark in chart.marks:
        _draw(axes, mark)
    axes.set(xscale="log" if chart.x.log else "linear", xlabel=chart.x.title, ylabel=chart.y.title)
    axes.set(xlim=(chart.x.low, chart.x.high), ylim=(chart.y.low, chart.y.high), title=chart.title)
    _set_ticks(axes, "x", chart.x, rotation=30, horizontalalignment="right")
    _set_ticks(axes, "y", chart.y)
    axes.legend(reverse=True, fontsize="small")
    return axes


def _new_axes(height: float) -> "Axes":
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError(
            "Result.plot() needs Matplotlib, from the plot extra. In a clone of nearbest, run "
            'pip install ".[plot]"; or anywhere, pip install matplotlib.'
        ) from error
    return pyplot.figure(figsize=(7.2, height), layout="constrained").add_subplot()


def _draw(axes: "Axes", mark: Mark) -> None:
    x, y, size = np.asarray(mark.x), np.asarray(mark.y), _POINTS * np.asarray(mark.size)
    drawn: Sequence[Artist]
    if mark.kind == "dots":
        drawn = [axes.scatter(x, y, s=size**2, linewidths=0, zorder=3)]
    elif mark.kind == "area":
        drawn = axes.fill(x, y, linewidth=0)
    elif mark.kind == "floor":
        foot = axes.get_xaxis_transform()
        drawn = axes.plot(x, [0, 0], transform=foot, linewidth=float(size), solid_capstyle="butt")
    else:
        drawn = axes.plot(
            x, y, "--" if mark.kind == "dashes" else "-", linewidth=float(size), solid_capstyle="butt"
        )
    for artist in drawn:
        artist.set(color=mark.colour, alpha=mark.opacity)
    drawn[0].set_label(mark.legend)


def _set_ticks(axes: "Axes", name: Literal["x", "y"], axis: Axis, **style: Any) -> None:
    if axis.names:
        step = -(-len(axis.names) // _MOST_NAMES)
        # Users' labels are neither mathtext nor TeX, whatever signs they hold.
        places = range(0, len(axis.names), step)
        getattr(axes, f"set_{name}ticks")(places, axis.names[::step], parse_math=False, usetex=False, **style)
    elif axis.whole and not axis.log:
        axes.locator_params(name, integer=True)
        axes.ticklabel_format(axis=name, style="plain", useOffset=False)
