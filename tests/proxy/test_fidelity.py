import gzip
import random
import ssl

import orjson
import pytest
import trustme

from tests.proxy.rig import END, STREAM_HEAD, chunk, head, message, ok, post


@pytest.mark.parametrize("method", ["GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "PROPFIND"])
@pytest.mark.parametrize("chunked", [False, True])
async def test_every_method_is_relayed_with_its_body(rig, method, chunked):
    framing, body = ("Transfer-Encoding: chunked", chunk(b"\xffab") + END)
    if not chunked:
        framing, body = "Content-Length: 3", b"\xffab"
    seen, reply = await rig.round_trip(head("/x", method, [framing]) + body, ok(b"\x00\xfe"))
    assert (seen.line, seen.body, reply.body) == (f"{method} /x HTTP/1.1", b"\xffab", b"\x00\xfe")
    assert [": ".join(header) for header in seen.headers[1:]] == [framing]


@pytest.mark.parametrize(
    "target",
    [
        "/v1/models/org%2Fname?x=a%2Bb",
        "//localhost/x",
        "/a/../b/./c//",
        "/x?",
        "/x?a=%zz&&b=[1]|+",
        "/%7e%41",
        "/@x",
        "/metrics",
    ],
)
async def test_the_target_arrives_as_it_was_written(rig, target):
    seen, _ = await rig.round_trip(head(target), ok())
    assert seen.line == f"GET {target} HTTP/1.1"


async def test_the_base_path_goes_before_the_target(unstarted):
    rig = await unstarted.start(url="http://127.0.0.1:{}/api/v1")
    seen, _ = await rig.round_trip(head("/v1/models?a=b"), ok())
    assert seen.line == "GET /api/v1/models?a=b HTTP/1.1"


async def test_a_whole_url_as_the_target_still_goes_to_the_endpoint(rig):
    seen, _ = await rig.round_trip(head(f"http://{rig.address}/x%2F?y=1"), ok())
    assert (seen.line, seen.values("host")) == ("GET /x%2F?y=1 HTTP/1.1", ["sentinel"])


async def test_a_target_that_is_no_path_is_refused(rig):
    for request in (head("*", "OPTIONS"), head(f"127.0.0.1:{rig.port}", "CONNECT")):
        assert (await (await rig.connect(request)).read()).status == 400
    assert rig.accepted.empty()


async def test_a_redirect_goes_to_the_client(rig):
    _, reply = await rig.round_trip(head(), message("HTTP/1.1 302 Found", headers=["Location: /elsewhere"]))
    assert (reply.status, reply.values("location")) == (302, ["/elsewhere"])
    assert rig.accepted.empty()


@pytest.mark.parametrize(
    ("host", "sent", "received"),
    [
        ("vllm:8000", "{endpoint}/v1/models?a=b", "/v1/models?a=b"),
        ("localhost:8080", "{endpoint}/v1/models", "{endpoint}/v1/models"),
        ("vllm:8000", "{endpoint}//example.com/", "{endpoint}//example.com/"),
        ("vllm:8000", "{endpoint}0/v1/models", "{endpoint}0/v1/models"),
        ("vllm:8000", "https://example.com/login", "https://example.com/login"),
    ],
)
async def test_a_redirect_to_the_loopback_endpoint_becomes_a_path_for_a_remote_caller(rig, host, sent, received):
    endpoint = f"http://127.0.0.1:{rig.port}"
    redirect = message("HTTP/1.1 307 Temporary Redirect", headers=[f"Location: {sent.format(endpoint=endpoint)}"])
    _, reply = await rig.round_trip(f"GET / HTTP/1.1\r\nHost: {host}\r\n\r\n".encode(), redirect)
    assert reply.values("location") == [received.format(endpoint=endpoint)]


async def test_no_header_is_added_either_way(rig):
    seen, reply = await rig.round_trip(post(b"{}"), message("HTTP/1.1 299 Quite Fine", b"ok"))
    assert seen.headers == [("Host", "sentinel"), ("Content-Length", "2")]
    assert (reply.line, reply.headers) == ("HTTP/1.1 299 Quite Fine", [("Content-Length", "2")])


async def test_repeated_headers_keep_every_value_in_order(rig):
    repeats = ["X-Tag: a", "x-tag: b", "X-TAG: é", "Set-Cookie: a=1", "set-cookie: b=2"]
    for got in await rig.round_trip(head(headers=repeats), ok(headers=repeats)):
        assert (got.values("x-tag"), got.values("set-cookie")) == (["a", "b", "é"], ["a=1", "b=2"])


async def test_hop_by_hop_headers_stop_at_the_relay(rig):
    hops = ["Connection: X-Hop, Content-Length", "X-Hop: 1", "Keep-Alive: timeout=5", "TE: trailers", "X-End: 1"]
    seen, reply = await rig.round_trip(post(headers=[*hops, "Proxy-Authorization: x"]), ok(headers=hops))
    assert [name for name, _ in seen.headers] == ["Host", "X-End", "Content-Length"]
    assert [name for name, _ in reply.headers] == ["X-End", "Content-Length"]


async def test_an_offer_of_http2_is_dropped_and_its_body_kept(rig):
    offer = ["Connection: Upgrade, HTTP2-Settings", "Upgrade: h2c", "HTTP2-Settings: AAMAAABk"]
    seen, reply = await rig.round_trip(post(b'{"a":1}', headers=offer), ok())
    assert ([name for name, _ in seen.headers], seen.body, reply.body) == (
        ["Host", "Content-Length"],
        b'{"a":1}',
        b"ok",
    )


async def test_16_kb_headers_pass_both_ways(rig):
    key = "Bearer " + "k" * 16_384
    seen, reply = await rig.round_trip(post(headers=[f"Authorization: {key}"]), ok(headers=[f"X-Long: {key}"]))
    assert seen.values("authorization") == reply.values("x-long") == [key]


async def test_a_cookie_is_not_passed_to_the_next_caller(unstarted):
    rig = await unstarted.start(url="http://localhost:{}")
    _, reply = await rig.round_trip(head(), ok(headers=["Set-Cookie: session=first"]))
    seen, _ = await rig.round_trip(head(), ok())
    assert (reply.values("set-cookie"), seen.values("cookie")) == (["session=first"], [])


async def test_a_callers_own_cookie_and_trace_headers_are_unchanged(rig):
    sent = ['Cookie: b="x y"; a=1', f"traceparent: 00-{'a' * 32}-{'b' * 16}-01", "tracestate: k=v"]
    seen, _ = await rig.round_trip(head(headers=sent), ok())
    assert [": ".join(header) for header in seen.headers[1:]] == sent


async def test_gzip_stays_gzip_both_ways(rig):
    packed, headers = gzip.compress(b"text " * 100), ["Content-Encoding: gzip"]
    for got in await rig.round_trip(post(packed, headers=headers), ok(packed, headers)):
        assert (got.body, got.values("content-encoding")) == (packed, ["gzip"])


async def test_a_stream_is_passed_on_byte_by_byte_without_waiting(rig):
    client, endpoint, _ = await rig.open(post())
    endpoint.send(STREAM_HEAD)
    assert (await client.head()).status == 200
    for byte in ": keep-alive\r\n\r\ndata:€\u2028\u0085\n\n".encode():
        endpoint.send(chunk(bytes([byte])))
        assert await client.chunk() == bytes([byte])
    endpoint.send(END)
    assert await client.chunk() == b""


async def test_an_upload_is_passed_on_before_it_ends(rig):
    client = await rig.connect(head("/v1/files", "POST", ["Transfer-Encoding: chunked"]) + chunk(b"one"))
    endpoint = await rig.accept()
    await endpoint.head()
    assert await endpoint.chunk() == b"one"
    endpoint.send(STREAM_HEAD + chunk(b"early"))
    await client.head()
    assert await client.chunk() == b"early"
    client.send(chunk(b"two") + END)
    assert (await endpoint.chunk(), await endpoint.chunk()) == (b"two", b"")


async def test_a_30_mb_request_and_a_2_mb_line_arrive_whole(rig):
    body, line = random.Random(1).randbytes(1 << 20) * 30, b"data: " + b"x" * (2 << 20) + b"\n\n"
    seen, reply = await rig.round_trip(post(body), STREAM_HEAD + chunk(line) + END)
    assert (seen.body == body, reply.body == line) == (True, True)


async def test_a_client_that_expects_100_continue_gets_it_once(rig):
    client = await rig.connect(head("/x", "POST", ["Expect: 100-continue", "Content-Length: 2"]))
    assert (await client.head()).status == 100
    client.send(b"{}")
    endpoint = await rig.accept()
    seen = await endpoint.read()
    endpoint.send(b"HTTP/1.1 100 Continue\r\n\r\n" + ok())
    assert (seen.body, seen.values("expect"), (await client.read()).status) == (b"{}", [], 200)


@pytest.mark.parametrize(
    ("method", "reply"),
    [
        ("HEAD", b"HTTP/1.1 200 OK\r\nContent-Length: 500\r\n\r\n"),
        ("HEAD", b"HTTP/1.1 200 OK\r\n\r\n"),
        ("DELETE", b"HTTP/1.1 204 No Content\r\n\r\n"),
        ("GET", b"HTTP/1.1 304 Not Modified\r\nContent-Length: 500\r\n\r\n"),
        ("GET", b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n"),
    ],
)
async def test_a_reply_without_a_body_leaves_the_connection_usable(rig, method, reply):
    client, endpoint, _ = await rig.open(head("/", method))
    endpoint.send(reply.replace(b"\r\n", b"\r\nConnection: close\r\n", 1))
    assert await client.reader.readexactly(len(reply)) == reply
    client.send(head())
    (await rig.accept()).send(ok())
    assert await client.reader.readexactly(len(ok())) == ok()


async def test_a_reply_that_ends_by_closing_is_relayed_whole(rig):
    client, endpoint, _ = await rig.open(head())
    endpoint.send(b"HTTP/1.0 200 OK\r\n\r\nall of it")
    endpoint.writer.close()
    assert (await client.read()).body == b"all of it"


async def test_an_http_1_0_client_gets_no_chunks(rig):
    client, endpoint, _ = await rig.open(b"GET / HTTP/1.0\r\nConnection: keep-alive\r\n\r\n")
    endpoint.send(STREAM_HEAD + chunk(b"one") + chunk(b"two") + END)
    assert (await client.head()).values("transfer-encoding") == []
    assert await client.rest() == b"onetwo"


async def test_pipelined_requests_share_one_connection_in_order(rig):
    client = await rig.connect(post(b"1") + post(b"2"))
    endpoint = await rig.accept()
    for _ in range(2):
        endpoint.send(ok((await endpoint.read()).body))
    assert [(await client.read()).body for _ in range(2)] == [b"1", b"2"]


@pytest.fixture
def authority(tmp_path):
    issuer, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    issuer.issue_cert("localhost").configure_cert(context)
    issuer.cert_pem.write_to_path(tmp_path / "ca.pem")
    return context, tmp_path / "ca.pem"


async def test_an_https_endpoint_is_trusted_through_ca_file(unstarted, authority):
    rig = await unstarted.start(url="https://localhost:{}", tls=authority[0], ca_file=authority[1])
    seen, reply = await rig.round_trip(post(b"in"), STREAM_HEAD + chunk(b"out") + END)
    assert (seen.body, reply.body) == (b"in", b"out")


@pytest.mark.parametrize(("host", "trusted"), [("localhost", False), ("127.0.0.1", True)])
async def test_an_unknown_issuer_or_another_name_is_refused(unstarted, authority, host, trusted):
    rig = await unstarted.start(url=f"https://{host}:{{}}", tls=authority[0], ca_file=authority[1] if trusted else None)
    reply = await (await rig.connect(post())).read()
    assert reply.status == 502
    assert "upstream.ca_file" in orjson.loads(reply.body)["error"]["message"]


async def test_header_bytes_that_are_not_utf_8_fail_no_request(rig):
    seen, reply = await rig.round_trip(
        head(headers=["X-Name: caf?"]).replace(b"?", b"\xe9"),
        message("HTTP/1.1 200 Tr?s bien", b"ok", ["X-Name: caf?"]).replace(b"?", b"\xe9"),
    )
    assert (seen.values("x-name"), reply.values("x-name"), reply.body) == (["caf"], ["caf"], b"ok")
