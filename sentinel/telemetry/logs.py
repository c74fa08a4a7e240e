"""The format of the log."""

import logging

EVENTS = "sentinel.events"
"""The logger whose lines are JSON and nothing else, for a log collector to parse."""


class _Format(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return record.getMessage() if record.name == EVENTS else super().format(record)


def log_to_stderr(level: int = logging.INFO) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Format("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%dT%H:%M:%S%z"))
    logging.basicConfig(handlers=[handler])
    logging.getLogger("sentinel").setLevel(level)
