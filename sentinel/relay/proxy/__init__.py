"""The relay: bytes pass through unchanged, and a bounded copy is handed on.

Where it falls short of that:

- `CONNECT`, `OPTIONS *`, a method that aiohttp doesn't know and a path with unescaped non-ASCII bytes get 400.
- Header bytes that aren't UTF-8 are dropped, as are trailers and informational replies such as 103. `chunked` is the
  only transfer coding.
- An upload whose chunk framing goes wrong part-way is held open until the client or the endpoint gives up.
- An idle connection to the endpoint is reused for 2 s. If an endpoint closes it sooner, at the very moment that a
  request is sent, that request gets 502. llama.cpp does that after each stream, so once a reply has named it, no
  connection is reused.
"""
