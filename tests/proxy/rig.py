"""A scripted endpoint and a client on raw sockets, so that tests see the bytes on the wire."""

import asyncio
import socket
import struct
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field

from sentinel.core.settings import Address, Upstream
from sentinel.relay.proxy.server import Proxy

CHAT = "/v1/chat/completions"
STREAM_HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
END = b"0\r\n\r\n"
LIMIT = 1 << 20


def chunk(data):
    return b"%x\r\n%s\r\n" % (len(data), data)


def message(line, body=b"", headers=()):
    return "\r\n".join([line, *headers, f"Content-Length: {len(body)}", "", ""]).encode() + body


def post(body=b"{}", target=CHAT, headers=()):
    return message(f"POST {target} HTTP/1.1", body, ["Host: sentinel", *headers])


def head(target="/", method="GET", headers=()):
    return "\r\n".join([f"{method} {target} HTTP/1.1", "Host: sentinel", *headers, "", ""]).encode()


def ok(body=b"ok", headers=()):
    return message("HTTP/1.1 200 OK", body, headers)


async def until(condition, seconds=10):
    async with asyncio.timeout(seconds):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.002)


@dataclass
class Message:
    line: str
    headers: list
    body: bytes = b""

    def values(self, name):
        return [value for key, value in self.headers if key.lower() == name]

    @property
    def status(self):
        return int(self.line.split()[1])


@dataclass
class Peer:
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter

    def send(self, data):
        self.writer.write(data)

    async def head(self):
        line, *lines = (await self.reader.readuntil(b"\r\n\r\n")).decode().split("\r\n")[:-2]
        return Message(line, [tuple(header.split(": ", 1)) for header in lines])

    async def chunk(self):
        size = int(await self.reader.readuntil(b"\r\n"), 16)
        return (await self.reader.readexactly(size + 2))[:-2]

    async def body(self, received):
        if not received.values("transfer-encoding"):
            return await self.reader.readexactly(int(next(iter(received.values("content-length")), 0)))
        parts = []
        while part := await self.chunk():
            parts.append(part)
        return b"".join(parts)

    async def read(self):
        received = await self.head()
        received.body = await self.body(received)
        return received

    async def rest(self, seconds=5):
        """What arrives until the other side closes."""
        return await asyncio.wait_for(self.reader.read(), seconds)

    def reset(self):
        self.writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.writer.transport.abort()


@dataclass
class Rig:
    """A test plays both ends: `connect` gives a client, and `accept` the endpoint's side of a connection."""

    exchanges: list = field(default_factory=list)
    failures: list = field(default_factory=list)
    accepted: asyncio.Queue = field(default_factory=asyncio.Queue)
    stack: AsyncExitStack = field(default_factory=AsyncExitStack)

    async def start(
        self,
        *,
        url="http://127.0.0.1:{}",
        tls=None,
        on_exchange=None,
        budget=None,
        max_connections=10_000,
        slice_header=None,
        **upstream,
    ):
        self.endpoint = await asyncio.start_server(
            lambda *ends: self.accepted.put_nowait(self._peer(*ends)),
            "127.0.0.1",
            0,
            ssl=tls,
            limit=LIMIT,
            backlog=2048,
        )
        self.stack.callback(self.endpoint.close)
        self.port = self.endpoint.sockets[0].getsockname()[1]
        self.proxy = Proxy(
            Upstream(url=url.format(self.port), **upstream),
            on_exchange or self.exchanges.append,
            lambda stage, error: self.failures.append(stage),
            budget=budget,
            max_connections=max_connections,
            slice_header=slice_header,
        )
        self.address = await self.proxy.start(Address("127.0.0.1", 0))
        self.stack.push_async_callback(self.proxy.drain, 0)
        return self

    def _peer(self, reader, writer):
        self.stack.callback(_abort, writer)
        return Peer(reader, writer)

    async def connect(self, data=b""):
        client = self._peer(*await asyncio.open_connection(*self.address, limit=LIMIT))
        client.send(data)
        return client

    async def accept(self):
        return await asyncio.wait_for(self.accepted.get(), 10)

    async def open(self, request):
        """Return the client, the endpoint and the whole request as the endpoint got it."""
        client = await self.connect(request)
        endpoint = await self.accept()
        return client, endpoint, await endpoint.read()

    async def round_trip(self, request, reply):
        """Return the request as the endpoint got it, and the reply as the client got it."""
        client, endpoint, seen = await self.open(request)
        endpoint.send(reply.replace(b"\r\n", b"\r\nConnection: close\r\n", 1))
        return seen, await client.read()

    async def exchange(self, index=0):
        await until(lambda: len(self.exchanges) > index)
        return self.exchanges[index]


def _abort(writer):
    # Python 3.11 fails to abort a transport that has finished closing.
    with suppress(AttributeError):
        writer.transport.abort()
