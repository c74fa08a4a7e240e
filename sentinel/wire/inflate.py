"""Bounded inflation of gzip and deflate bodies."""

import zlib
from collections.abc import Sequence

from sentinel.wire.dialect import UnreadableError
from sentinel.wire.limits import MAX_INFLATED_BYTES

_GZIP = 16 + zlib.MAX_WBITS
# zlib copies its unread input at the end of each gzip member. Small slices keep many members linear.
_SLICE = 8192


def inflate(chunks: Sequence[bytes], encoding: str) -> Sequence[bytes]:
    """What each chunk inflates to. A body that was cut short gives as much as it holds."""
    encoding = encoding.strip().lower()
    if encoding in ("", "identity"):
        return chunks
    if encoding not in ("gzip", "x-gzip", "deflate"):
        raise UnreadableError("encoding")
    try:
        return _inflate(chunks, _deflate_bits(b"".join(chunks)[:2]) if encoding == "deflate" else _GZIP)
    except zlib.error:
        raise UnreadableError("encoding") from None


def _deflate_bits(head: bytes) -> int:
    """Senders disagree on whether `deflate` has the zlib wrapper."""
    wrapped = len(head) == 2 and head[0] & 0x0F == zlib.DEFLATED and int.from_bytes(head) % 31 == 0
    return zlib.MAX_WBITS if wrapped else -zlib.MAX_WBITS


def _inflate(chunks: Sequence[bytes], bits: int) -> list[bytes]:
    inflater, room, inflated = zlib.decompressobj(bits), MAX_INFLATED_BYTES, []
    for chunk in chunks:
        pieces = []
        for start in range(0, len(chunk), _SLICE):
            rest = chunk[start : start + _SLICE]
            while rest:
                if inflater.eof:
                    inflater = zlib.decompressobj(bits)
                pieces.append(inflater.decompress(rest, room + 1))
                room -= len(pieces[-1])
                if room < 0:
                    raise UnreadableError("too_large")
                rest = inflater.unused_data
        inflated.append(b"".join(pieces))
    return inflated
