import asyncio
import resource

import pytest

from tests.proxy.rig import CHAT, END, STREAM_HEAD, chunk, head, ok, post, until

BLOCK = b"x" * (1 << 20)


async def blocks_until_stalled(peer, block, most=64):
    for sent in range(1, most):
        peer.send(block)
        try:
            await asyncio.wait_for(peer.writer.drain(), 0.2)
        except TimeoutError:
            return sent
    pytest.fail("the relay took everything that was sent")


async def test_1000_streams_are_open_at_once(rig):
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 8192)), hard))
    clients = [await rig.connect(post(b"%d" % number)) for number in range(1000)]
    endpoints = [await rig.accept() for _ in clients]
    assert rig.proxy.inflight == 1000
    for endpoint in endpoints:
        endpoint.send(STREAM_HEAD + chunk((await endpoint.read()).body) + END)
    assert [int((await client.read()).body) for client in clients] == list(range(1000))


async def test_a_slow_client_slows_the_endpoint_and_is_not_taken_for_its_silence(unstarted):
    rig = await unstarted.start(idle_timeout=0.5)
    client, endpoint, _ = await rig.open(post())
    endpoint.send(STREAM_HEAD)
    sent = await blocks_until_stalled(endpoint, chunk(BLOCK))
    endpoint.send(END)
    endpoint.writer.close()
    await asyncio.sleep(0.5)
    assert len((await client.read()).body) == sent * len(BLOCK)


async def test_a_slow_endpoint_slows_the_upload(rig):
    client = await rig.connect(head(CHAT, "POST", ["Transfer-Encoding: chunked"]))
    sent = await blocks_until_stalled(client, chunk(BLOCK))
    client.send(END)
    assert len((await (await rig.accept()).read()).body) == sent * len(BLOCK)


async def start_draining(rig, seconds=10):
    draining = asyncio.create_task(rig.proxy.drain(seconds))
    await asyncio.sleep(0.03)
    return draining


async def test_draining_lets_a_stream_finish_and_takes_no_new_connection(rig):
    client, endpoint, _ = await rig.open(post())
    endpoint.send(STREAM_HEAD + chunk(b"one"))
    await client.reader.readuntil(b"one\r\n")
    draining = await start_draining(rig)
    with pytest.raises(ConnectionRefusedError):
        await rig.connect()
    assert not draining.done()
    endpoint.send(chunk(b"two") + END)
    assert await client.rest() == chunk(b"two") + END
    await asyncio.wait_for(draining, 2)


async def test_draining_lets_an_upload_finish(rig):
    request = post(b"a long upload")
    client = await rig.connect(request[:-6])
    endpoint = await rig.accept()
    draining = await start_draining(rig)
    client.send(request[-6:])
    assert (await endpoint.read()).body == b"a long upload"
    endpoint.send(ok())
    reply = await client.read()
    assert (reply.body, reply.values("connection")) == (b"ok", ["close"])
    await asyncio.wait_for(draining, 2)


async def test_draining_does_not_wait_for_idle_connections(rig):
    client, endpoint, _ = await rig.open(post())
    endpoint.send(ok())
    await client.read()
    await asyncio.wait_for(rig.proxy.drain(60), 2)
    assert await client.rest() == b""


@pytest.mark.parametrize("stalled", [False, True])
async def test_draining_breaks_what_outlasts_the_timeout(rig, stalled):
    client, endpoint, _ = await rig.open(post())
    endpoint.send(STREAM_HEAD + chunk(b"x"))
    await client.head()
    if stalled:
        await blocks_until_stalled(endpoint, chunk(BLOCK))
    await rig.proxy.drain(0.02)
    assert (rig.proxy.inflight, len(rig.exchanges)) == (0, 1)
    assert not (await client.rest()).endswith(END)


UPGRADE = ["Connection: keep-alive, Upgrade", "Upgrade: websocket", "Sec-WebSocket-Key: a2V5"]
ACCEPT = (
    b"HTTP/1.1 101 Switching Protocols\r\nSec-WebSocket-Accept: k\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n"
)


@pytest.mark.parametrize("leaver", [0, 1])
async def test_a_websocket_is_tunnelled_until_either_side_leaves(rig, leaver):
    client, endpoint, seen = await rig.open(head("/v1/realtime", headers=UPGRADE))
    assert (seen.values("upgrade"), seen.values("sec-websocket-key")) == (["websocket"], ["a2V5"])
    endpoint.send(ACCEPT + b"\x81\x02hi")
    assert await client.reader.readexactly(len(ACCEPT) + 4) == ACCEPT + b"\x81\x02hi"
    source, sink = (client, endpoint) if leaver else (endpoint, client)
    sent = await blocks_until_stalled(source, BLOCK)
    assert await sink.reader.readexactly(sent * len(BLOCK)) == sent * BLOCK
    source.send(b"\x88\x00")
    source.writer.close()
    assert await sink.rest() == b"\x88\x00"
    await until(lambda: not rig.proxy.inflight)
    assert rig.exchanges[0][2:4] == (101, "complete")


async def test_a_refused_websocket_is_an_ordinary_reply(rig):
    _, reply = await rig.round_trip(head(headers=UPGRADE), ok(b"plain"))
    assert reply.body == b"plain"
