"""JSON: a record on each line, a list of records, lists of outcomes by setting, or hyperfine's export."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

import polars as pl

from nearbest._logs.cells import fold
from nearbest._logs.grid import HEAD, MOST_COLUMNS
from nearbest._logs.source import Source
from nearbest._logs.table import ROW, Table, Types
from nearbest._problem.errors import DataError


def read_json(source: Source) -> Table:
    if _is_lines(source):
        return _read_lines(source)
    document = _parse(source.name, "".join(source.lines()), 1)
    if isinstance(document, list):
        return from_records(source.name, enumerate(document, 1))
    fields = {fold(key): value for key, value in document.items()}
    results = fields.get("results")
    if isinstance(results, list) and all(isinstance(result, dict) for result in results):
        return from_records(source.name, enumerate(map(_flattened, results), 1))
    if not all(isinstance(outcomes, list) for outcomes in document.values()):
        return from_records(source.name, [(1, document)])
    trials = (
        {"setting": key, "value": value} for key, values in document.items() for value in values or [None]
    )
    return from_records(source.name, enumerate(trials, 1))


def from_records(name: str, records: Iterable[tuple[int, Any]]) -> Table:
    """A table of text from numbered records. A list or a mapping in a cell becomes its JSON."""
    records = iter(records)
    parts = []
    while batch := list(islice(records, 100_000)):
        for number, record in batch:
            if not isinstance(record, Mapping):
                raise DataError(f"{name}, row {number}: {record!r:.60} has no named fields. Give it some.")
        keys = dict.fromkeys(key for _, record in batch for key in record)
        if len(keys) * len(batch) > 1000 * MOST_COLUMNS:
            raise DataError(f"{name} has {len(keys):,} different fields. Give every record the same few.")
        cells = {str(key): [as_text(record.get(key)) for _, record in batch] for key in keys}
        frame = pl.DataFrame(cells, schema=dict.fromkeys(cells, pl.String))
        parts += [frame.with_columns(pl.Series(ROW, [number for number, _ in batch]))] if keys else []
    if not parts:
        raise DataError(f"{name} holds no results. Check the export that made it.")
    return Table.of(name, pl.concat(parts, how="diagonal"))


def as_text(cell: object) -> str | None:
    if isinstance(cell, dict | list):
        return json.dumps(cell, ensure_ascii=False, sort_keys=True, default=str)
    return None if cell is None else str(cell).lower() if isinstance(cell, bool) else str(cell)


def _flattened(result: dict[str, Any]) -> dict[str, Any]:
    """hyperfine's JSON with its parameters under the names that they have in its CSV."""
    parameters = result.get("parameters")
    named = parameters.items() if isinstance(parameters, dict) else ()
    rest = {key: value for key, value in result.items() if key != "parameters"}
    return rest | {f"parameter_{key}": value for key, value in named}


def _is_lines(source: Source) -> bool:
    first = list(islice((line.strip() for line in source.lines() if line.strip()), 2))
    return len(first) == 2 and first[0].startswith("{") and first[1].startswith("{")


def _read_lines(source: Source) -> Table:
    def records() -> Iterator[tuple[int, Any]]:
        numbered = enumerate(source.lines(), 1)
        return (
            (number, _parse(source.name, line.rstrip(), number)) for number, line in numbered if line.strip()
        )

    if not source.large:
        return from_records(source.name, records())
    head = from_records(source.name, islice(records(), 50 * HEAD))

    def scan(types: Types) -> pl.LazyFrame:
        return pl.scan_ndjson(source.data, schema={name: types.get(name, pl.String) for name in head.columns})

    def load() -> pl.DataFrame:
        with suppress(pl.exceptions.PolarsError):
            return scan({}).with_row_index(ROW, 1).collect()
        return from_records(source.name, records()).frame.select(ROW, *head.columns)

    return Table(source.name, head.columns, load, scan=scan, sample=head.frame)


def _parse(name: str, text: str, first_line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise DataError(
            f"{name}, line {line}, character {error.colno}: this is not valid JSON ({error.msg}). "
            "Mend the line, or export the file again."
        ) from None
    except (RecursionError, ValueError):
        raise DataError(
            f"{name} is nested too deeply, or has an endless number. Export plain records."
        ) from None
