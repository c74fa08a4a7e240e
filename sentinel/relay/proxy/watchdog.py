"""Breaks a reply that has stalled."""

import asyncio
from time import monotonic

from aiohttp import ClientPayloadError, SocketTimeoutError, StreamReader
from aiohttp.base_protocol import BaseProtocol
from aiohttp.client_proto import ResponseHandler
from aiohttp.http import HttpProcessingError


class IdleTimer:
    """Takes over from aiohttp's read timeout once a reply has begun.

    That one sets a new timer for every chunk, and after a malformed chunk it leaves the reader waiting for ever.
    """

    def __init__(self, endpoint: ResponseHandler, content: StreamReader, client: BaseProtocol) -> None:
        self._endpoint, self._content, self._client = endpoint, content, client
        self._timeout = endpoint.read_timeout or float("inf")
        endpoint.read_timeout = None
        self._heard, self._heard_at = content.total_bytes, monotonic()
        self._wait()

    def stop(self) -> None:
        self._timer.cancel()

    def _wait(self) -> None:
        self._timer = asyncio.get_running_loop().call_later(min(1.0, self._timeout / 4), self._check)

    def _check(self) -> None:
        content, now = self._content, monotonic()
        if content.is_eof():
            return
        # A slow client holds the endpoint back, which is not the endpoint's silence.
        if content.total_bytes != self._heard or self._client.writing_paused:
            self._heard, self._heard_at = content.total_bytes, now
        if isinstance(self._endpoint.exception(), HttpProcessingError):
            content.set_exception(ClientPayloadError())
        elif now - self._heard_at >= self._timeout:
            content.set_exception(SocketTimeoutError())
        else:
            self._wait()
