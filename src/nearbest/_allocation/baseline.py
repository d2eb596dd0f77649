"""Where to spend the next round against a baseline: on it, and on the candidates that are still open."""

import math
from collections.abc import Mapping

import numpy as np

from nearbest._allocation.pairwise import GROWTH, needs
from nearbest._allocation.protocol import Allocator, Order
from nearbest._certificates.baseline import Baseline, Candidate
from nearbest._certificates.protocol import Claims
from nearbest._problem.spaces import Array, Point
from nearbest._result.assessment import Assessment

STRIDE = 0.4  # the share of the forecast need that one round takes; by simulation
MOST_GROWTH = 0.3  # of a candidate's trials in a round, once it has its least count
LOPSIDED = 9.0  # the largest ratio of two variances that is believed


def _need(claims: Claims) -> tuple[float, float]:
    return max(float(needs(claims)[0]), float(not claims.test.cleared[0])), float(claims.test.size[0])


def further(candidate: Candidate) -> tuple[float, float]:
    """By the cheapest verdict: the further trials that count for the pair, and those that it has."""
    routes = [[_need(one) for one in way] for way in candidate.routes()]

    def growth(need: tuple[float, float]) -> float:
        return need[0] / max(need[1], 1)

    return min((max(route, key=growth) for route in routes), key=growth)


class BaselineAllocator(Allocator[Baseline]):
    def propose(self, pending: Mapping[Point, int]) -> list[Order]:
        certificate, contrasts = self.certificate, self.certificate.contrasts
        if certificate.base is None or not certificate.candidates:
            return []
        indices, size, wanted = self._wanted()
        points = [contrasts.points[index] for index in (certificate.base, *indices)]
        step = np.ceil(np.clip(STRIDE * wanted, GROWTH * size, MOST_GROWTH * size))
        step = np.maximum(step, np.minimum(contrasts.fewest[indices] - size, size))
        if certificate.problem.paired:
            return [Order(tuple(points), int(step.min()))]
        own = contrasts.streams.size[certificate.base]
        lead = max(self._balance(indices, size + step), contrasts.fewest[certificate.base]) - own
        steps = [min(round(lead), own), *step]
        counts = [int(count) - pending.get(point, 0) for point, count in zip(points, steps, strict=True)]
        orders = [Order((point,), count) for point, count in zip(points, counts, strict=True) if count > 0]
        return orders or [Order((point,), 1) for point in points]

    def remaining(self, found: Assessment) -> float | None:
        certificate = self.certificate
        if certificate.certified:
            return 0
        if certificate.base is None or not certificate.open:
            return None
        indices, size, wanted = self._wanted()
        own = certificate.contrasts.streams.size[certificate.base]
        lead = wanted.max() if certificate.problem.paired else self._balance(indices, size + wanted) - own
        return float(wanted.sum() + max(lead, 0) + len(certificate.untried) * np.median(size + wanted))

    def _wanted(self) -> tuple[Array, Array, Array]:
        """The open candidates, their trials, and those still wanted. All are open while drift is in doubt."""
        candidates = self.certificate.open or self.certificate.candidates
        indices = np.array([candidate.index for candidate in candidates])
        more, so_far = np.array([further(candidate) for candidate in candidates]).T
        size = self.certificate.contrasts.streams.size[indices]
        return indices, size, size * more / np.maximum(so_far, 1)

    def _balance(self, indices: Array, size: Array) -> float:
        """The baseline's trials that suit those of the candidates: its n²/σ² is the sum of theirs."""
        contrasts = self.certificate.contrasts
        if contrasts.problem.items:
            return float(size.max())
        own, theirs = contrasts.variance[self.certificate.base], contrasts.variance[indices]
        ratio = np.clip((own + 1e-300) / (theirs + 1e-300), 1 / LOPSIDED, LOPSIDED)
        return math.sqrt(ratio @ size**2)
