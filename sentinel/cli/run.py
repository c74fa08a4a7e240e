"""`sentinel run` and `sentinel drain`."""

import asyncio
import gc
import logging
import resource
import signal
from contextlib import AsyncExitStack, redirect_stderr, suppress
from typing import Annotated

import aiohttp
import typer
import uvloop

from sentinel.cli import options
from sentinel.cli.runtime import on_stop
from sentinel.core.errors import InputError
from sentinel.core.settings import Settings, parse_address
from sentinel.relay.admin import DRAIN_HEADER
from sentinel.relay.child import Child
from sentinel.relay.log import LogWriter
from sentinel.relay.pipe import ConfigFile
from sentinel.relay.sidecar import Sidecar
from sentinel.relay.supervisor import StartMonitor
from sentinel.store.config import load_run_settings
from sentinel.telemetry.logs import log_to_stderr

log = logging.getLogger(__name__)


def run(
    upstream: options.Upstream = None,
    listen: Annotated[
        str | None,
        typer.Option(metavar="HOST:PORT", help="The proxy's address, or off for probes only. Default: 127.0.0.1:8080."),
    ] = None,
    admin: options.Admin = None,
    config: options.Config = None,
    rules: options.Rules = None,
    tasks: options.Tasks = None,
    read_as: options.ReadAs = None,
    baseline: options.Baseline = None,
    fleet: options.Fleet = None,
    state_dir: options.StateDir = None,
    observations: options.Observations = None,
    capture: Annotated[
        str | None, typer.Option(metavar="FILE", help="Write a sample of live requests, with their text, to this file.")
    ] = None,
    mirror: Annotated[
        str | None, typer.Option(metavar="URL", help="Send sampled requests to this candidate too, and compare.")
    ] = None,
) -> None:
    """Relay traffic to an endpoint, probe its model and raise alerts."""
    flags = {
        "upstream.url": upstream,
        "server.listen": listen,
        "server.admin": admin,
        "files.rules": rules,
        "files.tasks": tasks,
        "files.tasks_read_as": options.parse_read_as(read_as),
        "files.baseline": baseline,
        "fleet.name": fleet,
        "files.state_dir": state_dir,
        "files.observations": observations,
        "files.capture": capture,
        "mirror.url": mirror,
    }
    settings, stderr = load_run_settings(config, flags), LogWriter()
    _allow_many_connections()
    try:
        with redirect_stderr(stderr):
            log_to_stderr()
            uvloop.run(_serve(settings, ConfigFile(config, flags) if config else None, stderr))
    finally:
        stderr.finish()


def _allow_many_connections() -> None:
    """Each stream takes two descriptors, and the usual soft limit is 1,024."""
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))


async def _serve(settings: Settings, config: ConfigFile | None, stderr: LogWriter) -> None:
    child = Child(settings.server.monitor_memory_mib, stderr.add)
    launch = child.run if settings.server.listen else _monitor_in_this_process()
    sidecar = Sidecar(settings, launch, config, monitor_pid=child.pid, lines_dropped=lambda: stderr.dropped)
    asyncio.get_running_loop().add_signal_handler(signal.SIGHUP, sidecar.reload)
    stop = asyncio.Event()
    async with AsyncExitStack() as stack:
        starting = asyncio.create_task(stack.enter_async_context(sidecar))

        def halt() -> None:
            stop.set()
            starting.cancel()

        on_stop(halt)
        with suppress(asyncio.CancelledError):
            await starting
        # Spares the collector the objects of start-up, whose scan would pause every stream.
        gc.freeze()
        await stop.wait()
        log.info("stopping: probes end now, and requests in flight may finish")


def _monitor_in_this_process() -> StartMonitor:
    """With no relay there is nothing to protect. The import is late, to keep a relay small."""
    from sentinel.app.run import Run

    return Run().serve


def drain(admin: options.Admin = None) -> None:
    """Tell the Sentinel on this host to stop probing and keep relaying. Meant for a preStop hook."""
    try:
        url = f"http://{parse_address(admin or '127.0.0.1:9464')}/api/drain"
        typer.echo(uvloop.run(_post(url)), nl=False)
    except (ValueError, aiohttp.ClientError, TimeoutError) as error:
        raise InputError("--admin", str(error) or "no reply") from None


async def _post(url: str) -> str:
    async with aiohttp.request(
        "POST", url, headers={DRAIN_HEADER: "1"}, raise_for_status=True, timeout=aiohttp.ClientTimeout(total=5)
    ) as response:
        return await response.text()
