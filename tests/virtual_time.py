"""An event loop whose clock jumps to the next timer, so that a month of probing takes minutes."""

import asyncio
import functools
import os
import pickle
import selectors
import traceback

import pytest

EPOCH = 1_800_000_000.0


class _Jumping(selectors.DefaultSelector):
    now = 0.0

    def select(self, timeout=None):
        # Loopback has delivered by the time that a send returns, so real sockets work too. One is the loop's own.
        if len(self.get_map()) > 1 and (ready := super().select(0)):
            return ready
        assert timeout is not None, "nothing is scheduled, so this would wait for ever"
        self.now += timeout
        return []


class VirtualLoop(asyncio.SelectorEventLoop):
    def __init__(self):
        self.jumping = _Jumping()
        super().__init__(self.jumping)

    def time(self):
        return self.jumping.now

    def run_in_executor(self, executor, function, *arguments):
        """Inline: time would jump ahead while a thread worked."""
        future = self.create_future()
        try:
            future.set_result(function(*arguments))
        except Exception as error:
            future.set_exception(error)
        return future


_running = []
"""Asking asyncio for the loop makes a system call, and simulations read the clock very often."""


def clock():
    return EPOCH + (_running[-1] if _running else asyncio.get_running_loop()).time()


def run(coroutine):
    with asyncio.Runner(loop_factory=VirtualLoop) as runner:
        _running.append(runner.get_loop())
        try:
            return runner.run(coroutine)
        finally:
            _running.pop()


async def in_a_copy(work):
    """Await it in a fork of this process, so that many futures can follow one past."""
    loop, (read, write) = asyncio.get_running_loop(), os.pipe()
    if child := os.fork():
        os.close(write)
        with os.fdopen(read, "rb") as pipe:
            result = pipe.read()
        os.waitpid(child, 0)  # noqa: ASYNC222
        return pickle.loads(result)
    try:
        asyncio._set_running_loop(loop)
        os.write(write, pickle.dumps(await work()))
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(0)


def in_virtual_time(test):
    """Runs an async test on the virtual loop, in the tier of simulations."""

    @pytest.mark.simulation
    @functools.wraps(test)
    def synchronous(*arguments, **named):
        return run(test(*arguments, **named))

    return synchronous
