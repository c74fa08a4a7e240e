"""The event loop, signals and logging of a command's process."""

import asyncio
import logging
import signal
import sys
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

import uvloop

T = TypeVar("T")

_SWITCH_INTERVAL = 0.0005
"""While a worker thread computes, the relay waits this long for the interpreter at each system call."""


def run_async(main: Coroutine[Any, Any, T]) -> T:
    sys.setswitchinterval(_SWITCH_INTERVAL)
    return uvloop.run(main)


def on_stop(stop: Callable[[], object]) -> None:
    """Call `stop` on the first SIGINT or SIGTERM. After it, Ctrl-C ends the process at once."""
    loop = asyncio.get_running_loop()

    def first() -> None:
        loop.remove_signal_handler(signal.SIGINT)
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        stop()

    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, first)


def log_to_stderr(level: int = logging.INFO) -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", datefmt="%Y-%m-%dT%H:%M:%S%z")
    logging.getLogger("sentinel").setLevel(level)
