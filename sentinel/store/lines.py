"""Appends whole lines to a file or a pipe. The standard library's handler rotates a file that has a cap."""

import fcntl
import logging
import os
import select
import stat
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

log = logging.getLogger(__name__)


class _Handler(RotatingFileHandler):
    terminator = ""

    def handleError(self, record: logging.LogRecord) -> None:  # noqa: N802
        raise  # `logging` would print the error and lose the lines.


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
                write = self._to_file if stat.S_ISREG(os.fstat(descriptor).st_mode) else self._to_pipe
                for offset in write(descriptor, data, done):
                    yield (done := offset)
            finally:
                os.close(descriptor)
            if done == len(data):
                return

    def _to_pipe(self, descriptor: int, data: bytes, done: int) -> Iterator[int]:
        self._warn_of_no_cap()
        while done < len(data):
            yield (done := done + os.write(descriptor, _next_lines(data, done)))

    def _to_file(self, descriptor: int, data: bytes, done: int) -> Iterator[int]:
        """Stops after a rotation, since the new file needs a lock of its own."""
        with suppress(OSError):  # Keeps two writers apart, on a file system that has locks.
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        if not _is_at(os.fstat(descriptor), self._path):
            return  # It was rotated while this writer waited for the lock.
        self._mend(descriptor)
        # Latin-1 passes bytes through, so that the handler's count of characters is a size.
        handler = _Handler(self._path, maxBytes=self._max_size(), backupCount=1, encoding="latin-1")
        size = os.fstat(descriptor).st_size
        try:
            with closing(handler):
                while done < len(data):
                    lines = _next_lines(data, done)
                    record = logging.makeLogRecord({"msg": lines.decode("latin-1")})
                    if size and handler.shouldRollover(record):
                        self._check_rotated()
                        handler.doRollover()
                        return
                    logging.FileHandler.emit(handler, record)
                    size += len(lines)
                    yield (done := done + len(lines))
        except OSError:
            with suppress(OSError):  # These lines are written again later, and must not count twice.
                os.ftruncate(descriptor, min(size, os.fstat(descriptor).st_size))
            raise

    def _max_size(self) -> int:
        """How large the current file may grow, or 0 for no limit."""
        if not self._cap or self._path.is_symlink():  # As /dev/stdout is, even when it leads to a file.
            self._warn_of_no_cap()
            return 0
        # A rotated file that is over half the cap dates from before the cap. One that is over the whole cap is not
        # counted, so that setting a cap doesn't destroy it at once.
        with suppress(FileNotFoundError):
            if (spare := self._cap - self._rotated.lstat().st_size) > 0:
                return min(spare, self._cap // 2)
        return self._cap // 2

    def _check_rotated(self) -> None:
        with suppress(FileNotFoundError):
            if not stat.S_ISREG(self._rotated.lstat().st_mode):
                raise OSError(f"{self._rotated} is not a plain file, so the log can't be rotated to it")

    def _warn_of_no_cap(self) -> None:
        if self._cap and not self._warned:
            self._warned = True
            log.warning("%s is a link, a pipe or a device, so it is not rotated and its size has no cap", self._path)


def _is_at(opened: os.stat_result, path: Path) -> bool:
    try:
        return os.path.samestat(opened, path.stat())
    except FileNotFoundError:
        return False


def _next_lines(data: bytes, start: int) -> bytes:
    """At least one line, and as many as a pipe takes whole or not at all, so that no other writer gets into one."""
    return data[start : max(data.rfind(b"\n", start, start + select.PIPE_BUF), data.index(b"\n", start)) + 1]
