"""Runs the real `sentinel` command beside a test's own servers."""

import asyncio
import atexit
import contextlib
import functools
import json
import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.processes import ROOT, sentinel_run


@functools.cache
def _zygote():
    folder = tempfile.TemporaryDirectory()
    atexit.register(folder.cleanup)
    with socket.create_server(f"{folder.name}/socket", family=socket.AF_UNIX) as listener:
        command = [sys.executable, "-m", "tests.cli.zygote", str(listener.fileno())]
        zygote = subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[listener.fileno()], cwd=ROOT)
        atexit.register(zygote.communicate)
        return listener.getsockname()


def _run(address, words):
    with tempfile.NamedTemporaryFile() as out, tempfile.NamedTemporaryFile() as err:
        job = {"words": words, "cwd": str(Path.cwd()), "env": dict(os.environ), "outputs": [out.name, err.name]}
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(address)
            connection.sendall(json.dumps(job).encode() + b"\n")
            status = connection.recv(16)
        assert status, f"sentinel {words} died: {err.read().decode()}"
        return subprocess.CompletedProcess(words, int(status), out.read().decode(), err.read().decode())


async def sentinel(*words):
    done = await asyncio.to_thread(_run, _zygote(), list(map(str, words)))
    assert "Traceback" not in done.stderr, done.stderr
    return done


@contextlib.asynccontextmanager
async def running_sentinel(upstream, *flags, **popen):
    """Started on a thread, since the endpoint it talks to runs on this loop."""
    with contextlib.ExitStack() as stack:
        running = await asyncio.to_thread(stack.enter_context, sentinel_run(upstream, *flags, **popen))
        yield running
        assert "Traceback" not in running.output()
