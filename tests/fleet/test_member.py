"""The fleet's use of its Leases and ConfigMap, with pods that have no model."""

import asyncio
import gzip
from itertools import combinations
from random import Random

import pytest

from sentinel.baseline.proof import Proof
from sentinel.core.errors import InputError
from sentinel.core.shape import Shape
from sentinel.fleet.api import TERM
from sentinel.fleet.ejection import Health
from sentinel.fleet.record import Record, SharedProof, SharedShape
from sentinel.fleet.recording import RecordingError
from sentinel.probes.shapes import from_traffic
from tests.fleet.memory import BASELINE, CONFIG_MAP, LEVEL, BareFleet, within
from tests.virtual_time import clock, in_virtual_time

MINUTE, HOUR = 60, 3600
SOUND, BAD, BAD_WHEN_BUSY, DOWN = Health(True), Health(True, True), Health(True, True, True), Health(False)
SHAPES = [
    from_traffic(Shape().having(*it)).name
    for it in combinations(["stream", "system", "stop", "sampled", "logprobs", "emoji", "cjk"], 3)
]
TEXT = Record().with_models([BASELINE]).text


@in_virtual_time
async def test_one_pod_records_and_another_takes_over_when_it_dies():
    async with BareFleet() as fleet:
        pods = fleet.add(20)
        await asyncio.sleep(30)
        [first] = [pod for pod in pods if pod.recordings]
        await fleet.kill(first)
        await within(2 * TERM + 2, lambda: sum(pod.recordings for pod in pods) == 2)
        await asyncio.sleep(5 * MINUTE)
        assert sum(pod.recordings for pod in pods) == 2
        assert {pod.member.record.text for pod in fleet.pods} == {TEXT}
        assert not fleet.api.holder("recorder")


@in_virtual_time
async def test_a_recording_outlasts_an_outage_and_is_not_made_twice():
    async with BareFleet() as fleet:
        pods = fleet.add(5)
        await asyncio.sleep(20)
        fleet.api.is_down = True
        await asyncio.sleep(10 * MINUTE)
        assert {pod.member.trouble for pod in pods} == {"the API server is down"}
        fleet.api.is_down = False
        await within(30, lambda: all(pod.member.record.text and not pod.member.trouble for pod in pods))
        assert sum(pod.recordings for pod in pods) == 1


@in_virtual_time
async def test_recordings_that_fail_are_tried_ever_less_often_however_many_pods_there_are():
    async with BareFleet() as fleet:
        pods = fleet.add(10, failure=RecordingError("no level", may_resume=False))
        await asyncio.sleep(HOUR)
        assert 3 <= sum(pod.recordings for pod in pods) <= 6
        assert pods[0].member.record.shared.attempt.failure == "no level"


@pytest.mark.parametrize(
    "fields",
    [
        {"baseline.json": "{"},
        {"baseline.json": ""},
        {"baseline.json": TEXT.replace('"version": 3', '"version": 4')},
        {"baseline.json": TEXT.encode()},
        {"notes": "mine"},
        {"shared.json.gz": b"not packed"},
        {"shared.json.gz": gzip.compress(b'{"version": 2}')},
        {"shared.json.gz": gzip.compress(b'{"more": 2}')},
    ],
)
@in_virtual_time
async def test_a_damaged_or_newer_config_map_is_never_written(fields):
    async with BareFleet() as fleet:
        [old] = fleet.add()
        await within(2 * MINUTE, lambda: old.member.record.text)
        written = fleet.api.put(CONFIG_MAP, fields)
        old.found.append(SharedProof(model="m", baseline=1, revision="r", time=0, proof=Proof(passed="p")))
        [new] = fleet.add()
        await asyncio.sleep(5 * MINUTE)
        with pytest.raises(InputError, match="ConfigMap fleet-baseline"):
            await fleet.api.store.update(lambda record: record.accepting([BASELINE]))
        assert (fleet.api.objects[CONFIG_MAP], old.member.record.text, new.recordings) == (written, TEXT, 0)
        assert all("is left as it is" in pod.member.trouble for pod in (old, new))


@in_virtual_time
async def test_a_config_map_that_is_deleted_comes_back_before_a_new_pod_can_record_its_own():
    async with BareFleet() as fleet:
        [old] = fleet.add()
        await within(2 * MINUTE, lambda: old.member.record.text)
        fleet.api.put(CONFIG_MAP, None)
        [new] = fleet.add()
        await within(5, lambda: new.member.record.text == TEXT)


@pytest.mark.parametrize(
    ("pods", "bad", "most", "out"),
    [(5, 2, 1, 1), (5, 5, 1, 1), (5, 5, 2, 2), (3, 3, 4, 2), (2, 2, 1, 1), (2, 1, 1, 1), (1, 1, 1, 0), (5, 0, 1, 0)],
)
@in_virtual_time
async def test_so_many_are_ejected_and_stay_so_until_they_are_mended(pods, bad, most, out):
    async with BareFleet(most) as fleet:
        fleet.add(pods)
        await asyncio.sleep(30)
        # The one that keeps the others' way out open is among them.
        for pod in sorted(fleet.pods, key=lambda it: it.name != fleet.api.holder("serving"))[:bad]:
            pod.state = BAD
        await asyncio.sleep(MINUTE)
        ejected = fleet.out()
        assert [pod.state for pod in ejected] == [BAD] * out
        for _ in range(10 * MINUTE):
            await asyncio.sleep(1)
            assert fleet.out() == ejected
        for pod in fleet.pods:
            pod.state = SOUND
        await within(3, lambda: not fleet.out())


@pytest.mark.parametrize("loss", ["dies", "fails", "outage"])
@in_virtual_time
async def test_an_ejected_pod_comes_back_when_no_other_is_known_to_serve(loss):
    async with BareFleet(1) as fleet:
        [sound], [bad] = fleet.add(), fleet.add(state=BAD)
        await within(MINUTE, lambda: bad.is_out)
        sound.state, fleet.api.is_down = DOWN if loss == "fails" else SOUND, loss == "outage"
        if loss == "dies":
            await fleet.kill(sound)
        await within(2 * TERM + 2, lambda: not bad.is_out)
        await asyncio.sleep(5 * MINUTE)
        assert not bad.is_out


@in_virtual_time
async def test_a_lone_pod_is_not_ejected_on_the_word_of_a_dead_ones_lease():
    async with BareFleet(1) as fleet:
        [old] = fleet.add()
        await asyncio.sleep(10)
        await fleet.kill(old)
        [new] = fleet.add(state=BAD)
        for _ in range(1200):
            await asyncio.sleep(0.1)
            assert not new.is_out


@in_virtual_time
async def test_a_pod_whose_fault_needs_load_comes_back_on_trial_with_a_growing_wait():
    async with BareFleet(1) as fleet:
        _, [pod] = fleet.add(), fleet.add(state=BAD_WHEN_BUSY)
        outs, trials = [], []
        for _ in range(4):
            trials.append(await within(HOUR, lambda: pod.is_out))
            outs.append(await within(HOUR, lambda: not pod.is_out))
        assert outs == pytest.approx([60, 120, 240, 480], abs=5)
        assert trials[1:] == pytest.approx([180] * 3, abs=5)
        await within(HOUR, lambda: pod.is_out)
        # With no traffic its page ends, which proves nothing.
        pod.state = SOUND
        assert await within(HOUR, lambda: not pod.is_out) == pytest.approx(960, abs=5)


@pytest.mark.parametrize("seed", range(6))
@in_virtual_time
async def test_whatever_happens_no_more_are_out_than_allowed_and_never_the_last(seed):
    rng, most, ever = Random(seed), 1 + seed % 3, 0
    async with BareFleet(most) as fleet:
        fleet.add(2 + seed % 4)
        for _ in range(60):
            rng.choice(fleet.pods).state = rng.choice([SOUND, BAD, BAD, BAD_WHEN_BUSY])
            fleet.api.is_down = rng.random() < 0.15
            for _ in range(rng.randrange(400)):
                await asyncio.sleep(0.1)
                assert len(fleet.out()) <= min(most, len(fleet.pods) - 1)
                ever = max(ever, len(fleet.out()))
    assert ever


async def calls_of_each_pod(count, max_ejected):
    """In a busy ten minutes: all start at once, one records, and all prove a revision, learn shapes and page."""
    async with BareFleet(max_ejected) as fleet:
        fleet.add(count)
        await asyncio.sleep(3 * MINUTE)
        for pod in fleet.pods:
            about = {"model": "m", "baseline": 1, "revision": "r", "time": clock()}
            shape = LEVEL.model_copy(update={"probe": Random(pod.name).choice(SHAPES)})
            pod.found = [SharedProof(**about, proof=Proof(passed=pod.name)), SharedShape(**about, level=shape)]
            pod.state = BAD
            await asyncio.sleep(MINUTE / count)
        await asyncio.sleep(6 * MINUTE)
        assert {len(pod.member.record.shared.proofs) for pod in fleet.pods} == {1}
        return fleet.api.calls.total() / count


@in_virtual_time
async def test_calls_and_events_grow_no_faster_than_the_pods():
    few, many = [await calls_of_each_pod(count, 1) for count in (100, 1000)]
    assert many <= 1.05 * few


@pytest.mark.parametrize(("max_ejected", "each_minute"), [(0, 2.7), (1, 5.3)])
@in_virtual_time
async def test_the_manual_gives_the_rate_of_a_quiet_fleet(max_ejected, each_minute):
    async with BareFleet(max_ejected) as fleet:
        fleet.add(100)
        await asyncio.sleep(4 * MINUTE)
        fleet.api.calls.clear()
        await asyncio.sleep(12 * MINUTE)
        assert fleet.api.calls.total() / 100 / 12 == pytest.approx(each_minute, abs=0.15)
