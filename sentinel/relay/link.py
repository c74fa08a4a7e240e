"""The relay's end of the pipe. It outlasts each monitor, and nothing in it makes a request wait."""

import asyncio
from collections import deque
from collections.abc import Callable
from time import monotonic
from typing import Any

from sentinel.core.errors import InputError
from sentinel.core.live import Exchange, Load
from sentinel.relay.pipe import Finish, Get, Keep, Page, Pipe, Start, Update
from sentinel.relay.proxy.copies import CHUNK_OVERHEAD, CopyBudget

RECORD_ROOM = 16 << 20
"""Room beyond that of the copies, for some 25,000 requests that wait only to be counted. Later ones are only in
`sentinel_requests_uncounted_total`."""
PATIENCE = 3.0
"""How long the monitor may owe the relay an answer. It then counts as down."""

_BATCH_DELAY, _HEARTBEAT = 0.05, 1.0
_BATCH_BYTES = 256 << 10
_RECORD_BYTES, _ARRIVAL_BYTES = 600, 32


class Link:
    def __init__(self, copies: CopyBudget, load: Callable[[], Load]) -> None:
        self.probing = True
        self.reload = False
        """Set it to have every file read again."""
        self.kept: dict[str, bytes] = {}
        self.uncounted = 0
        """Requests that no monitor will ever hear of."""
        self._copies, self._load = copies, load
        self._queue: deque[tuple[Exchange, int]] = deque()
        self._pipe: Pipe | None = None
        self._answers: deque[asyncio.Future[Any]] = deque()
        self._heard = self._ejected_until = 0.0

    def silence(self) -> float:
        """For how many seconds the monitor has owed an answer and given none."""
        return monotonic() - self._heard if self._answers else 0.0

    @property
    def is_up(self) -> bool:
        return self._pipe is not None and self.silence() < PATIENCE

    def is_ejected(self) -> bool:
        """It runs out by itself, as the pod's place does, so that a monitor which is down keeps no pod out."""
        return monotonic() < self._ejected_until

    @property
    def has_backlog(self) -> bool:
        return bool(self._queue)

    def submit(self, exchange: Exchange) -> None:
        """Queue an exchange. Its copies stay in the budget until the monitor has read them."""
        if self._pipe is None:
            exchange = _without_bodies(exchange)
        size = _size(exchange)
        if size > self._copies.free + RECORD_ROOM:
            self.uncounted += 1
        else:
            self._copies.free -= size
            self._queue.append((exchange, size))

    def shed(self) -> None:
        """Drop the bodies that wait, which leaves their requests to be counted."""
        waiting, self._queue = self._queue, deque()
        self._copies.free += sum(size for _, size in waiting)
        for exchange, _ in waiting:
            self.submit(_without_bodies(exchange))

    async def get(self, path: str, query: str = "") -> Page | None:
        """One of the monitor's pages, or None while it is down."""
        if not self.is_up:
            return None
        answer = self._ask(Get(path, query))
        while self.is_up and not answer.done():
            await asyncio.wait([answer], timeout=PATIENCE - self.silence())
        page: Page | None = answer.result() if answer.done() and not answer.cancelled() else None
        return page

    async def finish(self, seconds: float) -> None:
        """Have the monitor save its state. It takes no message after this one."""
        answer, self._pipe = self._ask(Finish()), None
        await asyncio.wait([answer], timeout=seconds)

    async def talk(self, pipe: Pipe, start: Start, started: Callable[[], None], opened: asyncio.Event) -> None:
        """Start a monitor, and feed it once the ports are `opened`. Raises InputError if it won't start."""
        self._pipe = pipe
        feeding = asyncio.create_task(self._feed(opened))
        try:
            self._ask(start)
            if refused := await self._hear(pipe):
                raise InputError(*refused)
            started()
            while True:
                await self._hear(pipe)
        except EOFError:
            pass
        finally:
            feeding.cancel()
            self._pipe = None
            while self._answers:
                self._answers.pop().cancel()
            # Users' text isn't held for a monitor that may never come.
            self.shed()

    def _ask(self, message: object) -> asyncio.Future[Any]:
        assert self._pipe is not None
        self._pipe.send(message)
        if not self._answers:
            self._heard = monotonic()
        self._answers.append(asyncio.get_running_loop().create_future())
        return self._answers[-1]

    async def _hear(self, pipe: Pipe) -> Any:
        while isinstance(message := await pipe.receive(), Keep):
            self.kept[message.name] = message.content
        self._heard, answer = monotonic(), self._answers.popleft()
        if not answer.done():
            answer.set_result(message)
        return message

    async def _feed(self, opened: asyncio.Event) -> None:
        """One batch at a time, so that a slow monitor fills this queue and not a buffer with no bound."""
        await opened.wait()
        told = None
        while self._pipe:
            load = self._load()
            # That replies flow can wait for the heartbeat.
            state = load._replace(chunks=0), self.probing
            if self._queue or self.reload or state != told or monotonic() > self._heard + _HEARTBEAT:
                told = state
                if await self._send_batch(load) >= _BATCH_BYTES:
                    continue
            await asyncio.sleep(_BATCH_DELAY)

    async def _send_batch(self, load: Load) -> int:
        batch, total = [], 0
        while self._queue and total < _BATCH_BYTES:
            exchange, size = self._queue.popleft()
            batch.append(tuple(exchange))
            total += size
        reload, self.reload = self.reload, False
        try:
            seconds = await self._ask(Update(load, self.probing, reload, batch))
            self._ejected_until = monotonic() + (seconds or 0.0)
        except asyncio.CancelledError:
            # Never sent again, since one of them may be what ended the monitor.
            self.uncounted += len(batch)
            raise
        finally:
            self._copies.free += total
        return total


def _without_bodies(exchange: Exchange) -> Exchange:
    return exchange._replace(request=None, reply=None, arrivals=(), shed=True)


def _size(exchange: Exchange) -> int:
    """Every field whose length a caller or the endpoint decides."""
    texts = exchange.target, exchange.request_encoding, exchange.reply_encoding, exchange.reply_type, exchange.slice
    size = _RECORD_BYTES + sum(map(len, texts)) + len(exchange.unknown_header) + _ARRIVAL_BYTES * len(exchange.arrivals)
    if exchange.trace:
        size += sum(map(len, exchange.trace.values()))
    if exchange.reply:
        size += sum(map(len, exchange.reply)) + CHUNK_OVERHEAD * len(exchange.reply)
    return size + len(exchange.request or b"")
