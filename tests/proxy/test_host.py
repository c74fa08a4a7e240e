"""Which Host the endpoint sees, and what becomes of a redirect that it builds from it."""

import pytest

from sentinel.core.settings import Address, Upstream
from sentinel.relay.proxy.endpoint import UpstreamClient
from tests.proxy.rig import message, ok


def get(host):
    return f"GET / HTTP/1.1\r\nHost: {host}\r\n\r\n".encode()


@pytest.mark.parametrize("host", ["evil.example", "evil.example:8080", "localhost.evil.example", "127.0.0.1.example"])
async def test_on_loopback_the_endpoint_sees_the_name_that_the_caller_used(rig, host):
    seen, reply = await rig.round_trip(get(host), ok())
    assert (seen.values("host"), reply.status) == ([host], 200)


@pytest.mark.parametrize("host", ["localhost", "LocalHost:8080", "127.0.0.1:8080", "203.0.113.7", "[::1]:8080", ""])
async def test_localhost_and_addresses_give_way_to_the_endpoints_own_name(rig, host):
    seen, _ = await rig.round_trip(get(host), ok())
    assert seen.values("host") == [f"127.0.0.1:{rig.port}"]


@pytest.mark.parametrize(
    ("listen", "url"),
    [
        ("0.0.0.0", "http://127.0.0.1:11434"),
        ("127.0.0.1", "http://models.example"),
        ("127.0.0.1", "https://localhost:8443"),
    ],
    ids=["sidecar", "remote", "tls"],
)
async def test_a_sidecar_and_a_remote_or_tls_endpoint_never_pass_the_callers_name_on(listen, url):
    endpoint = UpstreamClient(Upstream(url=url), Address(listen, 8080))
    await endpoint.close()
    assert not endpoint.is_told("ollama.default.svc:8080")


@pytest.mark.parametrize(
    ("sent", "received"),
    [
        ("http://llm.example/prefix/v1/models", "/v1/models"),
        ("https://llm.example/prefix/login", "https://llm.example/prefix/login"),
        ("http://llm.example/prefix//other.example/", "http://llm.example/prefix//other.example/"),
        ("http://llm.example.org/prefix/a", "http://llm.example.org/prefix/a"),
    ],
)
async def test_a_redirect_built_from_the_callers_name_keeps_the_callers_scheme_and_path(unstarted, sent, received):
    rig = await unstarted.start(url="http://127.0.0.1:{}/prefix")
    redirect = message("HTTP/1.1 307 Temporary Redirect", headers=[f"Location: {sent}"])
    _, reply = await rig.round_trip(get("llm.example"), redirect)
    assert reply.values("location") == [received]
