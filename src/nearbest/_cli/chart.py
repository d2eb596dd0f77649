"""A small chart for the terminal: each setting's mean and interval on one axis."""

import math
from collections.abc import Sequence

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from nearbest._result.notation import Notation, clipped, counted
from nearbest._result.result import Result, Row

_ROWS = 12


def draw(result: Result, notation: Notation) -> None:
    """Print the chart, if there is anything to compare. The pick is green, and settings ruled out are dim."""
    tried = [row for row in result.table if row.count]
    if len(tried) < 2:
        return
    shown, console = _chosen(result, tried), Console()
    space, width = result._source.problem.space, min(console.width, 110)
    start, end = _axis(shown)
    cells = max(width // 3, 8)
    room = max(width - cells - 35, 8)
    table = Table.grid(
        Column(no_wrap=True, overflow="ellipsis", max_width=room),
        Column(no_wrap=True),
        Column(no_wrap=True, justify="right"),
        Column(no_wrap=True, justify="right"),
        padding=(0, 2),
    )
    for row, mean in zip(shown, notation.column([row.mean for row in shown]), strict=True):
        parts = (
            clipped(notation.setting(row.setting, space), room),
            _bar(row, start, end, cells),
            mean,
            counted(row.count, "trial"),
        )
        table.add_row(*map(Text, parts), style=_style(result, row))
    console.print()
    console.print(table)
    if len(shown) < len(tried):
        console.print(Text(f"{len(shown)} of the {len(tried):,} settings tried; --json has them all.", "dim"))


def _chosen(result: Result, tried: list[Row]) -> list[Row]:
    """Along a knob, the most tried settings in the knob's order. Otherwise the best, in order of merit."""
    problem = result._source.problem
    if problem.shape is None:
        return sorted(tried, key=lambda row: (row.setting != result.best, -problem.sign * row.mean))[:_ROWS]
    ranked = sorted(range(len(tried)), key=lambda i: (tried[i].setting != result.best, -tried[i].count))
    return [tried[index] for index in sorted(ranked[:_ROWS])]


def _axis(rows: Sequence[Row]) -> tuple[float, float]:
    """Room for every mean, and for every interval that is not far wider than the usual one."""
    lowest, highest = min(row.mean for row in rows), max(row.mean for row in rows)
    widths = sorted(row.high - row.low for row in rows if math.isfinite(row.high - row.low))
    margin = widths[(len(widths) - 1) // 2] if widths else (highest - lowest) / 10
    start = max(min(lowest, *(row.low for row in rows)), lowest - margin)
    return start, min(max(highest, *(row.high for row in rows)), highest + margin)


def _bar(row: Row, start: float, end: float, cells: int) -> str:
    def cell(value: float) -> int:
        return round((min(max(value, start), end) - start) / (end - start or 1) * (cells - 1))

    if math.isinf(row.low) and math.isinf(row.high):
        return f"{' ' * cell(row.mean)}●".ljust(cells)
    first, last = cell(row.low), cell(row.high)
    marks = ["─" if first <= index <= last else " " for index in range(cells)]
    marks[first] = "‹" if row.low < start else "├"
    marks[last] = "›" if row.high > end else "┤"
    marks[cell(row.mean)] = "●"
    return "".join(marks)


def _style(result: Result, row: Row) -> str:
    if row.setting == result.best:
        return "bold green"
    return "" if row.setting in result.contenders else "dim"
