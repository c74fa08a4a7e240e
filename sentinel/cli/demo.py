"""`sentinel demo`."""

import asyncio
import logging
import socket
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, TypeVar

import typer
import uvloop
from rich.console import Console

from sentinel.cli import options
from sentinel.cli.runtime import on_stop
from sentinel.core.duration import parse_duration
from sentinel.core.errors import InputError
from sentinel.core.settings import DEFAULT_LISTEN, Address, Server, parse_address
from sentinel.demo.story import tell
from sentinel.telemetry.logs import log_to_stderr

T = TypeVar("T")


def demo(
    listen: options.Listen = None,
    admin: options.Admin = None,
    duration: Annotated[str, typer.Option(metavar="TIME", help="How long to keep serving.")] = "60s",
) -> None:
    """Watch a simulated server change, page and recover. It needs no model, key or network."""
    log_to_stderr(logging.ERROR)
    usual = Server()
    server = Server(
        listen=_parse("--listen", parse_address, listen) if listen else _or_any_port(DEFAULT_LISTEN),
        admin=_parse("--admin", parse_address, admin) if admin else _or_any_port(usual.admin),
        drain_timeout=1,
    )
    uvloop.run(_play(server, _parse("--duration", parse_duration, duration)))


def _parse(flag: str, parse: Callable[[str], T], written: str) -> T:
    try:
        return parse(written)
    except ValueError as error:
        raise InputError(flag, str(error)) from None


def _or_any_port(address: Address) -> Address:
    try:
        socket.create_server(address).close()
    except OSError:
        return address._replace(port=0)
    return address


async def _play(server: Server, duration: float) -> None:
    story = asyncio.create_task(tell(server, duration, Console(highlight=False)))
    on_stop(story.cancel)
    with suppress(asyncio.CancelledError):
        await story
