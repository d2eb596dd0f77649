"""Draw a chart as inline SVG. Text takes the colour of the page around it, and all of it is escaped."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape

import numpy as np
from numpy.typing import ArrayLike
from rich.cells import cell_len

from nearbest._problem.spaces import Array
from nearbest._result.charts.chart import Axis, Chart, Mark

_WIDTH, _HEIGHT, _ROW, _LETTER = 760, 270, 25, 7.2  # pixels: the picture, its frame, a named row, a letter
_TOP, _RIGHT, _BOTTOM = 32, 24, 48


@dataclass(frozen=True)
class _Ruler:
    """An axis laid over pixels from `start` to `end`."""

    axis: Axis
    start: float
    end: float

    def __call__(self, values: ArrayLike) -> Array:
        warp = np.log if self.axis.log else np.positive
        low, high = warp([self.axis.low, self.axis.high])
        share = (warp(np.asarray(values, dtype=float)) - low) / (high - low)
        return np.asarray(self.start + share * (self.end - self.start)).round(1)


def svg(chart: Chart) -> str:
    height = _ROW * (len(chart.y.names) + 0.2) if chart.y.names else _HEIGHT
    y_ticks = ticks(chart.y, len(chart.y.names) or 6)
    left = round(_LETTER * max(cell_len(label) for _, label in y_ticks) + (38 if chart.y.title else 16))
    width = _WIDTH - left - _RIGHT
    x, y = _Ruler(chart.x, 0, width), _Ruler(chart.y, height, 0)
    widest = max(cell_len(label) for _, label in ticks(chart.x, len(chart.x.names) or 8))
    x_ticks = ticks(chart.x, min(max(int(width / (_LETTER * widest + 24)), 2), len(chart.x.names) or 8))
    parts = [
        *(_rule(x(at), 0, x(at), height) + _text(x(at), height + 18, label) for at, label in x_ticks),
        *(_rule(0, y(at), width, y(at)) + _text(-8, y(at) + 4, label, "end") for at, label in y_ticks),
        _text(width / 2, height + 40, chart.x.title),
        f'<g transform="rotate(-90)">{_text(-height / 2, 14 - left, chart.y.title)}</g>',
        f'<svg width="{width}" height="{height:g}">',  # a nested picture clips what lies outside it
        *(_mark(mark, x, y) for mark in chart.marks),
        "</svg>",
    ]
    return (
        f'<svg viewBox="0 0 {_WIDTH} {height + _TOP + _BOTTOM:g}" style="max-width:{_WIDTH}px" role="img" '
        f'aria-label="{escape(chart.title)}" font-family="system-ui, sans-serif" font-size="12.5" '
        f'fill="currentColor">{"".join(_legend(chart))}'
        f'<g transform="translate({left} {_TOP})">{"".join(parts)}</g></svg>'
    )


def ticks(axis: Axis, most: int) -> Sequence[tuple[float, str]]:
    """Round values along an axis, about `most` at the most, with their labels."""
    if axis.names:
        return list(enumerate(axis.names))[:: math.ceil(len(axis.names) / most)]
    if axis.log and axis.high > 8 * axis.low:
        powers = range(math.floor(math.log10(axis.low)), math.ceil(math.log10(axis.high)) + 1)
        firsts = (1, 2, 5) if 3 * math.log10(axis.high / axis.low) <= most + 1 else (1,)
        values = [
            first * 10.0**power for power in powers[:: len(powers) // (most + 2) + 1] for first in firsts
        ]
    else:
        least = max((axis.high - axis.low) / most, axis.whole)
        step = min(s for s in np.array([1, 2, 5, 10]) * 10.0 ** math.floor(math.log10(least)) if s >= least)
        values = [step * n for n in range(math.floor(axis.low / step), math.ceil(axis.high / step) + 1)]
    values = [value for value in values if axis.low <= value <= axis.high] or [axis.low, axis.high]
    return [(value, f"{value:z,.15g}") for value in values]


def _rule(x1: ArrayLike, y1: ArrayLike, x2: ArrayLike, y2: ArrayLike) -> str:
    return f'<path d="M{x1!s} {y1!s}L{x2!s} {y2!s}" stroke="currentColor" opacity="0.11"/>'


def _text(x: ArrayLike, y: ArrayLike, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x!s}" y="{y!s}" text-anchor="{anchor}">{escape(words)}</text>'


def _mark(mark: Mark, x: _Ruler, y: _Ruler) -> str:
    return _shapes(mark, x(mark.x), y(mark.y), np.round(np.asarray(mark.size, dtype=float), 1))


def _shapes(mark: Mark, xs: Array, ys: Array, size: Array) -> str:
    tips = [f"<title>{escape(tip)}</title>" for tip in mark.tips] or [""] * xs.shape[-1]
    paint = f'fill="none" stroke="{mark.colour}" stroke-width="{size}"'
    if mark.kind == "dots":
        paint = f'fill="{mark.colour}"'
        dots = zip(xs, ys, np.broadcast_to(size / 2, xs.shape), tips, strict=True)
        body = "".join(f'<circle cx="{x}" cy="{y}" r="{r}">{tip}</circle>' for x, y, r, tip in dots)
    elif mark.kind == "strokes":
        strokes = zip(*xs, *ys, tips, strict=True)
        body = "".join(f'<path d="M{x1} {y1}L{x2} {y2}">{tip}</path>' for x1, x2, y1, y2, tip in strokes)
    else:
        paint = f'fill="{mark.colour}"' if mark.kind == "area" else paint
        paint += ' stroke-dasharray="6 4"' if mark.kind == "dashes" else ""
        corners = " ".join(f"{x},{y}" for x, y in zip(xs, ys, strict=True) if math.isfinite(y))
        body = f'<polyline points="{corners}" stroke-linejoin="round"/>'
    return f'<g {paint} opacity="{mark.opacity}">{body}</g>'


def _legend(chart: Chart) -> Iterator[str]:
    """A sample of each named mark, in one row, the topmost mark first."""
    left = 4.0
    for mark in reversed(chart.marks):
        if mark.legend:
            xs, ys, size = _SAMPLES.get(mark.kind, _SAMPLES["line"])
            sample = Mark(mark.kind, xs, ys, mark.colour, opacity=max(mark.opacity, 0.3))
            yield _shapes(sample, left + np.array(xs), np.array(ys), np.minimum(np.max(mark.size), size))
            yield _text(left + 22, 16, mark.legend, "start")
            left += round(38 + _LETTER * len(mark.legend))


_SAMPLES: dict[str, tuple[ArrayLike, ArrayLike, float]] = {
    "dots": ([9], [12], 9),
    "line": ([0, 16], [12, 12], 2),
    "floor": ([0, 16], [12, 12], 9),
    "strokes": ([[0], [16]], [[12], [12]], 10),
    "area": ([0, 16, 16, 0], [6, 6, 18, 18], 0),
}
