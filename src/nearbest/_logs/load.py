"""Whatever a user hands over, as a `Log`."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from nearbest._logs.cells import listing
from nearbest._logs.gather import assemble, gather
from nearbest._logs.layout import Layout, Wording, complete
from nearbest._logs.log import Log, single_trials
from nearbest._logs.makers import recognize
from nearbest._logs.read import read_table
from nearbest._logs.records import as_text
from nearbest._logs.table import Table
from nearbest._problem.errors import DataError, UsageError
from nearbest._problem.outcomes import Summary
from nearbest._result.notation import counted


def load(given: Any, asked: Layout, say: Wording, *, shaped: bool) -> Log:
    optuna = sys.modules.get("optuna")
    if optuna is not None and isinstance(given, optuna.Study):
        log = _from_study(given, asked, say, shaped)
    elif isinstance(given, Mapping) and not asked.named and not asked.where:
        log = _from_mapping(given, asked.paired, shaped)
    else:
        source = _columns(given) if isinstance(given, Mapping) else given
        log = _from_table(read_table(source, asked.named), asked, say, shaped)
    if len(log.labels) < 2:
        raise DataError(
            f"{log.name} has outcomes of only one setting, {listing(log.labels)}, so there is nothing to "
            "compare. Add those of at least one more."
        )
    return log


def _from_table(table: Table, asked: Layout, say: Wording, shaped: bool) -> Log:
    table, layout = recognize(table, asked, say)
    log = gather(table, complete(table, layout, say), shaped=shaped)
    return replace(log, direction="minimize") if log.timed else log


def _from_study(study: Any, asked: Layout, say: Wording, shaped: bool) -> Log:
    """The same table as `trials_dataframe()`, which would need pandas."""
    trials = study.get_trials(deepcopy=False)
    if not any(trial.params for trial in trials):
        raise DataError("The study has no trial with parameters. Run it first.")
    objectives = (
        ["value"] if len(study.directions) == 1 else [f"values_{i}" for i in range(len(study.directions))]
    )
    records = [
        {"number": trial.number, "state": trial.state.name}
        | dict(zip(objectives, trial.values or [None] * len(objectives), strict=True))
        | {f"params_{name}": "None" if value is None else value for name, value in trial.params.items()}
        | {f"user_attrs_{name}": value for name, value in trial.user_attrs.items()}
        for trial in trials
    ]
    table = read_table(records)
    table.name = "The study"
    log = _from_table(table, asked, say, shaped)
    if (objective := table.column(asked.value or objectives[0])) in objectives:
        log.direction = study.directions[objectives.index(objective)].name.lower()
    return log


def _columns(given: Mapping[Any, Any]) -> pl.DataFrame:
    """A mapping is a table once columns are named."""
    try:
        cells = {str(name): list(map(as_text, column)) for name, column in given.items()}
        return pl.DataFrame(cells, schema=dict.fromkeys(cells, pl.String))
    except (TypeError, pl.exceptions.ShapeError):
        raise UsageError(
            "A mapping whose columns are named must hold lists of one length. For a mapping from setting to "
            "outcomes, name no column."
        ) from None


def _from_mapping(given: Mapping[Any, Any], paired: bool, shaped: bool) -> Log:
    if not given:
        raise DataError("The mapping is empty. Give each setting its outcomes.")
    labels = (
        list(given) if shaped else sorted(given, key=lambda label: (type(label).__name__, _sortable(label)))
    )
    parts = [_outcomes(label, given[label]).with_columns(point=point) for point, label in enumerate(labels)]
    single = not any(isinstance(outcomes, Summary) for outcomes in given.values())
    if paired:
        if not single or len({part.height for part in parts}) > 1:
            raise UsageError(
                "Paired outcomes need lists of one length. Put None where an outcome is missing."
            )
        parts = [part.with_row_index("block") for part in parts]
    together = pl.concat(parts, how="diagonal_relaxed")
    log = assemble("The mapping", labels, together, single=single)
    if empty := together["mean"].null_count():
        log.notes.insert(0, f"{counted(empty, 'empty outcome')} (None or NaN) did not count.")
    return replace(log, maker="mapping")


def _sortable(label: object) -> Any:
    return label if isinstance(label, int | float) else getattr(label, "__name__", None) or str(label)


def _outcomes(label: object, outcomes: Any) -> pl.DataFrame:
    if isinstance(outcomes, Summary):
        variance = np.nan if outcomes.variance is None else outcomes.variance
        totals = {"size": float(outcomes.count), "scatter": variance * (outcomes.count - 1), "binary": False}
        return single_trials(pl.Series([outcomes.mean])).with_columns(**totals)
    several = outcomes if isinstance(outcomes, Iterable) and not isinstance(outcomes, str) else [outcomes]
    array = np.asarray(several if hasattr(several, "__array__") else np.fromiter(several, dtype=object))
    if array.ndim != 1 or isinstance(outcomes, Mapping):
        raise UsageError(f"The outcomes of {label!r:.60} must be a flat list of numbers, or a Summary.")
    name = f"{label!s:.60}"
    cells = pl.Series(
        name, array if array.dtype.kind in "biufm" else [as_text(cell) or "NA" for cell in array]
    )
    if cells.is_empty():
        return single_trials(pl.Series(dtype=pl.Float64))
    return single_trials(Table.of("The mapping", cells.to_frame()).numbers(name))
