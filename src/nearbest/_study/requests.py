"""Turn a method's orders into requests: fitted to the budget, shuffled and seeded."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from nearbest._methods.protocol import Order
from nearbest._problem.spaces import Point

_SEEDS = 2**31


@dataclass(frozen=True, slots=True)
class Request:
    """Run `setting` `count` more times and tell the outcomes.

    `label` names the setting; it differs from `setting` only where the space is a mapping. In a paired
    study `seeds` holds the seed for each trial, and otherwise it is `None`.
    """

    id: int
    setting: Any
    label: Any
    count: int
    seeds: tuple[int, ...] | None


def block_seeds(seed: int, first: int, count: int) -> tuple[int, ...]:
    """The seeds of `count` blocks. Each step permutes the 31-bit integers, so no two blocks share one."""
    offset = (seed * 0x9E3779B97F4A7C15 >> 32) + seed
    seeds = []
    for block in range(first, first + count):
        mixed = (block * 0x2C1B3C6D + offset) % _SEEDS
        mixed = (mixed ^ mixed >> 15) * 0x297A2D39 % _SEEDS
        seeds.append(mixed ^ mixed >> 15)
    return tuple(seeds)


def affordable(orders: list[Order], room: int | None) -> list[Order]:
    """Shrink orders in proportion, to `room` trials at most. Blocks stay whole."""
    wanted = sum(len(order.points) * order.trials for order in orders)
    if room is None or wanted <= room:
        return orders
    counts = [order.trials * room // wanted for order in orders]
    room -= sum(len(order.points) * count for order, count in zip(orders, counts, strict=True))
    for index, order in enumerate(orders):
        if len(order.points) <= room:
            counts[index] += 1
            room -= len(order.points)
    return [Order(order.points, count) for order, count in zip(orders, counts, strict=True) if count]


def lay_out_blocks(
    orders: list[Order], first: int, batched: bool, random: np.random.Generator
) -> Iterator[tuple[Point, int, int]]:
    """Yield (point, count, block). Each block has its own random order, unless a call takes many seeds."""
    for points, blocks in orders:
        step = blocks if batched else 1
        for block in range(first, first + blocks, step):
            for index in random.permutation(len(points)).tolist():
                yield points[index], step, block
        first += blocks
