"""A set of integers, kept as runs."""

from bisect import bisect_right


class Gaps:
    """The places, in the order asked, of the trials that are still unanswered. Usually there is one run."""

    def __init__(self) -> None:
        self.size = 0
        self._ends: list[int] = []  # where each run starts and stops, in turn

    def extend(self, start: int, stop: int) -> None:
        """Add a run that lies beyond all the others."""
        self.size += stop - start
        if self._ends and self._ends[-1] == start:
            self._ends[-1] = stop
        else:
            self._ends += (start, stop)

    def first(self, start: int = 0) -> tuple[int, int] | None:
        """The first run from `start` on."""
        ends = self._ends
        index = bisect_right(ends, start)
        if index == len(ends):
            return None
        return (start, ends[index]) if index % 2 else (ends[index], ends[index + 1])

    def between(self, start: int, stop: int) -> list[tuple[int, int]]:
        runs = []
        while (run := self.first(start)) and run[0] < stop:
            runs.append((run[0], min(run[1], stop)))
            start = run[1]
        return runs

    def take(self, start: int, stop: int) -> bool:
        """Remove a stretch, if all of it is there."""
        ends = self._ends
        index = bisect_right(ends, start)
        if index % 2 == 0 or stop > ends[index]:
            return False
        low, high = ends[index - 1], ends[index]
        if low == start and stop < high:
            ends[index - 1] = stop
        else:
            ends[index - 1 : index + 1] = [low, start] * (low < start) + [stop, high] * (stop < high)
        self.size -= stop - start
        return True
