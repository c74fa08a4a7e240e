"""Says what went wrong without quoting an error, since aiohttp's errors hold URLs, headers and bodies."""

import logging
import math
import sys
from time import monotonic
from typing import Any

import aiohttp
from aiohttp.http import HttpProcessingError

LOG_INTERVAL = 60.0

log = logging.getLogger("sentinel.relay.proxy")

_CAUSES: tuple[tuple[type[BaseException], int, str], ...] = (
    (aiohttp.ConnectionTimeoutError, 504, "no connection within upstream.connect_timeout"),
    (TimeoutError, 504, "it sent nothing for upstream.idle_timeout"),
    (aiohttp.ClientConnectorCertificateError, 502, "its certificate was not accepted; see upstream.ca_file"),
    (aiohttp.ClientSSLError, 502, "the TLS handshake failed"),
    (aiohttp.ClientConnectorDNSError, 502, "its name was not found"),
    (aiohttp.ClientConnectorError, 502, "it can't be connected to"),
    (aiohttp.ClientResponseError, 502, "it did not speak valid HTTP"),
    (HttpProcessingError, 502, "it did not speak valid HTTP"),
    (aiohttp.ClientPayloadError, 502, "its reply was cut short or malformed"),
)


def diagnose(error: BaseException) -> tuple[int, str]:
    """The status to answer with, and the cause in words."""
    for kind, status, cause in _CAUSES:
        if isinstance(error, kind):
            return status, cause
    return 502, "it closed the connection"


class QuietLog(logging.Logger):
    """Logs each kind of trouble once a minute. It also stands in for the logger of aiohttp's server."""

    def __init__(self) -> None:
        super().__init__(log.name)
        self.disabled = True
        self._last: dict[str, float] = {}

    def note(self, line: str) -> None:
        now = monotonic()
        if now - self._last.get(line, -math.inf) >= LOG_INTERVAL:
            self._last[line] = now
            log.warning(line)

    def exception(self, msg: object, *args: object, exc_info: Any = True, **_: Any) -> None:
        error = exc_info if isinstance(exc_info, BaseException) else sys.exception()
        self.note(f"A client's request could not be handled: {type(error).__name__}")
