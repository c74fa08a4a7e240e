"""The monitor as a child process, seen from the relay."""

import asyncio
import errno
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress

_MAIN = "sentinel.app.monitor_process"
_DYING = 2.0


class Child:
    """What it writes to stderr goes to `log`, so that the relay is the log's only writer."""

    def __init__(self, memory_mib: int, log: Callable[[bytes], None]) -> None:
        self._memory_mib, self._log = memory_mib, log
        self._process: subprocess.Popen[bytes] | None = None

    def pid(self) -> int | None:
        return self._process.pid if self._process and self._process.returncode is None else None

    async def run(self, end: socket.socket) -> str:
        process = self._process = _spawn(end, self._memory_mib)
        assert process.stderr is not None
        # Not through a transport: uvloop's and the file would each close the number, by then perhaps a client's.
        with process.stderr as stderr:
            try:
                await self._pass_on_lines(stderr.fileno())
                await _ended(process)
            finally:
                process.kill()
                await _ended(process)
        status = process.returncode or 0
        if status == errno.ENOMEM:
            return f"ran out of memory (server.monitor_memory_mib is {self._memory_mib})"
        if status == -signal.SIGSEGV:
            return "ended in a segmentation fault, as it can when it passes server.monitor_memory_mib"
        return f"ended with status {status}" if status >= 0 else f"was ended by a signal ({signal.strsignal(-status)})"

    async def _pass_on_lines(self, descriptor: int) -> None:
        loop, readable, begun = asyncio.get_running_loop(), asyncio.Event(), b""
        os.set_blocking(descriptor, False)
        loop.add_reader(descriptor, readable.set)
        try:
            while await readable.wait():
                readable.clear()
                with suppress(BlockingIOError):
                    if not (read := os.read(descriptor, 1 << 16)):
                        return
                    *lines, begun = (begun + read).split(b"\n")
                    for line in lines:
                        self._log(line + b"\n")
        finally:
            loop.remove_reader(descriptor)


def _spawn(end: socket.socket, memory_mib: int) -> subprocess.Popen[bytes]:
    with end:
        end.set_inheritable(True)
        return subprocess.Popen(
            # It imports the very code that this process did, whatever the working folder holds.
            [sys.executable, "-P", "-m", _MAIN, str(end.fileno()), str(memory_mib)],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            stderr=subprocess.PIPE,
            # A setting may name a descriptor that Sentinel was given. The relay's own all close on exec.
            close_fds=False,
            # Ctrl-C is for the relay, which drains first.
            process_group=0,
        )


async def _ended(process: subprocess.Popen[bytes]) -> None:
    """One that is stuck on a disk may outlast even a kill, and is then left behind."""
    for _ in range(100):
        if process.poll() is not None:
            return
        await asyncio.sleep(_DYING / 100)
