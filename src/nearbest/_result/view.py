"""A result beside the words that it is told in. Text, Markdown, HTML and charts all start from a `View`."""

import math
from collections.abc import Callable, Collection, Mapping
from enum import StrEnum
from functools import cached_property
from itertools import pairwise

from nearbest._problem.assumptions import Curved
from nearbest._problem.checks import is_number
from nearbest._problem.limits import Limit
from nearbest._problem.product import Product
from nearbest._problem.spaces import Options, Point
from nearbest._result.assessment import Change, Estimate
from nearbest._result.findings import Findings
from nearbest._result.names import LISTED, listing, runs, shortened
from nearbest._result.notation import Notation, counted, figure, rounded, text

_FEW = 12  # with more settings along a curve, the next best is only a near copy of the pick
_MOST_LISTED = 40  # more names than this never fit in a line


def marked(name: str) -> str:
    """Set a name apart by a control character, which `text` lets into nothing of the user's."""
    return f"\0{name}\0"


def unmarked(words: str, plain: Callable[[str], str], name: Callable[[str], str]) -> str:
    """Write a sentence's marked names in one way, and the rest of it in another."""
    return "".join((name if place % 2 else plain)(part) for place, part in enumerate(words.split("\0")))


class Standing(StrEnum):
    PICK = "the pick"
    LEADER = "leads"
    BASELINE = "baseline"
    IN = "still in"
    OPEN = ""
    OUT = "ruled out"
    BEYOND = "misses a limit"
    FAILED = "failed"
    BETTER = "better"
    WORSE = "worse"
    SAME = "same"
    UNDECIDED = "undecided"


class View:
    """`mark` sets a setting's name apart within a sentence. Estimates here are in the user's orientation."""

    def __init__(
        self, result: Findings, notation: Notation | None = None, mark: Callable[[str], str] = str
    ) -> None:
        self.result, self.mark = result, mark
        self.problem, self.assessment, self.origin, own, self.excluded = result._source
        self.notation = (notation or own).fitted(self.problem)
        self.baseline = self.problem.baseline
        self.pick = self.assessment.pick if self.baseline is None else None
        self.anchor = self.pick if self.baseline is None else self.baseline  # what the rest are set against
        self.open_ended = self.origin is not None and self.origin.open_ended
        self.partial = self.problem.top is not None and result.top != 0  # it speaks of a share of the space
        self.noun = text(self.notation.trial)
        self.refuted = result.reason == "shape-refuted"

    @property
    def statistic(self) -> str:
        quantile = self.problem.quantile
        if quantile in (None, 0.5):
            return "median" if quantile else "mean"
        number = figure(100 * (quantile or 0), 10)
        plain = "." in number or number[-2:-1] == "1"
        return (
            f"{number}{'th' if plain else {'1': 'st', '2': 'nd', '3': 'rd'}.get(number[-1], 'th')} percentile"
        )

    @property
    def subject(self) -> str:
        """What a figure is of, with a space after it, unless its unit says enough."""
        plain = (self._measured, self.notation.unit) == ("time", "seconds")
        words = [self.problem.quantile and self.statistic, not plain and self._measured]
        return "".join(f"{word} " for word in words if word)

    @property
    def outcome(self) -> str:
        """What a column or an axis of figures is of."""
        if self.notation.unit == "rate":
            return self._measured or "rate"
        return f"{self.statistic} {self._measured}".rstrip()

    @property
    def _measured(self) -> str:
        """The outcome's name. Where it only says how a command's output was read, it is no word for prose."""
        name = self.notation.outcome
        if not name or name == "stdout" or name.startswith("regex:"):
            return "time" if self.notation.unit == "seconds" else ""
        return text(name)

    def trials(self, count: int, more: bool = False) -> str:
        return counted(count, "more " * more + self.noun)

    @property
    def knob(self) -> str:
        """The name of the one knob, unless each setting names its own."""
        own = self.notation.knob is None or isinstance(self.problem.space.label(0), Mapping)
        return "" if own else text(self.notation.knob)

    def value(self, point: Point) -> str:
        """A setting without the name of its one knob."""
        return text(rounded(self.problem.space.label(point), self.problem.space))

    def name(self, point: Point) -> str:
        return self.notation.setting(self.problem.space.label(point), self.problem.space)

    def quoted(self, point: Point) -> str:
        return self.mark(self.name(point))

    def rival(self, point: Point) -> str:
        """A name that follows the anchor's. Knobs, or words of a long name, that both have are left out."""
        space = self.problem.space
        if self.anchor is None:
            return self.quoted(point)
        if not isinstance(space, Product):
            bare = not self.knob and is_number(space.label(point))  # "lower than 4" would be misread
            return "setting " * bare + self.mark(
                shortened([self.name(self.anchor), self.name(point)], LISTED // 2)[1]
            )
        ours, theirs = (rounded(space.label(each), space) for each in (self.anchor, point))
        apart = {name: value for name, value in theirs.items() if text(value) != text(ours[name])}
        near = 0 < len(apart) < min(len(ours), 3)
        return f"its neighbour at {self.mark(text(apart))}" if near else self.quoted(point)

    def listed(self, points: Collection[Point], room: int = LISTED) -> str:
        """Settings on one line. Neighbours along a numeric knob are folded into a range."""
        if len(points) == 1 and self.knob and len(self.name(*points)) <= room:
            return self.quoted(*points)
        if not self.numeric:
            shown = list(points)[:_MOST_LISTED]
            names = [self.value(point) for point in shown]
            if not isinstance(self.problem.space, Product):  # whose every knob is needed to name a setting
                names = shortened(names, LISTED // 2 - 3)
            return self.along(listing(((self.bracketed(name), 1) for name in names), len(points), room))
        items = (
            (" to ".join(map(self.value, dict.fromkeys([run[0], run[-1]]))), len(run))
            for run in runs(sorted(map(int, points)))
        )
        return self.along(listing(items, len(points), room))

    def along(self, values: str) -> str:
        return f"{self.knob}={values}" if self.knob else values

    def bracketed(self, name: str) -> str:
        """A name within a list, set apart if it has a comma, or several words and no knob before them."""
        unclear = "," in name or (" " in name and not self.knob)
        return f"[{name}]" if self.mark is str and unclear else self.mark(name)

    @cached_property
    def numeric(self) -> bool:
        """Whether the settings are numbers in order, so that neighbouring points are neighbouring values."""
        space = self.problem.space
        if not isinstance(space, Options) or isinstance(space.labels, range):
            return isinstance(space, Options)
        labels = space.labels
        return (
            isinstance(labels, list)
            and all(map(is_number, labels))
            and all(a < b for a, b in pairwise(labels))
        )

    @cached_property
    def priced(self) -> bool:
        """Whether there are prices that say more than the settings themselves do."""
        prices, label = self.problem.prices or (), self.problem.space.label
        return any(
            not is_number(label(point)) or abs(price) != abs(label(point))
            for point, price in enumerate(prices)
        )

    @cached_property
    def estimates(self) -> dict[Point, Estimate]:
        """By tried point. The pick's is the result's own, which may be read from a fitted curve."""
        result = self.result
        found = {
            estimate.point: Estimate(estimate.point, row.count, row.mean, row.low, row.high)
            for estimate, row in zip(self.assessment.table, result.table, strict=True)
            if row.count and math.isfinite(row.mean)
        }
        if self.pick is not None and math.isfinite(result.estimate) and not self.refuted:
            count = found[self.pick].trials if self.pick in found else 0
            found[self.pick] = Estimate(self.pick, count, result.estimate, *result.interval)
        floor, ceiling = self.extent
        return {
            point: row._replace(low=max(row.low, floor), high=min(row.high, ceiling))
            if floor <= row.mean <= ceiling
            else row
            for point, row in found.items()
        }

    @property
    def extent(self) -> tuple[float, float]:
        """The least and the most that a mean can be."""
        problem = self.problem
        floor, ceiling = problem.outcome_range or (self.notation.floor, math.inf)
        if problem.best_outcome is not None:
            floor, ceiling = (
                (floor, problem.best_outcome) if problem.sign > 0 else (problem.best_outcome, ceiling)
            )
        elif problem.sign < 0 and problem.tolerance.relative:  # which takes every mean to be positive
            floor = max(floor, 0.0)
        return floor, ceiling

    def estimate(self, point: Point) -> str:
        return self.notation.estimate(*self.estimates[point][2:])

    @cached_property
    def metrics(self) -> dict[str, dict[Point, Estimate]]:
        """The metrics besides the outcome, those with a limit first."""
        limited = [limit.metric for limit in self.problem.limits]
        names = sorted(self.assessment.metrics, key=lambda name: name not in limited)
        return {
            name: {row.point: row for row in self.assessment.metrics[name] if math.isfinite(row.mean)}
            for name in names
            if name != self.problem.metric
        }

    @cached_property
    def changes(self) -> dict[Point, Change]:
        return {change.point: change for change in self.assessment.changes}

    @cached_property
    def crowded(self) -> bool:
        """Whether so many settings lie along a curve that its bounds say more of each than its own mean."""
        return isinstance(self.problem.shape, Curved) and len(self.estimates) > _FEW and not self.refuted

    @cached_property
    def standings(self) -> dict[Point, Standing]:
        """By tried or failed point, from the best to the worst."""
        found = {point: self._standing(point) for point in self.estimates}
        found |= dict.fromkeys(self.excluded, Standing.FAILED)
        # Along a curve most settings have few trials, so the shape ranks them better than their means do.
        last = [*[Standing.OUT] * bool(self.problem.shape), Standing.BEYOND, Standing.FAILED]

        def merit(point: Point) -> tuple[float, ...]:
            tier = -1 if point == self.pick else last.index(found[point]) + 1 if found[point] in last else 0
            if point not in self.estimates:
                return (tier,)
            loss, *bounds = (-self.problem.sign * value for value in self.estimates[point][2:])
            return (tier, max(bounds), loss) if self.crowded else (tier, loss)

        return {point: found[point] for point in sorted(found, key=merit)}

    def _standing(self, point: Point) -> Standing:
        if point == self.anchor:
            won = Standing.PICK if self.result.certified else Standing.LEADER
            return won if self.baseline is None else Standing.BASELINE
        if self.baseline is not None:
            return Standing(self.changes[point].verdict if point in self.changes else "undecided")
        region = self.assessment.region
        if self.refuted:
            return Standing.OPEN
        if region[0] <= point <= region[1] if region else point in self._contenders:
            return Standing.IN
        if any(self._misses(point, limit) for limit in self.problem.limits):
            return Standing.BEYOND
        return Standing.OUT if (region or self._contenders) and not self.partial else Standing.OPEN

    @cached_property
    def _contenders(self) -> frozenset[Point]:
        return frozenset(self.assessment.contenders)

    def _misses(self, point: Point, limit: Limit) -> bool:
        row = self.metrics.get(limit.metric, {}).get(point)
        above = row is not None and limit.at_most is not None and row.mean > limit.at_most
        return above or (row is not None and limit.at_least is not None and row.mean < limit.at_least)

    def having(self, *standings: Standing) -> list[Point]:
        return [point for point, standing in self.standings.items() if standing in standings]

    @cached_property
    def positive(self) -> bool:
        """Whether outcomes are sizes, of which a percentage means something."""
        return self.problem.tolerance.relative or all(row.mean >= 0 for row in self.estimates.values())
