"""The table of settings from the best to the worst, as cells of text."""

import math
from collections.abc import Callable
from typing import NamedTuple

from nearbest._problem.spaces import Point
from nearbest._result.decision import change
from nearbest._result.differences import brief
from nearbest._result.margins import against
from nearbest._result.notation import counted, figure, text
from nearbest._result.view import Standing, View

_MOST_METRICS = 4  # columns of other metrics
_UNSETTLED = (Standing.IN, Standing.OPEN)
NAME = 1  # the column of names


class Column(NamedTuple):
    title: str
    cells: list[str]
    right: bool = False  # aligned to the right


class Ranking(NamedTuple):
    """`notes` say what the columns leave out."""

    points: list[Point]
    columns: list[Column]
    notes: list[str]


def ranking(view: View, most: int) -> Ranking:
    """The leading `most` settings, among which are the baseline and any that is worse than it."""
    standings, estimates, anchor = view.standings, view.estimates, view.anchor
    rank = {point: place for place, point in enumerate(standings, 1)}
    first = (Standing.BASELINE, Standing.WORSE)
    points = sorted(
        sorted(standings, key=lambda point: standings[point] not in first)[:most], key=rank.__getitem__
    )

    def column(title: str, cell: Callable[[Point], str], right: bool = False) -> Column:
        return Column(title, [cell(point) if point in estimates else "" for point in points], right)

    def metric(name: str) -> Column:
        rows, level = view.metrics[name], view.notation.of_metric(name, view.problem).level
        return column(text(name), lambda point: level(rows[point].mean, 4) if point in rows else "", True)

    def versus(point: Point) -> str:
        if view.crowded or point == anchor or anchor is None or anchor not in estimates:
            return ""
        return (
            brief(against(view, point, anchor), view.notation)
            if view.baseline is None
            else change(view, point)
        )

    prices = view.problem.prices or ()
    versus_title = (
        "change" if view.baseline is not None else "vs pick" if view.result.certified else "vs leader"
    )
    columns = [
        column("#", lambda point: f"{rank[point]:,}", True),
        Column(
            view.knob or "setting",
            [view.value(point) for point in points],
        ),
        column(view.outcome, view.estimate),
        column(versus_title, versus, view.baseline is None),
        *map(metric, list(view.metrics)[:_MOST_METRICS]),
        column("price", lambda point: figure(prices[int(point)], 6) if view.priced else "", True),
        column(f"{view.noun}s", lambda point: f"{estimates[point].trials:,}", True),
        Column("standing", [standings[point].value for point in points]),
    ]
    notes = [f"{len(points):,} of the {counted(len(rank), 'setting')} tried."] * (len(points) < len(rank))
    return Ranking(
        points,
        [*columns[: NAME + 1], *(column for column in columns[NAME + 1 :] if any(column.cells))],
        notes + _lucky(view, points) + _fitted(view, points),
    )


def _lucky(view: View, points: list[Point]) -> list[str]:
    """Why a row that is not the first may have the better figure."""
    rows, sign = [view.estimates[point] for point in points if point in view.estimates], view.problem.sign
    ahead = (row for row in rows if sign * row.mean > sign * rows[0].mean)
    lucky = any(math.isinf(row.high - row.low) and view.standings[row.point] in _UNSETTLED for row in ahead)
    return [f"A figure with no interval rests on few {view.noun}s, and may be luck."] * lucky


def _fitted(view: View, points: list[Point]) -> list[str]:
    plain = next(
        (row.mean for row in view.assessment.table if row.point == view.pick), view.assessment.estimate
    )
    moved = view.problem.shape and not view.refuted and abs(plain - view.assessment.estimate) > 0
    notes = ["The first row's figure is read from the fitted curve."] * bool(moved)
    rows = (view.estimates[point] for point in points if point in view.estimates)
    if view.problem.shape and any(not row.low <= row.mean <= row.high for row in rows):
        notes.append(
            "Intervals draw on the whole curve, so a setting's own mean may lie outside its interval."
        )
    return notes + ["The rest are ranked by the worse end of their intervals."] * view.crowded
