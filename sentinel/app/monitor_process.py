"""What the relay runs as its child: `python -m sentinel.app.monitor_process DESCRIPTOR MIB`."""

import asyncio
import contextlib
import ctypes
import errno
import os
import resource
import signal
import socket
import sys
from pathlib import Path
from typing import Any

import uvloop

from sentinel.telemetry.logs import log_to_stderr

_PR_SET_PDEATHSIG = 1
_NICENESS = 2
"""On one busy core the relay comes first, and the monitor still gets the third of it that it needs to keep up."""


def main(descriptor: int, memory_mib: int) -> None:
    # A service manager signals every process at once. The relay drains first, and then tells the monitor to finish.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    os.nice(_NICENESS)
    if sys.platform == "linux":
        # The end of the pipe tells a monitor that its relay has gone, but not one that is frozen.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        with contextlib.suppress(OSError):
            Path("/proc/self/oom_score_adj").write_text("1000")
        # A container's limit would kill the relay too. This one fails an allocation in this process alone.
        given = [limit for limit in resource.getrlimit(resource.RLIMIT_DATA) if limit != resource.RLIM_INFINITY]
        resource.setrlimit(resource.RLIMIT_DATA, (min(memory_mib << 20, *given, sys.maxsize),) * 2)
    # A core file would hold users' text.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    uvloop.run(_serve(socket.socket(fileno=descriptor)))


async def _serve(end: socket.socket) -> None:
    asyncio.get_running_loop().set_exception_handler(_on_loop_error)
    try:
        # Imported late, so that the limits hold while it loads.
        from sentinel.app.run import Run

        log_to_stderr()
        await Run().serve(end)
    except MemoryError:
        # At once, since an orderly exit needs memory too. The relay has the state.
        os._exit(errno.ENOMEM)


def _on_loop_error(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    if isinstance(context.get("exception"), MemoryError):
        os._exit(errno.ENOMEM)
    loop.default_exception_handler(context)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
