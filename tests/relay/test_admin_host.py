"""Which Host the admin port answers to."""

import contextlib
import socket

import aiohttp
import pytest

from sentinel.core.settings import Address
from sentinel.relay.admin import DRAIN_HEADER, AdminPages
from sentinel.relay.pipe import Page
from tests.cli.commands import sentinel
from tests.endpoint import scripted, sidecar

ROUTES = ("GET /", "GET /api/status", "GET /metrics", "GET /runbook", "GET /healthz", "POST /api/drain")


async def answer(address, host, route="GET /"):
    method, path = route.split()
    async with aiohttp.request(method, f"http://{address}{path}", headers={"Host": host, DRAIN_HEADER: "1"}) as reply:
        return reply.status, await reply.text()


@contextlib.asynccontextmanager
async def admin_on(host):
    async def page(path, query):
        return Page(200, {}, b"private")

    if ":" in host:
        try:
            socket.create_server((host, 0), family=socket.AF_INET6).close()
        except OSError:
            pytest.skip("needs IPv6")
    admin = AdminPages(page, lambda is_up: b"", lambda: None)
    try:
        yield await admin.start(Address(host, 0))
    finally:
        await admin.close()


async def test_on_loopback_a_web_pages_name_is_refused_on_every_route_and_told_what_to_do():
    async with scripted() as endpoint, sidecar(endpoint.url) as running:
        answers = {route: await answer(running.admin, "other.example", route) for route in ROUTES}
        assert {route: status for route, (status, _) in answers.items()} == dict.fromkeys(ROUTES, 403)
        assert running.link.probing
    for _, text in answers.values():
        assert ("Host: localhost" in text, "server.admin" in text, endpoint.url in text) == (True, True, False)


@pytest.mark.parametrize("listen", ["127.0.0.1", "localhost", "::1"])
async def test_on_loopback_only_localhost_and_addresses_are_served_on_whatever_port_they_were_forwarded_from(listen):
    served = ["localhost", "LocalHost:19464", "127.0.0.1:9464", "[::1]:9464", "10.0.3.7:9464"]
    refused = ["other.example:9464", "localhost.other.example", "127.0.0.1.other.example", "vllm-1"]
    async with admin_on(listen) as address:
        statuses = {host: (await answer(address, host))[0] for host in served + refused}
    assert statuses == dict.fromkeys(served, 200) | dict.fromkeys(refused, 403)


@pytest.mark.parametrize("listen", ["127.0.0.1", "localhost", "::1"])
async def test_sentinel_drain_is_served(listen):
    async with admin_on(listen) as address:
        done = await sentinel("drain", "--admin", address)
    assert (done.returncode, "probes have stopped" in done.stdout) == (0, True)


@pytest.mark.parametrize("host", ["sentinel:9464", "vllm.inference.svc", "localhost:9464"])
async def test_on_another_address_any_name_is_served(host):
    # Tests listen only on loopback. The resolver takes this for 127.0.0.1, and Sentinel for some other host's name.
    async with admin_on("127.1") as address:
        assert await answer(Address("127.0.0.1", address.port), host) == (200, "private")
