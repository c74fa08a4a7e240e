"""Bounded copies of bodies."""

from dataclasses import dataclass

MAX_BODY_BYTES = 16 << 20
"""The copy of one request or reply body. The request is relayed, and counted as unobserved: `too_large`."""
MAX_TOTAL_BYTES = 64 << 20
"""All copies, of requests in flight and of those that wait for the monitor. A further request is relayed, and counted
as unobserved: `shed`."""
CHUNK_OVERHEAD = 48
"""What Python spends on holding one chunk. It counts towards a copy, so a body sent byte by byte is bounded too."""


@dataclass(slots=True)
class CopyBudget:
    per_body: int = MAX_BODY_BYTES
    free: int = MAX_TOTAL_BYTES
    """What is left for all requests together, in flight or waiting to be read."""


class Copy:
    """The whole of a body, or nothing."""

    __slots__ = ("_budget", "_size", "chunks", "shed")

    def __init__(self, budget: CopyBudget, wanted: bool) -> None:
        self._budget = budget
        self._size = 0
        self.chunks: list[bytes] | None = [] if wanted else None
        self.shed = False

    def expect(self, length: int | None) -> None:
        """A body declared too large takes no room from the others."""
        if length is not None and length > self._budget.per_body:
            self.drop()

    def add(self, chunk: bytes) -> None:
        if self.chunks is None:
            return
        budget, cost = self._budget, len(chunk) + CHUNK_OVERHEAD
        self._size += cost
        budget.free -= cost
        if self._size > budget.per_body:
            self.drop()
        elif budget.free < 0:
            self.shed = True
            self.drop()
        else:
            self.chunks.append(chunk)

    def drop(self) -> list[bytes] | None:
        """Give the room back, and return what was held."""
        chunks, self.chunks = self.chunks, None
        self._budget.free += self._size
        self._size = 0
        return chunks
