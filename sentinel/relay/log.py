"""A log that nobody waits for. What stderr won't take is dropped and counted."""

import os
import threading
from collections import deque

MAX_WAITING_BYTES = 4 << 20
"""Log lines that wait for stderr. Later ones are dropped, and counted in `sentinel_log_lines_dropped_total`."""
_LINE_OVERHEAD = 64


class LogWriter:
    """Stands in for stderr. One thread of its own does the writing."""

    def __init__(self, descriptor: int = 2) -> None:
        self.dropped = 0
        self._descriptor = descriptor
        self._lines: deque[bytes] = deque()
        self._waiting_bytes = 0
        self._changed = threading.Condition()
        # A daemon, so that a full pipe can't keep the process from ending.
        threading.Thread(target=self._work, name="sentinel-log", daemon=True).start()

    def write(self, line: str, /) -> int:
        self.add(line.encode(errors="backslashreplace"))
        return len(line)

    def flush(self) -> None:
        """Nobody may wait for the writing. See `finish`."""

    def add(self, line: bytes) -> None:
        with self._changed:
            if self._waiting_bytes + len(line) > MAX_WAITING_BYTES:
                self.dropped += 1
            else:
                self._lines.append(line)
                self._waiting_bytes += len(line) + _LINE_OVERHEAD
                self._changed.notify_all()

    def finish(self, seconds: float = 1.0) -> None:
        """Give the last lines a moment to be written."""
        with self._changed:
            self._changed.wait_for(lambda: not self._lines, seconds)

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._lines)
                left = self._lines[0]
            try:
                while left:
                    left = left[os.write(self._descriptor, left) :]
            except OSError:
                pass
            with self._changed:
                self.dropped += bool(left)
                self._waiting_bytes -= len(self._lines.popleft()) + _LINE_OVERHEAD
                self._changed.notify_all()
