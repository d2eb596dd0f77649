"""The certificate for a concave curve: no curve that the evidence allows has a peak too far above the pick.

There is one confidence set for the whole curve, so nothing is paid for the number of settings, the choice
of the pick or the number of cells. See docs/guarantee.md.
"""

import math
from functools import cached_property

import numpy as np

from nearbest._noise.curve_blocks import blocked_curve
from nearbest._noise.curve_models import independent_curve
from nearbest._noise.curves import CurveEvidence
from nearbest._noise.levels import LEVEL_SHARE, Yardstick, needs_level, share_of_each
from nearbest._noise.sites import gather
from nearbest._noise.tally import Tally
from nearbest._problem.assumptions import Curved
from nearbest._problem.problem import Problem
from nearbest._problem.spaces import Array, Point
from nearbest._shapes.cells import Cell, ceilings, chord, cover
from nearbest._shapes.rivals import Claim, Solver, Verdicts, concavity
from nearbest._shapes.unordered import CHECK_LEVEL

SOFTNESS = 0.3
BLUR = 2.0
WORTH_SPLITTING = 1.6  # a cell is split if its bound is within this many tolerances


class Concave:
    """What `evidence` proves about one pick. Means are measured from `origin`, to keep their precision."""

    def __init__(self, problem: Problem, tally: Tally, evidence: CurveEvidence, scale: float) -> None:
        self.problem, self.tally, self.evidence, self.sites, self.scale = (
            problem,
            tally,
            evidence,
            evidence.sites,
            scale,
        )
        self.origin = float(evidence.mean[np.argmax(self.sites.streams.size)])
        self.mean = evidence.mean - self.origin
        self.lipschitz = problem.shape.lipschitz if isinstance(problem.shape, Curved) else None
        self.bar = -math.log(problem.delta * (1 - LEVEL_SHARE * (problem.paired and needs_level(problem))))
        self._shape = concavity(self.sites.place, self.lipschitz)
        self._plain = Solver(evidence, self.mean, self._shape, evidence.covariance, self.bar)
        self._projection = self._plain.project()
        self.fit: Array = self.mean + self._projection.rival[0]
        self.leader = self._choose()
        self.cells = cover(problem.space, self.sites)

    @classmethod
    def of(cls, problem: Problem, tally: Tally, cautious: bool = True) -> "Concave | None":
        """`None` while there is no evidence. Without `cautious`, estimated noise is taken as it seems."""
        if not tally.trials:
            return None
        sites = gather(problem, tally)
        level = abs(float(sites.streams.mean[np.argmax(sites.streams.size)]))
        scale = problem.tuning.size * (level if problem.tuning.relative else 1)
        if problem.paired:
            evidence = blocked_curve(problem, tally, sites, scale, cautious)
        else:
            evidence = independent_curve(problem, sites, scale, cautious)
        return evidence and cls(problem, tally, evidence, scale)

    def _choose(self) -> int:
        """The site nearest the middle of the hilltop, where a certificate is cheapest. A heuristic."""
        place, size = self.sites.place, self.sites.streams.size
        if len(place) < 3:
            return int(np.argmax(self.fit))
        top = int(np.argmax(self.fit))
        near = np.abs(np.arange(len(place)) - top) <= 4
        variance = np.diag(self.evidence.covariance)
        error = math.sqrt(np.median((variance * size)[near]) / size[self.fit >= np.median(self.fit)].sum())
        softness = SOFTNESS * self.scale + BLUR * error + 1e-290
        fine = np.linspace(place[:-1], place[1:], 9)[:-1].T.ravel()
        drop = (np.interp(fine, place, self.fit) - self.fit[top]) / softness
        weights = np.exp(drop) * np.repeat(np.diff(place), 8) + 1e-300 * (drop == drop.max())
        middle = weights @ fine / weights.sum()
        good = self.fit >= self.fit[top] - KEEP * softness
        return int(np.argmin(np.where(good, np.abs(place - middle), np.inf)))

    @cached_property
    def pick(self) -> Point:
        """The leader's setting. For a bin, a setting near its centre and inside the outermost centres."""
        point = self.sites.points[self.leader].item()
        where = float(self.problem.space.places(point))
        if self.problem.space.size is not None:
            point += int(where < self.sites.place[0]) - int(where > self.sites.place[-1])
        return point  # type: ignore[no-any-return]

    @cached_property
    def floor(self) -> Array:
        """Weights on the sites that sum to at most the pick's mean."""
        place = self.sites.place
        row = chord(self.sites, float(np.clip(self.problem.space.places(self.pick), place[0], place[-1])))
        assert row is not None
        return row

    def claim(self, cell: Cell) -> Claim:
        """That the peak lies in `cell`, s above the pick."""
        rows, offsets = ceilings(self.sites, cell, self.lipschitz)
        if self.problem.peak is None or self.problem.paired:
            return Claim(rows - self.floor, offsets)
        return Claim(
            np.vstack([rows - self.floor, -self.floor]), np.append(offsets, self.problem.peak - self.origin)
        )

    @cached_property
    def solver(self) -> Solver:
        """A solver with the member of the mixture that suits a first look at one rival on each flank."""
        evidence, size = self.evidence, self.sites.streams.size
        flanks = np.searchsorted(np.cumsum(size), np.array([0.15, 0.85]) * size.sum())
        guess = size * np.cos(2 * np.pi * (np.cumsum(size) - size / 2) / size.sum())
        member = evidence.strongest((guess - size * guess.sum() / size.sum())[None], self.bar)
        solver = Solver(evidence, self.mean, self._shape, evidence.metric(member), self.bar)
        if not PILOT:
            return solver
        claims = [self.claim(Cell(where, where)) for where in self.sites.place[flanks].tolist()]
        weights = solver.solve(claims, self.scale).weights
        better = evidence.strongest(weights, self.bar) if weights.any() else member
        return (
            solver
            if better == member
            else Solver(evidence, self.mean, self._shape, evidence.metric(better), self.bar)
        )

    def mean_claims(self, where: float) -> list[Claim]:
        """That the mean at a place is at most −s, and that it is at least s."""
        row = chord(self.sites, where)
        below = (
            Claim(np.zeros((0, len(self.mean))), np.zeros(0))
            if row is None
            else Claim(-row[None], np.zeros(1))
        )
        return [below, ceilings(self.sites, Cell(where, where), self.lipschitz)]

    @cached_property
    def yardstick(self) -> Yardstick:
        problem, streams = self.problem, self.sites.streams
        if not needs_level(problem) or problem.paired:
            error = problem.delta * LEVEL_SHARE * share_of_each(problem, len(self.tally.points()))
            return Yardstick.from_stream(problem, streams.take([self.leader]), error)
        below, above = self.solver.highest(self.mean_claims(float(problem.space.places(self.pick))), rounds=3)
        mean = self.origin + self.fit[self.leader]
        return Yardstick.from_bounds(
            problem, mean, self.origin - below, self.origin + above, self.tally.trials / 10
        )

    @cached_property
    def verdicts(self) -> Verdicts:
        """Each cell's test at the tolerance."""
        allowed = self.yardstick.allowed
        level = allowed if self.yardstick.usable else self.yardstick.likely
        found = self.solver.solve([self.claim(cell) for cell in self.cells], level)
        close = [
            i for i, cell in enumerate(self.cells) if found.bound[i] > allowed and cell.start < cell.stop
        ]
        if close and found.bound.max() < WORTH_SPLITTING * allowed:
            parts = self.solver.solve(
                [self.claim(half) for i in close for half in self.cells[i].halves()], level
            )
            worse = 2 * np.arange(len(close)) + parts.bound.reshape(-1, 2).argmax(axis=1)
            for column, finer in zip(found, parts, strict=True):
                column[close] = finer[worse]
        return found

    @cached_property
    def empty(self) -> bool:
        """Whether the evidence rejects every concave curve. Then it would 'prove' anything."""
        return bool(self._projection.bound[0] < 0 or self.solver.project().bound[0] < 0)

    @cached_property
    def cleared(self) -> bool:
        return self.yardstick.usable and bool((self.verdicts.bound <= self.yardstick.allowed).all())

    @property
    def certified(self) -> bool:
        return self.cleared and not self.empty

    @cached_property
    def refutation(self) -> str | None:
        """Why the data contradict what was declared, if they do."""
        bar = -math.log(min(self.problem.delta, CHECK_LEVEL))
        if self._projection.misfit[0] > bar:
            for metric in (self.evidence.covariance, self.solver.metric):
                if Solver(self.evidence, self.mean, self._shape, metric, bar).project().bound[0] < 0:
                    steep = "" if self.lipschitz is None else f" with slopes of at most {self.lipschitz:g}"
                    return (
                        f"No {type(self.problem.shape).__name__.lower()} curve{steep} fits these outcomes. "
                        "Declare a weaker shape ('unimodal', or none, on a list of settings), or narrow the space."
                    )
        return None


KEEP = 1.0
PILOT = True
