"""Silently keeps only the end of long prompts, as a server with too small a context does.

python -m tests.bench.cutting_shim PORT UPSTREAM_URL CHARACTERS
"""

import sys

import aiohttp
from aiohttp import web


async def forward(request):
    body = await request.json() if request.can_read_body else None
    for message in body.get("messages", ()) if body else ():
        message["content"] = message["content"][-int(sys.argv[3]) :]
    async with aiohttp.request(request.method, sys.argv[2] + request.path_qs, json=body) as reply:
        return web.Response(status=reply.status, body=await reply.read(), content_type=reply.content_type)


if __name__ == "__main__":
    app = web.Application()
    app.router.add_route("*", "/{path:.*}", forward)
    web.run_app(app, host="127.0.0.1", port=int(sys.argv[1]), print=None)
