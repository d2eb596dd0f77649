"""The bytes of a file or of a stream."""

import io
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from nearbest._problem.errors import DataError

LARGE = 4_000_000  # bytes from which a source is streamed, if it proves tidy


@dataclass(frozen=True)
class Source:
    """A regular file stays on disk. Anything else can be read only once, so it is held in memory."""

    name: str
    data: Path | bytes
    large: bool

    @classmethod
    def of(cls, given: str | os.PathLike[str] | IO[Any]) -> "Source":
        """`"-"` is standard input."""
        if not isinstance(given, str | os.PathLike):
            content = given.read()
            return cls._held("The stream", content.encode() if isinstance(content, str) else content)
        if str(given) == "-":
            return cls._held("Standard input", sys.stdin.buffer.read())
        path = Path(given).expanduser()
        try:
            with path.open("rb") as file:
                if not path.is_file():
                    return cls._held(str(given), file.read())
            return cls(str(given), path, path.stat().st_size >= LARGE)
        except OSError as error:
            raise DataError(f"Cannot read {given}: {error.strerror}. Check the path.") from None

    @classmethod
    def _held(cls, name: str, content: bytes) -> "Source":
        return cls(name, content, len(content) >= LARGE)

    def open(self) -> IO[bytes]:
        return self.data.open("rb") if isinstance(self.data, Path) else io.BytesIO(self.data)

    def read(self, size: int = -1) -> bytes:
        with self.open() as file:
            return file.read(size)

    def lines(self) -> Iterator[str]:
        try:
            with io.TextIOWrapper(self.open(), encoding="utf-8-sig", newline="") as text:
                yield from text
        except UnicodeDecodeError:
            raise DataError(
                f"{self.name} is not UTF-8 text, Parquet or a workbook. Save it as 'CSV UTF-8' or xlsx."
            ) from None

    def count(self, *marks: bytes) -> list[int]:
        """How often each of some single bytes occurs."""
        counts = np.zeros(len(marks), dtype=int)
        with self.open() as file:
            while chunk := file.read(1 << 18):
                counts += [np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord(mark)) for mark in marks]
        return [int(count) for count in counts]
