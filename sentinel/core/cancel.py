"""Ending a background task."""

import asyncio
from collections.abc import Collection, Coroutine, Iterable
from typing import Any, TypeVar

Value = TypeVar("Value")


async def stop_task(task: asyncio.Task[Any] | None) -> None:
    await stop_tasks([task] if task else [])


async def stop_tasks(tasks: Collection[asyncio.Task[Any]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)


async def all_of(work: Iterable[Coroutine[Any, Any, Value]]) -> list[Value]:
    """Do it all at once. The first exception cancels the rest, and comes up as itself, not in a group."""
    tasks = [asyncio.create_task(each) for each in work]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
