"""Appends whole lines to a file or a pipe, and rotates a file that has a cap."""

import fcntl
import logging
import os
import select
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

log = logging.getLogger(__name__)


class LineFile:
    """With a `cap`, the file and NAME.1 hold at most that many bytes between them.

    `mend` is given the locked file's descriptor, to deal with an unfinished last line.
    """

    def __init__(self, path: Path, cap: int | None, mend: Callable[[int], None]) -> None:
        self._path, self._cap, self._mend = path, cap, mend
        self._rotated = Path(f"{path}.1")
        self._warned = False

    def append(self, data: bytes, done: int) -> Iterator[int]:
        """Write `data` from the offset `done`. After an OSError, go on from the last offset that was yielded."""
        while True:
            descriptor = os.open(self._path, os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_NONBLOCK, 0o666)
            try:
                if stat.S_ISREG(os.fstat(descriptor).st_mode):
                    yield (done := self._fill(descriptor, data, done))
                else:
                    self._warn_of_no_cap()
                    while done < len(data):
                        # A pipe takes this much whole or not at all, so no other writer gets into a line.
                        end = _end_of_lines(data, done, select.PIPE_BUF)
                        yield (done := done + os.write(descriptor, data[done:end]))
            finally:
                os.close(descriptor)
            if done == len(data):
                return

    def _fill(self, descriptor: int, data: bytes, done: int) -> int:
        """Write the lines that fit, or rotate a file that is full. Returns the new offset."""
        with suppress(OSError):  # Keeps two writers apart, on a file system that has locks.
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        self._mend(descriptor)
        opened, end = os.fstat(descriptor), len(data)
        if self._path.is_symlink():  # As /dev/stdout is, even when it leads to a file.
            self._warn_of_no_cap()
        elif self._cap and done < end:
            if not _is_at(opened, self._path):
                return done  # Another writer rotated it while this one waited for the lock.
            room = self._share(self._cap) - opened.st_size
            end = _end_of_lines(data, done, room)
            if opened.st_size and end - done > room:
                self._rotate()
                return done
        _write_all(descriptor, memoryview(data)[done:end], opened.st_size)
        return end

    def _share(self, cap: int) -> int:
        """How large the current file may grow. A rotated one that is over half the cap dates from before the cap."""
        with suppress(FileNotFoundError):
            # One that is over the whole cap gets a full turn, so that setting a cap doesn't destroy it at once.
            if (spare := cap - self._rotated.lstat().st_size) > 0:
                return min(spare, cap // 2)
        return cap // 2

    def _rotate(self) -> None:
        with suppress(FileNotFoundError):
            if not stat.S_ISREG(self._rotated.lstat().st_mode):
                raise OSError(f"{self._rotated} is not a plain file, so the log can't be rotated to it")
        self._path.replace(self._rotated)

    def _warn_of_no_cap(self) -> None:
        if self._cap and not self._warned:
            self._warned = True
            log.warning("%s is a link, a pipe or a device, so it is not rotated and its size has no cap", self._path)


def _is_at(opened: os.stat_result, path: Path) -> bool:
    try:
        return os.path.samestat(opened, path.stat())
    except FileNotFoundError:
        return False


def _end_of_lines(data: bytes, start: int, room: int) -> int:
    """Where the lines that fit in `room` end. The first is taken even if it doesn't fit."""
    return max(data.rfind(b"\n", start, start + max(room, 0)), data.index(b"\n", start)) + 1


def _write_all(descriptor: int, left: memoryview, size: int) -> None:
    try:
        while left:
            left = left[os.write(descriptor, left) :]
    except OSError:
        with suppress(OSError):  # These lines are written again later, and must not count twice.
            os.ftruncate(descriptor, size)
        raise
