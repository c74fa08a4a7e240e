"""A fleet's life against a real kube-apiserver. Each test goes on from the one before."""

import asyncio
import base64
import gzip
import json
import os
import signal
from contextlib import closing
from http.client import HTTPConnection
from random import Random

import pytest

from sentinel.demo.mind import Mind
from tests.e2e.cluster import SECRET, cluster
from tests.processes import fetch, until

EJECTING = {"SENTINEL_FLEET__MAX_EJECTED": "1"}
PAGE = "AccuracyDrop"


@pytest.fixture(scope="module")
def running(shared, tmp_path_factory):
    with cluster(tmp_path_factory.mktemp("cluster")) as made:
        yield made


@pytest.fixture
def fleet(running):
    before = running.requests
    yield running
    until(lambda: running.requests > before, what="a live request")
    assert running.failures == []
    assert [pod.name for pod in running.pods if pod.sentinel.total("sentinel_monitor_failures_total")] == []


def stored(fleet):
    found = fleet.kubectl("get", "configmap", "sentinel-baseline", "--ignore-not-found", "-ojson")
    document = json.loads(found or "{}")
    packed = {key: gzip.decompress(base64.b64decode(it)).decode() for key, it in document.get("binaryData", {}).items()}
    return document.get("data", {}) | packed


def drafted(fleet):
    models = json.loads(stored(fleet).get("draft.json.gz", "{}")).get("models", {})
    return sum(len(it["answers"]) for it in models.values())


def unready(fleet):
    return [pod for pod in fleet.pods if not pod.is_ready()]


def connection_header(pod):
    with closing(HTTPConnection(pod.sentinel.url.removeprefix("http://"))) as connection:
        connection.request("GET", "/v1/models")
        reply = connection.getresponse()
        assert reply.status == 200
        return reply.getheader("Connection")


def serve(pods, seed=1, accuracy=0.9, faults=()):
    for pod in pods:
        pod.server.mind = Mind(Random(seed), set(faults), accuracy, seed=seed)


def test_five_pods_record_one_baseline_though_the_api_server_hangs_and_the_recorder_is_killed_halfway(fleet):
    async def stalls_halfway(pod):
        if "records the fleet's baseline" in (pod.sentinel.output() if pod.sentinel else "") and pod.answers > 250:
            await asyncio.sleep(2)

    fleet.on_answer = stalls_halfway
    pods = fleet.start(*(f"vllm-7d9f-{letter}" for letter in "abcde"), **EJECTING)
    until(lambda: drafted(fleet) > 50, 120, "a draft")
    [first] = [pod for pod in pods if "records the fleet's baseline" in pod.sentinel.output()]
    assert all(f"pod {first.name} is recording" in pod.notices() for pod in pods)
    with fleet.frozen():
        until(lambda: all(pod.sentinel.total("sentinel_fleet_failing") for pod in pods), 90, "the outage to be seen")
        fleet.kill(first)
    fleet.on_answer = None
    until(lambda: all(pod.canary() == "no_worse" for pod in fleet.pods), 180, "every pod to pass")
    [second] = [pod for pod in fleet.pods if "records the fleet's baseline" in pod.sentinel.output()]
    assert "Resumed the recording" in second.sentinel.output()
    assert len({created for pod in fleet.pods for created in pod.baseline()}) == 1
    for pod in fleet.pods:
        assert f"Pod {second.name} recorded it" in (page := fetch(pod.sentinel.admin))
        assert "nobody has vouched for it yet" in page
    assert "baseline.json" in stored(fleet)
    assert SECRET not in json.dumps(stored(fleet))


def test_the_role_allows_nothing_but_the_fleets_own_objects(fleet):
    listed = fleet.kubectl("auth", "can-i", "--list", "--as=system:serviceaccount:check:sentinel")
    rows = [line.split(maxsplit=2) for line in listed.splitlines() if line.startswith(("configmaps", "leases"))]
    assert rows
    assert all(names.startswith("[sentinel-") for _, _, names in rows)


def test_a_pod_that_is_born_broken_pages_and_of_two_bad_pods_one_is_ejected_until_it_is_mended(fleet):
    [born] = fleet.start("vllm-7d9f-f", mind=lambda: Mind(Random(1), {"arithmetic"}, 0.9, seed=1), **EJECTING)
    until(lambda: PAGE in born.firing(), 120, "its page")
    until(lambda: unready(fleet) == [born], 90, "its ejection")
    serve([other := fleet.pods[0]], faults=["arithmetic"])
    until(lambda: "are out already" in other.notices(), 120, "a second page")
    assert unready(fleet) == [born]
    assert {PAGE, "PodEjected"} <= born.firing()
    assert (connection_header(born), connection_header(other)) == ("close", None)

    serve([born])
    until(born.is_ready, 180, "its return")
    assert "PodEjected" in [it["rule"] for it in born.sentinel.status()["history"]]
    until(lambda: unready(fleet) == [other], 90, "the other to take its place")


def test_with_all_five_bad_four_stay_ready_and_they_page_while_the_api_server_hangs(fleet):
    with fleet.frozen():
        serve(fleet.pods, faults=["arithmetic"])
        until(lambda: all(PAGE in pod.firing() for pod in fleet.pods), 120, "five pages")
        until(lambda: all("goes on with the last baseline" in pod.notices() for pod in fleet.pods), 90, "notices")
    counts = []

    def has_settled():
        counts.append(len(unready(fleet)))
        return counts[-1] and sum("are out already" in pod.notices() for pod in fleet.pods) == 4

    until(has_settled, 120, "one ejection")
    assert (len(fleet.pods), max(counts)) == (5, 1)


def test_accept_ends_a_warning_on_every_pod_and_undo_brings_the_old_baseline_back(fleet):
    old, upstream = fleet.pods[0].baseline(), ("--upstream", fleet.pods[0].server.url)
    serve(fleet.pods, seed=2, accuracy=0.6)
    until(lambda: all("ServerChanged" in pod.firing() for pod in fleet.pods), 120, "the warning")
    refused = fleet.baseline_command("accept", *upstream)
    assert (refused.returncode, "--force" in refused.stdout) == (1, True), refused.stdout + refused.stderr
    accepted = fleet.baseline_command("accept", *upstream, "--force")
    assert (accepted.returncode, "gives up: arithmetic" in accepted.stdout) == (0, True), accepted.stderr
    with fleet.frozen():
        before = fleet.requests
        until(lambda: fleet.requests > before + 25, what="live requests")

    def is_calm(pod):
        return pod.baseline() != old and not pod.firing() & {"ServerChanged", PAGE} and pod.is_ready()

    until(lambda: all(map(is_calm, fleet.pods)), 60, "the warning to end")
    assert {pod.sentinel.status()["server_changes"][0]["kind"] for pod in fleet.pods} == {"accepted"}
    assert "It was accepted on laptop" in fleet.baseline_command("show").stdout
    assert fleet.baseline_command("undo").returncode == 0
    until(lambda: all(pod.baseline() == old for pod in fleet.pods), 60, "the old baseline")
    until(lambda: all("ServerChanged" in pod.firing() for pod in fleet.pods), 60, "the warning again")


def test_a_newer_config_map_is_never_written_and_a_deleted_one_comes_back(fleet):
    old, text = fleet.pods[0].baseline(), stored(fleet)["baseline.json"]
    newer = {"data": {"baseline.json": text.replace('"version": 3', '"version": 99')}}
    fleet.kubectl(
        "patch", "configmap", "sentinel-baseline", "--type=merge", "--patch-file=/dev/stdin", input=json.dumps(newer)
    )
    before = stored(fleet)
    until(lambda: all("is left as it is" in pod.notices() for pod in fleet.pods), what="a notice")
    for words in (["undo"], ["accept", "--force", "--upstream", fleet.pods[0].server.url]):
        done = fleet.baseline_command(*words)
        assert (done.returncode, "ConfigMap sentinel-baseline, baseline.json" in done.stderr) == (2, True), done.stderr
    assert (stored(fleet), {pod.baseline() == old for pod in fleet.pods}) == (before, {True})
    fleet.kubectl("delete", "configmap", "sentinel-baseline")
    until(lambda: stored(fleet).get("baseline.json") == text, what="the pods to restore it")


def test_with_the_api_server_gone_a_restarted_pod_keeps_its_baseline(fleet):
    pod = fleet.pods[0]
    old = pod.baseline()
    os.kill(fleet.apiserver, signal.SIGKILL)
    fleet.kill(pod)
    pod.sentinel.process.wait()
    [again] = fleet.start(pod.name, mind=lambda: Mind(Random(1), {"arithmetic"}, 0.9, seed=1), **EJECTING)
    until(lambda: PAGE in again.firing() and "can't be reached" in again.notices(), 120, "its page")
    assert again.baseline() == old
    assert again.sentinel.total("sentinel_fleet_failing") == 1
    done = fleet.baseline_command("show")
    assert (done.returncode, "can't be reached" in done.stderr) == (2, True), done.stderr
