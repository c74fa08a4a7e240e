"""Writes to the client.

aiohttp's responses add Content-Type, Date and Server and drop some Content-Lengths, so replies go straight to the
request's writer.
"""

import socket
import struct
from http import HTTPStatus

import orjson
from aiohttp import HttpVersion11, web
from multidict import CIMultiDict


class Written(web.StreamResponse):
    """Tells aiohttp's server that the reply has been sent, and whether to keep the connection."""

    def __init__(self, keep_alive: bool) -> None:
        super().__init__()
        self._keep = keep_alive

    @property
    def keep_alive(self) -> bool:
        return self._keep

    async def prepare(self, request: web.BaseRequest) -> None:
        return None

    async def write_eof(self, data: bytes = b"") -> None:
        return None


KEEP, CLOSE = Written(True), Written(False)


async def write_head(
    request: web.BaseRequest, status: int, reason: str, headers: CIMultiDict[str], *, keep_alive: bool
) -> Written:
    """Frame the reply for this client. The head is held back until the first write.

    Raises ValueError, having written nothing, for a control character.
    """
    modern = request.version >= HttpVersion11
    if "Content-Length" not in headers and request.method != "HEAD" and status not in (204, 304):
        if modern:
            headers["Transfer-Encoding"] = "chunked"
        else:
            keep_alive = False
    if not keep_alive:
        headers["Connection"] = "close"
    elif not modern:
        headers["Connection"] = "keep-alive"
    await request.writer.write_headers(f"HTTP/1.{int(modern)} {status} {reason}", headers)
    if "Transfer-Encoding" in headers:
        request.writer.enable_chunking()
    return KEEP if keep_alive else CLOSE


async def write_error(request: web.BaseRequest, status: int, message: str) -> Written:
    """Sentinel's own answer, in the shape that OpenAI's clients read."""
    phrase = HTTPStatus(status).phrase
    kind = "upstream_error" if status >= 500 else "invalid_request_error"
    code = phrase.lower().replace(" ", "_")
    body = orjson.dumps({"error": {"message": message, "type": kind, "param": None, "code": code}})
    headers = CIMultiDict({"Content-Type": "application/json", "Content-Length": str(len(body))})
    await write_head(request, status, phrase, headers, keep_alive=False)
    await request.writer.write_eof(b"" if request.method == "HEAD" else body)
    return CLOSE


def break_off(request: web.BaseRequest) -> Written:
    """End the connection in mid-reply, in a way that the client can't take for the end."""
    transport = request.transport
    if transport is None or transport.is_closing():
        return CLOSE
    if request.version >= HttpVersion11:
        transport.close()
    else:
        # To an HTTP/1.0 client a close may be the end, so it takes a reset.
        transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        transport.abort()
    return CLOSE
