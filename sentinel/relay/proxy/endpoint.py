"""The relay's connections to the endpoint."""

import errno
import os
import re
import socket
import ssl
from pathlib import Path
from typing import Any

import aiohttp
from multidict import CIMultiDict
from yarl import URL

from sentinel.core.errors import InputError
from sentinel.core.settings import Address, Upstream, is_loopback
from sentinel.relay.proxy.connections import LEAST_READ, SPARE_DESCRIPTORS, is_among_last
from sentinel.relay.proxy.hosts import HostCheck

MAX_LINE_BYTES = 64 << 10
"""A request line, or one header. A request gets 400, and a reply becomes 502."""
MAX_HEADERS = 256
"""Headers in one message. A request gets 400, and a reply becomes 502."""
BUFFER_BYTES = 64 << 10
KEEP_ALIVE = 2.0
"""Reuse of an idle connection to the endpoint. It is closed, well before the 5 s at which vLLM and llama.cpp would
close it, so that no request meets their close."""


class Upload(aiohttp.AsyncIterablePayload):
    """A body that is sent as it comes. aiohttp would let some 150 KB of each pile up before a slow endpoint."""

    async def write_with_length(self, writer: Any, content_length: int | None) -> None:
        if writer.transport:
            writer.transport.set_write_buffer_limits(LEAST_READ)
        async for chunk in self._value:
            await writer.write(chunk)
            await writer.drain()


Body = bytes | Upload | None


class UpstreamClient:
    """A client that adds nothing, remembers nothing and sends each request once."""

    def __init__(self, upstream: Upstream, listen: Address) -> None:
        self._base = URL(upstream.url)
        self._prefix = self._base.raw_path.rstrip("/")
        self._hosts = HostCheck(listen)
        # Over TLS, Host has to agree with the name in the handshake.
        self._is_local = upstream.is_loopback and self._base.scheme == "http"
        self._drops_connections = False
        """llama.cpp does so after a stream, without saying so. A request that had been given that one would fail."""
        trust = load_trust(upstream.ca_file)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=KEEP_ALIVE, ssl=trust, socket_factory=_socket),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(connect=upstream.connect_timeout, sock_read=upstream.idle_timeout),
            skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
            auto_decompress=False,
            read_bufsize=BUFFER_BYTES,
            max_line_size=MAX_LINE_BYTES,
            max_field_size=MAX_LINE_BYTES,
            max_headers=MAX_HEADERS,
        )

    def is_told(self, host: str) -> bool:
        """Whether the endpoint gets the caller's Host in place of its own.

        Ollama refuses an unfamiliar name, but only if it sees it.
        """
        return self._is_local and self._hosts.is_unfamiliar(host)

    def reachable(self, location: str, host: str) -> str:
        """A redirect to a loopback endpoint would send a caller on another host to itself, so it becomes a path."""
        origin = str(self._base.origin())
        if self.is_told(host) and not location.startswith(origin):
            # Built from that Host, it has the endpoint's scheme and path prefix, which need not be the caller's.
            origin = f"http://{host}"
        path = location.removeprefix(origin + self._prefix)
        own = path != location and path.startswith("/") and not path.startswith(("//", "/\\"))
        caller_is_local = is_loopback(re.sub(r":\d*$", "", host).strip("[]"))
        return path if own and is_loopback(self._base.host or "") and not caller_is_local else location

    async def send(self, method: str, target: str, headers: CIMultiDict[str], body: Body) -> aiohttp.ClientResponse:
        # Given as an encoded path, query and all, the target is neither parsed nor requoted and can't name a host.
        url = self._base.with_path(self._prefix + target, encoded=True)
        middlewares = None if method == "POST" else (_once,)
        if self._drops_connections:
            headers.setdefault("Connection", "close")
        reply = await self._session.request(
            method, url, headers=headers, data=body, allow_redirects=False, middlewares=middlewares
        )
        self._drops_connections = self._drops_connections or reply.headers.get("Server") == "llama.cpp"
        return reply

    async def close(self) -> None:
        await self._session.close()


def _socket(address: aiohttp.AddrInfoType) -> socket.socket:
    """It gives up before the clients' side does, which leaves descriptors on which to say so."""
    made = socket.socket(*address[:3])
    if is_among_last(made.fileno(), 2 * SPARE_DESCRIPTORS):
        made.close()
        raise OSError(errno.EMFILE, os.strerror(errno.EMFILE))
    return made


async def _once(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """aiohttp repeats a GET, PUT or DELETE after these two errors, and after no others."""
    try:
        return await send(request)
    except aiohttp.ClientConnectorError:
        raise
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
        raise aiohttp.ClientConnectionError from error


def load_trust(ca_file: Path | None) -> ssl.SSLContext | bool:
    """As aiohttp takes it: True stands for the system's certificates."""
    try:
        return ssl.create_default_context(cafile=ca_file) if ca_file else True
    except ssl.SSLError:
        raise InputError(str(ca_file), "upstream.ca_file holds no PEM certificate") from None
    except OSError as error:
        raise InputError(str(ca_file), f"can't read upstream.ca_file: {error.strerror}") from None
