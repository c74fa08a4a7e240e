"""Carries one request to the endpoint and its reply back."""

import errno
from collections.abc import AsyncIterator, Callable

from aiohttp import ClientError, ClientOSError, ClientResponse, HttpVersion11, StreamReader, web
from aiohttp.http import HttpProcessingError

from sentinel.relay.proxy.client import CLOSE, Written, break_off, write_error, write_head
from sentinel.relay.proxy.connections import Connections, Shortage
from sentinel.relay.proxy.copies import Copy
from sentinel.relay.proxy.endpoint import Body, Upload, UpstreamClient
from sentinel.relay.proxy.failures import QuietLog, diagnose
from sentinel.relay.proxy.headers import reply_headers, request_headers, wants_websocket
from sentinel.relay.proxy.record import Record
from sentinel.relay.proxy.tunnel import tunnel
from sentinel.relay.proxy.watchdog import IdleTimer

_ENDPOINT_ERRORS = (ClientError, HttpProcessingError, OSError)


class Relay:
    def __init__(
        self, endpoint: UpstreamClient, connections: Connections, log: QuietLog, is_ejected: Callable[[], bool]
    ) -> None:
        """An ejected pod ends each connection with its reply, or their callers would go on coming to it."""
        self._is_ejected = is_ejected
        self._endpoint = endpoint
        self._connections = connections
        self._log = log
        self.keep_alive = True

    async def carry(self, request: web.BaseRequest, target: str, record: Record) -> Written:
        """When the client leaves, this is cancelled or raises ConnectionError."""
        if not self._connections.admit(request.protocol):
            return await self._refuse(request, record, "max_connections")
        if not target.startswith("/"):
            record.status, record.ending = 400, "complete"
            return await write_error(request, 400, "Sentinel relays only requests for a path.")
        headers = request_headers(request.headers)
        if self._endpoint.is_told(host := request.headers.get("Host", "")):
            headers["Host"] = host
        websocket = request.method == "GET" and wants_websocket(request.headers)
        if websocket:
            headers.extend({"Connection": "Upgrade", "Upgrade": "websocket"})
        body = await _body(request, record.upload) if request.body_exists else None
        try:
            reply = await self._endpoint.send(request.method, target, headers, body)
        except _ENDPOINT_ERRORS as error:
            return await self._unanswered(request, record, error)
        try:
            if reply.status != 101:
                return await self._pass_on(request, reply, record)
            if not websocket:
                return await self._unanswered(request, record, HttpProcessingError())
            record.status, record.ending = 101, "complete"
            await tunnel(request, reply)
            return CLOSE
        finally:
            # A connection whose reply was read to its end is back in the pool by now. Any other is closed.
            reply.close()

    async def _refuse(self, request: web.BaseRequest, record: Record, shortage: Shortage) -> Written:
        record.status, record.ending = 503, "complete"
        return await write_error(request, 503, self._connections.refuse(shortage))

    async def _unanswered(self, request: web.BaseRequest, record: Record, error: Exception) -> Written:
        if request.content.exception() is not None:
            return break_off(request)
        if isinstance(error, OSError) and error.errno in (errno.EMFILE, errno.ENFILE):
            return await self._refuse(request, record, "file_descriptors")
        record.status, cause = diagnose(error)
        record.ending = "upstream_unreachable"
        self._log.note(f"The endpoint gave no reply: {cause}")
        return await write_error(request, record.status, f"Sentinel got no reply from the endpoint: {cause}.")

    async def _pass_on(self, request: web.BaseRequest, reply: ClientResponse, record: Record) -> Written:
        headers = reply_headers(reply.headers)
        keep_alive = self.keep_alive and request.keep_alive and not self._is_ejected()
        if "Location" in headers:
            headers["Location"] = self._endpoint.reachable(headers["Location"], request.headers.get("Host", ""))
        try:
            written = await write_head(request, reply.status, reply.reason or "", headers, keep_alive=keep_alive)
        except ValueError:
            return await self._unanswered(request, record, HttpProcessingError())
        if broken := await _pour(request, reply, record):
            record.ending = "upstream_broke"
            self._log.note(f"The endpoint broke off a reply: {diagnose(broken)[1]}")
            request.writer.send_headers()
            return break_off(request)
        record.ending = "complete"
        return written


async def _pour(request: web.BaseRequest, reply: ClientResponse, record: Record) -> Exception | None:
    """Relay the reply's body. Returns the error if the endpoint breaks off."""
    content, writer, length = reply.content, request.writer, reply.content_length
    record.reply_began(reply, length)
    endpoint = reply.connection.protocol if reply.connection else None
    watchdog = None
    if endpoint is not None and not content.is_eof():
        writer.send_headers()
        watchdog = IdleTimer(endpoint, content, request.protocol)
    try:
        while True:
            try:
                chunk = await content.readany()
            except _ENDPOINT_ERRORS as error:
                return error
            if chunk:
                record.received(chunk)
            if content.at_eof():
                break
            await writer.write(chunk)
    finally:
        if watchdog:
            watchdog.stop()
    # aiohttp takes a reset for the end of a reply that has no framing, so the connection is asked.
    unframed = length is None and "Transfer-Encoding" not in reply.headers
    if unframed and endpoint is not None and isinstance(reset := endpoint.exception(), ClientOSError):
        return reset
    await writer.write_eof(chunk)
    return None


async def _body(request: web.BaseRequest, copy: Copy) -> Body:
    content, length = request.content, request.content_length
    if request.headers.get("Expect", "").lower() == "100-continue" and request.version >= HttpVersion11:
        await request.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
    if length is None:
        return Upload(_chunks(b"", content, copy))
    copy.expect(length)
    first = await content.readany()
    copy.add(first)
    # Most bodies arrive in one piece, which is much cheaper to send than a stream.
    return first if content.at_eof() else Upload(_chunks(first, content, copy))


async def _chunks(chunk: bytes, content: StreamReader, copy: Copy) -> AsyncIterator[bytes]:
    if chunk:
        yield chunk
    while chunk := await content.readany():
        copy.add(chunk)
        yield chunk
