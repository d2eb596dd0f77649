"""One pass over a large table with a row per trial, which leaves a row per setting."""

from collections.abc import Sequence
from contextlib import suppress

import polars as pl

from nearbest._data.tally import DIFFERING
from nearbest._logs.cells import TOTAL
from nearbest._logs.log import FIRST, differing
from nearbest._logs.table import Table
from nearbest._problem.outcomes import LARGEST

MARK = "\0"  # sets the totals' columns apart from the table's own

# Polars notices a row that is too long only while it reads every column.
_WHOLE_ROWS = pl.QueryOptFlags(projection_pushdown=False)


def condense(table: Table, keys: Sequence[str], value: str) -> Table | None:
    """The totals for each of `keys`, in marked columns. None if the table needs a closer look."""
    with suppress(pl.exceptions.PolarsError):
        if table.scan is not None and value not in keys:
            rows = table.scan({value: outcome_type(table, value)})
            groups = _totals(rows, table, keys, value)
            if groups is not None:
                condensed = Table.of(table.name, _with_order(groups, rows, keys, value))
                condensed.semicolons = table.semicolons
                return condensed
    return None


def outcome_type(table: Table, column: str) -> type[pl.DataType]:
    """The type as which to scan a column of outcomes."""
    cells = table.sample[column]
    if cells.dtype.is_temporal():
        raise pl.exceptions.SchemaError("a cast would count ticks, not seconds")
    return pl.Boolean if cells.cast(pl.String).str.contains("(?i)^(true|false)$").any() else pl.Float64


def _totals(rows: pl.LazyFrame, table: Table, keys: Sequence[str], value: str) -> pl.DataFrame | None:
    outcome = pl.col(value).cast(pl.Float64)
    found = {
        "rows": pl.len(),
        "last": pl.col(table.columns[-1] if table.rows_are_whole else value).null_count(),
        "size": pl.col(value).null_count(),
        "mean": outcome.sum(),
        "scatter": outcome.var(),
        "low": outcome.min(),
        "high": outcome.max(),
    }
    query = rows.group_by(keys).agg(**{MARK + name: total for name, total in found.items()})
    optimizations = _WHOLE_ROWS if table.rows_are_whole else pl.QueryOptFlags()
    groups = query.collect(engine="streaming", optimizations=optimizations)
    length, last, size, mean, scatter, low, high = (pl.col(MARK + name) for name in found)
    # Counting nulls and summing are quicker than counting values and averaging.
    groups = groups.with_columns(
        (length - last).alias(MARK + "last"), (length - size).cast(pl.Float64).alias(MARK + "size")
    ).with_columns(pl.when(size > 0).then((mean / size).clip(low, high)))
    groups = groups.filter(pl.any_horizontal(pl.col(keys).is_not_null(), size > 0, last > 0))
    total = pl.any_horizontal(pl.col(keys).cast(pl.String).str.contains(rf"(?i)^\s*{TOTAL.pattern}\s*$"))
    odd = total | mean.is_nan() | (low < -LARGEST) | (high > LARGEST)
    if groups.is_empty() or groups.select(odd.any()).item():
        return None
    count, filled = groups.select(length.sum(), last.sum()).row(0)
    if filled < count and table.rows_are_whole and not table.rows_are_whole(count):
        return None
    groups = groups.with_columns(scatter.fill_null(0) * (size - 1))
    # Within 0 to 1, only zeros and ones scatter this much.
    binary = (low >= 0) & (high <= 1) & (scatter >= size * mean * (1 - mean) * (1 - 1e-10))
    return groups.with_columns(binary.alias(MARK + "binary"))


def _with_order(groups: pl.DataFrame, rows: pl.LazyFrame, keys: Sequence[str], value: str) -> pl.DataFrame:
    """Add each group's first outcomes, and enough of a count of its differing ones to tell if it is tied."""
    trials = rows.select(*keys, pl.col(value).cast(pl.Float64))
    head = trials.head(FIRST).collect().drop_nulls(value)
    series = head.group_by(keys).agg(pl.col(value).alias(MARK + "series"))
    size, scatter, low, high, count = (
        pl.col(MARK + name) for name in ("size", "scatter", "low", "high", "differing")
    )

    def counted(groups: pl.DataFrame, among: pl.LazyFrame) -> pl.DataFrame:
        found = groups.join(
            differing(among, keys, value).collect(engine="streaming"), keys, "left", nulls_equal=True
        )
        return found.with_columns(pl.max_horizontal(count, value)).drop(value)

    # Each differing outcome adds at most the squared range to the scatter.
    least = pl.when(high > low).then((scatter / (high - low) ** 2).ceil()).otherwise(0)
    groups = groups.with_columns(least.cast(pl.Int64).alias(MARK + "differing"))
    groups = counted(groups, head.lazy())
    unsure = groups.filter((count < DIFFERING) & (size > DIFFERING) & (high > low) & ~pl.col(MARK + "binary"))
    if unsure.height:
        groups = counted(groups, trials.join(unsure.lazy().select(keys), keys, "semi", nulls_equal=True))
    return groups.join(series, keys, "left", nulls_equal=True)
