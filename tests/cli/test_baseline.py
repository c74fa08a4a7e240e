"""`sentinel baseline`, for a file and a self-learnt baseline. tests/e2e/test_cluster.py has a fleet's."""

import contextlib
import json
import os
import shlex

import pytest

from sentinel.store.baselines import load_baselines
from tests.cli.commands import running_sentinel, sentinel
from tests.endpoint import eventually, get, scripted

PROBES = "--probes", "arithmetic,code,path_plain"


@pytest.fixture(autouse=True)
def small(monkeypatch, tmp_path):
    monkeypatch.setenv("SENTINEL_BASELINE__TRIALS", "60")
    monkeypatch.setenv("SENTINEL_PROBES__LEVELS", '{"arithmetic": ["mul2x2"]}')
    monkeypatch.setenv("SENTINEL_PROBES__SEED", "1")
    monkeypatch.chdir(tmp_path)


def become(endpoint, seed=1, accuracy=0.95, faults=()):
    endpoint.mind.seed, endpoint.mind.accuracy, endpoint.mind.faults = seed, accuracy, set(faults)


async def accept(endpoint, *flags, into="b.json"):
    return await sentinel("baseline", "accept", "--upstream", endpoint.url, "--baseline", into, *flags)


def families(path):
    return {it.model: {level.probe for level in it.levels} for it in load_baselines(path).models}


async def test_a_worse_server_needs_force_and_undo_brings_the_file_back(tmp_path):
    file = tmp_path / "b.json"
    async with scripted() as endpoint:
        become(endpoint)
        assert "nothing to give up" in (await accept(endpoint, *PROBES)).stdout
        first = file.read_bytes()
        become(endpoint, 2, 0.7, ["code"])
        refused = await accept(endpoint, *PROBES)
        assert (refused.returncode, file.read_bytes()) == (1, first)
        assert all(it in refused.stdout for it in ("is worse than", "it gives up: ", "add --force"))
        forced = await accept(endpoint, *PROBES, "--force")
    assert forced.returncode == 0
    old, new = (load_baselines(it).models[0].levels[0] for it in (tmp_path / "b.json.previous", file))
    assert f"arithmetic {old.accuracy:.0%} to {new.accuracy:.0%}" in forced.stdout
    assert "It gave up: " in (await sentinel("baseline", "show", "--baseline", file)).stdout
    second = file.read_bytes()
    for content in first, second:
        assert (await sentinel("baseline", "undo", "--baseline", file)).returncode == 0
        assert file.read_bytes() == content
    assert sorted(it.name for it in tmp_path.iterdir()) == ["b.json", "b.json.previous"]


async def test_a_family_that_is_lost_is_no_longer_watched_and_one_that_is_not_asked_stays(tmp_path):
    async with scripted() as endpoint:
        become(endpoint)
        await accept(endpoint, *PROBES)
        become(endpoint, 2, faults=["arithmetic"])
        done = await accept(endpoint, "--probes", "arithmetic,path_plain", "--force")
        assert "no longer watched" in done.stdout
        assert families(tmp_path / "b.json") == {"simulated": {"code", "path_plain"}}
        assert "Left out: arithmetic" in (await sentinel("baseline", "show", "--baseline", "b.json")).stdout
        compared = await sentinel("compare", "b.json", endpoint.url, "--json", "c.json")
    assert json.loads((tmp_path / "c.json").read_text())["changed"] is False, compared.stdout


async def test_a_renamed_model_is_compared_with_its_last_name_and_needs_no_editing(tmp_path):
    async def serve(name, *flags, **mind):
        async with scripted(model=name) as endpoint:
            become(endpoint, **mind)
            return await accept(endpoint, *PROBES, *flags)

    await serve("one")
    assert (await serve("two", accuracy=0.3)).returncode == 1
    assert "two, taken to be one renamed, is no worse" in (await serve("two")).stdout
    assert "three, taken to be two renamed" in (await serve("three")).stdout
    assert list(families(tmp_path / "b.json")) == ["one", "two", "three"]
    wrong = await serve("four", "--was", "zero")
    assert (wrong.returncode, "choose one of 'one', 'two', 'three'" in wrong.stderr) == (2, True)


async def test_a_renaming_in_a_folder_is_undone_by_the_command_that_accept_gives(tmp_path):
    (folder := tmp_path / "baselines").mkdir()
    for name in "one", "two":
        async with scripted(model=name) as endpoint:
            become(endpoint)
            done = await accept(endpoint, *PROBES, into=folder)
    assert (await sentinel(*shlex.split(done.stdout.rpartition(": sentinel ")[2]))).returncode == 0
    assert list(families(folder)) == ["one"]


async def test_a_baseline_that_cannot_be_compared_needs_force_too(tmp_path):
    async with scripted() as endpoint:
        become(endpoint)
        await accept(endpoint, "--probes", "arithmetic")
        assert (await accept(endpoint, "--probes", "code")).returncode == 3
        assert (await accept(endpoint, "--probes", "code", "--force")).returncode == 0


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["show"], "say whose baseline"),
        (["show", "--baseline", "none.json"], "none.json: there is no baseline"),
        (["undo", "--baseline", "bad.json"], "no earlier baseline"),
        (["accept", "--baseline", "bad.json", "--upstream", "http://127.0.0.1:1"], "bad.json:1: "),
        (["accept", "--baseline", "new.json", "--upstream", "http://127.0.0.1:1"], "http://127.0.0.1:1: "),
        (["accept", "--baseline", "no/b.json", "--upstream", "http://127.0.0.1:1"], "its folder doesn't exist"),
        (["accept", "--baseline", "new.json"], "no endpoint is set"),
        (["show", "--fleet", "My_Fleet"], "--fleet: fleet.name: write a name as Kubernetes takes it"),
        (["show", "--fleet", "f"], "no credentials for Kubernetes"),
        (["accept", "--state-dir", "typo", "--upstream", "http://127.0.0.1:1"], "no Sentinel keeps its state here"),
        (["undo", "--state-dir", "."], "no earlier baseline"),
    ],
)
async def test_bad_input_is_named_and_changes_nothing(words, cause, tmp_path, monkeypatch):
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "bad.json"))
    (tmp_path / "bad.json").write_text("{")
    done = await sentinel("baseline", *words)
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
    assert [(it.name, it.read_text()) for it in tmp_path.iterdir()] == [("bad.json", "{")]


@pytest.mark.processes
async def test_the_pages_own_command_replaces_a_self_learnt_baseline_while_sentinel_runs(tmp_path):
    eager = {"INTERVAL": "20ms", "TOKENS_PER_HOUR": "1000000000", "ENABLED": "arithmetic"}
    variables = os.environ | {f"SENTINEL_PROBES__{name}": value for name, value in eager.items()}
    async with contextlib.AsyncExitStack() as stack:
        become(endpoint := await stack.enter_async_context(scripted()))
        running = await stack.enter_async_context(running_sentinel(endpoint.url, "--state-dir", "s", env=variables))

        async def shows(source, firing):
            def holds():
                status = running.status()
                names = {it["rule"] for it in status["rules"] if it["state"] == "firing"}
                sources = [it["source"] for it in status["baselines"]]
                return (sources, names & {"AccuracyDrop", "ServerChanged"}) == ([source], firing) and status

            return await eventually(holds, 120)

        both = {"AccuracyDrop", "ServerChanged"}
        await shows("self-learnt", set())
        await eventually(lambda: '"levels":[{' in (tmp_path / "s/baselines.json").read_text())
        assert "nobody has vouched" in (await sentinel("baseline", "show", "--state-dir", "s")).stdout
        become(endpoint, 2, 0.65)
        [state] = (await shows("self-learnt", both))["model_states"]
        assert f"If the change is meant, accept it: <code>{state['accept']}</code>" in await get(running.admin)
        done = await sentinel(*shlex.split(state["accept"])[1:], "--force")
        assert done.returncode == 0, done.stderr
        assert (await shows("pinned", set()))["server_changes"][0]["kind"] == "accepted"
        assert "A new baseline was accepted" in await get(running.admin)
        assert (await sentinel("baseline", "undo", "--state-dir", "s")).returncode == 0
        assert "undone" in [it["kind"] for it in (await shows("self-learnt", both))["server_changes"]]
