"""Read a file of outcomes for `nearbest tell`."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

import polars as pl

from nearbest._cli.cells import Settings
from nearbest._logs.cells import listing
from nearbest._logs.read import read_table
from nearbest._logs.table import ROW
from nearbest._problem.errors import DataError, NearbestError
from nearbest._problem.outcomes import Summary

_NAMES = {
    "request": ("request", "request_id"),
    "trial": ("trial",),
    "seed": ("seed",),
    "setting": ("setting",),
    "outcome": ("outcome", "value"),
    "outcomes": ("outcomes", "values"),
    "count": ("count", "visitors"),
    "successes": ("successes", "conversions"),
    "mean": ("mean",),
    "variance": ("variance",),
    "sd": ("sd", "std", "stddev"),
    "failure": ("failure",),
}
_ANSWERS = ("outcome", "outcomes", "successes", "mean", "failure")
_WHOLE = ("request", "trial", "seed", "count", "successes")
_FAILED = ["failed", "nan"]


class Line(NamedTuple):
    """A row that says something. `told` is outcomes, their summary, or the cause of a failure."""

    row: int
    request: int | None
    trial: int | None
    seed: int | None
    setting: tuple[str, ...] | None
    told: list[Any] | Summary | str
    rest: tuple[Any, ...]  # the other cells, such as a date


class Sheet:
    """`named` gives the file's own names for some columns. `unrequested` ignores request numbers."""

    def __init__(
        self, file: str, settings: Settings, named: Mapping[str, str | None], unrequested: bool
    ) -> None:
        knob = settings.notation.knob
        names = _NAMES | {"setting": ("setting", knob)} if knob else _NAMES
        expected = [*(name for some in names.values() for name in some), *filter(None, named.values())]
        table = self._table = read_table(file, [*expected, *settings.knobs])
        self.name, self.notes, self.blank = table.name, table.notes, 0
        chosen = {role: table.column(name) for role, name in named.items() if name}
        setting = chosen.get("setting") or table.find(*names["setting"])
        found = {role: table.find(*some) for role, some in names.items()}
        found = {
            role: name for role, name in found.items() if name not in (setting, *chosen.values())
        } | chosen
        knobs = [column for knob in settings.knobs if (column := table.find(knob))]
        self._setting = [setting] if setting else knobs if len(knobs) == len(settings.knobs) else []
        if not self._setting:  # beside a setting, `id` is as likely a visitor's
            found["request"] = found.get("request") or table.find("id")
        if unrequested:
            found["request"] = None
        if not found.get("request"):
            found["trial"] = found["seed"] = None
        self._columns = {role: name for role, name in found.items() if name and role != "setting"}
        self._check_columns()

    def lines(self) -> list[Line]:
        cells = self._cells()
        frame = self._table.frame
        rows_of = Counter(cells.get("request", ()))
        settings = frame.select(pl.col(self._setting).cast(pl.String)).rows() if self._setting else []
        others = frame.drop(ROW, *self._setting, *self._columns.values(), strict=False)
        rests = others.rows() if others.width else []
        lines = []
        for index, (number, *values) in enumerate(zip(frame[ROW], *cells.values(), strict=True)):
            row = dict(zip(cells, values, strict=True))
            request = row.get("request")
            try:
                told = _told(row, alone=request is None or rows_of[request] == 1)
            except NearbestError as error:
                raise self.error(number, error) from None
            if told is None:
                self.blank += 1
                continue
            setting = settings[index] if settings and None not in settings[index] else None
            rest = rests[index] if rests else ()
            lines.append(Line(number, request, row.get("trial"), row.get("seed"), setting, told, rest))
        if not lines:
            raise DataError(f"{self.name} has no outcome in any row. Fill some in, and tell it again.")
        return lines

    def first_stamp(self) -> float | None:
        """When the first row was told, in Unix time, if the file is as `nearbest export` prints it."""
        if {"time", "request", "trial"} <= set(self._table.columns):
            with suppress(ValueError):
                return datetime.fromisoformat(str(self._table.frame["time"][0])).timestamp()
        return None

    def error(self, row: int, complaint: object) -> DataError:
        return DataError(f"{self.name}, row {row}: {complaint} Nothing in the file was recorded.")

    def _check_columns(self) -> None:
        have = f"{self.name} has the columns {listing(self._table.columns)}"
        if not any(role in self._columns for role in _ANSWERS):
            raise DataError(
                f"{have}, and none of them holds outcomes. Add outcome, or count with successes or mean; "
                "or name your own with --value, --count and --successes."
            )
        if "request" not in self._columns and not self._setting:
            raise DataError(
                f"{have}, and none of them says what was tried. Add request or setting, "
                "or name your own with --setting."
            )

    def _cells(self) -> dict[str, list[Any]]:
        """Each known column's values. An outcome that says `failed` moves to the failures."""
        table, columns = self._table, self._columns
        cells: dict[str, list[Any]] = {
            role: table.frame[columns[role]].cast(pl.String).to_list()
            for role in ("outcomes", "failure")
            if role in columns
        }
        if outcome := columns.get("outcome"):
            failed = table.frame[outcome].cast(pl.String).str.to_lowercase().is_in(_FAILED).fill_null(False)
            causes = zip(cells.get("failure", [None] * len(failed)), failed, strict=True)
            cells["failure"] = [cause or ("told as failed" if said else None) for cause, said in causes]
            table.frame = table.frame.with_columns(pl.when(~failed).then(outcome).alias(outcome))
        for role in sorted(columns.keys() - cells.keys()):
            numbers = table.numbers(columns[role], whole=role in _WHOLE).to_list()
            cells[role] = list(_integers(numbers)) if role in _WHOLE else numbers
        return cells


def _integers(numbers: list[float | None]) -> Iterator[int | None]:
    return (None if number is None else int(number) for number in numbers)


def _told(row: dict[str, Any], *, alone: bool) -> list[Any] | Summary | str | None:
    """What a row says, if anything. It is `alone` unless other rows answer the same request."""
    given = [role for role in _ANSWERS if row.get(role) is not None]
    count = row.get("count")
    match given:
        case []:
            return None
        case [*_, "failure"]:
            return str(row["failure"])
        case ["outcome"] if alone and count not in (None, 1):
            raise DataError(
                f"it has one outcome but a count of {count:,}. If it counts successes, name its column with "
                "--successes; if it is their mean, call the column mean; otherwise remove the count."
            )
        case ["outcome"]:
            return [row["outcome"]]
        case ["outcomes"]:
            return _listed(row["outcomes"])
        case ["successes"] | ["mean"] | ["successes", "mean"]:
            return _summary(row, count)
    raise DataError(f"it has both {given[0]} and {given[1]}. Keep one.")


def _listed(text: str) -> list[Any] | None:
    try:
        outcomes = json.loads(text)
        return [
            float(outcome) for outcome in (outcomes if isinstance(outcomes, list) else [outcomes])
        ] or None
    except (ValueError, TypeError, OverflowError, RecursionError):
        raise DataError(f"{text!r:.60} is not a list of numbers. Write it as [1.5, 2, 0.25].") from None


def _summary(row: dict[str, Any], count: int | None) -> Summary | None:
    successes, deviation = row.get("successes"), row.get("sd")
    if count is None:
        raise DataError("it does not say how many trials there were. Give count, or name it with --count.")
    if successes is not None and successes > count:
        raise DataError(f"{successes:,} successes cannot come from {count:,} trials. Correct the counts.")
    if count == 0:
        return None
    if successes is not None:
        share = successes / count
        return Summary(count, share, share * (1 - share) * count / max(count - 1, 1))
    if deviation is not None and deviation < 0:
        raise DataError(f"a standard deviation cannot be negative, and {deviation:g} is. Correct it.")
    return Summary(count, row["mean"], row.get("variance") if deviation is None else deviation**2)
