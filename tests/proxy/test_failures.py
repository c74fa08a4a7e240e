import asyncio
import gc
import logging
import socket

import orjson
import pytest

from sentinel.core.errors import InputError
from sentinel.core.settings import Address, Upstream
from sentinel.relay.proxy.endpoint import KEEP_ALIVE
from sentinel.relay.proxy.server import Proxy
from tests.proxy.rig import CHAT, END, STREAM_HEAD, chunk, head, message, ok, post, until

CHUNKED_UPLOAD = head(CHAT, "POST", ["Transfer-Encoding: chunked"])


async def test_an_endpoint_that_is_down_gives_a_502_in_openais_shape(rig):
    rig.endpoint.close()
    reply = await (await rig.connect(post())).read()
    error = orjson.loads(reply.body)["error"]
    assert (reply.status, reply.values("content-type"), error["code"]) == (502, ["application/json"], "bad_gateway")
    assert set(error) == {"message", "type", "param", "code"}
    assert (await rig.exchange())[2:4] == (502, "upstream_unreachable")


async def test_a_silent_endpoint_gives_a_504(unstarted):
    rig = await unstarted.start(idle_timeout=0.05)
    reply = await (await rig.connect(post())).read()
    assert reply.status == 504
    assert b"upstream.idle_timeout" in reply.body


async def test_a_handshake_that_never_ends_gives_a_504(unstarted):
    rig = await unstarted.start(url="https://127.0.0.1:{}", connect_timeout=0.05)
    reply = await (await rig.connect(post())).read()
    assert reply.status == 504
    assert b"upstream.connect_timeout" in reply.body


async def test_a_stream_may_outlast_every_timeout_until_it_falls_silent(unstarted):
    rig = await unstarted.start(idle_timeout=0.4, connect_timeout=0.4)
    client, endpoint, _ = await rig.open(post())
    endpoint.send(STREAM_HEAD)
    await client.head()
    for _ in range(30):
        await asyncio.sleep(0.02)
        endpoint.send(chunk(b"x"))
        assert await client.chunk() == b"x"
    assert await client.rest() == b""
    assert (await rig.exchange()).ending == "upstream_broke"


@pytest.mark.parametrize(
    "reply",
    [
        b"SSH-2.0\r\n\r\n",
        b"HTTP/1.1 101 OK\r\nUpgrade: tcp\r\nConnection: upgrade\r\n\r\n",
        ok(headers=["Transfer-Encoding: chunked"]),
    ],
)
async def test_a_reply_that_is_not_http_gives_a_502(rig, reply):
    client, endpoint, _ = await rig.open(post())
    endpoint.send(reply)
    assert (await client.read()).status == 502


@pytest.mark.parametrize("method", ["POST", "GET", "PUT", "DELETE"])
async def test_no_request_is_sent_twice(rig, method):
    client, endpoint, _ = await rig.open(head())
    endpoint.send(ok())
    await client.read()
    client.send(head("/", method))
    await endpoint.read()
    endpoint.writer.close()
    assert (await asyncio.wait_for(client.read(), 5)).status == 502
    assert rig.accepted.empty()


async def test_a_connection_that_the_endpoint_closed_while_idle_is_not_used(rig):
    client, endpoint, _ = await rig.open(post(b"1"))
    endpoint.send(ok())
    await client.read()
    endpoint.writer.write_eof()
    await endpoint.rest()
    seen, reply = await rig.round_trip(post(b"2"), ok())
    assert (seen.body, reply.status) == (b"2", 200)


@pytest.mark.parametrize(("server", "asked"), [(b"llama.cpp", True), (b"uvicorn", False)])
async def test_llama_cpp_which_drops_a_connection_after_a_stream_is_asked_to_close_each(rig, server, asked):
    head = b"HTTP/1.1 200 OK\r\nServer: %b\r\nConnection: close\r\nContent-Length: 0\r\n\r\n" % server
    first, _ = await rig.round_trip(post(b"1"), head)
    second, _ = await rig.round_trip(post(b"2"), head)
    assert (first.values("connection"), second.values("connection") == ["close"]) == ([], asked)


async def test_an_idle_connection_is_given_up_before_the_endpoint_would_close_it(rig):
    assert KEEP_ALIVE < 4
    client, endpoint, _ = await rig.open(post(b"1"))
    endpoint.send(ok())
    await client.read()
    await asyncio.sleep(KEEP_ALIVE + 0.05)
    seen, reply = await rig.round_trip(post(b"2"), ok())
    assert (seen.body, reply.status, await endpoint.rest()) == (b"2", 200, b"")


@pytest.mark.parametrize(
    ("start", "how"),
    [
        (STREAM_HEAD + chunk(b"part"), "close"),
        (STREAM_HEAD + chunk(b"part"), "reset"),
        (STREAM_HEAD + chunk(b"part"), "garbage"),
        (b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\npart", "close"),
        (b"HTTP/1.1 200 OK\r\n\r\npart", "reset"),
    ],
)
async def test_a_reply_that_breaks_breaks_for_the_client_too(rig, start, how):
    client, endpoint, _ = await rig.open(post())
    endpoint.send(start)
    await client.reader.readuntil(b"part")
    {"close": endpoint.writer.close, "reset": endpoint.reset, "garbage": lambda: endpoint.send(b"zz\r\n")}[how]()
    assert (await client.rest()).strip() == b""
    assert (await rig.exchange())[2:4] == (200, "upstream_broke")


async def test_an_http_1_0_client_sees_a_broken_reply_as_a_reset(rig):
    client, endpoint, _ = await rig.open(b"GET / HTTP/1.0\r\n\r\n")
    endpoint.send(STREAM_HEAD + chunk(b"part"))
    await client.reader.readuntil(b"part")
    endpoint.writer.close()
    with pytest.raises(ConnectionResetError):
        await client.rest()


@pytest.mark.parametrize(("sent", "status"), [(b"", 499), (STREAM_HEAD, 200), (STREAM_HEAD + chunk(b"x"), 200)])
async def test_the_endpoint_is_hung_up_on_when_the_client_leaves(rig, sent, status):
    client, endpoint, _ = await rig.open(post())
    endpoint.send(sent)
    await client.reader.readexactly(len(sent))
    client.writer.close()
    assert await endpoint.rest(seconds=1) == b""
    assert ((await rig.exchange())[2:4], rig.proxy.inflight) == ((status, "client_left"), 0)


async def test_an_upload_that_breaks_is_not_ended_cleanly(rig):
    client = await rig.connect(CHUNKED_UPLOAD + chunk(b"part"))
    endpoint = await rig.accept()
    await endpoint.reader.readuntil(b"part\r\n")
    client.writer.close()
    assert await endpoint.rest(seconds=1) == b""
    assert (await rig.exchange()).ending == "client_left"


async def test_a_refusal_in_mid_upload_reaches_the_client(rig, caplog):
    client = await rig.connect(CHUNKED_UPLOAD + chunk(b"part"))
    endpoint = await rig.accept()
    await endpoint.head()
    endpoint.send(message("HTTP/1.1 413 Too Large", b"no"))
    assert (await client.read()).status == 413
    client.send(chunk(b"more") + END + head("/next"))
    assert (await (await rig.accept()).read()).line == "GET /next HTTP/1.1"
    assert not caplog.records


async def test_a_callback_that_raises_touches_no_request(unstarted):
    rig = await unstarted.start(on_exchange=lambda exchange: 1 / 0)
    client = await rig.connect(post() + post())
    endpoint = await rig.accept()
    for _ in range(2):
        await endpoint.read()
        endpoint.send(ok())
        assert (await client.read()).body == b"ok"
    await until(lambda: rig.failures == ["exchange", "exchange"])


async def test_no_log_holds_a_query_a_key_or_text(rig, caplog):
    caplog.set_level(logging.DEBUG)
    request = post(b"MARKER", f"{CHAT}?key=MARKER", ["Authorization: MARKER", "Cookie: MARKER\\=,MARKER"])
    replies = (b"MARKER\r\n\r\n", b"HTTP/1.1 200 MARKER\r\n", STREAM_HEAD + b"MARKER\r\n", ok()[:-1], b"")
    for reply in replies:
        client, endpoint, _ = await rig.open(request)
        endpoint.send(reply)
        endpoint.writer.close()
        await client.rest()
    await rig.round_trip(request, ok(headers=["Set-Cookie: MARKER,\\MARKER=1"]))
    for bad in (
        b"MARKER\r\n\r\n",
        head(headers=["MARKER MARKER"]),
        head(headers=["Authorization: " + "MARKER" * 12_000]),
    ):
        assert (await (await rig.connect(bad)).read()).status == 400
    rig.endpoint.close()
    await (await rig.connect(request)).read()
    gc.collect()
    assert "can't be connected to" in caplog.text
    assert "could not be handled: LineTooLong" in caplog.text
    assert "MARKER" not in caplog.text


async def test_an_outage_is_logged_once(rig, caplog):
    rig.endpoint.close()
    for _ in range(3):
        await (await rig.connect(post())).read()
    assert caplog.messages == ["The endpoint gave no reply: it can't be connected to"]


async def test_a_port_in_use_is_a_plain_error():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="already in use"):
        await Proxy(Upstream(url="http://127.0.0.1:8"), print, print).start(Address(*taken.getsockname()))


@pytest.mark.parametrize(("name", "cause"), [("absent", "No such file"), ("junk", "no PEM certificate")])
async def test_a_bad_ca_file_is_a_plain_error(unstarted, tmp_path, name, cause):
    (tmp_path / "junk").write_text("junk")
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        await unstarted.start(ca_file=tmp_path / name)


@pytest.mark.parametrize(
    "reply",
    [ok(headers=["X-Bad: a\x01b"]), message("HTTP/1.1 200 O\x01K"), ok(headers=["X-Many: 1"] * 300)],
    ids=["control character in a header", "control character in the reason", "too many headers"],
)
async def test_a_head_that_cannot_be_passed_on_gives_a_502(rig, reply):
    client, endpoint, _ = await rig.open(post())
    endpoint.send(reply)
    assert (await client.read()).status == 502
    assert (await rig.exchange())[2:4] == (502, "upstream_unreachable")
