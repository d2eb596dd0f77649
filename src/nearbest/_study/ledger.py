"""Which trials were asked for and answered. Outcomes reach the tally in the order asked.

Parallel results arrive fastest first, so counting them as they come would flatter a setting whose slow
trials are still running. Only the unbroken run of answers from the first request on is counted.
"""

from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile

import numpy as np

from nearbest._methods.protocol import Method
from nearbest._noise.tally import Tally
from nearbest._problem.errors import UsageError
from nearbest._problem.outcomes import Outcomes, Summary, count_of
from nearbest._problem.spaces import Point


@dataclass(slots=True)
class Entry:
    """A request. In a paired study it covers `count` blocks from number `block` on."""

    id: int
    point: Point
    count: int
    block: int | None = None
    told: int = 0
    dropped: bool = False  # its setting was excluded before it was answered in full
    waiting: list[Outcomes] = field(default_factory=list)  # told, but not yet counted

    @property
    def open(self) -> bool:
        return self.told < self.count and not self.dropped


class Ledger:
    def __init__(self, sign: int, tally: Tally, method: Method) -> None:
        self.requests = 0  # ids run from 1 to this
        self.blocks = 0
        self.trials = 0
        self.failures = 0
        self._sign, self._tally, self._method = sign, tally, method
        self._queue: deque[Entry] = deque()
        self._open: dict[int, Entry] = {}

    def enter(self, point: Point, count: int, block: int | None) -> Entry:
        """Record a request. All the requests of a block must be entered before any is answered."""
        self.requests += 1
        entry = Entry(self.requests, point, count, block)
        if block is not None:
            self.blocks = max(self.blocks, block + count)
        self._queue.append(entry)
        self._open[entry.id] = entry
        return entry

    def unanswered(self) -> list[Entry]:
        return list(self._open.values())

    def is_open(self, request_id: int) -> bool:
        return request_id in self._open

    def owed(self) -> int:
        """Trials asked for and not yet told."""
        return sum(entry.count - entry.told for entry in self._open.values())

    def uncounted(self) -> Counter[Point]:
        """Trials asked for that the tally has not seen, by point."""
        pending: Counter[Point] = Counter()
        for entry in self._queue:
            pending[entry.point] += entry.open * (entry.count - entry.told) + sum(
                map(count_of, entry.waiting)
            )
        return pending

    def find(self, request_id: int, count: int) -> Entry:
        """The request, provided that it still has room for `count` outcomes."""
        entry = self._open.get(request_id)
        if entry is None:
            state = "is already closed" if 1 <= request_id <= self.requests else "was never made"
            raise UsageError(f"Request {request_id} {state}. Ask again to see the open requests.")
        if count > entry.count - entry.told:
            raise UsageError(
                f"Request {request_id} needs {entry.count - entry.told:,} more outcomes, not {count:,}. "
                "Tell only those."
            )
        return entry

    def tell(self, request_id: int, outcomes: Outcomes) -> None:
        count = count_of(outcomes)
        entry = self.find(request_id, count)
        entry.waiting.append(outcomes)
        entry.told += count
        self.trials += count
        if not entry.open:
            del self._open[request_id]
        self._advance()

    def add(self, point: Point, outcomes: Outcomes) -> None:
        """Outcomes that nobody asked for count at once."""
        self.trials += count_of(outcomes)
        self._count(point, outcomes)

    def exclude(self, point: Point) -> None:
        self._tally.excluded.add(point)
        for entry in self.unanswered():
            if entry.point == point:
                entry.dropped = True
                del self._open[entry.id]
        self._advance()

    def _advance(self) -> None:
        while self._queue:
            head = self._queue[0]
            if head.block is None:
                for outcomes in head.waiting:
                    self._count(head.point, outcomes)
                head.waiting.clear()
                if head.open:
                    return
                self._queue.popleft()
            elif any(entry.open for entry in self._first_group()):
                return
            else:
                self._count_blocks([self._queue.popleft() for _ in list(self._first_group())])

    def _first_group(self) -> Iterator[Entry]:
        block = self._queue[0].block
        return takewhile(lambda entry: entry.block == block, self._queue)

    def _count(self, point: Point, outcomes: Outcomes) -> None:
        if isinstance(outcomes, Summary):
            self._tally.add_summary(point, outcomes.count, self._sign * outcomes.mean, outcomes.variance)
            self._method.observe(point, outcomes.count, self._sign * outcomes.mean)
        elif outcomes:
            values = outcomes if self._sign > 0 else [-value for value in outcomes]
            self._tally.add(point, values)
            self._method.observe(point, len(values), sum(values) / len(values))

    def _count_blocks(self, group: list[Entry]) -> None:
        whole = [entry for entry in group if not entry.dropped]
        columns = [[x for part in entry.waiting if isinstance(part, list) for x in part] for entry in whole]
        if whole:
            self._tally.add_blocks([entry.point for entry in whole], self._sign * np.array(columns).T)
