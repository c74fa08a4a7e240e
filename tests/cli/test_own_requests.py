"""`compare --requests`, `run --capture` and `run --mirror`, over real sockets."""

import asyncio
import json
import stat
from random import Random

import pytest
from aiohttp import web

from sentinel.core.errors import InputError
from sentinel.core.settings import Sampling
from sentinel.demo.mind import Mind
from sentinel.demo.server import SimulatedServer
from sentinel.store.capture import Capture
from sentinel.traffic.inspector import Inspector
from tests import shop
from tests.cli.commands import sentinel
from tests.endpoint import CHAT, chat, eventually, get, scripted, sidecar
from tests.shop import Clerk
from tests.traffic import exchanges

QUIET = {"enabled": []}


def users(endpoint):
    return [it for it in endpoint.received if it.probe == "requests"]


async def test_requests_go_as_written_to_each_servers_model_and_none_that_acts(tmp_path):
    bodies = shop.requests(90, "tools", "json", model="alias", own_field={"a": [1]}, stream=True)
    acting = [it | {"store": True} for it in shop.requests(10, seed=1)]
    path = shop.write(tmp_path / "requests.jsonl", bodies + acting)
    path.write_text(path.read_text() + "{oops\n")
    async with scripted(answer=Clerk()) as reference, scripted(answer=Clerk(style=1), model="new") as candidate:
        done = await sentinel("compare", reference.url, candidate.url, "--requests", path)
    assert done.returncode == 0, done.stdout
    assert done.stdout.startswith("Launch: no worse than the reference, for 90% of the requests")
    assert f"Not read: {path}:101: this is not valid JSON" in done.stdout
    assert "Skipped 10 requests, since each reads or writes state" in done.stdout
    assert all(it.body["model"] == "new" and it.body | {"model": "alias"} in bodies for it in users(candidate))
    assert len(users(reference)) == 2 * len(users(candidate)) > 100


async def test_every_report_shows_the_difference_and_keeps_text_as_text(tmp_path):
    bodies = shop.requests(100)
    for body in bodies:
        body["messages"][-1]["content"] += " <script>\x1b[31m[bold]"
    path, files = shop.write(tmp_path / "r.jsonl", bodies), {it: tmp_path / it for it in ("json", "html", "junit")}
    async with SimulatedServer(Mind(), answer=Clerk()) as old, SimulatedServer(Mind(), answer=Clerk(changes=1)) as new:
        flags = (word for name, it in files.items() for word in (f"--{name}", it))
        done = await sentinel("compare", old.url, new.url, "--requests", path, *flags)
    assert done.returncode == 1
    for text in (done.stdout, *(it.read_text() for it in files.values())):
        assert "`refund.amount` differs in" in text
        assert "\x1b" not in text
    assert "[bold]" in done.stdout
    assert "<script>" not in files["html"].read_text()
    assert json.loads(files["json"].read_text())["requests"]["differences"][0]["examples"][0]["request"].startswith(
        "line"
    )


async def test_a_wrong_use_is_refused_before_anything_is_sent(tmp_path):
    path = shop.write(tmp_path / "r.jsonl", shop.requests(3))
    async with scripted() as endpoint:
        for reference, flags, cause in (
            (tmp_path / "baseline.json", ["--requests", path], "must be a server's URL"),
            (endpoint.url, ["--requests", tmp_path / "none"], "no such file"),
            (endpoint.url, ["--requests", path, "--json", path], "already an input"),
            (endpoint.url, ["--requests", path, "--probes", "arithmetic"], "can't go with"),
            (endpoint.url, ["--tasks", path], "use sentinel compare --requests"),
        ):
            done = await sentinel("compare", reference, endpoint.url, *flags)
            assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
        assert endpoint.received == []


async def test_a_capture_is_private_and_holds_no_key_and_no_request_that_opts_out(tmp_path):
    path, secret = tmp_path / "capture.jsonl", {"Authorization": "Bearer sk-secret"}
    async with scripted() as endpoint, sidecar(endpoint.url, files={"capture": path}, probes=QUIET) as running:
        url = f"http://{running.listen}"
        for headers in ({"X-Sentinel-Skip": "1"}, {"Cache-Control": "no-store"}):
            await chat(url, "Private", headers=headers)
        for fields in ({"store": False}, {"no-log": True}, {"api_key": "sk-secret"}):
            await chat(url, "Private", **fields)
        named = {"user": "secret", "metadata": {"key": "secret"}, "cache_salt": "secret"}
        await chat(url, "Hello", path=f"/secret{CHAT}?key=secret", headers=secret, temperature=0.5, **named)
        await eventually(path.read_text)
    (line,) = map(json.loads, path.read_text().splitlines())
    assert len(line["body"].pop("cache_salt")) == 64
    body = {"model": "simulated", "messages": [{"role": "user", "content": "Hello"}], "temperature": 0.5}
    assert line == {"method": "POST", "url": CHAT, "weight": 1, "body": body}
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def captured(path, live, max_mib=1):
    capture, inspector = Capture(path, max_mib), Inspector(Sampling(content="text"), Random(0), exchanges.reraise)
    inspector.borrowers.append(capture.offer)
    for exchange in live:
        inspector.inspect(exchange)
        capture.flush()
    return capture, [json.loads(it) for it in path.read_text().splitlines() if it.endswith("}}")]


def test_a_capture_covers_a_rare_shape_and_its_weights_add_up(tmp_path):
    live = (exchanges.chat(f"Case {n}", stream=n % 100 == 0) for n in range(3000))
    lines = captured(tmp_path / "c", live)[1]
    assert sum(it["body"]["stream"] for it in lines) == 30
    assert len(lines) < 500
    assert sum(it["weight"] for it in lines) == pytest.approx(3000, rel=0.02)


def test_a_capture_stops_at_its_cap_across_restarts_and_after_half_a_line(tmp_path):
    path = tmp_path / "c"
    for _ in range(12):
        capture, lines = captured(path, (exchanges.chat("word " * 4000 + str(n)) for n in range(20)))
        path.write_text(path.read_text() + '{"met' * (not capture.is_full))
    assert capture.is_full
    assert 2**20 - 25_000 < path.stat().st_size <= 2**20
    assert len(lines) > 45


@pytest.mark.parametrize("is_link", [False, True])
def test_a_capture_goes_into_no_other_file(tmp_path, is_link):
    (tmp_path / "notes").write_text("Mine")
    (tmp_path / "link").symlink_to(tmp_path / "new")
    with pytest.raises(InputError, match="can't write the capture"):
        Capture(tmp_path / ("link" if is_link else "notes"), 1)
    assert ((tmp_path / "notes").read_text(), (tmp_path / "new").exists()) == ("Mine", False)


async def test_the_candidate_gets_only_its_own_key_and_one_that_hangs_holds_no_request_up():
    release = asyncio.Event()

    async def hang(request):
        await release.wait()
        return web.Response(status=500)

    async with scripted() as endpoint, scripted(hang) as candidate:
        upstream = {"api_key": "reference-key", "headers": {"X-Region": "eu"}, "query": {"sig": "s"}}
        mirror = {"url": candidate.url, "api_key": "candidate-key"}
        async with sidecar(endpoint.url, upstream=upstream, mirror=mirror, probes=QUIET) as running:
            url, headers = f"http://{running.listen}", {"Authorization": "Bearer caller-key"}
            await chat(url, "First", path=f"/tenant{CHAT}", headers=headers)
            (sent,) = await eventually(lambda: users(candidate))
            assert [(await chat(url, f"Case {n}"))[0] for n in range(20)] == [200] * 20
            release.set()
            await eventually(lambda: running.report().mirror.state == "unanswered")
            assert "The candidate gives no answer" in await get(f"http://{running.admin}/")
    assert (sent.path, sent.text, sent.headers["Authorization"]) == (CHAT, "First", "Bearer candidate-key")
    assert ("X-Region" in sent.headers, users(endpoint)) == (False, [])
