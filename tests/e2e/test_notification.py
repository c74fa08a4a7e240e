"""A bad rollout, from three real Sentinels through Prometheus and Alertmanager to what the on-call engineer reads."""

import asyncio
import contextlib
import json
import os
import re
import shlex

from aiohttp import web
from aiohttp.test_utils import TestServer

from tests.alerting.cases import RULES, read_yaml
from tests.cli.commands import running_sentinel, sentinel
from tests.e2e.monitoring import held_alerts, query, watching
from tests.endpoint import eventually, get, scripted
from tests.processes import alertmanager, free_port, until

SETTINGS = {
    "SENTINEL_PROBES__ENABLED": "arithmetic",
    "SENTINEL_PROBES__INTERVAL": "200ms",
    "SENTINEL_PROBES__TOKENS_PER_HOUR": "10000000",
}


@contextlib.asynccontextmanager
async def chat_room():
    """Yields its URL, and each message that it has had: its channel, title and text."""
    received, app = [], web.Application()

    async def receive(request):
        message = await request.json()
        received.append((message["channel"], message["attachments"][0]["title"], message["attachments"][0]["text"]))
        return web.Response(text="ok")

    app.router.add_post("/", receive)
    async with TestServer(app, host="127.0.0.1") as server:
        yield str(server.make_url("/")), received


def routing(folder, room):
    """The example, with its receivers filled in, and in seconds where it has minutes."""
    config = read_yaml((RULES / "alertmanager.yaml").read_text())
    config["templates"] = [str(RULES / name) for name in config["templates"]]
    config["route"] |= {"group_wait": "1s", "group_interval": "1s"}
    config["route"]["routes"][-1]["group_wait"] = "10s"
    texts = {part: f'{{{{ template "sentinel.{part}" . }}}}' for part in ("title", "text")}
    for receiver in config["receivers"][:2]:
        receiver["slack_configs"] = [{"api_url": room, "channel": receiver["name"], "send_resolved": True, **texts}]
    (folder / "alertmanager.json").write_text(json.dumps(config))
    return folder / "alertmanager.json"


async def test_a_bad_rollout_is_one_page_that_stands_alone_and_one_more_when_it_ends(tmp_path):
    baseline, ports = tmp_path / "baseline.json", [free_port() for _ in range(3)]
    targets = {f"127.0.0.1:{port}": {"pod": f"vllm-{n}", "revision": "new"} for n, port in enumerate(ports, 1)}
    async with contextlib.AsyncExitStack() as stack:

        def in_thread(manager):
            return asyncio.to_thread(stack.enter_context, manager)

        room, received = await stack.enter_async_context(chat_room())
        manager = await in_thread(alertmanager(tmp_path, routing(tmp_path, room)))
        prometheus = await in_thread(watching(tmp_path, targets, manager))
        await asyncio.to_thread(until, lambda: len(query(prometheus, "up")) == 3)
        model = await stack.enter_async_context(scripted())
        flags = "--upstream", model.url, "--probes", "arithmetic", "--trials", 0, "--save-baseline", baseline
        assert (await sentinel("check", *flags)).returncode == 0
        model.mind.faults |= {"fingerprint", "arithmetic"}
        model.mind.accuracy = 0.05

        async with contextlib.AsyncExitStack() as pods:

            def start(port):
                pod = running_sentinel(model.url, "--baseline", baseline, admin_port=port, env=os.environ | SETTINGS)
                return pods.enter_async_context(pod)

            first = await start(ports[0])
            ((channel, title, text),) = await eventually(lambda: received, 90)
            assert (channel, title) == ("page", "[FIRING] AccuracyDrop: simulated in sentinel, revision new")
            found = re.match(
                r"simulated has got worse on vllm-1 \(1 of 3 pods of this revision\), revision new: "
                r"(\d+)% right before, (\d+)% now "
                r"on (arithmetic|all) questions, since 20.* UTC\.\nPath: plain\. The likely cause is the weights",
                text,
            )
            assert found, text
            assert int(found[1]) > 75 > 25 > int(found[2])
            lines = dict(line.split(": ", 1) for line in text.splitlines()[2:])
            assert lines["If the change is meant, accept it"].endswith(f"--baseline {baseline} --model simulated")
            for link, holds in [("Evidence", "sentinel ask "), ("Runbook", "Roll back"), ("History", "Prometheus")]:
                page, anchor = await get(lines[link]), lines[link].partition("#")[2]
                assert holds.lower() in page.lower()
                assert not anchor or f'id="{anchor}"' in page

            await asyncio.gather(*map(start, ports[1:]))

            def all_have_joined():
                alerts = held_alerts(manager)
                changed = [it["status"]["state"] for it in alerts if it["labels"]["alertname"] == "ServerChanged"]
                fallen = {it["labels"].get("pod") for it in alerts if it["labels"]["alertname"] == "AccuracyDrop"}
                return len(changed) == 3 and fallen >= {"vllm-1", "vllm-2", "vllm-3"} and changed

            assert await asyncio.to_thread(until, all_have_joined, 90) == ["suppressed"] * 3

            def texts():
                return json.dumps([it["annotations"] for it in held_alerts(manager)])

            await asyncio.to_thread(until, lambda: "(3 pods of this revision: all of them)" in texts(), 90)
            assert texts().count("sentinel baseline accept") == 4, "the page, and each pod's ServerChanged"
            (tmp_path / "pod.log").write_text(first.output())

        await eventually(lambda: received[-1][1].startswith("[RESOLVED] AccuracyDrop"), 60)
        assert await asyncio.to_thread(query, prometheus, "sentinel_alert_firing") == []
        assert re.search(r"has got worse on vllm-\d.*% right before.*\n.*sentinel ask ", received[-1][2])

        command = shlex.split(lines["Ask a failing question again"])[1:]
        explain = "explain", tmp_path / "pod.log", "--upstream", model.url
        asked, explained = await sentinel(*command), await sentinel(*explain)
        assert (asked.returncode, explained.returncode) == (1, 1)
        assert re.search(r"Asked: .*", asked.stdout)[0] in explained.stdout
        model.mind.faults.clear()
        model.mind.accuracy = 1.0
        assert [(await sentinel(*words)).returncode for words in (command, explain)] == [0, 0]
        assert "Prometheus" in await get(lines["History"])
    assert [(channel, title.split()[0]) for channel, title, _ in received] == [
        ("page", "[FIRING]"),
        ("page", "[RESOLVED]"),
    ]
