"""Numbers and names as people type them and spreadsheets save them."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

import polars as pl

TRUTHS = {"true": 1.0, "yes": 1.0, "t": 1.0, "y": 1.0, "false": 0.0, "no": 0.0, "f": 0.0, "n": 0.0}
EMPTY = ["na", "n/a", "#n/a", "<na>", "nan", "null", "none"]
TOTAL = re.compile(r"(grand )?totals?:?", re.IGNORECASE)

_NUMBER = re.compile(r"[-+−]?[.,]?\d[\d.,]*(e[-+]?\d+)?|true|false", re.IGNORECASE)


class Readings(NamedTuple):
    """A column of text read with a decimal point, and with a decimal comma. Null where a reading fails."""

    filled: pl.Series
    point: pl.Series
    comma: pl.Series


def is_value(cell: str) -> bool:
    """Whether a cell looks like data rather than a column's name."""
    return _NUMBER.fullmatch(cell) is not None


def fold(name: object) -> str:
    """What is left of a name once letter case, width and the spaces around it are set aside."""
    return unicodedata.normalize("NFKC", str(name)).strip().casefold()


def tidy(text: pl.Expr) -> pl.Expr:
    """Cells without the spaces around them, with accents composed, and null where nothing is left."""
    stripped = text.str.strip_chars().str.normalize("NFC")
    return pl.when(stripped != "").then(stripped)


def readings(cells: pl.Series) -> Readings:
    text = cells.str.normalize("NFKC").str.to_lowercase().str.replace("−", "-", literal=True)
    filled = text.is_not_null() & ~text.is_in(EMPTY).fill_null(True)
    point, comma = _read(text, ".", ","), _read(text, ",", ".")
    # Among other numbers, "no" is a remark and not a zero.
    if point.drop_nulls().is_in([0.0, 1.0]).all():
        truths = text.replace_strict(TRUTHS, default=None, return_dtype=pl.Float64)
        point, comma = point.fill_null(truths), comma.fill_null(truths)
    return Readings(filled, point, comma)


def _read(text: pl.Series, decimal: str, thousands: str) -> pl.Series:
    digits = rf"[1-9][0-9]{{0,2}}([{thousands} '][0-9]{{3}})+|[0-9]*"
    fits = text.str.contains(rf"^[-+]?({digits})([{decimal}][0-9]*)?(e[-+]?[0-9]+)?$")
    plain = text.str.replace_all(f"[{thousands} ']", "").str.replace(",", ".", literal=True)
    return pl.select(pl.when(fits).then(plain.cast(pl.Float64, strict=False))).to_series()


def listing(names: Iterable[object], most: int = 12) -> str:
    """Names for a message."""
    names = list(names)
    shown = ", ".join(f"{name!r:.60}" for name in names[:most])
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")
