"""Spots a request that a web page may have sent by DNS rebinding.

A page can point its own name at loopback, and its scripts can then read whatever listens there. The browser still
sends that name as the Host.
"""

import re

from sentinel.core.settings import Address, is_loopback

_NO_DNS_NAME = re.compile(r"(localhost|[0-9.]*|\[.*\])(:[0-9]*)?", re.IGNORECASE)


class HostCheck:
    """A port on loopback expects `localhost` or an IP address. A port on any other address may go by any name."""

    def __init__(self, listen: Address) -> None:
        self._is_loopback = is_loopback(listen.host)

    def is_unfamiliar(self, host: str) -> bool:
        return self._is_loopback and not _NO_DNS_NAME.fullmatch(host)
