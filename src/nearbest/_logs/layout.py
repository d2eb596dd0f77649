"""Which column holds what. A column is inferred only where there is one reading."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import polars as pl

from nearbest._logs.cells import fold, listing
from nearbest._logs.table import Table
from nearbest._logs.where import Condition
from nearbest._problem.errors import DataError, UsageError

_COUNTS = ("count", "n", "trials", "runs", "visitors", "users", "impressions")
_SUCCESSES = ("successes", "conversions", "clicks", "wins")
_SPREADS = ("sd", "std", "stdev", "stddev")
VARIANCES = ("variance", "var")  # such a column is read as what it says, even if it is named as `sd`
_SETTINGS = ("setting", "variant", "option", "arm")
_ROW_NAMES = ("index", "id", "row", "unnamed: 0", "#", "trial", "run", "seed", "question", "fold")


@dataclass(frozen=True)
class Wording:
    """Writes an option as the user would give it: as a keyword, or as a flag after a `command`."""

    command: str | None = None

    def __call__(self, name: str, value: object = None, python: str | None = None) -> str:
        if self.command is None:
            return name if value is None else f"{name}={python or repr(value)}"
        flag = "--" + name.replace("_", "-")
        return flag if value is None or value is True else f"{flag} {shlex.quote(str(value))}"

    @property
    def bernoulli(self) -> str:
        return self("noise", "bernoulli", "Bernoulli()")

    def carry_on(self, study: object) -> str:
        return f"nearbest ask {shlex.quote(str(study))}" if self.command else f"Study.load({str(study)!r})"


@dataclass(frozen=True)
class Layout:
    """The names of columns, by role. `count` may instead be the same number of trials for every row."""

    setting: tuple[str, ...] = ()
    value: str | None = None
    block: tuple[str, ...] = ()
    successes: str | None = None
    mean: str | None = None
    sd: str | None = None
    se: str | None = None
    count: str | int | None = None
    columns: tuple[str, ...] = ()
    paired: bool = False
    where: tuple[Condition, ...] = ()
    maker: Literal["hyperfine", "optuna"] | None = None

    @property
    def named(self) -> list[str]:
        """Every column that has a role."""
        single = (self.value, self.successes, self.mean, self.sd, self.se, self.count)
        return [
            *self.setting,
            *self.block,
            *self.columns,
            *(name for name in single if isinstance(name, str)),
        ]

    @property
    def summarized(self) -> bool:
        return any(role is not None for role in (self.successes, self.mean, self.sd, self.se, self.count))


def complete(table: Table, asked: Layout, say: Wording) -> Layout:
    """The layout with every role filled, under the columns' own spelling."""
    layout = _respelled(table, asked)
    _check_roles(layout, say)
    if layout.columns or (
        layout.paired and not layout.setting and not layout.value and not layout.summarized
    ):
        return replace(layout, columns=layout.columns or _option_columns(table, layout, say))
    if layout.paired and not layout.block:
        raise UsageError(f"To pair these rows, name the column that they share, with {say('block')}.")
    if layout.value is None:
        layout = _with_outcomes(table, layout, say)
    return layout if layout.setting else replace(layout, setting=(_setting_column(table, layout, say),))


def _respelled(table: Table, asked: Layout) -> Layout:
    def one(name: str | None) -> str | None:
        return None if name is None else table.column(name)

    return replace(
        asked,
        setting=tuple(map(table.column, asked.setting)),
        block=tuple(map(table.column, asked.block)),
        columns=tuple(map(table.column, asked.columns)),
        value=one(asked.value),
        successes=one(asked.successes),
        mean=one(asked.mean),
        sd=one(asked.sd),
        se=one(asked.se),
        count=asked.count if isinstance(asked.count, int) else one(asked.count),
        where=tuple(condition._replace(column=table.column(condition.column)) for condition in asked.where),
    )


def _check_roles(layout: Layout, say: Wording) -> None:
    clashes = {
        "columns": ("setting", "value", "successes", "mean", "sd", "se", "count"),
        "value": ("successes", "mean", "sd", "se", "count"),
        "successes": ("mean", "sd", "se"),
        "sd": ("se",),
    }
    for first, others in clashes.items():
        for other in others:
            if getattr(layout, first) and getattr(layout, other):
                raise UsageError(f"{say(first)} and {say(other)} describe different layouts. Leave out one.")
    for name in layout.named:
        if layout.named.count(name) > 1:
            raise UsageError(f"The column {name!r} is named twice. Give each column one role.")


def _with_outcomes(table: Table, layout: Layout, say: Wording) -> Layout:
    free = _free(table, layout)
    numeric = [name for name in free if table.is_numeric(name)]
    count = layout.count or _only(numeric, _COUNTS)
    mean = layout.mean or (None if layout.successes else _only(numeric, ("mean",)))
    successes = layout.successes or (None if layout.mean or layout.sd else _only(numeric, _SUCCESSES))
    value = None if layout.summarized else _only(numeric, ("value", "outcome"))
    readings = [bool(value), bool(count and mean), bool(count and successes)]
    if readings == [False, False, True]:
        return replace(layout, successes=successes, count=count)
    if readings == [False, True, False]:
        sd = layout.sd or (None if layout.se else _only(numeric, _SPREADS) or _only(numeric, VARIANCES))
        return replace(layout, mean=mean, sd=sd, count=count)
    if layout.summarized and not count:
        raise UsageError(
            f"{table.name} does not say how many trials each row stands for. Give {say('count')}: that "
            "number, or the column that holds it."
        )
    if not layout.summarized and (len(numeric) == 1 or readings == [True, False, False]):
        return replace(layout, value=value or numeric[0])
    raise _ambiguous(table, say)


def _setting_column(table: Table, layout: Layout, say: Wording) -> str:
    free = _free(table, layout)
    if not free:
        # A column of 1, 2, 3 and so on is taken for row numbers only while something else can be the setting.
        free = [name for name in table.columns if name not in layout.named and fold(name) not in _ROW_NAMES]
    if not free:
        raise UsageError(
            f"{table.name} has outcomes ({listing(layout.named)}), but no column that says which setting "
            "each came from. Add one: there must be at least two settings to compare."
        )
    words = [name for name in free if not table.is_numeric(name)] if layout.summarized else []
    found = _only(free, _SETTINGS) or next((names[0] for names in (free, words) if len(names) == 1), None)
    if found is None:
        raise UsageError(
            f"Say which column of {table.name} holds the setting, with {say('setting')}: {listing(free)}."
        )
    return found


def _option_columns(table: Table, layout: Layout, say: Wording) -> tuple[str, ...]:
    free = _free(table, layout)
    options = tuple(name for name in free if table.is_numeric(name))
    if len(options) < 2:
        raise DataError(f"{table.name} has fewer than two columns of outcomes. Give each option a column.")
    if others := [name for name in table.columns if name not in (*options, *layout.block)]:
        table.notes.append(f"Not taken as options: {listing(others)}. To choose them, give {say('columns')}.")
    return options


def _free(table: Table, layout: Layout) -> list[str]:
    """The columns with no role so far, apart from those that are empty or only number the rows."""
    taken = {*layout.named, *(condition.column for condition in layout.where if condition.operator == "=")}
    taken |= {table.find("state") or ""} if layout.maker == "optuna" else set()
    return [
        name
        for name in table.columns
        if name not in taken and table.sample[name].count() and not _numbers_rows(table, name)
    ]


def _numbers_rows(table: Table, name: str) -> bool:
    if fold(name) in _ROW_NAMES:
        return True
    if not table.is_numeric(name) or table.sample.height < 10:
        return False
    numbers = table.sample[name].cast(pl.Float64, strict=False).sort()
    return numbers[0] in (0, 1) and bool((numbers.diff().drop_nulls() == 1).all())


def _only(names: Sequence[str], usual: Sequence[str]) -> str | None:
    found = [name for name in names if fold(name) in usual]
    return found[0] if len(found) == 1 else None


def _ambiguous(table: Table, say: Wording) -> UsageError:
    return UsageError(
        f"Say which columns of {table.name} hold the outcomes. It has {listing(table.columns, 30)}.\n"
        f"  A row per trial:     give {say('setting')} and {say('value')}\n"
        f"  A row per setting:   give {say('setting')} and {say('count')}, with {say('successes')} or with "
        f"{say('mean')} and {say('sd')}\n"
        f"  A column per option: give {say('paired', True)}, or name them with {say('columns')}"
    )
