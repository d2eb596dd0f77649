"""A log's totals by setting and its blocks, neither of which depends on the order of its rows."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import polars as pl

from nearbest._data.tally import Tally
from nearbest._problem.errors import DataError, UsageError
from nearbest._problem.spaces import Array, Point
from nearbest._result.notation import counted
from nearbest._tables.names import Wording
from nearbest._tables.read import MANY_ROWS
from nearbest._tables.records import TIMERS, Records

FIRST = 10_000  # rows whose order is kept, to look for drift and to draw

Blocks = list[tuple[list[int], Array]]


class Log(Records):
    """Records with their statistics, in the user's orientation.

    Attributes:
        totals: A row for each label: `size`, `mean`, the sums of the deviations' squares (`scatter`), `cubes`
            and `fourths` (NaN if unknown), the `low` and `high` value, whether all are 0 or 1 (`binary`), and
            how many are `differing` from the commonest (null if unknown).
        blocks: For paired trials, groups of blocks: the labels' indices, and a row of outcomes per block.
        series: The first outcomes of each label's index, in the log's order.
        has_trials: Whether the log gave single outcomes rather than summaries.
        timer: The tool that timed one setting after another, if one did.
    """

    def __init__(self, records: Records, say: Wording) -> None:
        super().__init__(**vars(records))
        self.has_trials = "count" not in self.rows
        self.timer = self.origin if self.origin in TIMERS else None
        rows = self.rows.with_columns(count=pl.lit(None, pl.Float64)) if self.has_trials else self.rows
        single = rows.filter(pl.col("count").is_null())
        parts = [_of_trials(single)] if single.height else []
        parts += [] if self.has_trials else [_of_summaries(rows.drop_nulls("count"), self.counts_successes)]
        self.totals = pl.concat(parts, how="diagonal_relaxed").sort("point")
        self.trials = int(self.totals["size"].sum())
        self.blocks = self._blocks(say) if "block" in rows else None
        first = single.head(FIRST if self.has_trials and not self.blocks else 0)
        self.series: dict[int, list[float]] = dict(first.group_by("point").agg("value").sort("point").rows())

    def tally(self, points: Sequence[Point], sign: int) -> Tally:
        """The outcomes as the mathematics takes them. `points` has the point of each label."""
        tally = _BulkTally()
        for indices, outcomes in self.blocks or ():
            tally.add_blocks([points[index] for index in indices], outcomes if sign > 0 else -outcomes)
        if self.blocks is None:
            tally.add_totals(points, self.totals, sign)
        return tally

    def drift(self) -> float:
        """As `Tally.drift`. A setting whose outcomes were sorted says nothing of it."""
        tally = Tally()
        for index, values in self.series.items():
            steps = np.diff(values)
            if len(values) < 8 or (steps.min() < 0 < steps.max()):
                tally.add(index, values)
        return tally.drift()

    def _blocks(self, say: Wording) -> Blocks:
        if not self.has_trials and (self.rows["count"] > 1).any():
            raise UsageError(
                f"Each row of {self.name} stands for several trials, and {say('block')} pairs single "
                "outcomes only. Leave it out to pool the rows."
            )
        cells, width = self.rows.select("block", "point", "value"), len(self.labels)
        if cells.height == width * (int(cells["block"].to_numpy().max()) + 1):
            outcomes = np.full((width, cells.height // width), np.nan)
            outcomes[cells["point"].to_numpy(), cells["block"].to_numpy()] = cells["value"].to_numpy()
            if not np.isnan(outcomes).any():
                return [(list(range(width)), _by_content(outcomes.T))]
        cells = cells.with_columns(place=pl.col("block").cast(pl.Int64) * width + pl.col("point")).sort(
            "place"
        )
        if (cells["place"].diff() == 0).any():
            cells = (
                cells.sort("value").group_by("block", "point").agg(pl.mean("value")).sort("block", "point")
            )
            self.notes.append(
                f"Some blocks hold several trials of one setting, and their mean counts as one outcome. "
                f"That leaves {counted(cells['block'].n_unique(), 'block')}; smaller blocks, or none, may "
                "prove more."
            )
        members = cells.with_row_index("start").group_by("block").agg(pl.first("start"), "point")
        if members.height == cells.height:
            raise DataError(
                f"No block of {self.name} holds two settings. Check the block's column, or name none."
            )
        values, groups = cells["value"].to_numpy(), members.group_by("point").agg("start")
        return sorted(
            (points, _by_content(values[np.add.outer(starts, np.arange(len(points)))]))
            for points, starts in groups.iter_rows()
        )


class _BulkTally(Tally):
    """Takes very many outcomes at once, as their order means nothing."""

    def add_totals(self, points: Sequence[Point], totals: pl.DataFrame, sign: int) -> None:
        rows = totals.select("size", "mean", "scatter", "differing", "cubes", "fourths", "low", "high").rows()
        for point, (size, mean, scatter, differing, cubes, fourths, *ends) in zip(points, rows, strict=True):
            # The extremes of some means are not those of their outcomes.
            least, most = (np.nan, np.nan) if differing is None else sorted(sign * end for end in ends)
            variance = scatter / max(size - 1, 1)
            self.add_summary(
                point, int(size), sign * mean, variance, differing, sign * cubes, fourths, least, most
            )

    def add_blocks(self, points: Sequence[Point], outcomes: Array) -> None:
        if len(outcomes) <= FIRST:
            super().add_blocks(points, outcomes)
            return
        members = tuple(sorted(points))
        if members != tuple(points):
            outcomes = outcomes[:, np.argsort(points)]
        self._blocks.setdefault(members, []).append(outcomes)
        self.add_totals(members, _moments(outcomes.flatten("F"), np.full(len(members), len(outcomes))), 1)


def _of_trials(rows: pl.DataFrame) -> pl.DataFrame:
    points, values = rows.group_by("point").agg("value")
    outcomes = values.explode().to_numpy(writable=True)
    return _moments(outcomes, values.list.len().cast(pl.Int64).to_numpy()).with_columns(points)


@np.errstate(over="ignore", invalid="ignore")  # the fourth power of an outcome may be too large for a float
def _moments(outcomes: Array, sizes: Array) -> pl.DataFrame:
    """The totals of each setting, whose outcomes follow one another. Sorts and then overwrites them.

    Sorting makes even the rounding independent of the order given, and shows the extremes and the ties.
    """
    edges = np.append(0, np.cumsum(sizes))
    for start, end in pairwise(edges.tolist()):
        outcomes[start:end].sort()
    starts, low, high = edges[:-1], outcomes[edges[:-1]], outcomes[edges[1:] - 1]
    changes = np.concatenate([[True], outcomes[1:] != outcomes[:-1], [True]])
    changes[starts] = True
    runs = np.flatnonzero(changes)
    firsts = np.searchsorted(runs, edges)
    differing = sizes - np.maximum.reduceat(np.diff(runs), firsts[:-1])
    binary = np.isin(low, (0, 1)) & np.isin(high, (0, 1)) & (np.diff(firsts) <= 2)
    mean = np.clip(np.add.reduceat(outcomes, starts) / sizes, low, high)
    outcomes -= mean.repeat(sizes)
    powers, sums = outcomes.copy(), {}
    for name in ("scatter", "cubes", "fourths"):
        powers *= outcomes
        sums[name] = np.add.reduceat(powers, starts)
    rest = {"low": low, "high": high, "binary": binary, "differing": differing}
    return pl.DataFrame({"size": sizes.astype(float), "mean": mean} | sums | rest)


def _of_summaries(rows: pl.DataFrame, binary: bool) -> pl.DataFrame:
    size, mean = pl.col("count"), pl.col("value")
    centre = ((size * mean).sum() / size.sum()).clip(mean.min(), mean.max())
    within = pl.when(size > 1).then(pl.col("variance").fill_null(np.nan) * (size - 1)).otherwise(0.0)
    totals = (
        rows.sort("value", "count", "variance")
        .group_by("point")
        .agg(
            size=size.sum(),
            mean=centre,
            scatter=(within + size * (mean - centre) ** 2).sum(),
            low=mean.min(),
            high=mean.max(),
        )
    )
    return totals.with_columns(cubes=np.nan, fourths=np.nan, binary=binary, differing=pl.lit(None, pl.Int64))


def _by_content(outcomes: Array) -> Array:
    return outcomes[np.lexsort(outcomes.T)] if outcomes.size < MANY_ROWS else outcomes
