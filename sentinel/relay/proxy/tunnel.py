"""Carries the bytes of an accepted WebSocket both ways, unread."""

import asyncio
from contextlib import suppress
from typing import Any

from aiohttp import ClientResponse, StreamReader, web
from aiohttp.base_protocol import BaseProtocol
from aiohttp.http import StreamWriter

from sentinel.relay.proxy.endpoint import BUFFER_BYTES
from sentinel.relay.proxy.headers import reply_headers


class _Unparsed:
    """Takes the place of aiohttp's WebSocket parser. Its reader pauses the socket when the other side is slow."""

    def __init__(self, source: BaseProtocol) -> None:
        self._reader = StreamReader(source, BUFFER_BYTES, loop=asyncio.get_running_loop())

    def feed_data(self, data: bytes) -> tuple[bool, bytes]:
        self._reader.feed_data(data)
        return False, b""

    def feed_eof(self) -> None:
        self._reader.feed_eof()

    async def pour(self, sink: BaseProtocol) -> None:
        writer = StreamWriter(sink, asyncio.get_running_loop())
        with suppress(OSError):
            while chunk := await self._reader.readany():
                await writer.write(chunk)


async def tunnel(request: web.BaseRequest, reply: ClientResponse) -> None:
    """Return when either side has closed."""
    headers = reply_headers(reply.headers)
    headers.extend({"Connection": "Upgrade", "Upgrade": "websocket"})
    await request.writer.write_headers(f"HTTP/1.1 101 {reply.reason}", headers)
    request.writer.send_headers()
    endpoint = reply.connection.protocol if reply.connection else None
    if endpoint is None:
        return
    up: Any = _Unparsed(request.protocol)
    down: Any = _Unparsed(endpoint)
    request.protocol.set_parser(up)
    endpoint.set_parser(down, None)
    if not endpoint.is_connected():
        down.feed_eof()
    pours = [asyncio.create_task(up.pour(endpoint)), asyncio.create_task(down.pour(request.protocol))]
    try:
        await asyncio.wait(pours, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for pour in pours:
            pour.cancel()
