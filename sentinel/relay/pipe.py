"""What the relay and the monitor say to each other, over a socket pair that only they hold.

The monitor answers each of the relay's messages once, in order. `Keep` alone comes unasked.
"""

import asyncio
import pickle
import socket
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple, Self

from sentinel.core.live import Load
from sentinel.core.settings import Settings

_LENGTH_BYTES = 8


class ConfigFile(NamedTuple):
    path: Path
    flags: Mapping[str, Any]
    """Those that override it."""


class Start(NamedTuple):
    """The first message. It is answered with None, or with `Refused`."""

    settings: Settings
    config: ConfigFile | None
    kept: Mapping[str, bytes]
    is_first: bool


class Refused(NamedTuple):
    """The fields of an InputError."""

    source: str
    cause: str
    line: int | None


class Update(NamedTuple):
    """Until the first, which follows the opening of the ports, the monitor sends no probe and writes no file.

    It is answered with the seconds for which the pod is to fail `/readyz`, if any.
    """

    load: Load
    probing: bool
    reload: bool
    exchanges: Sequence[tuple[Any, ...]]
    """The fields of each Exchange, which are several times cheaper to pickle than the record."""


class Get(NamedTuple):
    """It is answered with a `Page`."""

    path: str
    query: str = ""
    """As it was sent, still percent-encoded."""


class Page(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


class Finish:
    """The last message. It is answered once the monitor has saved its state."""


class Keep(NamedTuple):
    """Something for the relay to hold unread, and hand to the next monitor."""

    name: str
    content: bytes


class Pipe:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    @classmethod
    async def open(cls, end: socket.socket) -> Self:
        """It takes the socket over."""
        return cls(*await asyncio.open_unix_connection(sock=end))

    def send(self, message: object) -> None:
        """It never waits. The sender bounds what is buffered, by waiting for answers."""
        # In pieces, since the pickler then passes a large body on without copying it.
        pieces: list[bytes] = []
        pickle.dump(message, SimpleNamespace(write=pieces.append), pickle.HIGHEST_PROTOCOL)
        if not self._writer.is_closing():
            self._writer.writelines([sum(map(len, pieces)).to_bytes(_LENGTH_BYTES), *pieces])

    async def receive(self) -> Any:
        """Raises EOFError once the other side has gone."""
        try:
            length = int.from_bytes(await self._reader.readexactly(_LENGTH_BYTES))
            return pickle.loads(await self._reader.readexactly(length))
        except ConnectionError:
            raise EOFError from None

    def close(self) -> None:
        self._writer.transport.abort()
