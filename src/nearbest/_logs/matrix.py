"""A large paired table, read straight into a matrix with a row per block and a column per setting.

Like `stream`, this gives up on anything untidy, and leaves it to the slow way to name the row.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import polars as pl

from nearbest._logs.cells import TOTAL
from nearbest._logs.layout import Layout
from nearbest._logs.log import FIRST, Log, matrix_totals
from nearbest._logs.settings import identify
from nearbest._logs.stream import outcome_type
from nearbest._logs.table import Table, Types
from nearbest._logs.where import keep_matching
from nearbest._problem.errors import DataError, NearbestError
from nearbest._problem.outcomes import LARGEST
from nearbest._problem.spaces import Array

_SPARSEST = 3  # cells of the matrix for each row of the table
_MOST_PATTERNED = 62  # settings whose presence in a block fits in one integer


def read_matrix(table: Table, layout: Layout, *, shaped: bool) -> tuple[Log, int] | None:
    """The log and its number of empty outcomes. None if the table is small or needs a closer look."""
    with suppress(pl.exceptions.PolarsError, NearbestError):
        if table.scan is not None:
            found = _wide(table, layout) if layout.columns else _long(table, layout, shaped)
            if found is not None and (log := _as_log(table.name, *found[:2])) is not None:
                return log, found[2] - log.trials
    return None


def _rows(table: Table, types: Types) -> pl.DataFrame | None:
    assert table.scan is not None
    rows = table.scan(types).collect(engine="streaming")
    if rows[table.columns[-1]].has_nulls() and table.rows_are_whole and not table.rows_are_whole(rows.height):
        return None
    return None if any(TOTAL.fullmatch(str(cell).strip()) for cell in rows.row(-1)) else rows


def _wide(table: Table, layout: Layout) -> tuple[list[Any], Array, int] | None:
    names = sorted(layout.columns)
    if layout.block or layout.where:
        return None
    if (rows := _rows(table, {name: outcome_type(table, name) for name in names})) is None:
        return None
    if rows[names[0]].has_nulls():
        rows = rows.filter(pl.any_horizontal(pl.all().is_not_null()))
    outcomes = rows.select(pl.col(names).cast(pl.Float64)).to_numpy(order="fortran")
    return names, outcomes, outcomes.size


def _long(table: Table, layout: Layout, shaped: bool) -> tuple[list[Any], Array, int] | None:
    value, (block, *further) = layout.value, layout.block
    keys = list(dict.fromkeys([*layout.setting, *(condition.column for condition in layout.where)]))
    if value is None or further or {value, block} & set(keys):
        return None
    types = {value: outcome_type(table, value)}
    types |= {key: pl.Categorical for key in keys if table.sample.schema[key] == pl.String}
    if table.sample[block].cast(pl.String).str.contains(r"^(0|[1-9]\d{0,17})$").all():
        types |= {block: pl.Int64} if table.sample.schema[block] == pl.String else {}
    if (rows := _rows(table, types)) is None or rows[block].has_nulls():
        return None
    if rows.schema[block] == pl.String and rows[block].str.contains(r"^\s|\s$|[^ -~]").any():
        return None
    points, labels = _points(table, rows, keys, layout, shaped)
    blocks, values = _codes(rows[block]), rows[value].cast(pl.Float64).to_numpy()
    if layout.where:
        points, blocks, values = (column[points >= 0] for column in (points, blocks, values))
    height = int(blocks.max()) + 1
    if height * len(labels) > _SPARSEST * len(values):
        return None
    outcomes = np.full(height * len(labels), np.nan)
    outcomes.reshape(len(labels), height)[points, blocks] = values
    if np.count_nonzero(outcomes == outcomes) < np.count_nonzero(values == values):
        return None  # some block holds a setting twice
    return labels, outcomes.reshape(len(labels), height).T, len(values)


def _points(
    table: Table, rows: pl.DataFrame, keys: Sequence[str], layout: Layout, shaped: bool
) -> tuple[Array, list[Any]]:
    """Each row's index into the labels, or −1 where the row is not kept."""
    codes = _codes(rows[keys[0]] if len(keys) == 1 else rows.select(keys).to_struct())
    used, examples = np.unique(codes[:FIRST], return_index=True)
    if len(used) <= codes.max():  # some setting may turn up only later
        examples = pl.Series(codes).arg_unique().to_numpy()
        used = codes[examples]
    cells = rows.select(keys)[examples].with_columns(pl.col(pl.Categorical).cast(pl.String))
    distinct = Table.of(table.name, cells.with_columns(pl.Series("\0code", used)))
    distinct.semicolons = table.semicolons
    if distinct.frame.height < len(used):
        raise DataError("A setting was taken for a row of totals.")
    keep_matching(distinct, layout.where)
    points, labels = identify(distinct, layout.setting, shaped=shaped)
    lookup = np.full(used.max() + 1, -1, np.int32)
    lookup[distinct.frame["\0code"].to_numpy()] = points.to_numpy()
    return lookup[codes], labels


def _codes(cells: pl.Series) -> Array:
    """A number from 0 up for each distinct cell. A few may be skipped."""
    if cells.dtype == pl.String:
        cells = cells.cast(pl.Categorical)
    if (numbers := cells.to_physical()).dtype.is_integer() and not cells.has_nulls():
        codes = numbers.to_numpy()
        least = int(codes.min())
        if int(codes.max()) - least < len(codes):
            return np.asarray(codes - least) if least else codes
    return np.asarray(cells.rank("dense").fill_null(0).to_numpy())


@np.errstate(all="ignore")  # an outcome that is too large is caught at the end
def _as_log(name: str, labels: list[Any], outcomes: Array) -> Log | None:
    present = outcomes == outcomes
    if present.all():
        blocks = [(list(range(len(labels))), outcomes)]
        totals = matrix_totals(outcomes.T)
    elif len(labels) <= _MOST_PATTERNED and present.any(axis=0).all():
        blocks = _by_pattern(outcomes, present)
        totals = matrix_totals(column[kept] for column, kept in zip(outcomes.T, present.T, strict=True))
    else:
        return None
    if all(len(points) == 1 for points, _ in blocks):
        return None
    if (totals["low"] < -LARGEST).any() or (totals["high"] > LARGEST).any():
        return None
    return Log(name, labels, totals, blocks, has_trials=True)


def _by_pattern(outcomes: Array, present: Array) -> list[tuple[list[int], Array]]:
    """Gather the blocks by the settings that they hold."""
    patterns = sum(column.astype(np.int64) << point for point, column in enumerate(present.T))
    rows = pl.DataFrame({"pattern": patterns}).with_row_index().filter(pl.col("pattern") > 0)
    groups = []
    for indices in rows.group_by("pattern").agg("index")["index"]:
        points = np.flatnonzero(present[indices[0]])
        groups.append((points.tolist(), outcomes.T[np.ix_(points, indices.to_numpy())].T))
    return sorted(groups, key=lambda group: group[0])
