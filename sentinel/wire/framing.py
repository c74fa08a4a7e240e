"""Server-sent events and NDJSON.

Both split bytes, not text: `bytes.splitlines` breaks at CR and LF alone, so U+2028 and U+0085 stay content.
"""

from collections.abc import Iterator

StreamFrame = tuple[bytes, int, bool]
"""A payload, the offset just past it, and whether its terminator arrived."""


def sse_frames(body: bytes) -> Iterator[StreamFrame]:
    data: list[bytes] = []
    offset = 0
    for line in body.splitlines(keepends=True):
        offset += len(line)
        if line[0] in b"\r\n":
            if payload := b"".join(data).strip():
                yield payload, offset, True
            data = []
        elif line[:5] == b"data:":
            data.append(line[5:])
        elif line[:6] == b"error:":
            # Older llama.cpp servers report a failure in a field of their own.
            data += (b'{"error":', line[6:], b"}")
    if payload := b"".join(data).strip():
        yield payload, offset, False


def line_frames(body: bytes) -> Iterator[StreamFrame]:
    offset = 0
    for line in body.splitlines(keepends=True):
        offset += len(line)
        if not line.isspace():
            yield line, offset, line[-1] in b"\r\n"
