"""A table whose cells can be read as numbers or names, with messages that point at the cell."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

import polars as pl

from nearbest._logs.cells import TOTAL, fold, listing, readings, tidy
from nearbest._problem.errors import DataError, UsageError
from nearbest._problem.outcomes import LARGEST

ROW = "\0row"  # no file names a column so

Types = Mapping[str, type[pl.DataType]]
Scan = Callable[[Types], pl.LazyFrame]


class Table:
    """Named columns, read in full only when `frame` is first used.

    `load` returns every row, with its number in the column `ROW`. A large source also has a `scan`, which
    streams the rows as they stand, given the types of the columns that are not text. Its caller must fall
    back on `frame` if the scan raises or shows anything untidy. `sample` then holds the first rows.
    Where a scan pads short rows in silence, `rows_are_whole(n)` says that n full rows account for the source.
    """

    def __init__(
        self,
        name: str,
        columns: Sequence[str],
        load: Callable[[], pl.DataFrame],
        *,
        scan: Scan | None = None,
        sample: pl.DataFrame | None = None,
        rows_are_whole: Callable[[int], bool] | None = None,
        semicolons: bool = False,
    ) -> None:
        self.name, self.columns, self.scan = name, list(columns), scan
        self.rows_are_whole = rows_are_whole
        self.notes: list[str] = []
        self._load, self._sample, self.semicolons = load, sample, semicolons

    @classmethod
    def of(cls, name: str, frame: pl.DataFrame) -> "Table":
        """A table that is already in memory. Its rows count from 1, unless they are numbered."""
        numbered = frame if ROW in frame.columns else frame.with_row_index(ROW, 1)
        return cls(name, [column for column in frame.columns if column != ROW], lambda: numbered)

    @cached_property
    def frame(self) -> pl.DataFrame:
        """The rows that are not empty, with tidy text and null for an empty cell."""
        frame = self._load()
        frame = frame.with_columns(
            _tidied(frame[name]) for name in self.columns if frame.schema[name] == pl.String
        )
        frame = frame.filter(pl.any_horizontal(pl.exclude(ROW).is_not_null()))
        if frame.is_empty():
            raise DataError(f"{self.name} has a header but no rows. Check the export that made it.")
        return self._without_total(frame)

    @property
    def sample(self) -> pl.DataFrame:
        """Enough rows to tell what kind of thing each column holds."""
        return self.frame if self._sample is None else self._sample

    def find(self, *names: str) -> str | None:
        """The column with the first of these names that is there, in any letter case."""
        for name in names:
            alike = [column for column in self.columns if fold(column) == fold(name)]
            if f"{name} (2)" in self.columns or (len(alike) > 1 and name not in alike):
                raise DataError(f"{self.name} has several columns named {name!r}. Rename all but one.")
            if alike:
                return name if name in alike else alike[0]
        return None

    def column(self, name: str) -> str:
        """As `find`, for a column that must be there."""
        found = self.find(name)
        if found is None:
            raise UsageError(f"{self.name} has no column {name!r}. Use one of {listing(self.columns, 30)}.")
        return found

    def keep(self, rows: pl.Series) -> None:
        """Forget the rows where `rows` is not true."""
        self.frame, self.scan, self._sample = self.frame.filter(rows.fill_null(False)), None, None

    def error(self, index: int, column: str, complaint: str) -> DataError:
        """An error about one cell. `index` counts the rows of `frame`."""
        return DataError(f"{self.name}, row {self.frame[ROW][index]}, column {column!r}: {complaint}")

    def refuse(self, bad: pl.Series, column: str, complaint: str) -> None:
        """Raise for the first row where `bad` is true. A `{}` in the complaint stands for the cell."""
        if bad.any():
            index = int(bad.arg_true()[0])
            raise self.error(index, column, complaint.replace("{}", f"{self.frame[column][index]!r:.60}", 1))

    def numbers(self, column: str, *, whole: bool = False) -> pl.Series:
        """A column as finite floats, with 1 and 0 for true and false, and null where a cell is empty."""
        cells = self.frame[column]
        if cells.dtype == pl.String:
            values = self._parse(column, whole)
        elif isinstance(cells.dtype, pl.Duration):
            values = cells.dt.total_seconds(fractional=True)
        elif cells.dtype.is_numeric() or cells.dtype in (pl.Boolean, pl.Null):
            values = cells.cast(pl.Float64)
        else:
            raise DataError(f"{self.name}, column {column!r}: it holds {cells.dtype}. Use one of numbers.")
        values = values.fill_nan(None)
        self.refuse(values.abs() > LARGEST, column, "{} is too large to be an outcome. Correct or empty it.")
        if whole:
            self.refuse((values < 0) | (values % 1 != 0), column, "{} is not a count. Give a whole number.")
        return values.alias(column)

    def is_numeric(self, column: str) -> bool:
        """Whether most of a column's first cells are numbers, so that any others are mistakes."""
        cells = self.sample[column].drop_nulls().head(1000)
        if cells.dtype != pl.String:
            return cells.dtype.is_numeric() or cells.dtype == pl.Boolean
        filled, point, comma = readings(cells)
        return 2 * max(point.count(), comma.count()) > filled.sum()

    def _parse(self, column: str, whole: bool) -> pl.Series:
        cells = self.frame[column]
        plain = cells.cast(pl.Float64, strict=False)
        if plain.count() == cells.count() and not self.semicolons:
            return plain
        filled, point, comma = readings(cells)
        fitting = [values for values in (point, comma) if values.count() == filled.sum()]
        if not fitting:
            nearest = comma if comma.count() > point.count() else point
            self.refuse(
                filled & nearest.is_null(),
                column,
                "{} is not a number like the others. Write it as a plain number, or empty the cell."
                if nearest.count()
                else "{} is not a number, and nor is any other cell there. Check the column.",
            )
        if whole:
            fitting = [values for values in fitting if (values % 1 == 0).all()] or fitting
        if len(fitting) == 1 or point.equals(comma):
            return fitting[0]
        # Every cell is like 1,234 or like 1.234. Only the file's habits can tell a thousand from a fraction.
        commas = cells.str.contains(",").any()
        if self.semicolons and commas and not cells.str.contains(".", literal=True).any():
            return comma
        if commas or (self.semicolons and self._has_decimal_commas()):
            self.refuse(
                point != comma,
                column,
                "the mark in {} could be a decimal mark or set off the thousands. "
                "Save the column without a thousands separator, or with a decimal point.",
            )
        return point

    def _has_decimal_commas(self) -> bool:
        marked = pl.any_horizontal(pl.col(pl.String).str.contains(r"^-?[\d.]+,\d+$"))
        return bool(self.frame.select(marked.any()).item())

    def _without_total(self, frame: pl.DataFrame) -> pl.DataFrame:
        for column, cell in frame.row(-1, named=True).items():
            if isinstance(cell, str) and TOTAL.fullmatch(cell) and (frame[column] == cell).sum() == 1:
                self.notes.append(f"Row {frame[ROW][-1]}, {cell!r}, was left out as a row of totals.")
                return frame.head(-1) if frame.height > 1 else frame
        return frame


def _tidied(cells: pl.Series) -> pl.Series:
    if not cells.str.contains(r"^\s|\s$|^$|[^\x00-\x7f]").any():
        return cells
    return pl.select(tidy(pl.lit(cells))).to_series().alias(cells.name)
