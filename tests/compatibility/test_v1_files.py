"""Files that the first release wrote still work."""

import json

import pytest

from tests.cli.commands import running_sentinel, sentinel
from tests.compatibility.surface import (
    FAST,
    V1,
    firing,
    just_stopped,
    picked,
    printed,
    read_json,
    settled,
    stop,
    write_config,
)
from tests.endpoint import chat, eventually, scripted

pytestmark = pytest.mark.processes

BASELINE = read_json(V1 / "baseline.json")["models"][0]
PINNED = "--baseline", V1 / "baseline.json", "--tasks", V1 / "tasks.yaml"
MODELS = ["simulated", "unpinned"]


@pytest.fixture
def old(tmp_path):
    return just_stopped(V1, tmp_path)


def reopened(endpoint, folder, *flags, **probes):
    config = write_config(folder, probes=FAST | {"models": MODELS} | probes)
    files = "--config", config, "--state-dir", folder / "state", "--baseline", folder / "baseline.json"
    return running_sentinel(endpoint.url, *files, *flags)


def holds(new, old):
    """Whether all of `old` is in `new`, which may have more fields and more rows, in any order."""
    if isinstance(old, dict):
        return isinstance(new, dict) and all(key in new and holds(new[key], old[key]) for key in old)
    if isinstance(old, list) and old and isinstance(old[0], dict | list):
        return isinstance(new, list) and all(any(holds(row, wanted) for row in new) for wanted in old)
    return new == old


def assert_is_whole(status, before):
    alert = "rule", "severity", "model", "slice"
    assert picked(firing(status), *alert) == picked(before["rules"], *alert)
    assert holds(firing(status), [{key: row[key] for key in (*alert, "examples")} for row in before["rules"]])
    level = "model", "source", "created", "probe", "level", "right", "trials", "allowance"
    assert picked(status["baselines"], *level) == picked(before["baselines"], *level)
    series = "signal", "model", "slice"
    assert holds(picked(status["signals"], *series), picked(before["signals"], *series))
    assert status["tokens_spent"] == before["tokens_spent"]


async def test_a_check_compares_a_healthy_model_with_every_level_of_the_old_baseline(tmp_path):
    async with scripted() as endpoint:
        flags = "--trials", 2, "--seed", 1, "--json", tmp_path / "check.json"
        done = await sentinel("check", "--upstream", endpoint.url, *PINNED, *flags)
    assert done.returncode == 3, "so few trials settle nothing"
    report = read_json(tmp_path / "check.json")
    level = "probe", "level", "right", "trials", "allowance"
    assert picked(report["baselines"], *level) == picked(BASELINE["levels"], *level)
    readings = {(row["signal"], row["slice"]): row["reading"] for row in report["signals"]}
    assert [each["probe"] for each in BASELINE["levels"] if readings.get(("accuracy_drop", each["probe"]), 1) > 0] == []
    assert readings["fingerprint_change", "weights"] == readings["fingerprint_change", "template"] == 0


async def test_the_old_baseline_pages_for_a_fault_and_notices_new_weights(tmp_path):
    def missing():
        alerts = firing(running.status())
        paged = {row["slice"] for row in alerts if (row["rule"], row["severity"]) == ("AccuracyDrop", "critical")}
        changed = {row["slice"] for row in alerts if row["rule"] == "FingerprintChanged"}
        return ({"arithmetic", "tasks"} - paged) | ({"weights"} - changed)

    config = write_config(tmp_path, probes=FAST | {"enabled": ["arithmetic", "tasks", "fingerprint"]})
    async with scripted() as endpoint:
        endpoint.mind.faults |= {"arithmetic", "tasks", "fingerprint"}
        async with running_sentinel(endpoint.url, *PINNED, "--config", config) as running:
            assert await settled(missing) == set()
            assert running.total("sentinel_baseline_mismatched_models") == 0


async def test_the_old_state_folder_opens_whole_and_is_whole_after_it_is_saved_again(old, tmp_path):
    before, state = old["state-status.json"], tmp_path / "state"
    paused = {"enabled": ["arithmetic", "fingerprint"], "paused": True}
    async with scripted() as endpoint:
        async with reopened(endpoint, tmp_path, "--rules", V1 / "rules.yaml", **paused) as running:
            assert_is_whole(running.status(), before)
            # New evidence, so that there is something to save.
            await chat(running.url, "Hello")
            await eventually(lambda: running.total("sentinel_signal_trials_total", signal="prompt_tokens"))
            await stop(running)
        assert "prompt_tokens" in (state / "evidence.json").read_text()

        # This time under today's built-in rules, as for an operator who never copied them.
        async with reopened(endpoint, tmp_path, **paused) as running:
            assert_is_whole(running.status(), before)
    assert [path.name for path in state.glob("*.json.*-*")] == [], "set aside"


async def test_weights_that_changed_during_the_upgrade_differ_from_the_old_states_fingerprint(old, tmp_path):
    def missing():
        alerts = {(row["model"], row["slice"]) for row in firing(running.status())}
        return {("unpinned", "weights")} - alerts

    async with scripted() as endpoint:
        endpoint.mind.faults.add("fingerprint")
        async with reopened(endpoint, tmp_path, enabled=["fingerprint"]) as running:
            assert await settled(missing) == set()


def test_the_old_log_replays_to_the_same_transitions():
    def transitions(text):
        return [[row[key] for key in ("line", "rule", "model", "slice", "state")] for row in map(json.loads, text)]

    now = printed("rules", "replay", V1 / "observations.jsonl", "--rules", V1 / "rules.yaml")
    assert transitions(now.splitlines()) == transitions((V1 / "replay.jsonl").read_text().splitlines())
