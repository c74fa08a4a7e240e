"""A whole sidecar on real sockets."""

import asyncio
import json
import logging
import os

import aiohttp
import pytest

from sentinel.core.errors import InputError
from sentinel.core.observation import Observation
from sentinel.demo.solvers.perturbation import REVIEW_PROMPTS
from tests.endpoint import chat, eventually, firing, get, metric, scripted, sidecar, trials

RECALL_RULE = "version: 1\nrules:\n  - name: Recall\n    signal: context_recall\n    below: {}\n    severity: warning\n"
SHORT_CONTEXT = {"enabled": ["context"], "levels": {"context": ["256"]}}


@pytest.mark.parametrize(
    ("family", "signal", "rule"),
    [
        ("composition", "composition_ratio", "CompositionRatioHigh"),
        ("perturbation", "perturbation_drop", "PerturbationDropHigh"),
        ("calibration", "calibration_gap", "CalibrationGapHigh"),
        ("context", "context_recall", "ContextRecallLow"),
    ],
)
async def test_a_model_limit_fires_in_metrics_status_and_log_and_then_resolves(family, signal, rule, caplog):
    caplog.set_level(logging.INFO)
    probes = {"enabled": [family], "max_context_tokens": 1000}
    async with scripted() as endpoint, sidecar(endpoint.url, probes=probes) as running:
        await eventually(lambda: trials(running, signal) >= 30)
        assert await metric(running, "sentinel_alert_firing") == 0
        endpoint.mind.faults.add(family)
        await eventually(lambda: firing(running) == {rule})
        assert await metric(running, "sentinel_alert_firing", rule=rule, model="simulated", severity="warning") >= 1
        status = json.loads(await get(f"http://{running.admin}/api/status"))
        example = next(row for row in status["rules"] if row["state"] == "firing")["examples"][0]
        assert all(example[field] for field in ("question", "expected", "reply", "curl"))
        endpoint.mind.faults.clear()
        await eventually(lambda: not firing(running), 60)
    assert all(f"{word} {rule}" in caplog.text for word in ("FIRING", "RESOLVED"))
    events = [json.loads(record.message) for record in caplog.records if record.name == "sentinel.events"]
    own = [event for event in events if event["rule"] == rule]
    fired, resolved = [event for event in own if event["slice"] == own[0]["slice"]][:2]
    assert (fired["event"], resolved["event"]) == ("sentinel.alert.firing", "sentinel.alert.resolved")
    assert fired["examples"][0]["question"]
    assert resolved["fired"] == pytest.approx(fired["time"], abs=0.01)


async def test_replays_of_live_requests_fire_under_the_rewording_fault():
    settings = {"sampling": {"rate": 1}, "probes": {"enabled": ["perturbation"], "interval": "off"}}
    async with scripted() as endpoint, sidecar(endpoint.url, **settings) as running:
        for number in range(200):
            if number == 10:
                assert not firing(running)
                endpoint.mind.faults.add("perturbation")
            if "ReplayDropHigh" in firing(running):
                break
            before = trials(running, "replay_drop")
            await chat(f"http://{running.listen}", REVIEW_PROMPTS[number % 4])
            await eventually(lambda before=before: trials(running, "replay_drop") > before)
        assert "ReplayDropHigh" in firing(running)


@pytest.mark.parametrize(
    ("rule", "quiet", "loud"),
    [
        ("PromptDigitsHigh", "What is 482 * 37?", "What is 4821 * 37?"),
        ("PromptStepsHigh", "What is (12 + 7) * 3 - 4?", "What is (12 + 7) * 3 - 4 / 2?"),
    ],
)
async def test_a_limit_on_live_prompts_fires_and_resolves_when_its_window_has_passed(rule, quiet, loud, clock):
    async with (
        scripted() as endpoint,
        sidecar(endpoint.url, clock, probes={"enabled": []}) as running,
    ):
        await chat(f"http://{running.listen}", quiet)
        await eventually(lambda: trials(running, "prompt_digits"))
        assert firing(running) == set()
        await chat(f"http://{running.listen}", loud)
        await eventually(lambda: firing(running) == {rule})
        clock.now += 16 * 60
        await eventually(lambda: not firing(running))


async def test_editing_the_rules_changes_the_outcome_and_a_bad_edit_changes_nothing(tmp_path, caplog):
    (rules := tmp_path / "rules.yaml").write_text(RECALL_RULE.format("20%"))
    async with scripted() as endpoint:
        endpoint.mind.accuracy = 0.5
        async with sidecar(endpoint.url, probes=SHORT_CONTEXT, files={"rules": rules}) as running:
            await eventually(lambda: trials(running, "context_recall") >= 150)
            running.drain()
            assert firing(running) == set()

            rules.write_text(RECALL_RULE.format("95%"))
            await eventually(lambda: firing(running) == {"Recall"})

            rules.write_text(RECALL_RULE.format("20%").replace("context_recall", "context_recal"))
            await eventually(lambda: running.run.files.errors)
            assert await metric(running, "sentinel_config_reload_failed", file="rules") == 1
            assert firing(running) == {"Recall"}
            assert f"{rules}:4:" in caplog.text
            assert "did you mean 'context_recall'" in caplog.text

            rules.write_text(RECALL_RULE.format("20%"))
            await eventually(lambda: not firing(running))
            assert await metric(running, "sentinel_config_reload_failed") == 0


async def test_tasks_are_drawn_and_follow_their_file(tmp_path):
    (tasks := tmp_path / "tasks.csv").write_text("prompt,expected,group\nWhat is 2 + 3?,5,sums\n")
    async with (
        scripted() as endpoint,
        sidecar(endpoint.url, probes={"enabled": None}, files={"tasks": tasks}) as running,
    ):

        def groups():
            return {view.slice for view in running.monitor.engine.series() if view.signal == "task_accuracy"}

        await eventually(lambda: groups() == {"sums"})
        tasks.write_text("prompt,expected,group\nWhat is 2 * 3?,6,products\n")
        await eventually(lambda: groups() == {"sums", "products"})


@pytest.mark.parametrize("file", ["state_dir", "observations"])
async def test_a_disk_that_cannot_be_written_is_reported_and_touches_nothing_else(file, tmp_path):
    (tmp_path / "taken").write_text("")
    path = "/dev/full" if file == "observations" and os.path.exists("/dev/full") else tmp_path / "taken/inside"  # noqa: ASYNC240, PTH110
    async with scripted() as endpoint, sidecar(endpoint.url, files={file: path}) as running:
        await eventually(lambda: any("Can't write" in notice for notice in running.report().notices))
        assert await metric(running, "sentinel_store_write_failed") == 1
        assert (await chat(f"http://{running.listen}", "Hello"))[0] == 200
        before = trials(running, "arithmetic_accuracy")
        await eventually(lambda: trials(running, "arithmetic_accuracy") > before)


async def test_a_running_sentinel_rotates_a_log_that_is_over_its_cap(tmp_path):
    old = b'{"signal": "prompt_digits", "model": "m", "value": 1}\n' * 30_000
    (log := tmp_path / "log").write_bytes(old)
    async with scripted() as endpoint, sidecar(endpoint.url, files={"observations": log, "observations_max_mib": 1}):
        await eventually((tmp_path / "log.1").exists)
    assert (tmp_path / "log.1").read_bytes() == old
    assert "simulated" in log.read_text()


async def test_a_seed_repeats_the_questions_unless_their_evidence_is_restored(tmp_path):
    async def asked(**files):
        async with scripted() as endpoint, sidecar(endpoint.url, files=files) as running:
            await eventually(lambda: len(endpoint.probes()) > 10 and trials(running, "arithmetic_accuracy"))
        return [request.body["messages"] for request in endpoint.probes()[:10]]

    first = await asked(state_dir=tmp_path)
    assert await asked() == first
    assert await asked(state_dir=tmp_path) != first


async def test_an_alert_is_saved_as_it_fires_and_not_at_the_next_tick():
    async with scripted() as endpoint, sidecar(endpoint.url, probes={"enabled": []}) as running:
        await eventually(lambda: "evidence" in running.link.kept)
        running.monitor.observe(Observation("prompt_digits", "m", "all", 9))
        assert firing(running) == {"PromptDigitsHigh"}
        running.monitor.engine.dump = lambda: {"too": "late"}
        await running.link.get("/metrics")
        assert b"PromptDigitsHigh" in running.link.kept["evidence"]


async def test_damaged_state_is_set_aside_with_a_warning(tmp_path, caplog):
    names = ("budget", "baselines", "fingerprints", "evidence", "wordings")
    negative = '{"version": 1, "state": {"suspicions": [["m", "arithmetic", 0, -1]]}}'
    for name, content in zip(
        names, ('{"version": 1, "state": {}}', "{", '{"version": 1, "state": []}', "\0", negative), strict=True
    ):
        (tmp_path / f"{name}.json").write_text(content)
    async with scripted() as endpoint, sidecar(endpoint.url, files={"state_dir": tmp_path}) as running:
        await eventually(lambda: trials(running, "arithmetic_accuracy"))
    assert len(list(tmp_path.glob("*damaged*"))) == 5
    assert all(f"{name}.json" in caplog.text for name in names)


@pytest.mark.parametrize(
    ("stage", "victim"),
    [
        ("probing", lambda running: (running.monitor.client.trials, "probe")),
        ("tick", lambda running: (running.monitor.engine, "tick")),
        ("observe", lambda running: (running.monitor.engine, "observe")),
        ("offer", lambda running: (running.monitor.registry, "saw")),
        ("save", lambda running: (running.monitor.budget, "dump")),
        ("page", lambda running: (running.monitor, "report")),
        ("reload", lambda running: (running.monitor.engine, "set_rules")),
    ],
)
async def test_an_exception_in_a_stage_is_counted_and_fails_no_request(stage, victim, tmp_path):
    def explode(*arguments, **named):
        raise RuntimeError("boom")

    async with scripted() as endpoint, sidecar(endpoint.url, files={"state_dir": tmp_path}) as running:
        setattr(*victim(running), explode)
        running.reload()
        async with asyncio.timeout(20):
            while not await metric(running, "sentinel_monitor_failures_total", stage=stage):
                await get(f"http://{running.admin}/")
                assert (await chat(f"http://{running.listen}", "Hello"))[0] == 200
        assert (await chat(f"http://{running.listen}", "Hello"))[0] == 200


async def test_the_proxy_port_reserves_no_path_and_a_browser_cannot_stop_the_probes():
    async with scripted() as endpoint, sidecar(endpoint.url) as running:
        assert "simulated model serves" in await get(f"http://{running.listen}/metrics")
        async with aiohttp.request("POST", f"http://{running.admin}/api/drain") as reply:
            assert reply.status == 403


async def test_a_port_in_use_is_a_plain_error_and_no_probe_is_sent_nor_state_written(tmp_path):
    async with scripted() as endpoint:
        with pytest.raises(InputError, match="can't listen on"):
            async with sidecar(
                endpoint.url, server={"listen": endpoint.url.removeprefix("http://")}, files={"state_dir": tmp_path}
            ):
                pass
        assert (endpoint.received, os.listdir(tmp_path)) == ([], [])  # noqa: PTH208
