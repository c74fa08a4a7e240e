"""Which of the clients' connections are served, and how much is read from one at a time."""

import asyncio
import resource
from typing import Any, Literal, get_args

from aiohttp import web

from sentinel.relay.proxy.failures import QuietLog

Shortage = Literal["max_connections", "file_descriptors"]

REFUSALS: dict[Shortage, str] = {
    "max_connections": "Sentinel has as many connections as server.max_connections allows.",
    "file_descriptors": "Sentinel has run out of file descriptors; raise its limit (ulimit -n).",
}
SPARE_DESCRIPTORS = 12
"""File descriptors kept back, so that health checks are answered and the monitor can be restarted. With twice as many
left a request gets 503, and with only these a new connection is closed."""
LEAST_READ, _MAX_READ, _ALL_READS = 16 << 10, 256 << 10, 8 << 20
"""Large reads cost less CPU, but a stalled upload holds several. So they shrink as connections grow in number."""


def is_among_last(descriptor: int, count: int) -> bool:
    """The system hands out the lowest free number, so a high one means that all below it are in use."""
    limit, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return 0 <= limit <= descriptor + count


class Connections:
    def __init__(self, most: int, log: QuietLog) -> None:
        self.refused: dict[str, int] = dict.fromkeys(get_args(Shortage), 0)
        self._space = self.buffer = memoryview(bytearray(_MAX_READ))
        """All connections read into it in turn."""
        self._most, self._log = most, log
        self._admitted: set[web.RequestHandler] = set()

    def admit(self, handler: web.RequestHandler) -> bool:
        """One that came while there was no room gets another chance with its request."""
        if handler not in self._admitted and len(self._admitted) < self._most and handler.transport:
            self._admitted.add(handler)
            self._resize()
        return handler in self._admitted

    def closed(self, handler: web.RequestHandler) -> None:
        self._admitted.discard(handler)
        self._resize()

    def _resize(self) -> None:
        self.buffer = self._space[: max(_ALL_READS // (len(self._admitted) or 1), LEAST_READ)]

    def refuse(self, shortage: Shortage) -> str:
        """Count and log a refusal, and return its cause in words."""
        self.refused[shortage] += 1
        self._log.note(f"Callers are being turned away. {REFUSALS[shortage]}")
        return REFUSALS[shortage]


class Connection(asyncio.BufferedProtocol):
    """Stands between the loop and aiohttp's handler of one connection."""

    def __init__(self, handler: web.RequestHandler, connections: Connections) -> None:
        self._handler, self._connections = handler, connections

    def connection_made(self, transport: Any) -> None:
        self._handler.connection_made(transport)
        if is_among_last(transport.get_extra_info("socket").fileno(), SPARE_DESCRIPTORS):
            self._connections.refuse("file_descriptors")
            transport.abort()
        else:
            self._connections.admit(self._handler)

    def connection_lost(self, exc: Exception | None) -> None:
        self._connections.closed(self._handler)
        self._handler.connection_lost(exc)

    def get_buffer(self, sizehint: int) -> memoryview:
        return self._connections.buffer

    def buffer_updated(self, nbytes: int) -> None:
        self._handler.data_received(self._connections.buffer[:nbytes].tobytes())

    def eof_received(self) -> None:
        self._handler.eof_received()

    def pause_writing(self) -> None:
        self._handler.pause_writing()

    def resume_writing(self) -> None:
        self._handler.resume_writing()
