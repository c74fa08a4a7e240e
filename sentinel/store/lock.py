"""Keeps a second Sentinel out of a state folder."""

import fcntl
import os
import threading
from contextlib import suppress
from pathlib import Path

IN_USE = "state_in_use"
"""The key, in the data that the relay passes to a monitor, that says another Sentinel holds the folder."""


class FolderLock:
    """Locks the folder itself, so no lock file is left behind, and the system releases it when the process ends."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._descriptor: int | None = None
        self._in_use = False

    def claim(self, timeout: float) -> bool:
        """False only if another holds the folder. One that can't be locked in `timeout` seconds is used unlocked."""
        # A daemon, since a mount that hangs must hold up neither the start nor the exit.
        locking = threading.Thread(target=self._lock, daemon=True)
        locking.start()
        locking.join(timeout)
        return not self._in_use

    def close(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
            self._descriptor = None

    def _lock(self) -> None:
        with suppress(OSError):  # The first save reports a folder that can't be written.
            self._path.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not os.access(self._path, os.W_OK):
                return  # A process that can only read must not lock out one that can write.
            self._descriptor = os.open(self._path, os.O_RDONLY | os.O_DIRECTORY)
            try:
                fcntl.flock(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                self._in_use = True
