"""Differences between settings within the blocks that they share."""

import numpy as np

from nearbest._noise.tally import DIFFERING, Moments, Tally
from nearbest._problem.spaces import Array, Point

ROUNDING = 1e-13  # differences this close, relative to the outcomes, are the same value


def indexed_blocks(tally: Tally, points: list[Point]) -> list[tuple[Array, Array]]:
    """Each group of blocks as (indices into `points`, their outcomes), the longest first."""
    index = {point: i for i, point in enumerate(points)}
    groups = []
    for members, outcomes in tally.blocks():
        indices = np.array([index.get(point, -1) for point in members])
        kept = indices >= 0
        groups.append((indices[kept], outcomes if kept.all() else outcomes[:, kept]))
    return sorted(groups, key=lambda group: -len(group[1]))


def differences(groups: list[tuple[Array, Array]], first: int, settings: int) -> Moments:
    """The moments of `first`'s outcome minus each setting's, over the blocks that hold both."""
    size, total, squares, differing = np.zeros((4, settings))
    usual = np.zeros(settings)  # the median of a sample: the commonest value, if the values are tied
    for indices, outcomes in groups:
        own = outcomes[:, indices == first]
        if own.size:
            values = own - outcomes
            new = size[indices] == 0
            if new.any():
                usual[indices[new]] = np.median(values[:: 1 + len(values) // 2000, new], axis=0)
            values -= usual[indices]
            size[indices] += len(values)
            total[indices] += values.sum(axis=0)
            squares[indices] += np.einsum("ij,ij->j", values, values)
            differing[indices] += (np.abs(values) > ROUNDING * np.abs(own).max()).sum(axis=0)
    offset = total / np.maximum(size, 1)
    scatter = np.where(differing > 0, np.maximum(squares - total * offset, 0), 0)
    return Moments(size, usual + offset, scatter, differing < DIFFERING)
