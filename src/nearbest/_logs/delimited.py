"""CSV and its relatives.

Polars reads a large file. It pads a short row in silence and cannot say which row it rejected, so small and
irregular files go row by row through the `csv` module.
"""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice

import polars as pl

from nearbest._logs.grid import HEAD, Cells, column_names, find_header, to_frame
from nearbest._logs.source import Source
from nearbest._logs.table import ROW, Table, Types
from nearbest._problem.errors import DataError

_SEPARATORS = "\t;,|"  # on a tie the earlier wins: commas also turn up inside names and numbers


def read_delimited(source: Source, expected: Collection[str]) -> Table:
    separator = max(_SEPARATORS, key=lambda separator: _regularity(source, separator))
    head = list(islice(_rows(source, separator), HEAD))
    skip = find_header(source.name, head, expected) + 1
    columns = column_names(source.name, head[skip - 1])
    sample = to_frame(source.name, columns, head[skip:], skip + 1)

    commas = separator == ";" and any(re.fullmatch(r"-?\d+,\d+(?i:e[-+]?\d+)?", c) for r in head for c in r)

    def scan(types: Types) -> pl.LazyFrame:
        if not commas or source.count(b".") == [0]:
            return scan_as(types)
        # Among decimal commas a point may set off thousands. Polars would misread it, so it is made to fail.
        marked = [column for column in types if types[column] == pl.Float64]
        numbers = (
            pl.nth(columns.index(column)).str.replace_many([",", "."], [".", "?"]).cast(pl.Float64)
            for column in marked
        )
        return scan_as({c: kind for c, kind in types.items() if c not in marked}).with_columns(numbers)

    def scan_as(types: Types) -> pl.LazyFrame:
        return pl.scan_csv(
            source.data,
            separator=separator,
            skip_rows=skip - 1,
            new_columns=columns,
            schema_overrides=[types.get(column, pl.String) for column in columns],
            decimal_comma=commas,
            glob=False,
        )

    def rows_are_whole(rows: int) -> bool:
        """Where no quote hides a separator, their number shows whether any row is short."""
        above = sum(max(len(row) - 1, 0) for row in head[:skip])
        marks, quotes = source.count(separator.encode(), b'"')
        return not quotes and marks == above + rows * (len(columns) - 1)

    def load() -> pl.DataFrame:
        with suppress(pl.exceptions.PolarsError):
            if source.large:
                frame = scan_as({}).with_row_index(ROW, skip + 1).collect()
                filled = frame.select(pl.any_horizontal(pl.exclude(ROW).is_not_null()).sum()).item()
                regular = frame[columns[-1]].count() == filled or rows_are_whole(filled)
                if regular and frame.head(sample.height).fill_null("").equals(sample):
                    return frame
        return to_frame(source.name, columns, islice(_rows(source, separator), skip, None), skip + 1)

    streams = source.large and not any(cell.startswith(" ") for cell in _raw(source, separator))
    return Table(
        source.name,
        columns,
        load,
        scan=scan if streams else None,
        sample=Table.of(source.name, sample).frame if source.large and sample.height else None,
        rows_are_whole=rows_are_whole,
        semicolons=separator == ";",
    )


def _raw(source: Source, separator: str) -> Iterator[str]:
    return (cell for line in islice(source.lines(), HEAD) for cell in line.split(separator))


def _rows(source: Source, separator: str) -> Iterator[Cells]:
    ended = False

    def lines() -> Iterator[str]:
        nonlocal ended
        yield from source.lines()
        ended = True

    number = 0
    with suppress(csv.Error):
        for row in csv.reader(lines(), delimiter=separator, skipinitialspace=True):
            if ended:  # the reader ran off the end in search of a closing quote
                break
            number += 1
            yield row
        else:
            return
    raise DataError(
        f"{source.name}, row {number + 1}: a quote is never closed, or a cell is longer than "
        f"{csv.field_size_limit():,} characters. Close the quote or shorten the cell."
    )


def _regularity(source: Source, separator: str) -> int:
    """How many of the first rows this separator cuts into one and the same number of cells."""
    widths: Counter[int] = Counter()
    with suppress(DataError):
        widths.update(len(row) for row in islice(_rows(source, separator), HEAD) if len(row) > 1)
    return max(widths.values(), default=0)
