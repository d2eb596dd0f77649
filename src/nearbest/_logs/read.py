"""Any source of results as a `Table`. A file's format is told by its content, not by its name."""

import os
import re
from collections.abc import Collection
from typing import Any

import polars as pl

from nearbest._logs.cells import fold
from nearbest._logs.delimited import read_delimited
from nearbest._logs.grid import HEAD, column_names, find_header, to_frame
from nearbest._logs.records import as_text, from_records, read_json
from nearbest._logs.source import Source
from nearbest._logs.table import ROW, Table, Types
from nearbest._problem.errors import DataError, UsageTypeError

MANY_ROWS = 200_000  # from here on a frame is streamed, like a large file

# JSON under a comment or a Markdown fence is invalid, and should be refused as JSON.
_JSON = re.compile(rb'(\xef\xbb\xbf)?((//|#|```).*\n)*\s*(\{\s*["}]|\[\s*[{\]])')


def read_table(given: Any, expected: Collection[str] = ()) -> Table:
    """Read a path (`"-"` for standard input), an open file, a DataFrame or a list of records.

    `expected` names columns that the caller needs. They help to find the header, and the sheet.
    """
    if isinstance(given, pl.DataFrame | pl.LazyFrame):
        return _from_polars("The table", given.lazy())
    if hasattr(given, "columns") and hasattr(given, "reset_index"):
        return _from_polars("The table", _from_pandas(given).lazy())
    if isinstance(given, list | tuple):
        return from_records("The list", enumerate(given, 1))
    if not isinstance(given, str | os.PathLike) and not hasattr(given, "read"):
        raise UsageTypeError(
            f"The results must be a path, a DataFrame or a mapping to outcomes, not {given!r:.60}."
        )
    source = Source.of(given)
    start = source.read(4096)
    if start.startswith(b"PAR1"):
        return _from_polars(source.name, pl.scan_parquet(source.data, glob=False))
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _from_workbook(source, expected)
    if start.startswith(b"SQLite format 3"):
        raise DataError(
            f"{source.name} is a database, not a table of results. For a study, use nearbest status."
        )
    if _JSON.match(start):
        return read_json(source)
    return read_delimited(source, expected)


def _from_polars(name: str, given: pl.LazyFrame) -> Table:
    def collected(rows: pl.LazyFrame) -> pl.DataFrame:
        try:
            return rows.collect()
        except (pl.exceptions.PolarsError, OSError) as error:
            raise DataError(f"{name} cannot be read ({error!s:.120}). Export it again.") from None

    rows = given.with_columns(
        pl.selectors.by_dtype(pl.Categorical).cast(pl.String), pl.selectors.enum().cast(pl.String)
    )
    sample = collected(rows.head(HEAD))
    if not sample.columns:
        raise DataError(f"{name} is empty. Check the export that made it.")
    if collected(given.select(pl.len())).item() < MANY_ROWS:
        return Table.of(name, collected(rows))

    def scan(types: Types) -> pl.LazyFrame:
        return given.with_columns(pl.col(column).cast(kind) for column, kind in types.items())

    return Table(
        name, sample.columns, lambda: collected(rows.with_row_index(ROW, 1)), scan=scan, sample=sample
    )


def _from_pandas(frame: Any) -> pl.DataFrame:
    """Column by column, since `pl.from_pandas` needs PyArrow for text."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    if not len(frame.columns):
        return pl.DataFrame()
    header = [
        "_".join(filter(None, map(str, name))) if isinstance(name, tuple) else str(name) for name in frame
    ]
    columns = []
    for place, name in enumerate(column_names("The table", header)):
        column = frame.iloc[:, place]
        if column.to_numpy().dtype.kind in "biufm":
            columns.append(pl.Series(name, column.to_numpy(), nan_to_null=True))
        else:
            cells = column.to_numpy(dtype=object, na_value=None)
            columns.append(pl.Series(name, list(map(as_text, cells)), dtype=pl.String))
    return pl.DataFrame(columns)


def _from_workbook(source: Source, expected: Collection[str]) -> Table:
    import fastexcel

    try:
        book = fastexcel.read_excel(source.read())
        sheets = {name: rows for name in book.sheet_names if (rows := _sheet_rows(book, name))}
    except fastexcel.FastExcelError:
        raise DataError(
            f"{source.name} is not a workbook that can be read. Save it as xlsx or CSV."
        ) from None

    def promise(name: str) -> tuple[int, bool]:
        cells = {fold(cell) for row in sheets[name][:HEAD] for cell in row}
        return len(cells & set(map(fold, expected))), len(sheets[name]) > 2 and len(sheets[name][0]) > 1

    chosen = max(sheets, key=promise, default="")
    rows = sheets.get(chosen, [])
    skip = find_header(source.name, rows[:HEAD], expected) + 1
    columns = column_names(source.name, rows[skip - 1])
    table = Table.of(source.name, to_frame(source.name, columns, rows[skip:], skip + 1))
    if len(sheets) > 1:
        table.notes.append(f"Only the sheet {chosen!r} was read, of {len(sheets)} in the workbook.")
    return table


def _sheet_rows(book: Any, name: str) -> list[tuple[str, ...]]:
    """A visible sheet as text. Its numbers are read apart, since as text they keep only nine decimals."""
    sheets = [
        book.load_sheet(name, header_row=None, skip_rows=0, dtypes=kind) for kind in ("string", "float")
    ]
    if sheets[0].visible != "visible":
        return []
    columns = [
        pl.when(text.cast(pl.Float64, strict=False) != number).then(number.cast(pl.String)).otherwise(text)
        for text, number in zip(*(sheet.to_polars() for sheet in sheets), strict=True)
    ]
    return pl.select(columns).fill_null("").rows()
