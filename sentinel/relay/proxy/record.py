"""What the relay notes of a request while it is in flight."""

from time import monotonic

from aiohttp import ClientResponse, web

from sentinel.core.live import MAX_SLICE_LENGTH, Ending, Exchange
from sentinel.relay.proxy.copies import Copy, CopyBudget
from sentinel.relay.proxy.harmless import HarmlessHeaders
from sentinel.relay.proxy.headers import key_header

CLIENT_LEFT = 499
TIMED_CHUNKS = 256
"""Chunks of a reply whose arrival is timed. A first token that comes later has no time to first token."""
_DONE = (b"\ndata: [DONE]", b"\ndata:[DONE]")


class Record:
    __slots__ = (
        "_arrivals",
        "_began",
        "_reply",
        "_reply_encoding",
        "_reply_type",
        "_started",
        "chunks",
        "ending",
        "status",
        "upload",
    )

    def __init__(self, budget: CopyBudget, observed: bool, started: float) -> None:
        # A client that leaves cancels the handler at any point, so that is the ending until another is known.
        self.status = CLIENT_LEFT
        self.ending: Ending = "client_left"
        self.upload = Copy(budget, observed)
        self._reply = Copy(budget, observed)
        self.chunks = 0
        self._arrivals: list[float] = []
        self._reply_type = self._reply_encoding = ""
        self._started = started
        self._began = monotonic()

    def reply_began(self, reply: ClientResponse, length: int | None) -> None:
        self.status = reply.status
        self._reply_type = reply.headers.get("Content-Type", "")
        self._reply_encoding = reply.headers.get("Content-Encoding", "")
        self._reply.expect(length)
        if self.upload.chunks is None:
            # A reply is only ever read beside its request.
            self._reply.drop()

    def received(self, chunk: bytes) -> None:
        self.chunks += 1
        if self.chunks <= TIMED_CHUNKS:
            self._arrivals.append(monotonic() - self._began)
        self._reply.add(chunk)

    def close(
        self, request: web.BaseRequest, target: str, slice_header: str | None, harmless: HarmlessHeaders, load: int
    ) -> Exchange:
        sent, reply, headers = self.upload.drop(), self._reply.drop(), request.headers
        ending = self.ending
        if ending == "client_left" and reply and b"".join(reply[-16:])[-32:].rstrip().endswith(_DONE):
            # Many clients hang up on reading this, without waiting for the end of the HTTP body.
            ending = "complete"
        parent = headers.get("traceparent")
        return Exchange(
            request.method,
            target,
            self.status,
            ending,
            self._started,
            monotonic() - self._began,
            None if sent is None else b"".join(sent),
            reply,
            self._arrivals,
            headers.get("Content-Encoding", ""),
            self._reply_encoding,
            self._reply_type,
            key_header(headers),
            "X-Sentinel-Skip" in headers or "X-Sentinel-Probe" in headers,
            self.upload.shed or self._reply.shed,
            parent and {"traceparent": parent, "tracestate": headers.get("tracestate", "")},
            headers.get(slice_header, "")[:MAX_SLICE_LENGTH] if slice_header else "",
            "" if sent is None else harmless.first_other(headers),
            load,
        )
