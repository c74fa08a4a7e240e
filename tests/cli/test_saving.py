"""`check --save-baseline` over a baseline that is already there, and what a baseline remembers of its requests."""

import asyncio
import json

import pytest

from sentinel.store.baselines import load_baselines
from tests.cli.commands import sentinel
from tests.endpoint import completion, eventually, firing, scripted, sidecar

SMALL = {"baseline": {"trials": 30}}
THINKING_OFF = {"chat_template_kwargs": {"enable_thinking": False}}


def config(folder, **sections):
    (path := folder / "config.yaml").write_text(json.dumps(SMALL | sections))
    return "--config", path


def record(endpoint, path, *flags, probes="arithmetic", **sections):
    words = "--probes", probes, "--trials", 0, "--save-baseline", path, *config(path.parent, **sections)
    return sentinel("check", "--upstream", endpoint.url, *words, *flags)


def levels(path):
    return {level.probe: level for level in load_baselines(path).models[0].levels}


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    async def first(path):
        async with scripted() as endpoint:
            assert (await record(endpoint, path, probes="arithmetic,code")).returncode == 0
        return path.read_bytes()

    return asyncio.run(first(tmp_path_factory.mktemp("recorded") / "b.json"))


@pytest.fixture
def baseline(recorded, tmp_path):
    (path := tmp_path / "b.json").write_bytes(recorded)
    return path


@pytest.fixture
def tasks(tmp_path):
    rows = "".join(f"What is {number} + 3?,{number + 3}\n" for number in range(10))
    (path := tmp_path / "tasks.csv").write_text(f"prompt,expected\n{rows}")
    return "--tasks", path


async def test_a_check_that_fails_saves_nothing(baseline, recorded):
    async with scripted() as endpoint:
        endpoint.mind.accuracy = 0.7
        flags = "--probes", "arithmetic", "--baseline", baseline, "--save-baseline", baseline, "--seed", 1
        done = await sentinel("check", "--upstream", endpoint.url, *flags, *config(baseline.parent))
    assert (done.returncode, done.stdout.startswith("Don't launch")) == (1, True)
    assert (baseline.read_bytes() == recorded, "--trials 0" in done.stderr) == (True, True)
    assert {path.name for path in baseline.parent.iterdir()} == {"b.json", "config.yaml"}


async def test_saving_some_families_keeps_the_rest_and_the_file_that_it_replaces(baseline, recorded, tasks):
    before = levels(baseline)
    async with scripted() as endpoint:
        assert (await record(endpoint, baseline, *tasks, probes="tasks,code")).returncode == 0
        after = levels(baseline)
        assert after.keys() == {"arithmetic", "code", "tasks"}
        assert [after[name].bank == before[name].bank for name in before] == [True, False]
        assert baseline.with_name("b.json.previous").read_bytes() == recorded
        endpoint.mind.accuracy_by_family["arithmetic"] = 0.2
        assert (await sentinel("compare", baseline, endpoint.url, *tasks)).returncode == 1


async def test_a_page_goes_on_when_other_families_are_saved(baseline, tasks):
    probes = {"enabled": ["arithmetic", "code"]}
    async with scripted() as sound, scripted() as broken:
        broken.mind.accuracy_by_family["arithmetic"] = 0
        async with sidecar(broken.url, probes=probes, files={"baseline": baseline}) as running:
            await eventually(lambda: "AccuracyDrop" in firing(running))
            assert (await record(sound, baseline, *tasks, probes="tasks")).returncode == 0
            await eventually(lambda: "tasks" in running.monitor.client.baselines.pinned_levels["simulated"])
            assert [past.resolved for past in running.report().history if past.rule == "AccuracyDrop"] == [None]


async def test_a_family_that_the_server_now_fails_keeps_its_level(baseline):
    before = levels(baseline)
    async with scripted() as endpoint:
        endpoint.mind.accuracy_by_family["code"] = 0
        done = await record(endpoint, baseline, probes="arithmetic,code")
    assert (done.returncode, "no level of code" in done.stderr) == (0, True)
    assert levels(baseline)["code"].bank == before["code"].bank


async def test_saving_several_models_keeps_the_file_as_it_was_before_the_command(baseline, recorded):
    async with scripted(listing=[{"id": "a"}, {"id": "b"}]) as endpoint:
        words = "--probes", "code", "--trials", 0, "--save-baseline", baseline
        settings = config(baseline.parent, probes={"models": ["a", "b"]})
        assert (await sentinel("check", "--upstream", endpoint.url, *words, *settings)).returncode == 0
    assert load_baselines(baseline).by_name().keys() == {"simulated", "a", "b"}
    assert baseline.with_name("b.json.previous").read_bytes() == recorded


async def test_families_that_were_recorded_with_other_settings_are_neither_mixed_nor_lost(baseline, recorded):
    async with scripted() as endpoint:
        done = await record(endpoint, baseline, upstream={"body": THINKING_OFF})
    assert (done.returncode, endpoint.received, baseline.read_bytes() == recorded) == (2, [], True)
    assert ("upstream.body" in done.stderr, "code would be lost" in done.stderr) == (True, True)


@pytest.mark.parametrize("flag", ["--json", "--observations"])
async def test_a_baseline_that_is_named_as_an_output_is_not_written_over(flag, baseline, recorded):
    async with scripted() as endpoint:
        done = await sentinel("check", "--upstream", endpoint.url, "--probes", "composition", flag, baseline)
    assert (done.returncode, "holds a baseline" in done.stderr, baseline.read_bytes() == recorded) == (2, True, True)


def thinks_if(condition):
    return lambda request: completion("", "length", reasoning="Let me see.") if condition(request.body) else None


@pytest.mark.parametrize("is_recorded_with", [True, False])
async def test_a_baselines_questions_are_asked_with_the_body_that_it_was_recorded_with(is_recorded_with, tmp_path):
    switch = {"chat_template_kwargs": {"enable_thinking": not is_recorded_with}}
    then, now = (switch, {}) if is_recorded_with else ({}, switch)
    path = tmp_path / "b.json"
    async with scripted(thinks_if(lambda body: ("chat_template_kwargs" in body) != is_recorded_with)) as endpoint:
        assert (await record(endpoint, path, upstream={"body": then})).returncode == 0
        assert (
            await sentinel("compare", path, endpoint.url, *config(tmp_path, upstream={"body": now}))
        ).returncode == 0
        async with sidecar(endpoint.url, upstream={"body": now}, files={"baseline": path}) as running:
            state = await eventually(
                lambda: {it.comparison for it in running.report().model_states} - {None, "running"}
            )
    assert state == {"no_worse"}


async def test_the_fields_that_route_and_bill_a_request_are_todays_and_are_not_stored(tmp_path):
    path = tmp_path / "b.json"
    async with scripted() as endpoint:
        await record(endpoint, path, upstream={"body": THINKING_OFF | {"user": "account-7", "priority": 1}})
        endpoint.received.clear()
        await sentinel("compare", path, endpoint.url, *config(tmp_path, upstream={"body": {"priority": 9}}))
    assert "account-7" not in path.read_text()
    sent = [{name: it.body.get(name) for name in ("user", "priority", *THINKING_OFF)} for it in endpoint.received]
    assert sent == [{"user": None, "priority": 9, **THINKING_OFF}] * len(sent) != []


async def test_run_asks_the_temperatures_that_the_baseline_was_recorded_at(tmp_path):
    path = tmp_path / "b.json"
    async with scripted() as endpoint:
        assert (await record(endpoint, path, probes="path_sampled_0.3")).returncode == 0
        async with sidecar(endpoint.url, probes={"enabled": ["paths"]}, files={"baseline": path}) as running:
            assert [level.probe for level in running.report().baselines] == ["path_sampled_0.3"]
