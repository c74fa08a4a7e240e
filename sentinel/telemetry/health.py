"""Gauges for faults in Sentinel's own files."""

from typing import Literal, get_args

from prometheus_client import CollectorRegistry

from sentinel.telemetry.instruments import gauge

ReadFile = Literal["rules", "config", "tasks", "baseline"]
WrittenFile = Literal["state", "observations", "capture"]


class HealthMetrics:
    def __init__(self, registry: CollectorRegistry) -> None:
        self._reloads = gauge(
            registry,
            "sentinel_config_reload_failed",
            "1 while the latest content of `rules`, `config`, `tasks` or `baseline` is refused",
            "file",
        )
        self._writes = gauge(
            registry,
            "sentinel_store_write_failed",
            "1 while `state`, `observations` or `capture` can't be written",
            "file",
        )
        self._reloads.update({(file,): 0 for file in get_args(ReadFile)})
        self._writes.update({(file,): 0 for file in ("state", "observations")})

    def reload_failed(self, file: ReadFile, failed: bool) -> None:
        self._reloads[file,] = float(failed)

    def write_failed(self, file: WrittenFile, failed: bool) -> None:
        self._writes[file,] = float(failed)
