"""The manual's query and the dashboard's, put to a real Prometheus that scrapes real mirrors."""

import asyncio
import contextlib
import os
from random import Random

import aiohttp

from sentinel.demo.mind import Mind
from sentinel.demo.server import SimulatedServer
from tests import shop
from tests.cli.commands import running_sentinel
from tests.e2e.monitoring import query, watching
from tests.e2e.test_grafana import MIRROR, TARGETS, filled, shown_as
from tests.endpoint import CHAT
from tests.processes import free_port
from tests.shop import Clerk
from tests.store.conftest import example

_DOWN = 'sentinel_mirror_state{pod="down", state="unanswered"}'


async def test_a_gate_and_the_dashboard_read_the_verdict(tmp_path):
    async with contextlib.AsyncExitStack() as stack:
        clerks = {"reference": Clerk(), "good": Clerk(style=1), "bad": Clerk(changes=1)}
        urls = {
            name: (await stack.enter_async_context(SimulatedServer(Mind(), answer=it))).url
            for name, it in clerks.items()
        }
        reference, pods = urls.pop("reference"), {}
        for name, url in (urls | {"down": f"http://127.0.0.1:{free_port()}"}).items():
            environment = os.environ | {"SENTINEL_PROBES__ENABLED": "[]"}
            pods[name] = await stack.enter_async_context(running_sentinel(reference, "--mirror", url, env=environment))
        targets = {it.admin.removeprefix("http://"): {"pod": name} for name, it in pods.items()}
        prometheus, rng = await asyncio.to_thread(stack.enter_context, watching(tmp_path, targets)), Random(0)

        def gate(pod):
            expr = example("requests.md", "promql").replace("state)", "state{})").replace("{", f'{{pod=~"{pod}",')
            return [value for _, value in query(prometheus, expr)]

        async with asyncio.timeout(120):
            while (gate("good"), gate("bad")) != ([1], [-1]) or not query(prometheus, _DOWN):
                for pod in [*pods.values()] * 10:
                    async with aiohttp.request("POST", pod.url + CHAT, json=shop.request(rng)) as reply:
                        assert reply.status == 200
                    await asyncio.sleep(0.02)
        assert [gate(it) for it in ("down", "none", "good|down", "good|bad")] == [[0], [0], [0], [-1]]
        verdicts, own, theirs = (query(prometheus, filled(TARGETS[it], pod="bad")) for it in MIRROR)
        assert [it[0][1] for it in (verdicts, own, theirs)] == [shown_as(MIRROR[0][0], "worse"), 1, 0]
