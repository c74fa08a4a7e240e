"""Version 2 files: how they are recorded, kept and compared with."""

import json
from random import Random

import pytest

from sentinel.app.check import Check
from sentinel.baseline import bank
from sentinel.baseline.draft import Draft
from sentinel.client.endpoint import CallError
from sentinel.core.errors import InputError
from sentinel.demo.completion import complete
from sentinel.demo.mind import Mind
from sentinel.probes.lookup import is_path
from sentinel.store.baselines import MAX_MODEL_BYTES, load_baselines, save_baseline
from sentinel.store.watch import Watched
from sentinel.tasks.file import load_tasks
from tests import virtual_time
from tests.compatibility.surface import V1
from tests.simulation import MODEL, SimulatedCaller, Simulation, compared, recorded, settings
from tests.virtual_time import clock, in_virtual_time

SMALL = settings(probes={"enabled": ["arithmetic", "code"]}, baseline={"trials": 30})
ANY = settings(probes={"seed": 2})
FEW = settings(probes={"seed": 2, "enabled": SMALL.probes.enabled})


def model(seed=1, accuracy=0.9, **by_family):
    return SimulatedCaller(Mind(Random(seed), set(), accuracy, by_family, seed))


def only(path):
    (baseline,) = load_baselines(path).models
    return baseline


def write_tasks(path, numbers):
    path.write_text("".join(f'{{"prompt": "What is {n} + 1?", "expected": {n + 1}}}\n' for n in numbers))
    return settings(probes={"enabled": ["tasks"]}, files={"tasks": path})


@pytest.fixture(scope="module")
def default(tmp_path_factory):
    return virtual_time.run(recorded(tmp_path_factory.mktemp("default") / "baseline.json", settings(), model()))


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return virtual_time.run(recorded(tmp_path_factory.mktemp("small") / "baseline.json", SMALL, model()))


@in_virtual_time
async def test_with_the_default_baseline_an_identical_server_passes_cheaply_and_another_seed_passes(default):
    same, other = await compared(default, ANY, model()), await compared(default, ANY, model(2))
    alone = await compared(default, settings(probes={"seed": 2, "concurrency": 1}), model())
    assert (same.verdict, same.changed, same.lost, alone.tokens < 150_000) == ("no_worse", False, (), True)
    assert same.tokens < 1.1 * alone.tokens
    assert (other.verdict, other.cause, bool(other.lost and other.gained)) == ("no_worse", "numerics", True)
    assert f"{other.trials} questions ({len(other.lost)} lost, {len(other.gained)} gained)" in other.summary
    least = {is_path(it.probe): it.trials for it in sorted(same.families, key=lambda it: -it.trials)}
    assert least == {False: 6, True: 1}


@pytest.mark.parametrize("family", ["tools", "context"])
@in_virtual_time
async def test_one_family_at_half_its_accuracy_fails(default, family):
    found = await compared(default, ANY, model(**{family: 0.45}))
    assert [each.probe for each in found.families if each.verdict == "worse"] == [family]
    assert (found.verdict, {flip.probe for flip in found.lost}) == ("worse", {family})


def test_a_bank_names_each_question_once_and_favours_cheap_ones(default):
    banks = {level.probe: [entry.digest for entry, _ in bank.entries(level.bank)] for level in only(default).levels}
    assert all(len(set(digests)) == len(digests) for digests in banks.values())
    assert [len(banks[name]) for name in ("arithmetic", "code", "context")] == [1000, 200, 40]


@in_virtual_time
async def test_a_question_that_would_come_out_otherwise_is_left_out(small, tmp_path):
    text = small.read_text()
    for name in only(small).levels[0].bank.right.split()[::5]:
        text = text.replace(name, "0" * 10 + name[10:])
    (path := tmp_path / "baseline.json").write_text(text)
    (notice,) = (await compared(path, FEW, model())).notices
    assert "arithmetic questions went unanswered: this version of Sentinel can't rebuild them exactly" in notice


@in_virtual_time
async def test_a_version_1_file_gives_a_verdict_on_new_questions():
    config = settings(probes={"enabled": ["arithmetic"]})
    same, worse = [await compared(V1 / "baseline.json", config, model(accuracy=each)) for each in (1, 0.5)]
    assert (same.verdict, worse.verdict, worse.changed, worse.lost) == ("no_worse", "worse", False, ())


@pytest.mark.parametrize("changed", [False, True])
@in_virtual_time
async def test_a_recording_goes_on_from_its_draft_unless_the_server_has_changed(changed):
    draft, first, second = Draft(), model(), model(2 if changed else 1)

    def interrupt():
        if len(draft.models[MODEL].answers) > 110:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        await Check(SMALL, first, clock, 0).run(learn=True, draft=draft, on_answer=interrupt)
    had = len(draft.models[MODEL].answers)
    check = Check(SMALL, second, clock, 0)
    await check.run(learn=True, draft=Draft.model_validate_json(draft.model_dump_json()))
    levels = check.new_baseline().models[0].levels
    assert all(len(dict(bank.entries(level.bank))) == level.trials >= 30 for level in levels)
    asked = sum(request.probe != "fingerprint" for _, request in second.requests)
    assert (had > 100, asked > 180, "began anew" in check.warnings[0]) == (True, changed, changed)


@in_virtual_time
async def test_a_family_that_fails_is_left_out_of_a_recording_and_blocks_a_pass(small):
    def no_code(prompt, mind):
        if "def " in prompt.last_user_text:
            raise CallError("other", "the endpoint answered 500", status=500)
        return complete(prompt, mind)

    check = Check(SMALL, SimulatedCaller(respond=no_code), clock, 0)
    await check.run(learn=True)
    assert [level.probe for level in check.new_baseline().models[0].levels] == ["arithmetic"]
    assert check.warnings == ["The baseline for 'simulated' has no code level: the endpoint answered 500."]
    found = await compared(small, FEW, SimulatedCaller(respond=no_code))
    assert (found.verdict, found.notices) == (
        "undecided",
        ("8 code questions went unanswered: the endpoint answered 500.",),
    )


@in_virtual_time
async def test_adding_and_removing_tasks_keeps_the_rest_valid_and_the_file_holds_none_of_their_text(tmp_path):
    tasks = tmp_path / "tasks.jsonl"
    path = await recorded(tmp_path / "baseline.json", write_tasks(tasks, range(70)), model(accuracy=1))
    assert "+ 1?" not in path.read_text()
    config = write_tasks(tasks, range(2, 75))
    found = await compared(path, config, model(accuracy=1))
    assert (found.verdict, [notice.split()[0] for notice in found.notices]) == ("no_worse", ["The", "2"])
    assert "lacks 5 of the 73 tasks" in found.notices[0]

    running = Simulation(config, model(accuracy=0))
    running.monitor.set_tasks(load_tasks(tasks).tasks)
    running.monitor.pin(load_baselines(path))
    async with running:
        assert await running.until(running.paged, 600) is not None
    assert ([level.trials for level in running.reference().levels()], len(running.reference().tasks)) == ([68], 68)


@in_virtual_time
async def test_a_baseline_stands_for_a_renamed_model_and_still_does_when_it_is_recorded_again(small, tmp_path):
    old = only(small).model_copy(update={"model": "old"})
    path = save_baseline(tmp_path / "baseline.json", old)
    path.write_text(path.read_text().replace('"stands_for": []', '"stands_for": ["simulated"]'))
    save_baseline(path, old)
    running = Simulation(SMALL, model(accuracy=0))
    running.monitor.pin(load_baselines(path))
    async with running:
        assert await running.until(running.paged, 600) is not None
    assert {request.prompt.model for _, request in running.caller.requests} == {MODEL}
    save_baseline(path, only(small))
    assert [(each.model, each.stands_for) for each in load_baselines(path).models] == [("old", ()), (MODEL, ())]


def test_saving_one_model_keeps_the_others_of_either_version(small, tmp_path):
    (path := tmp_path / "baseline.json").write_bytes((V1 / "baseline.json").read_bytes())
    before, new = only(path), only(small).model_copy(update={"model": "other"})
    for _ in range(2):
        assert load_baselines(save_baseline(path, new)).models == (before, new)


def test_a_folder_has_a_file_for_each_model_and_is_watched(small, tmp_path):
    watched = Watched(tmp_path, "JSON")
    saved = [save_baseline(tmp_path, only(small).model_copy(update={"model": name})) for name in ("a/b", "a:b", "a/b")]
    assert [path.name for path in saved] == ["a-b.json", "a-b-2.json", "a-b.json"]
    assert (load_baselines(tmp_path).by_name().keys(), watched.changed()) == ({"a/b", "a:b"}, True)
    (tmp_path / "copy.json").write_bytes(saved[0].read_bytes())
    with pytest.raises(InputError, match=r"copy\.json: model 'a/b' also has a baseline in a-b\.json"):
        load_baselines(tmp_path)


def test_a_huge_bank_is_thinned_to_fit_a_config_map(default, tmp_path):
    rng, (first, *rest) = Random(0), only(default).levels
    huge = bank.bank_of(
        (bank.Entry(rng.randbytes(5).hex(), rng.getrandbits(48), 1), at % 10 > 0) for at in range(12_000)
    )
    levels = first.model_copy(update={"bank": huge}), *rest
    path = save_baseline(tmp_path / "baseline.json", only(default).model_copy(update={"levels": levels}))
    assert 0.9 * MAX_MODEL_BYTES < len(json.dumps(path.read_text())) <= MAX_MODEL_BYTES
    kept = bank.entries(only(path).levels[0].bank)
    assert sum(right for _, right in kept) / len(kept) == pytest.approx(0.9, abs=0.02)
    assert only(path).levels[1:] == tuple(rest)
