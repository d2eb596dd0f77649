"""From a table and its layout to a `Log`."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import polars as pl

from nearbest._logs.cells import fold, listing
from nearbest._logs.layout import VARIANCES, Layout
from nearbest._logs.log import FIRST, Log, Test, differing, in_blocks, pooled, single_trials
from nearbest._logs.matrix import read_matrix
from nearbest._logs.settings import identify, lookalikes
from nearbest._logs.stream import MARK, condense
from nearbest._logs.table import ROW, Table
from nearbest._logs.where import keep_matching
from nearbest._problem.errors import DataError, NearbestError
from nearbest._result.notation import counted


def gather(table: Table, layout: Layout, *, shaped: bool) -> Log:
    log = _quickly(table, layout, shaped)
    if log is None:
        keep_matching(table, layout.where)
        log = _by_column(table, layout) if layout.columns else _by_row(table, layout, shaped)

    def refuse(test: Test, complaint: str) -> None:
        keep_matching(table, layout.where)
        for column in filter(None, (layout.value, layout.mean, *layout.columns)):
            table.refuse(test(table.numbers(column)), column, complaint)

    notes = [*table.notes, *log.notes, *lookalikes(log.labels)]
    return replace(
        log, notes=notes, refuse=refuse, maker=layout.maker, counts_successes=bool(layout.successes)
    )


def assemble(name: str, labels: list[Any], parts: pl.DataFrame, *, single: bool) -> Log:
    """Pool `parts`, which have a `point` and perhaps a `block`. `single` says that each is one trial."""
    parts = parts.filter(pl.col("mean").is_not_null())
    tried = parts["point"].unique().sort()
    if tried.is_empty():
        raise DataError(f"Every outcome in {name} is empty. Check which column holds them.")
    notes = []
    if len(tried) < len(labels):
        kept = set(tried)
        untried = (label for point, label in enumerate(labels) if point not in kept)
        notes.append(f"The result does not cover the settings without any outcome: {listing(untried, 5)}.")
        labels = [labels[point] for point in tried]
        parts = parts.with_columns(pl.col("point").rank("dense") - 1)
    log = Log(name, labels, pooled(parts, "point"), notes=notes, has_trials=single or "series" in parts)
    if "block" in parts:
        _pair(log, parts)
    elif single:
        counts = differing(parts.lazy(), ["point"], "mean").sort("point").collect()["mean"]
        log.totals = log.totals.with_columns(differing=counts)
        log.series = dict(parts.head(FIRST).group_by("point").agg("mean").sort("point").iter_rows())
    elif "series" in parts:
        firsts = parts.drop_nulls("series").sort("point", "size")
        log.series = dict(firsts.select("point", "series").iter_rows())
    return log


def _pair(log: Log, parts: pl.DataFrame) -> None:
    place = pl.col("block").cast(pl.Int64) * len(log.labels) + pl.col("point")
    cells = parts.select("block", "point", "mean", place=place).sort("place")
    if (cells["place"].diff() == 0).any() or (parts["size"] > 1).any():
        cells = pooled(parts, "block", "point")
        log.notes.append(
            f"Some blocks hold several trials of one setting, and their mean counts as one outcome. That "
            f"leaves {counted(cells['block'].n_unique(), 'block')}; smaller blocks, or none, may prove more."
        )
    log.blocks = in_blocks(cells)
    if all(len(points) == 1 for points, _ in log.blocks) and len(log.labels) > 1:
        raise DataError(f"No block of {log.name} holds two settings. Check the block's column, or name none.")


def _quickly(table: Table, layout: Layout, shaped: bool) -> Log | None:
    """The ways to read a large table. On any error they give up, so that the slow way can name the row."""
    read = read_matrix if layout.block or layout.columns else _streamed if layout.value else None
    if read is None or (found := read(table, layout, shaped=shaped)) is None:
        return None
    log, empty = found
    if empty:
        log.notes.insert(0, _empties(empty, f"in {listing(layout.columns or [layout.value])}"))
    return log


def _streamed(table: Table, layout: Layout, *, shaped: bool) -> tuple[Log, int] | None:
    assert layout.value is not None
    keys = list(dict.fromkeys([*layout.setting, *(condition.column for condition in layout.where)]))
    groups = condense(table, keys, layout.value)
    with suppress(NearbestError):
        if groups is not None:
            keep_matching(groups, layout.where)
            points, labels = identify(groups, layout.setting, shaped=shaped)
            parts = groups.frame.drop(keys).rename(
                lambda name: name.removeprefix(MARK) if name != ROW else name
            )
            log = assemble(table.name, labels, parts.with_columns(point=points), single=False)
            return log, int(parts["rows"].sum() - log.trials)
    return None


def _by_row(table: Table, layout: Layout, shaped: bool) -> Log:
    parts = single_trials(table.numbers(layout.value)) if layout.value else _summaries(table, layout)
    points, labels = identify(table, layout.setting, shaped=shaped)
    parts = parts.with_columns(point=points)
    if layout.block:
        parts = parts.with_columns(block=_blocks(table, layout))
    log = assemble(table.name, labels, parts, single=bool(layout.value))
    column = layout.value or layout.successes or layout.mean
    log.notes[:0] = _first_empty(table, {str(column): parts["mean"]})
    if layout.maker == "hyperfine" and len(log.labels) == len(labels):
        commands = pl.DataFrame([points, table.frame[table.column("command")]]).unique().sort(points.name)
        log.commands = commands[:, 1].to_list() if commands.height == len(labels) else None
    return log


def _by_column(table: Table, layout: Layout) -> Log:
    outcomes = {name: table.numbers(name) for name in sorted(layout.columns)}
    blocks = _blocks(table, layout) if layout.block else table.frame[ROW]
    parts = pl.concat(
        single_trials(values).with_columns(point=pl.lit(point), block=blocks)
        for point, values in enumerate(outcomes.values())
    )
    log = assemble(table.name, list(outcomes), parts, single=True)
    log.notes[:0] = _first_empty(table, outcomes)
    return log


def _blocks(table: Table, layout: Layout) -> pl.Series:
    for column in layout.block:
        table.refuse(
            table.frame[column].is_null(), column, "the block is empty. Fill it in, or remove the row."
        )
    return table.frame.select(pl.col(ROW).first().over(layout.block)).to_series()


def _summaries(table: Table, layout: Layout) -> pl.DataFrame:
    """Rows that each stand for several trials. The mean is null where a row has none."""
    column = layout.successes or layout.mean
    assert column is not None
    values = table.numbers(column, whole=bool(layout.successes))
    if isinstance(layout.count, str):
        size = table.numbers(layout.count, whole=True)
        table.refuse(size.is_null() & values.is_not_null(), layout.count, "the count is empty. Fill it in.")
        table.refuse(size > 1e15, layout.count, "{} is too many trials. Check the column.")
    else:
        size = pl.repeat(layout.count, len(values), dtype=pl.Float64, eager=True)
    if layout.successes:
        table.refuse(
            values > size, column, "{} is more successes than trials. Correct it, or swap the columns."
        )
        mean, scatter = values / size, values * (size - values) / size
    else:
        mean, scatter = values, _scatter(table, layout, size, values.is_not_null())
    return pl.DataFrame({"size": size, "mean": mean, "scatter": scatter}).with_columns(
        pl.when(pl.col("size") > 0).then("mean"), low="mean", high="mean", binary=bool(layout.successes)
    )


def _scatter(table: Table, layout: Layout, size: pl.Series, counts: pl.Series) -> pl.Series:
    column = layout.sd or layout.se
    if column is None:
        return pl.select(pl.when(size > 1).then(float("nan")).otherwise(0.0)).to_series()
    spread = table.numbers(column)
    table.refuse(spread < 0, column, "{} is negative, which no spread can be. Correct it.")
    table.refuse(spread.is_null() & (size > 1) & counts, column, "the spread is empty. Fill it in.")
    power = 1 if layout.sd and fold(column) in VARIANCES else 2
    return spread.fill_null(0) ** power * (size - 1) * (size if layout.se else 1)


def _first_empty(table: Table, outcomes: dict[str, pl.Series]) -> list[str]:
    empty = sum(values.null_count() for values in outcomes.values())
    for column, values in outcomes.items():
        if values.has_nulls():
            row = table.frame[ROW][values.is_null().arg_true()[0]]
            return [_empties(empty, f"first in row {row}, column {column!r}")]
    return []


def _empties(count: int, place: str) -> str:
    return (
        f"{counted(count, 'empty outcome')} did not count ({place}). That is fair only if being empty has "
        "nothing to do with the outcome."
    )
