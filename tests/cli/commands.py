"""Runs the real `sentinel` command beside a test's own servers."""

import asyncio
import contextlib
import subprocess

from tests.processes import SENTINEL, sentinel_run


async def sentinel(*words):
    command = [*SENTINEL, *map(str, words)]
    done = await asyncio.to_thread(subprocess.run, command, capture_output=True, text=True, timeout=200)
    assert "Traceback" not in done.stderr, done.stderr
    return done


@contextlib.asynccontextmanager
async def running_sentinel(upstream, *flags, **popen):
    """Started on a thread, since the endpoint it talks to runs on this loop."""
    with contextlib.ExitStack() as stack:
        running = await asyncio.to_thread(stack.enter_context, sentinel_run(upstream, *flags, **popen))
        yield running
        assert "Traceback" not in running.output()
