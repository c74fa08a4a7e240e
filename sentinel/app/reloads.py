"""Applies edits to the operator's files while Sentinel runs. A bad edit leaves the last good content in force."""

import asyncio
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any, Generic, TypeVar

from sentinel.core.errors import InputError
from sentinel.store.watch import Watched
from sentinel.telemetry.health import HealthMetrics, ReadFile

log = logging.getLogger(__name__)

Content = TypeVar("Content")
_SETTLE = 0.1
"""An editor may be in the middle of writing."""


class Source(Generic[Content]):
    """A file and its content. Making one reads the file, and raises InputError if that fails."""

    def __init__(self, kind: ReadFile, path: Path, load: Callable[[Path], Content]) -> None:
        self.kind, self.path, self._load = kind, path, load
        self.watched = Watched(path)
        self.content = load(path)

    def reload(self) -> Content:
        self.content = self._load(self.path)
        return self.content


class Reloader:
    def __init__(self, health: HealthMetrics) -> None:
        self.errors: dict[ReadFile, str] = {}
        self._health = health
        self._sources: list[tuple[Source[Any], Callable[[Any], None]]] = []
        self._forced = False

    def follow(self, source: Source[Content] | None, apply: Callable[[Content], None]) -> None:
        if source is not None:
            self._sources.append((source, apply))

    def force(self) -> None:
        """Read every file at the next poll, changed or not."""
        self._forced = True

    async def poll(self) -> None:
        forced, self._forced = self._forced, False
        for source, apply in self._sources:
            if await asyncio.to_thread(source.watched.changed) or forced:
                await self._reload(source, apply)

    async def _reload(self, source: Source[Content], apply: Callable[[Content], None]) -> None:
        for _ in range(10):
            await asyncio.sleep(_SETTLE)
            if not await asyncio.to_thread(source.watched.changed):
                break
        try:
            apply(await asyncio.to_thread(source.reload))
        except InputError as error:
            self.errors[source.kind] = f"{error}. The last good {source.kind} file stays in force."
            log.error("%s", self.errors[source.kind])
        else:
            self.errors.pop(source.kind, None)
            log.info("reloaded %s from %s", source.kind, source.path)
        self._health.reload_failed(source.kind, source.kind in self.errors)
