"""The latest lines that each worker wrote, in a fixed space that the other workers can read."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import BinaryIO

# After the lines come two counts of bytes: those begun and those done. With them a reader needs no lock.
_BEGUN, _DONE = 0, 1
_COUNTS = 16


class Ring:
    def __init__(self, name: str, size: int, folder: Path | None) -> None:
        """Without a `folder` there is one worker, and the lines stay in its memory."""
        self._name, self._size, self._folder = name, size, folder
        self._file = _claim(folder, name, size + _COUNTS) if folder else None
        self._space = mmap(self._file.fileno() if self._file else -1, size + _COUNTS)
        self._counts = memoryview(self._space)[size:].cast("Q")

    def add(self, line: bytes) -> None:
        """Write a line, which ends in its line break, over the oldest. One longer than the ring is left out."""
        counts, size, length = self._counts, self._size, len(line)
        if length > size:
            return
        done = counts[_DONE]
        start = done % size
        counts[_BEGUN] = done = done + length
        if start + length <= size:
            self._space[start : start + length] = line
        else:
            self._space[start:size] = line[: size - start]
            self._space[: done % size] = line[size - start :]
        counts[_DONE] = done

    def own(self, most: int) -> bytes:
        """This worker's whole lines among its last `most` bytes, the oldest first."""
        return _read(self._space, most)

    def everyones(self, most: int) -> Iterator[bytes]:
        """The same for each worker."""
        if self._folder is None:
            yield self.own(most)
            return
        for path in self._folder.glob(f"{self._name}-*.ring"):
            if path.stat().st_size == len(self._space):  # or else it is still being made
                with path.open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as space:
                    yield _read(space, most)


def newest(lines: bytes, holding: bytes = b"") -> Iterator[bytes]:
    """The lines that hold some bytes, the last first."""
    end = len(lines)
    while end and (found := lines.rfind(holding, 0, end - 1)) >= 0:
        end = lines.rfind(b"\n", 0, found) + 1
        yield lines[end : lines.index(b"\n", found)]


def _read(space: mmap, most: int) -> bytes:
    size = len(space) - _COUNTS
    with memoryview(space)[size:].cast("Q") as counts:
        done = counts[_DONE]
        first = max(0, done - min(most + 1, size))
        start, end = first % size, first % size + done - first
        lines = space[start : min(end, size)] + space[: max(0, end - size)]
        overwritten = max(0, counts[_BEGUN] - size - first)
    return lines[overwritten:].partition(b"\n")[2] if first or overwritten else lines


def _claim(folder: Path, name: str, length: int) -> BinaryIO:
    """A file that no living worker writes. One that replaces a dead worker carries on in that one's file."""
    number = os.getpid() if sys.platform == "win32" else 0
    while True:
        file = (folder / f"{name}-{number}.ring").open("a+b")
        with suppress(BlockingIOError):
            if sys.platform != "win32":
                import fcntl

                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # Real zeros and not a hole: filling a hole through a map kills the process when the disk is full.
            file.write(bytes(length - file.seek(0, os.SEEK_END)))
            file.flush()
            return file
        file.close()
        number += 1
