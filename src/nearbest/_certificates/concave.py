"""The certificate for a concave curve: no curve that the evidence allows has a peak too far above the pick.

There is one confidence set for the whole curve, so nothing is paid for the number of settings, the choice
of the pick or the number of cells. See docs/guarantee.md.
"""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from nearbest._data.tally import Tally
from nearbest._evidence.curves.evidence import CurveEvidence
from nearbest._evidence.curves.fit import Outline
from nearbest._evidence.levels import LEVEL_SHARE, Yardstick, needs_level, share_of_each
from nearbest._geometry.alternatives import Claim, Rivals, Solver, concavity, no_claim
from nearbest._geometry.cells import Cell, ceilings, chord, cover, peak_claim
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Array, Point

WORTH_SPLITTING = 1.6  # a cell is split in two once every bound is within this many tolerances


class Concave:
    """What `evidence` proves about one pick, wrongly with probability at most `share` of δ."""

    def __init__(
        self,
        problem: Problem,
        tally: Tally,
        outline: Outline,
        evidence: CurveEvidence,
        share: float,
        pick: Point,
    ) -> None:
        self.problem, self.tally, self.outline = problem, tally, outline
        self.evidence, self.share = evidence, share
        self.sites, self.origin = evidence.sites, outline.origin
        self.mean = evidence.mean - self.origin
        self.bar = -math.log(
            problem.delta * share * (1 - LEVEL_SHARE * (problem.paired and needs_level(problem)))
        )
        self.pick = self._within_the_sites(pick)
        self.place = float(problem.space.places(self.pick))
        floor = chord(self.sites, float(np.clip(self.place, self.sites.place[0], self.sites.place[-1])))
        assert floor is not None
        self.floor: Array = floor  # weights on the sites that sum to at most the pick's mean

    def _within_the_sites(self, pick: Point) -> Point:
        """Beyond the outermost sites, concavity puts no floor under a mean."""
        space, place = self.problem.space, self.sites.place
        where = float(space.places(pick))
        if place[0] <= where <= place[-1]:
            return pick
        outermost: Point = self.sites.points[0 if where < place[0] else -1].item()
        where = float(space.places(outermost))  # for a bin on a list, this may still lie just outside
        return outermost if space.size is None else outermost + int(where < place[0]) - int(where > place[-1])

    def claim(self, cell: Cell) -> Claim:
        problem = self.problem
        peak = None if problem.peak is None or problem.paired else problem.peak - self.origin
        return peak_claim(self.sites, cell, self.floor, problem.lipschitz, peak)

    def mean_claims(self, where: float) -> list[Claim]:
        """That the mean at a place is at most −s, and that it is at least s."""
        row = chord(self.sites, where)
        below = no_claim(len(self.mean)) if row is None else Claim(-row[None], np.zeros(1))
        return [below, ceilings(self.sites, Cell(where, where), self.problem.lipschitz)]

    @cached_property
    def cells(self) -> list[Cell]:
        # Under shared seeds the outline's errors understate how far away a peak could still be.
        focus = Cell(0, self.problem.space.span) if self.problem.paired else self.outline.focus
        return cover(self.problem.space, self.sites, focus)

    @cached_property
    def _flanks(self) -> list[Cell]:
        """A likely place for a rival's peak on each side."""
        size = self.sites.streams.size
        places = self.sites.place[
            np.searchsorted(np.cumsum(size), np.array([0.2, 0.8]) * size.sum())
        ].tolist()
        return list(map(Cell, places, places))

    @cached_property
    def member(self) -> tuple[int, int]:
        """The member of the mixture to search with: the best against the rivals that a first guess finds."""
        if self.evidence.penalty.size == 1:
            return 0, 0
        size = self.sites.streams.size
        bet = np.cos(2 * np.pi * (np.cumsum(size) - size / 2) / size.sum())
        guess = self.evidence.strongest((size * (bet - bet @ size / size.sum()))[None], self.bar)
        lead = max(self.outline.tolerance, self.outline.error)
        weights = self._solver_for(guess).solve([self.claim(cell) for cell in self._flanks], lead).weights
        return self.evidence.strongest(weights, self.bar) if weights.any() else guess

    @cached_property
    def solver(self) -> Solver:
        return self._solver_for(self.member)

    def _solver_for(self, member: tuple[int, int]) -> Solver:
        return Solver(
            self.mean, concavity(self.sites.place, self.problem.lipschitz), self.evidence.metric(member)
        )

    def bound(self, rivals: Rivals) -> Array:
        return rivals.bound(self.evidence.radius(rivals.weights, self.bar))

    def highest(self, claims: Sequence[Claim], rounds: int = 3) -> Array:
        return self.solver.highest(claims, lambda weights: self.evidence.radius(weights, self.bar), rounds)

    def extremes(self, claims: Sequence[Claim], rounds: int = 3) -> Array:
        """As `highest`, but where no curve turns out to be left, nothing is claimed."""
        found = self.highest(claims, rounds)
        return np.where(found > -math.inf, found, math.inf)

    @cached_property
    def yardstick(self) -> Yardstick:
        problem = self.problem
        if not needs_level(problem) or problem.paired:
            error = problem.delta * LEVEL_SHARE * share_of_each(problem, len(self.tally.points()))
            return Yardstick.from_stream(problem, self.tally.moments([self.pick]), error)
        below, above = self.extremes(self.mean_claims(self.place))
        mean = self.origin + self.outline.fit.max()
        return Yardstick.from_bounds(
            problem, mean, self.origin - below, self.origin + above, self.tally.trials / 10
        )

    def _test(self, cells: Sequence[Cell]) -> tuple[Array, Array]:
        """For each cell, a bound on a peak's lead over the pick, and the rival's misfit at the tolerance."""
        level = self.yardstick.allowed if self.yardstick.usable else self.yardstick.likely
        claims = [self.claim(cell) for cell in cells]
        rivals, caps = self.solver.solve(claims, level), np.array([claim.cap for claim in claims])
        harmless = caps <= level  # with no tolerance, a peak at the pick meets its claim, yet is no rival
        return np.where(harmless, caps, self.bound(rivals)), np.where(harmless, np.inf, rivals.misfit)

    @cached_property
    def tests(self) -> tuple[Array, Array]:
        bounds, misfits = self._test(self.cells)
        allowed = self.yardstick.allowed
        close = [i for i, cell in enumerate(self.cells) if bounds[i] > allowed and cell.start < cell.stop]
        if close and bounds.max() < WORTH_SPLITTING * allowed:
            finer, their_misfits = self._test([half for i in close for half in self.cells[i].halves()])
            bounds[close] = np.minimum(bounds[close], finer.reshape(-1, 2).max(axis=1))
            misfits[close] = their_misfits.reshape(-1, 2).min(axis=1)
        return bounds, misfits

    @cached_property
    def lacking(self) -> float:
        """Roughly, the log evidence still to be found. Far from the end, two likely rivals tell enough."""
        needed = self.bar + self.evidence.penalty[self.member]
        bounds, misfits = self._test(self._flanks)
        if needed - misfits.min() < 1.5 or bounds.max() <= self.yardstick.allowed:
            bounds, misfits = self.tests
        return 0.0 if bounds.max() <= self.yardstick.allowed else max(float(needed - misfits.min()), 0.01)

    @cached_property
    def empty(self) -> bool:
        """Whether the evidence rejects every concave curve. Then it would 'prove' anything."""
        return bool(self.bound(self.solver.project())[0] < 0)

    @property
    def certified(self) -> bool:
        return self.yardstick.usable and not self.lacking and not self.empty

    def for_pick(self, pick: Point) -> "Concave":
        return Concave(self.problem, self.tally, self.outline, self.evidence, self.share, pick)

    def with_share(self, share: float) -> "Concave":
        return Concave(self.problem, self.tally, self.outline, self.evidence, share, self.pick)

    def with_better_pick(self) -> "Concave":
        """If the certificate is close and all its obstacles are on one side, try the next site that way."""
        if not 0 < self.lacking < 1.5 or self.sites.binned:
            return self
        open_ = np.array(self.cells)[self.tests[0] > self.yardstick.allowed]
        points, place = self.sites.points, self.sites.place
        before, after = points[place < self.place], points[place > self.place]
        onward = after[:1] if open_.min() >= self.place else before[-1:]
        if not onward.size or open_.min() < self.place < open_.max():
            return self
        other = self.for_pick(onward.item())
        return other.with_better_pick() if other.lacking < self.lacking else self
