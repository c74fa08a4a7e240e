"""Ending a background task."""

import asyncio
from typing import Any


async def stop_task(task: asyncio.Task[Any] | None) -> None:
    if task:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)
