"""Notices a probe's code in the reply to another request, which shows that callers get each other's replies."""

import math
from collections import deque
from collections.abc import Callable

from sentinel.client.budget import HOUR
from sentinel.core.observation import Clock
from sentinel.probes.paths.codes import codes_in

_KEPT = 1024


class Crossings:
    """For a whole endpoint."""

    def __init__(self, clock: Clock) -> None:
        self._clock, self._seen_at = clock, -math.inf
        self.on_first: Callable[[], None] = lambda: None
        self._sent: deque[str] = deque(maxlen=_KEPT)

    @property
    def are_recent(self) -> bool:
        return self._clock() < self._seen_at + HOUR

    def sent(self, code: str) -> None:
        self._sent.append(code)

    def stray_code(self, asked: str, reply: str) -> str:
        """The first in a reply, live or a probe's, that was sent in another request."""
        code = next((it for it in codes_in(reply) if it in self._sent and it not in asked), "")
        if code:
            is_first, self._seen_at = not self.are_recent, self._clock()
            if is_first:
                self.on_first()
        return code
