"""The operator's files, read at start and again after each edit. A bad edit leaves the last good content in force."""

import asyncio
import logging
import pickle
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from sentinel.core.errors import InputError
from sentinel.store.watch import Watched
from sentinel.telemetry.health import HealthMetrics, ReadFile

log = logging.getLogger(__name__)

Content = TypeVar("Content")
_SETTLE = 0.1
"""An editor may be in the middle of writing."""
_WITHOUT: dict[ReadFile, str] = {
    "rules": "The built-in rules are in force until it is mended.",
    "tasks": "No task is asked until it is mended.",
    "baseline": "No baseline is pinned until it is mended.",
    "config": "The settings that Sentinel started with stay in force.",
}


class OperatorFiles:
    """Good content goes to `keep`, and is in `kept` for the next monitor, which may find the file broken."""

    def __init__(self, health: HealthMetrics, kept: Mapping[str, bytes], keep: Callable[[str, bytes], None]) -> None:
        self.errors: dict[ReadFile, str] = {}
        self.forced = False
        """Set it to have every file read at the next poll, changed or not."""
        self._health, self._keep = health, keep
        self._kept = {name: content for name, content in kept.items() if name in _WITHOUT}
        self._files: dict[ReadFile, tuple[Watched, Callable[[Path], Any]]] = {}
        self._once_good = set(self._kept)

    def open(
        self, kind: ReadFile, path: Path | None, load: Callable[[Path], Content], default: Content, *, strict: bool
    ) -> Content:
        """Only if `strict` does a bad file raise InputError."""
        if path is None:
            return default
        self._files[kind], last_good = (
            (Watched(path, "JSON" if kind == "baseline" else "YAML"), load),
            self._kept.pop(kind, None),
        )
        try:
            return self._accept(kind, load(path))
        except InputError as error:
            if strict:
                raise
            self._refuse(kind, error)
            return pickle.loads(last_good) if last_good else default

    async def poll(self, apply: Mapping[ReadFile, Callable[[Any], None]]) -> None:
        """Files are read on a thread, since a mount can hang."""
        forced, self.forced = self.forced, False
        for kind, (watched, load) in self._files.items():
            if not (await asyncio.to_thread(watched.changed) or forced):
                continue
            for _ in range(10):
                await asyncio.sleep(_SETTLE)
                if not await asyncio.to_thread(watched.changed):
                    break
            try:
                apply[kind](self._accept(kind, await asyncio.to_thread(load, watched.path)))
                log.info("reloaded %s from %s", kind, watched.path)
            except InputError as error:
                self._refuse(kind, error)

    def _accept(self, kind: ReadFile, content: Content) -> Content:
        self._keep(kind, pickle.dumps(content))
        self._once_good.add(kind)
        self.errors.pop(kind, None)
        self._health.reload_failed(kind, False)
        return content

    def _refuse(self, kind: ReadFile, error: InputError) -> None:
        outcome = f"The last good {kind} file stays in force." if kind in self._once_good else _WITHOUT[kind]
        self.errors[kind] = f"{error}{'' if str(error).endswith('?') else '.'} {outcome}"
        self._health.reload_failed(kind, True)
        log.error("%s", self.errors[kind])
