"""The format of the log."""

import logging
from typing import Any


def log_to_stderr(level: int = logging.INFO, stream: Any = None) -> None:
    """`stream` stands in for stderr."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", datefmt="%Y-%m-%dT%H:%M:%S%z", stream=stream)
    logging.captureWarnings(True)
    logging.getLogger("sentinel").setLevel(level)
