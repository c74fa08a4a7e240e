"""`sentinel run` and `sentinel drain`."""

import asyncio
import gc
import logging
import resource
import signal
from contextlib import suppress
from functools import partial
from typing import Annotated

import aiohttp
import typer

from sentinel.app.reloads import Source
from sentinel.app.sidecar import Sidecar
from sentinel.cli import options
from sentinel.cli.runtime import log_to_stderr, on_stop, run_async
from sentinel.core.errors import InputError
from sentinel.core.settings import Settings, parse_address
from sentinel.report.admin import DRAIN_HEADER
from sentinel.store.config import load_settings

log = logging.getLogger(__name__)


def run(
    upstream: options.Upstream = None,
    listen: options.Listen = None,
    admin: options.Admin = None,
    config: options.Config = None,
    rules: options.Rules = None,
    tasks: options.Tasks = None,
    baseline: options.Baseline = None,
    state_dir: Annotated[
        str | None, typer.Option(metavar="DIR", help="A folder for baselines, evidence and spend to survive a restart.")
    ] = None,
    observations: options.Observations = None,
) -> None:
    """Relay traffic to an endpoint, probe its model and raise alerts."""
    flags = {
        "upstream.url": upstream,
        "server.listen": listen,
        "server.admin": admin,
        "files.rules": rules,
        "files.tasks": tasks,
        "files.baseline": baseline,
        "files.state_dir": state_dir,
        "files.observations": observations,
    }
    log_to_stderr()
    source = Source("config", config, partial(load_settings, flags=flags)) if config else None
    _allow_many_connections()
    run_async(_serve(source.content if source else load_settings(None, flags), source))


def _allow_many_connections() -> None:
    """Each stream takes two descriptors, and the usual soft limit is 1,024."""
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))


async def _serve(settings: Settings, config: Source[Settings] | None) -> None:
    stop = asyncio.Event()
    on_stop(stop.set)
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    async with Sidecar(settings, config) as sidecar:
        asyncio.get_running_loop().add_signal_handler(signal.SIGHUP, sidecar.reloader.force)
        # Spares the collector the objects of start-up, whose scan would pause every stream.
        gc.freeze()
        await stop.wait()
        log.info("stopping: probes end now, and requests in flight may finish")


def drain(admin: options.Admin = None) -> None:
    """Tell the Sentinel on this host to stop probing and keep relaying. Meant for a preStop hook."""
    try:
        url = f"http://{parse_address(admin or '127.0.0.1:9464')}/api/drain"
        typer.echo(run_async(_post(url)), nl=False)
    except (ValueError, aiohttp.ClientError, TimeoutError) as error:
        raise InputError("--admin", str(error) or "no reply") from None


async def _post(url: str) -> str:
    async with aiohttp.request(
        "POST", url, headers={DRAIN_HEADER: "1"}, raise_for_status=True, timeout=aiohttp.ClientTimeout(total=5)
    ) as response:
        return await response.text()
