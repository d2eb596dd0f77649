"""Random numbers that depend on a seed and an index alone, so that any release reproduces them."""

import hashlib
from collections.abc import Iterator

_SPARE_BYTES = 16  # beyond the size of the range, so the remainder is even to within 2**-128


def hashed(seed: int, index: int, size: int) -> int:
    """An even draw from `range(size)`."""
    digest = hashlib.shake_256(f"draw {seed} {index}".encode())
    return int.from_bytes(digest.digest(size.bit_length() // 8 + 1 + _SPARE_BYTES), "big") % size


class Shuffle:
    """`range(size)` in random order: a Fisher-Yates shuffle that is carried only as far as it is read."""

    def __init__(self, seed: int, size: int) -> None:
        self._seed, self._size = seed, size
        self._dealt: list[int] = []
        self._moved: dict[int, int] = {}

    def __iter__(self) -> Iterator[int]:
        return map(self.__getitem__, range(self._size))

    def __getitem__(self, index: int) -> int:
        while (front := len(self._dealt)) <= index:
            chosen = front + hashed(self._seed, front, self._size - front)
            self._dealt.append(self._moved.get(chosen, chosen))
            self._moved[chosen] = self._moved.pop(front, front)
        return self._dealt[index]
