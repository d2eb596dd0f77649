"""From the cells that name settings to labels, in an order that the rows' order cannot change."""

import re
from collections.abc import Sequence
from typing import Any

import polars as pl

from nearbest._logs.cells import fold, readings
from nearbest._logs.table import Table
from nearbest._problem.checks import is_number
from nearbest._problem.errors import DataError
from nearbest._problem.spaces import MOST_OPTIONS

# As numbers, 007, the version 3.10 and a long identifier would no longer be what was written.
_KEPT_AS_TEXT = r"^0\d|[.,]\d*[1-9]0+$|^\d{16}"
_NUMBERS = re.compile(r"((?<![\w.])-?\d+(?:\.\d+)?|\d+(?:\.\d+)?)")


def identify(table: Table, columns: Sequence[str], *, shaped: bool) -> tuple[pl.Series, list[Any]]:
    """Each row's setting, as an index into the labels. Several columns make a dict for a label."""
    keys = table.frame.select(_plain(table.frame[name]) for name in columns)
    nameless = keys.select(pl.all_horizontal(pl.all().is_null())).to_series()
    table.refuse(nameless, columns[0], "the setting is empty. Fill it in, or remove the row.")
    distinct = keys.unique()
    if distinct.height > MOST_OPTIONS:
        raise DataError(
            f"{table.name} has {distinct.height:,} different settings, and {MOST_OPTIONS:,} is the limit. "
            "Check which column holds the setting, or round it."
        )
    named = pl.DataFrame([_labels(cells, shaped, table.semicolons) for cells in distinct])
    ordered = named.unique().sort(pl.all())
    numbered = ordered.with_row_index("\0point")
    points = named.join(numbered, on=columns, how="left", nulls_equal=True, maintain_order="left")["\0point"]
    rows = keys.join(
        distinct.with_columns(points), on=columns, how="left", nulls_equal=True, maintain_order="left"
    )
    if len(columns) == 1:
        return rows["\0point"], ordered.to_series().to_list()
    names = [re.sub("^(params|parameter)_", "", name, flags=re.IGNORECASE) for name in columns]
    names = names if len(set(names)) == len(names) else list(columns)
    labels = [
        {name: cell for name, cell in zip(names, row, strict=True) if cell is not None}
        for row in ordered.rows()
    ]
    return rows["\0point"], labels


def lookalikes(labels: Sequence[Any]) -> list[str]:
    """A warning if two settings may be one, mistyped. They stay apart, as `ls -r` and `ls -R` must."""
    seen: dict[str, str] = {}
    for label in labels:
        if isinstance(label, str) and (twin := seen.setdefault(fold(label).rstrip("."), label)) != label:
            return [
                f"{twin!r:.60} and {label!r:.60} differ only in letter case or punctuation, and count as two "
                "settings. If they are one, spell them alike."
            ]
    return []


def knob_in(labels: Sequence[Any]) -> list[float] | None:
    """The one number in which labels such as `threads=4` and `threads=16` differ, if there is one."""
    if all(map(is_number, labels)):
        return list(labels)
    if not all(isinstance(label, str) for label in labels):
        return None
    parts = [_NUMBERS.split(label) for label in labels]
    if len({tuple(pieces[::2]) for pieces in parts}) > 1:
        return None
    varying = {
        numbers for numbers in zip(*(pieces[1::2] for pieces in parts), strict=True) if len(set(numbers)) > 1
    }
    return list(map(float, varying.pop())) if len(varying) == 1 else None


def _plain(cells: pl.Series) -> pl.Series:
    if cells.dtype.is_float() or cells.dtype == pl.Decimal:
        return cells.cast(pl.Float64).fill_nan(None)
    if cells.dtype.is_integer() or cells.dtype in (pl.String, pl.Boolean):
        return cells
    return pl.Series(cells.name, [None if cell is None else str(cell) for cell in cells.to_list()], pl.String)


def _labels(cells: pl.Series, shaped: bool, semicolons: bool) -> pl.Series:
    if cells.dtype == pl.String:
        if not cells.str.contains(r"\d").all() or (not shaped and cells.str.contains(_KEPT_AS_TEXT).any()):
            return cells
        _, point, comma = readings(cells)
        with_commas = cells.str.contains(",").any()
        tried = [comma, point] if semicolons and with_commas else [point, comma] if shaped else [point]
        cells = next(
            (numbers.alias(cells.name) for numbers in tried if numbers.count() == cells.count()), cells
        )
    whole = cells.dtype.is_float() and ((cells % 1 == 0) & (cells.abs() < 2**53)).all()
    return cells.cast(pl.Int64) if whole else cells
