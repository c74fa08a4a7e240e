"""Reads the length of the server's queue from its own metrics, while live requests are in flight."""

import asyncio

from sentinel.client.endpoint import CallError, Endpoint
from sentinel.client.send import Sender
from sentinel.wire.models import METRICS_PATH, read_queue

_EVERY, _WITHOUT_METRICS = 2.0, 300.0


async def watch_queue(endpoint: Endpoint, sender: Sender) -> None:
    """Until it is cancelled."""
    slots = sender.slots
    while True:
        waiting: float | None = 0.0
        if slots.count is None and slots.load.generating > 1 and not sender.paused:
            try:
                waiting = read_queue(await endpoint.get(METRICS_PATH))
            except CallError:
                waiting = None
        slots.saw_queue(waiting or 0.0)
        await asyncio.sleep(_WITHOUT_METRICS if waiting is None else _EVERY)
