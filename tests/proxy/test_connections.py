import asyncio
import json
import resource
import sys

import aiohttp
import psutil
import pytest

from tests.cli.commands import running_sentinel
from tests.endpoint import chat, eventually, get, scripted
from tests.proxy.rig import END, STREAM_HEAD, chunk, ok, post, until


async def test_past_max_connections_a_request_gets_503_and_the_others_go_on(unstarted, caplog):
    rig = await unstarted.start(max_connections=2)
    streaming, endpoint, _ = await rig.open(post())
    idle, late = await rig.connect(), await rig.connect()
    refused = await (await rig.connect(post(b"x" * 2_000_000))).read()
    assert (refused.status, refused.values("connection")) == (503, ["close"])
    assert "server.max_connections" in json.loads(refused.body)["error"]["message"]
    assert (rig.proxy.refused["max_connections"], (await rig.exchange()).status) == (1, 503)
    assert "server.max_connections" in caplog.text
    endpoint.send(STREAM_HEAD + chunk(b"whole") + END)
    assert (await streaming.read()).body == b"whole"

    idle.writer.close()
    await idle.rest()
    await asyncio.sleep(0.05)
    late.send(post())
    await endpoint.read()
    endpoint.send(ok())
    assert (await late.read()).status == 200


async def test_a_client_that_leaves_in_mid_request_gives_its_place_back(unstarted):
    rig = await unstarted.start(max_connections=1)
    for _ in range(3):
        client, _, _ = await rig.open(post())
        client.reset()
        await until(lambda: not rig.proxy.inflight)
    assert not any(rig.proxy.refused.values())


@pytest.mark.skipif(sys.platform != "linux", reason="another process's limit is set with prlimit")
async def test_running_out_of_descriptors_is_counted_and_logged_and_health_checks_still_answer():
    release = asyncio.Event()

    async def hold(request):
        if not request.probe:
            await release.wait()

    async def status(url):
        try:
            return (await chat(url, "Hello"))[0]
        except aiohttp.ClientError:
            return "closed"

    async with scripted(hold) as endpoint, running_sentinel(endpoint.url) as running:
        psutil.Process(running.process.pid).rlimit(resource.RLIMIT_NOFILE, (64, 64))
        calls = []
        for _ in range(30):
            calls.append(asyncio.create_task(status(running.url)))
            await asyncio.sleep(0.01)
        idle = [await asyncio.open_connection(*running.url.removeprefix("http://").split(":")) for _ in range(40)]
        await eventually(idle[-1][0].at_eof)
        assert await get(f"{running.admin}/healthz") == "ok\n"
        release.set()
        statuses = await asyncio.gather(*calls)
        turned_away = statuses.count(503) + statuses.count("closed") + sum(reader.at_eof() for reader, _ in idle)
        assert {200, 503} <= set(statuses) <= {200, 503, "closed"}
        assert running.total("sentinel_connections_refused_total", reason="file_descriptors") == turned_away
        assert running.output().count("run out of file descriptors") == 1
        for _, writer in idle:
            writer.close()
        await asyncio.sleep(0.2)
        assert await status(running.url) == 200
