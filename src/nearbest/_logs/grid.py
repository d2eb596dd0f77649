"""From rows of text to a table: where the header is, and whether each row fits it."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice

import polars as pl

from nearbest._logs.cells import fold, is_value, listing
from nearbest._logs.table import ROW
from nearbest._problem.errors import DataError

HEAD = 200  # rows enough to find the header and the kind of each column
MOST_COLUMNS = 100_000

Cells = Sequence[str]


def find_header(name: str, head: Sequence[Cells], expected: Collection[str]) -> int:
    """The index of the header among the first rows, below any title or notes."""
    rows = {index: [cell.strip() for cell in row] for index, row in enumerate(head)}
    filled = {index: sum(map(bool, row)) for index, row in rows.items() if any(row)}
    if not filled:
        raise DataError(f"{name} is empty. Check the export that made it.")
    wanted = set(map(fold, expected))
    for index in filled:
        if wanted and wanted <= set(map(fold, rows[index])) and filled[index] > 1:
            return index
    usual = max(Counter(filled.values()).items(), key=lambda item: item[::-1])[0]
    # A header may lack its first name, above the row labels.
    full = [i for i, n in filled.items() if n >= usual or (1 < n == usual - 1 and not rows[i][0])]
    words = {index for index in filled if not any(map(is_value, rows[index]))}
    first = next((index for index in full if not rows[index][0].startswith("# ")), full[0])
    if first not in words and first - 1 in words and filled[first - 1] > 1:
        return first - 1
    # Notes as wide as the table end at an empty row.
    below = (
        i for i in full[:12] if i > first and i - 1 not in filled and i in words and all(rows[i][1:usual])
    )
    return next((index for index in below if index + 1 in filled and index + 1 not in words), first)


def column_names(name: str, header: Cells) -> list[str]:
    """A distinct name for each column, up to the last one that has a name."""
    cells = [cell.strip() for cell in header]
    while not cells[-1]:
        cells.pop()
    if len(cells) > MOST_COLUMNS:
        raise DataError(f"{name} has over {MOST_COLUMNS:,} columns. Save it with a row for each trial.")
    seen: Counter[str] = Counter()
    names = []
    for place, cell in enumerate(cells):
        seen[cell] += 1
        names.append(
            f"Unnamed: {place}" if not cell else cell if seen[cell] == 1 else f"{cell} ({seen[cell]})"
        )
    return names


def to_frame(name: str, columns: Sequence[str], rows: Iterable[Cells], first: int) -> pl.DataFrame:
    """Text cells under their columns. `first` is the number of the first row."""
    schema = {ROW: pl.UInt32} | dict.fromkeys(columns, pl.String)
    fitted = _fitted(name, columns, rows, first)
    parts = [pl.DataFrame(schema=schema)]
    while batch := list(islice(fitted, 100_000)):
        parts.append(pl.DataFrame(batch, schema=schema, orient="row"))
    return pl.concat(parts)


def _fitted(
    name: str, columns: Sequence[str], rows: Iterable[Cells], first: int
) -> Iterator[tuple[object, ...]]:
    width = len(columns)
    for number, row in enumerate(rows, first):
        if len(row) == width:
            yield number, *row
        elif "".join(row[width:]).strip():
            raise DataError(
                f"{name}, row {number}: a cell lies beyond the last column, {columns[-1]!r}. Remove it, name "
                "its column, or put quotes around a cell that holds the separator."
            )
        elif len(row) > width:
            yield number, *row[:width]
        elif "".join(row).strip():
            raise DataError(
                f"{name}, row {number}: the row ends before the column {columns[len(row)]!r}, with "
                f"{len(row)} of {width} cells ({listing(row, 3)}). Complete the row or remove it."
            )
