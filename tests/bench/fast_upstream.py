"""A minimal OpenAI-shaped upstream for overhead measurements: python fast_upstream.py PORT.

A body holding '"stream":true' gets CHUNKS events, GAP seconds apart; any other gets one JSON reply. The query
asks for something else: one of the LARGE replies, `hold` to answer after HOLD seconds, `stall` to read only then.
"""

import asyncio
import json
import sys

import httptools
import uvloop

CHUNKS, GAP, HOLD = 100, 0.02, 10
HEAD = {"id": "chatcmpl-1", "created": 1798185623, "model": "m"}
USAGE = {"prompt_tokens": 250, "completion_tokens": CHUNKS, "total_tokens": 250 + CHUNKS}


def whole(document):
    body = json.dumps(document).encode()
    return b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)


def frame(data):
    return b"%x\r\n%s\r\n" % (len(data), data)


def event(delta, finish=None, **more):
    choice = {"index": 0, "delta": delta, "finish_reason": finish}
    document = {**HEAD, "object": "chat.completion.chunk", "choices": [choice], **more}
    return frame(b"data: %s\n\n" % json.dumps(document).encode())


MESSAGE = {"role": "assistant", "content": "word " * CHUNKS}
REPLY = whole(
    {
        **HEAD,
        "object": "chat.completion",
        "usage": USAGE,
        "choices": [{"index": 0, "message": MESSAGE, "finish_reason": "stop"}],
    }
)
SCORED = {"token": "word", "logprob": -0.5, "bytes": [119, 111, 114, 100]}
LOGPROBS = {"content": [SCORED | {"top_logprobs": [SCORED] * 20}] * 9300}
LARGE = {
    b"logprobs": whole({**HEAD, "choices": [{"message": MESSAGE, "logprobs": LOGPROBS, "finish_reason": "stop"}]}),
    b"objects": whole({**HEAD, "choices": [{"message": MESSAGE, "finish_reason": "stop"}], "more": [{}] * 3_750_000}),
}
"""13 MB and 15 MB."""
MODELS = whole({"object": "list", "data": [{"id": "m", "object": "model"}]})
STREAM_HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
TOKEN = event({"content": "word "})
END = event({}, "stop", usage=USAGE) + frame(b"data: [DONE]\n\n") + b"0\r\n\r\n"


class Upstream(asyncio.Protocol):
    def connection_made(self, transport):
        self.transport, self.parser, self.body = transport, httptools.HttpRequestParser(self), b""

    def data_received(self, data):
        self.parser.feed_data(data)

    def on_url(self, url):
        self.query = url.partition(b"?")[2]
        if self.query == b"stall":
            self.transport.pause_reading()
            asyncio.get_running_loop().call_later(HOLD, self.transport.resume_reading)

    def on_body(self, body):
        self.body = (self.body + body)[-4096:]

    def on_message_complete(self):
        body, self.body = self.body, b""
        if self.query == b"hold":
            asyncio.get_running_loop().call_later(HOLD, self.transport.write, REPLY)
        elif self.query in LARGE:
            self.transport.write(LARGE[self.query])
        elif b'"stream":true' in body or b'"stream": true' in body:
            self.transport.write(STREAM_HEAD)
            self.tick(CHUNKS)
        else:
            self.transport.write(REPLY if body else MODELS)

    def tick(self, left):
        if not self.transport.is_closing():
            self.transport.write(TOKEN if left else END)
            if left:
                asyncio.get_running_loop().call_later(GAP, self.tick, left - 1)


async def main():
    server = await asyncio.get_running_loop().create_server(Upstream, "127.0.0.1", int(sys.argv[1]), backlog=4096)
    await server.serve_forever()


uvloop.run(main())
