"""What is kept of a log: order-free totals per setting, and the blocks if its trials are paired."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from nearbest._data.tally import DIFFERING, Tally
from nearbest._logs.read import MANY_ROWS
from nearbest._problem.problem import Direction
from nearbest._problem.spaces import Array, Point

FIRST = 10_000  # rows whose order is kept, to look for drift and to draw

Test = Callable[[pl.Series], pl.Series]


@dataclass
class Log:
    """Outcomes in the user's orientation.

    Attributes:
        totals: A row for each label: `size`, `mean`, `scatter` (NaN if unknown), the `low` and `high`
            outcome, whether they are all 0 or 1 (`binary`), and `differing`, the least number that differ
            from the commonest outcome (null if unknown).
        blocks: For paired trials, groups of blocks: the labels' indices, and a row of outcomes per block.
        series: The first outcomes of each label's index, in the log's order.
        refuse: Raises an error that names the first cell for which a test is true, where there are cells.
        has_trials: Whether the log gave single outcomes rather than summaries.
        commands: For hyperfine, each label's command.
    """

    name: str
    labels: list[Any]
    totals: pl.DataFrame
    blocks: list[tuple[list[int], Array]] | None = None
    series: dict[int, list[float]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    refuse: Callable[[Test, str], None] = lambda test, complaint: None
    maker: str | None = None
    has_trials: bool = False
    counts_successes: bool = False
    commands: list[str] | None = None
    direction: Direction | None = None

    @property
    def trials(self) -> int:
        return int(self.totals["size"].sum())

    @property
    def timed(self) -> bool:
        return self.maker == "hyperfine"

    def tally(self, points: Sequence[Point], sign: int) -> Tally:
        """The outcomes as the mathematics takes them. `points` has the point of each label."""
        tally = _BulkTally()
        for indices, outcomes in self.blocks or ():
            tally.add_blocks([points[index] for index in indices], outcomes if sign > 0 else -outcomes)
        if self.blocks is None:
            rows = self.totals.select("size", "mean", "scatter", "differing").iter_rows()
            for point, (size, mean, scatter, differing) in zip(points, rows, strict=True):
                tally.add_summary(point, int(size), sign * mean, scatter / max(size - 1, 1), differing)
        return tally

    def drift(self) -> float:
        """As `Tally.drift`. A setting whose outcomes were sorted says nothing of it."""
        tally = Tally()
        for index, values in self.series.items():
            steps = np.diff(values)
            if len(values) < 8 or (steps.min() < 0 < steps.max()):
                tally.add(index, values)
        return tally.drift()


class _BulkTally(Tally):
    """Takes the outcomes of very many blocks at once, as their order means nothing."""

    def add_blocks(self, points: Sequence[Point], outcomes: Array) -> None:
        if len(outcomes) <= FIRST:
            super().add_blocks(points, outcomes)
            return
        members = tuple(sorted(points))
        if members != tuple(points):
            outcomes = outcomes[:, np.argsort(points)]
        self._blocks.setdefault(members, []).append(outcomes)
        for point, values in zip(members, outcomes.T, strict=True):
            mean, scatter = _moments(values)
            self.add_summary(point, len(values), mean, scatter / (len(values) - 1), _differing(values))


def _moments(values: Array) -> tuple[float, float]:
    """The mean and the scatter. Slices stay in the cache, where `np.var` would copy it all."""
    mean = float(values.mean())
    deviations = (values[start : start + 2**15] - mean for start in range(0, len(values), 2**15))
    return mean, float(sum(part @ part for part in deviations))


def _differing(values: Array) -> int:
    """How many values differ from the commonest, or enough of them to show that they are not tied."""
    for part in (values[:FIRST], values):
        count = len(part) - int(np.unique(part, return_counts=True)[1].max())
        if count >= DIFFERING:
            break
    return count


def matrix_totals(columns: Iterable[Array]) -> pl.DataFrame:
    """`Log.totals` from each label's outcomes."""

    def totals(values: Array) -> dict[str, Any]:
        low, high, (mean, scatter) = values.min(), values.max(), _moments(values)
        return {
            "size": float(len(values)),
            "mean": mean,
            "scatter": scatter,
            "low": low,
            "high": high,
            "binary": bool(low >= 0 and high <= 1 and np.isin(values, (0, 1)).all()),
            "differing": _differing(values),
        }

    return pl.DataFrame(list(map(totals, columns)))


def single_trials(values: pl.Series) -> pl.DataFrame:
    """Outcomes in the form that `pooled` takes."""
    value = pl.col("mean")
    return pl.DataFrame({"mean": values}).with_columns(
        size=pl.lit(1.0), scatter=pl.lit(0.0), low=value, high=value, binary=(value == 0) | (value == 1)
    )


def pooled(parts: pl.DataFrame, *keys: str) -> pl.DataFrame:
    """Merge the rows that share `keys`. Sorting first makes even the rounding independent of their order."""
    if parts.height < MANY_ROWS:
        parts = parts.sort("mean", "size", "scatter")
    size, mean = pl.col("size"), pl.col("mean")
    centre = (size * mean).sum() / size.sum()
    constant = mean.min() == mean.max()
    between = pl.when(constant).then(0.0).otherwise((size * (mean - centre) ** 2).sum())
    merged = parts.group_by(keys).agg(
        size.sum(),
        pl.when(constant).then(mean.min()).otherwise(centre).alias("mean"),
        (pl.col("scatter").sum() + between).alias("scatter"),
        pl.col("low").min(),
        pl.col("high").max(),
        pl.col("binary").all(),
        pl.col("differing").max() if "differing" in parts else pl.lit(None, pl.Int64).alias("differing"),
    )
    return merged.sort(keys)


def differing(trials: pl.LazyFrame, keys: Sequence[str], value: str) -> pl.LazyFrame:
    """How many outcomes differ from the commonest, for each of `keys`, in the column `value`."""
    repeats = trials.drop_nulls(value).group_by(*keys, value).len("\0repeats")
    count = pl.col("\0repeats")
    return repeats.group_by(keys).agg((count.sum() - count.max()).cast(pl.Int64).alias(value))


def in_blocks(cells: pl.DataFrame) -> list[tuple[list[int], Array]]:
    """Gather blocks by the settings that they hold. `cells` is sorted by `block`, then `point`."""
    points, values = cells["point"].to_numpy(), cells["mean"].to_numpy()
    width = int(points.max()) + 1
    if len(points) == width * cells["block"].n_unique():
        return [(list(range(width)), by_content(values.reshape(-1, width)))]
    blocks = cells.with_row_index("at").group_by("block").agg(pl.col("at").first(), "point")
    groups = []
    for starts, length in (
        blocks.group_by("point").agg("at").select("at", pl.col("point").list.len()).iter_rows()
    ):
        places = np.array(starts)[:, None] + np.arange(length)
        groups.append((points[places[0]].tolist(), by_content(values[places])))
    return sorted(groups, key=lambda group: group[0])


def by_content(outcomes: Array) -> Array:
    return outcomes[np.lexsort(outcomes.T)] if outcomes.size < MANY_ROWS else outcomes
