"""Endpoints that refuse, cut off or overflow, each behind a real sidecar."""

import asyncio
import logging

import pytest

from tests.endpoint import (
    CHAT,
    chat,
    completion,
    eventually,
    firing,
    metric,
    refusal,
    scripted,
    sidecar,
    trials,
)

ANSWERS = "sentinel_probe_answers_total"


@pytest.mark.parametrize("field", ["max_tokens", "temperature"])
async def test_a_refused_field_is_dropped_for_that_model_and_scores_nothing(field):
    def script(request):
        if field in request.body and request.body["model"] == "picky":
            return refusal(400, f"Unsupported parameter: '{field}'", param=field)
        return None

    async with scripted(script) as endpoint, sidecar(endpoint.url, probes={"models": ["picky", "easy"]}) as running:
        await eventually(lambda: trials(running, "arithmetic_accuracy") >= 20)
        picky = [probe.body for probe in endpoint.probes() if probe.body["model"] == "picky"]
        assert [field in body for body in picky[:3]] == [True, False, False]
        assert all(body.get("max_tokens") or body.get("max_completion_tokens") for body in picky)
        assert all(field in probe.body for probe in endpoint.probes() if probe.body["model"] == "easy")
        assert await metric(running, ANSWERS, outcome="skipped") == 1
        assert await metric(running, ANSWERS, outcome="error") == await metric(running, ANSWERS, outcome="wrong") == 0


async def test_a_probe_is_never_sent_without_a_token_limit():
    def script(request):
        field = "max_tokens" if "max_tokens" in request.body else "max_completion_tokens"
        return refusal(400, f"Unsupported parameter: '{field}'", param=field)

    async with scripted(script) as endpoint, sidecar(endpoint.url) as running:
        await eventually(lambda: "ProbeErrorsHigh" in firing(running))
        assert all({"max_tokens", "max_completion_tokens"} & probe.body.keys() for probe in endpoint.probes())


@pytest.mark.parametrize("cut", [lambda: completion("", "length"), lambda: completion("<think>Let me see", "length")])
async def test_a_reply_cut_off_in_its_reasoning_is_truncated_and_earns_more_room(cut):
    async with (
        scripted(lambda request: cut() if request.body["max_tokens"] < 1500 else None) as endpoint,
        sidecar(endpoint.url) as running,
    ):
        await eventually(lambda: trials(running, "arithmetic_accuracy") >= 10)
        assert await metric(running, ANSWERS, outcome="truncated") == 3
        assert (
            await metric(running, ANSWERS, outcome="wrong") == await metric(running, ANSWERS, outcome="no_answer") == 0
        )
        assert firing(running) == set()


@pytest.mark.parametrize(
    ("probes", "most"),
    [({"max_answer_tokens": 700}, 700), ({"tokens_per_hour": 4000}, 1000)],
    ids=["setting", "budget"],
)
async def test_the_allowance_stops_growing_and_endless_truncation_fires(probes, most):
    async with (
        scripted(lambda request: completion("", "length")) as endpoint,
        sidecar(endpoint.url, probes=probes) as running,
    ):
        await eventually(lambda: "ProbeTruncationHigh" in firing(running))
        assert max(probe.body["max_tokens"] for probe in endpoint.probes()) == most
        assert trials(running, "arithmetic_accuracy") == 0


@pytest.mark.parametrize("names_the_window", [True, False])
async def test_an_overflow_is_skipped_and_teaches_the_window(names_the_window):
    def script(request):
        if len(request.text) > 9000 and not names_the_window:
            return refusal(400, "Too long.", code="context_length_exceeded")
        return None

    window = 2048 if names_the_window else 32768
    async with (
        scripted(script, [{"id": "simulated"}], window=window) as endpoint,
        sidecar(endpoint.url, probes={"enabled": ["context"]}) as running,
    ):
        await eventually(lambda: trials(running, "context_recall") >= 10)
        assert 1 <= await metric(running, ANSWERS, outcome="skipped") <= 3
        assert await metric(running, ANSWERS, outcome="error") == await metric(running, ANSWERS, outcome="wrong") == 0
        assert len(endpoint.probes()[-1].text) > 4000


async def test_a_listed_window_is_never_overflowed():
    async with scripted(window=2048) as endpoint, sidecar(endpoint.url, probes={"enabled": ["context"]}) as running:
        await eventually(lambda: trials(running, "context_recall") >= 5)
        assert await metric(running, ANSWERS, outcome="skipped") == 0


@pytest.mark.parametrize(
    ("path", "header", "sent"),
    [
        ("/openai/deployments/prod/chat/completions?api-version=2024-10-21", "api-key", "probe-key"),
        ("/api/v1/chat/completions", "Authorization", "Bearer probe-key"),
    ],
)
async def test_probes_follow_the_traffics_path_with_their_own_key(path, header, sent):
    def script(request):
        return refusal(404, "No such route") if request.path == CHAT else None

    settings = {"upstream": {"api_key": "probe-key"}, "sampling": {"rate": 1}, "probes": {"interval": "off"}}
    async with scripted(script, listing=[]) as endpoint, sidecar(endpoint.url, **settings) as running:
        secret_path = path + ("&" if "?" in path else "?") + "key=caller-key"
        await chat(f"http://{running.listen}", "Hello", "prod", secret_path, {header: "caller-key"})
        await eventually(lambda: trials(running, "arithmetic_accuracy"))
        assert await metric(running, "sentinel_requests_total", model="prod", code="200") == 1
        assert {(probe.path, probe.headers[header]) for probe in endpoint.probes()[1:]} == {(path, sent)}
        assert not firing(running)
        assert not any("caller-key" in str(probe) for probe in endpoint.probes())


async def test_configured_headers_query_and_body_go_on_probes_only(tmp_path):
    (key := tmp_path / "key").write_text("first\n")
    upstream = {"api_key_file": key, "headers": {"X-Team": "sre"}, "query": {"a b": "c&d"}, "body": {"priority": 9}}
    async with scripted() as endpoint, sidecar(endpoint.url + "/v1", upstream=upstream) as running:
        await chat(f"http://{running.listen}", "Hello")
        probe = (await eventually(endpoint.probes))[0]
        assert (probe.path, probe.headers["X-Team"]) == ("/v1/chat/completions?a%20b=c%26d", "sre")
        assert (probe.headers["Authorization"], probe.body["priority"], probe.probe) == (
            "Bearer first",
            9,
            "arithmetic",
        )
        (live,) = [request for request in endpoint.received if not request.probe]
        assert (live.path, {"X-Team", "Authorization"} & set(live.headers)) == ("/v1/chat/completions", set())
        key.write_text("second\n")
        await eventually(lambda: endpoint.probes()[-1].headers["Authorization"] == "Bearer second")


async def test_only_the_base_model_is_probed_among_200_adapters():
    adapters = [f"lora-{number}" for number in range(200)]
    listing = [{"id": "base"}, *({"id": name, "parent": "base"} for name in adapters)]
    async with scripted(listing=listing) as endpoint, sidecar(endpoint.url, sampling={"rate": 1}) as running:
        for name in adapters:
            await chat(f"http://{running.listen}", "What is 4821 * 37?", name)
        before = len(endpoint.probes())
        await eventually(lambda: len(endpoint.probes()) > before + 5)
        assert {probe.body["model"] for probe in endpoint.probes()} == {"base"}
        assert await metric(running, "sentinel_requests_total", model="other") > 100
        assert "other" not in {alert.model for alert in running.monitor.engine.alerts()}


@pytest.mark.parametrize("status", [401, 403])
async def test_a_refused_key_fires_one_alert_and_the_log_names_the_setting(status, caplog):
    settings = {"upstream": {"api_key": "sk-secret"}, "probes": {"enabled": ["arithmetic", "composition"]}}
    async with (
        scripted(lambda request: refusal(status, "Incorrect key sk-secret")) as endpoint,
        sidecar(endpoint.url, **settings) as running,
    ):
        await eventually(lambda: len(endpoint.probes()) > 40)
        alerts = [(alert.rule, alert.slice) for alert in running.monitor.engine.alerts() if alert.state == "firing"]
        assert alerts == [("ProbeErrorsHigh", "all")]
        assert trials(running, "arithmetic_accuracy") == 0
    assert "upstream.api_key" in caplog.text
    assert "sk-secret" not in caplog.text


async def test_one_family_that_always_fails_is_named():
    async with (
        scripted(lambda request: refusal(500, "boom") if request.probe == "context" else None) as endpoint,
        sidecar(endpoint.url, probes={"enabled": ["arithmetic", "composition", "context"]}) as running,
    ):
        await eventually(lambda: firing(running))
        alerts = [(alert.rule, alert.slice) for alert in running.monitor.engine.alerts() if alert.state == "firing"]
        assert alerts == [("ProbeErrorsHigh", "context")]


async def test_an_endpoint_that_is_down_from_the_start_fires_unless_it_has_grace(caplog):
    caplog.set_level(logging.INFO)
    async with scripted() as endpoint:
        pass
    async with (
        sidecar(endpoint.url) as plain,
        sidecar(endpoint.url, probes={"startup_grace": "10m"}) as patient,
    ):
        await eventually(lambda: "ProbeErrorsHigh" in firing(plain))
        assert (firing(patient), trials(patient, "probe_errors")) == (set(), 0)
    assert "waiting for the endpoint to come up" in caplog.text


async def test_a_family_that_needs_tools_is_skipped_with_a_reason_that_is_shown():
    async with (
        scripted(
            lambda request: refusal(400, "tools are not supported") if "tools" in request.body else None
        ) as endpoint,
        sidecar(endpoint.url, probes={"enabled": ["arithmetic", "tools"]}) as running,
    ):
        problems = await eventually(lambda: running.report().problems)
        assert (problems[0].probe, problems[0].reason) == ("tools", "not offered: the endpoint refuses tool calling")
        assert await metric(running, ANSWERS, outcome="error") == 0


async def test_a_probe_that_hangs_times_out_as_an_error():
    async def script(request):
        await asyncio.sleep(5)

    async with scripted(script) as endpoint, sidecar(endpoint.url, probes={"timeout": "200ms"}) as running:
        problems = await eventually(lambda: running.report().problems)
        assert "probes.timeout" in problems[0].reason


async def test_concurrency_sets_how_many_probes_are_open_at_once():
    open_now, peaks = set(), []

    async def script(request):
        open_now.add(id(request))
        peaks.append(len(open_now))
        await asyncio.sleep(0.2)
        open_now.remove(id(request))

    async with scripted(script) as endpoint, sidecar(endpoint.url, probes={"concurrency": 3}):
        await eventually(lambda: len(peaks) > 12)
    assert max(peaks) == 3


async def test_workers_that_all_meet_a_refused_field_at_once_count_no_error():
    async def script(request):
        await asyncio.sleep(0.1)
        return refusal(400, "Unsupported", param="temperature") if "temperature" in request.body else None

    async with scripted(script) as endpoint, sidecar(endpoint.url, probes={"concurrency": 8}) as running:
        await eventually(lambda: trials(running, "arithmetic_accuracy") >= 10)
        assert await metric(running, ANSWERS, outcome="skipped") > 1
        assert await metric(running, ANSWERS, outcome="error") == 0
