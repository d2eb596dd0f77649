"""The exports of hyperfine and Optuna, known by their columns."""

import json
from dataclasses import replace

import polars as pl

from nearbest._logs.cells import fold, listing
from nearbest._logs.layout import Layout, Wording
from nearbest._logs.records import as_text
from nearbest._logs.table import ROW, Table
from nearbest._logs.where import keep_matching
from nearbest._problem.errors import DataError, UsageError
from nearbest._result.notation import counted

_STATES = {"COMPLETE", "PRUNED", "FAIL", "RUNNING", "WAITING"}


def recognize(table: Table, asked: Layout, say: Wording) -> tuple[Table, Layout]:
    """Fill in what is known of such an export. Any other table passes through."""
    if table.find("command") and table.find("mean") and table.find("stddev") and table.find("system"):
        if not (asked.value or asked.successes or asked.columns or fold(asked.mean or "mean") != "mean"):
            return _hyperfine(_narrowed(table, asked), replace(asked, maker="hyperfine", where=()), say)
    elif _is_optuna(table):
        return _optuna(_narrowed(table, asked), replace(asked, maker="optuna", where=()), say)
    elif _prefixed(table, "params_") and table.find("value") and not table.find("state"):
        table.notes.append(
            "If this is Optuna's export, keep its column 'state': pruned trials now count too."
        )
    return table, asked


def _is_optuna(table: Table) -> bool:
    """Columns may have been dropped or renamed, and pruned trials must still be left out."""
    column = table.find("state")
    states = set(_states(table.sample[column])) if column else set()
    return "PRUNED" in states or bool(states & _STATES and _prefixed(table, "params_"))


def _states(cells: pl.Series) -> pl.Series:
    return cells.cast(pl.String).str.to_uppercase().str.strip_prefix("TRIALSTATE.")


def _narrowed(table: Table, asked: Layout) -> Table:
    keep_matching(
        table, (condition._replace(column=table.column(condition.column)) for condition in asked.where)
    )
    return table


def _prefixed(table: Table, prefix: str) -> list[str]:
    return [name for name in table.columns if fold(name).startswith(prefix)]


def _hyperfine(table: Table, layout: Layout, say: Wording) -> tuple[Table, Layout]:
    layout = replace(layout, setting=layout.setting or (_scanned(table, say),))
    if codes := table.find("exit_codes"):
        failed = table.frame.filter(pl.col(codes).cast(pl.String).str.contains("[1-9]|null"))
        if failed.height:
            table.notes.append(
                f"Runs of {listing(failed[table.column('command')], 3)} exited with an error. Their times "
                f"count like the others, and a crash looks fast: to drop a command, give {say('where')}."
            )
    if times := table.find("times"):
        return _runs(table, times), replace(layout, value=times, mean=None, sd=None, count=None)
    if layout.count is None:
        raise UsageError(
            f"{table.name} is a summary from hyperfine, which does not say how many runs it made. Give that "
            f"number, as in {say('count', 10)} (the smallest, if they differ), or use its --export-json."
        )
    return table, replace(layout, mean="mean", sd="stddev")


def _scanned(table: Table, say: Wording) -> str:
    """The parameter of a scan if it alone tells the commands apart, and otherwise the command."""
    command, rows = table.column("command"), table.frame
    varied = [name for name in _prefixed(table, "parameter_") if rows[name].n_unique() > 1]
    if varied and rows.n_unique(varied) < rows[command].n_unique():
        one = say("where", f"{varied[0]}={rows[varied[0]].min()!s}")
        table.notes.append(
            f"Several commands were scanned, and all are compared. For one size of job, give {one}."
        )
    elif len(varied) == 1 and rows[varied[0]].count() == rows.height:
        return varied[0]
    return command


def _runs(table: Table, times: str) -> Table:
    """A row for each run, under the number of its result."""
    lists = []
    for index, cell in enumerate(table.frame[times]):
        try:
            runs = json.loads(cell or "[]") if isinstance(cell, str | None) else list(cell)
            lists.append([as_text(run) for run in [*runs]] or [None])
        except (ValueError, TypeError):
            raise table.error(index, times, "this is not a list of times. Export the file again.") from None
    kept = table.frame.select(ROW, pl.exclude(ROW, "exit_codes", "memory_usage_byte"))
    runs = Table.of(table.name, kept.with_columns(pl.Series(times, lists, pl.List(pl.String))).explode(times))
    runs.notes = table.notes
    return runs


def _optuna(table: Table, layout: Layout, say: Wording) -> tuple[Table, Layout]:
    objectives = _prefixed(table, "values_")
    value = layout.value or table.find("value") or (objectives[0] if len(objectives) == 1 else None)
    if value is None:
        raise UsageError(f"Choose one objective with {say('value')}: {listing(objectives or table.columns)}.")
    column = table.column("state")
    states = _states(table.frame[column]).fill_null("")
    table.refuse(
        ~states.is_in(_STATES), column, "{} is not a state of Optuna's, such as COMPLETE. Correct it."
    )
    if not (states == "COMPLETE").any():
        raise DataError(f"{table.name} has no COMPLETE trial. Let the study run for longer.")
    if others := states.filter(states != "COMPLETE").value_counts().sort(states.name).rows():
        table.notes.append(
            f"{counted(sum(count for _, count in others), 'trial')} did not count "
            f"({', '.join(f'{count:,} {state}' for state, count in others)}). If unlucky runs were the "
            "ones that were pruned or failed, the rest look better than they are."
        )
    table.keep(states == "COMPLETE")
    parameters = _prefixed(table, "params_")
    varied = [name for name in parameters if table.frame[name].n_unique() > 1] or parameters
    setting = tuple(table.find(name, f"params_{name}") or name for name in layout.setting)
    if setting and (ignored := [name for name in varied if name not in setting]):
        table.notes.append(
            f"{listing(ignored)} varied too, and count as noise. That is fair only if they were drawn "
            "at random, whatever the setting and the earlier outcomes: TPE does not draw them so."
        )
    return table, replace(layout, setting=setting or tuple(varied), value=value)
