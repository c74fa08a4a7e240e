"""How a command is told to stop."""

import asyncio
import contextlib
import signal
from collections.abc import Callable, Coroutine
from typing import Any


def on_stop(stop: Callable[[], object]) -> None:
    """Call `stop` on the first SIGINT or SIGTERM. After it, Ctrl-C ends the process at once."""
    loop = asyncio.get_running_loop()

    def first() -> None:
        loop.remove_signal_handler(signal.SIGINT)
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        stop()

    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, first)


async def until_stopped(work: Coroutine[Any, Any, None]) -> None:
    """A signal ends the work, and not the command, which still has what was measured to report."""
    task = asyncio.create_task(work)
    on_stop(task.cancel)
    with contextlib.suppress(asyncio.CancelledError):
        await task
