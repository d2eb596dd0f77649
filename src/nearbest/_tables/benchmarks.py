"""The exports of hyperfine, pytest-benchmark and Google Benchmark, known by their columns."""

import json
from dataclasses import replace

import polars as pl

from nearbest._problem.errors import DataError, UsageError
from nearbest._problem.spaces import Array
from nearbest._tables.layout import Layout
from nearbest._tables.names import Wording, fold, listing
from nearbest._tables.table import ROW, Table
from nearbest._tables.values import SECONDS, as_text

COMMAND = "\0command"  # as hyperfine ran it, where the column `command` has been made unique


def hyperfine(table: Table, layout: Layout, say: Wording) -> Layout:
    command = setting = table.column("command")
    rows = table.frame
    varied = [name for name in table.starting("parameter_") if rows[name].n_unique() > 1]
    if varied and rows.n_unique(varied) < rows.height:
        one = say("where", f"{varied[0]}={rows[varied[0]].min()!s}")
        table.notes.append(
            f"Several commands were scanned, and all are compared. For one size of job, give {one}."
        )
    elif len(varied) == 1 and rows[varied[0]].count() == rows.height:
        setting = varied[0]
    table.put(COMMAND, rows[command])
    if command in map(table.column, layout.setting or [setting]):
        _tell_apart(table, command)
    if (codes := table.find("exit_codes")) and (failed := table.text(codes).str.contains("[1-9]|null")).any():
        table.notes.append(
            f"Runs of {listing(rows[command].filter(failed), 3)} exited with an error. Their times "
            f"count like the others, and a crash looks fast: to drop a command, give {say('where')}."
        )
    if not table.find("times") and layout.count is None:
        raise UsageError(
            f"{table.name} is a summary from hyperfine, which does not say how many runs it made. Give that "
            f"number, as in {say('count', 10)} (the smallest, if they differ), or use its --export-json."
        )
    return _timings(table, replace(layout, setting=layout.setting or (setting,)), table.find("times"))


def commands(table: Table, points: Array, settings: int) -> list[str] | None:
    """The command of each setting, if the table is hyperfine's and each has just one."""
    if COMMAND not in table.frame.columns:
        return None
    found = table.frame.select(point=points, command=COMMAND).unique().sort("point")
    return found["command"].to_list() if found.height == settings else None


def pytest_benchmark(table: Table, layout: Layout, say: Wording) -> Layout:
    name = table.column("name")
    if table.frame[name].is_duplicated().any():
        name = table.find("fullname") or name
        _tell_apart(table, name)
    layout = replace(layout, setting=layout.setting or (name,), count=layout.count or "rounds")
    return _timings(table, layout, table.find("data"))


def google_benchmark(table: Table, layout: Layout, say: Wording) -> Layout:
    names, unit = table.text(table.column("name")), table.column("time_unit")
    if kind := table.find("run_type"):
        repetitions = table.text(kind).str.to_lowercase() != "aggregate"
    else:  # as in its CSV, where only the name shows that BM_x_mean summarizes BM_x
        repeated = names.filter(names.str.ends_with("_stddev")).str.strip_suffix("_stddev").to_list()
        summary = names.str.replace("_[^_]*$", "").is_in(repeated) & ~names.is_in(repeated)
        repetitions = ~(summary | names.str.contains("_(BigO|RMS)$"))
    for column in filter(None, map(table.find, ("error_occurred", "skipped"))):
        if (failed := table.text(column).str.to_lowercase().eq_missing("true")).any():
            table.notes.append(
                f"{listing(names.filter(failed).unique().sort(), 3)} failed, and did not count."
            )
            repetitions &= ~names.is_in(names.filter(failed).to_list())
    if not repetitions.any():
        raise DataError(
            f"{table.name} has no repetitions. Run it without --benchmark_report_aggregates_only."
        )
    table.keep(repetitions)
    value, units = table.column(layout.value or "real_time"), table.text(unit).str.to_lowercase()
    # A column that the user names keeps its own unit, if it has only one.
    if fold(value) in ("real_time", "cpu_time") and (not layout.value or units.n_unique() > 1):
        table.refuse(~units.fill_null("").is_in(list(SECONDS)), unit, "{} is no unit of time. Correct it.")
        table.put(value, table.numbers(value) * pl.Series([float(SECONDS[unit]) for unit in units]))
        table.converted = True
    return replace(layout, setting=layout.setting or ("name",), value=value)


def _tell_apart(table: Table, column: str) -> None:
    """Results of one name may differ in what the file does not hold, such as hyperfine's --prepare."""
    names = table.text(column)
    if twins := names.filter(names.is_duplicated()).unique().sort().to_list():
        name = pl.col(column).cast(pl.String)
        numbered = pl.format("{} ({})", name, pl.int_range(1, pl.len() + 1).over(column))
        table.put(column, pl.when(name.is_duplicated()).then(numbered).otherwise(name))
        table.notes.append(f"Results that share a name count apart, numbered in order: {listing(twins, 3)}.")


def _timings(table: Table, layout: Layout, times: str | None) -> Layout:
    """Make a row of each run, under its result's number. Without `times` the rows stay summaries."""
    table.converted = True
    if times is None:
        return replace(layout, mean="mean", sd="stddev")
    lists = []
    for cell in table.text(times):
        try:
            lists.append([as_text(run) for run in json.loads(cell or "[]")] or [None])
        except (ValueError, TypeError):
            table.refuse(
                table.text(times) == cell, times, "this is not a list of times. Export the file again."
            )
    used = {ROW, COMMAND, *map(table.column, [*layout.setting, *layout.block, *layout.metrics])} & {
        *table.frame.columns
    }
    table.frame = table.frame.select(*used, pl.Series(times, lists, pl.List(pl.String))).explode(times)
    return replace(layout, value=times, mean=None, sd=None, count=None)
