"""The gates' queries and conditions, as shipped. Argo's and Flagger's controllers are not run."""

import contextlib
import json
import os
import re
import socket
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from ruamel.yaml import YAML

from tests.e2e.monitoring import query
from tests.e2e.test_deploy_manifests import DEPLOY, output
from tests.processes import SENTINEL, free_port, program, prometheus, sentinel_run, started, until

NEW, OLD = "7d9c5b6f48", "5f6b8d7c94"
SETTINGS = {"SENTINEL_PROBES__ENABLED": "spatial", "SENTINEL_PROBES__SEED": "1", "SENTINEL_PROBES__INTERVAL": "0.2s"}
NO_WORSE, WORSE, NOT_KNOWN = 1, -1, 0


def shipped(path):
    return YAML(typ="safe").load(DEPLOY / "kubernetes" / path)["spec"]


def fill(template, **values):
    return re.sub(r"\{\{ *(?:args\.)?(\w+) *\}\}", lambda found: values[found[1]], template)


class Argo:
    [metric] = shipped("argo/analysistemplate.yaml")["metrics"]
    stable_pod = f"vllm-{OLD}-x7k2p"
    outcomes = ((NO_WORSE, "Successful"), (WORSE, "Failed"), (NOT_KNOWN, "Inconclusive"))

    def query(self, namespace):
        return fill(self.metric["provider"]["prometheus"]["query"], namespace=namespace, revision=NEW)

    def judge(self, result):
        def holds(condition):
            return eval(self.metric[condition].replace("&&", "and"), {"result": result})

        return "Failed" if holds("failureCondition") else "Successful" if holds("successCondition") else "Inconclusive"


class Flagger:
    [metric] = shipped("flagger/canary.yaml")["analysis"]["metrics"]
    stable_pod = f"vllm-primary-{OLD}-x7k2p"
    outcomes = ((NO_WORSE, "advance"), (WORSE, "halt"), (NOT_KNOWN, "halt"))

    def query(self, namespace):
        """Flagger sends it as one line."""
        return " ".join(
            fill(shipped("flagger/metrictemplate.yaml")["query"], namespace=namespace, target="vllm").split()
        )

    def judge(self, result):
        return "advance" if result and result[-1] >= self.metric["thresholdRange"]["min"] else "halt"


GATES = {"argo": Argo(), "flagger": Flagger()}
CANARIES = {
    "good": (["good", "good"], NO_WORSE),
    "bad": (["bad"], WORSE),
    "one-good-one-bad": (["good", "bad"], WORSE),
    "no-pod": ([], NOT_KNOWN),
    "unscraped": (["unscraped"], NOT_KNOWN),
    "one-good-one-unscraped": (["good", "unscraped"], NOT_KNOWN),
    "bad-and-self-learnt": (["self-learnt"], NOT_KNOWN),
}
"""By namespace. Those with no good pod of their own have a good stable one, which must not speak for them."""
OPERATORS = {"good": "no_worse", "bad": "worse", "self-learnt": "as_learnt"}
REVISIONS = {
    "deployment": {"pod_template_hash": NEW},
    "rollout": {"rollouts_pod_template_hash": NEW},
    "statefulset": {"controller_revision_hash": NEW},
    "leader": {"controller_revision_hash": OLD, "leaderworkerset_sigs_k8s_io_template_revision_hash": NEW},
}


def canary_pod(number):
    return f"vllm-{NEW}-b4zq{'bcd'[number]}"


@contextlib.contextmanager
def simulated(*flags):
    address = f"127.0.0.1:{free_port()}"
    with started([*SENTINEL, "simulate", "--listen", address, *flags], f"http://{address}/v1/models") as running:
        running.url = f"http://{address}"
        yield running


def scraping(addresses):
    """What the Prometheus Operator would make of the PodMonitor, with fixed pods in place of discovery."""

    def target(sentinel, namespace, pod, labels):
        found = {f"__meta_kubernetes_pod_label_{name}": value for name, value in labels.items()}
        return {"targets": [addresses[sentinel]], "labels": {"namespace": namespace, "pod": pod} | found}

    targets = [target("unscraped", "kinds", pod, labels) for pod, labels in REVISIONS.items()]
    for namespace, (pods, _) in CANARIES.items():
        targets += [target(it, namespace, canary_pod(n), {"pod_template_hash": NEW}) for n, it in enumerate(pods)]
        if "good" not in pods:
            targets.append(target("good", namespace, Flagger.stable_pod, {"pod_template_hash": OLD}))
    [endpoint] = shipped("component/podmonitor.yaml")["podMetricsEndpoints"]
    steps = [{key.replace("Label", "_label"): value for key, value in step.items()} for step in endpoint["relabelings"]]
    job = {"job_name": "sentinel", "static_configs": targets, "relabel_configs": steps}
    return {"global": {"scrape_interval": "3s"}, "scrape_configs": [job]}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Prometheus's URL, and the good model."""
    folder, variables = tmp_path_factory.mktemp("gates"), os.environ | SETTINGS
    baseline = folder / "baseline.json"
    with contextlib.ExitStack() as stack, ThreadPoolExecutor() as pool:
        good, bad = pool.map(stack.enter_context, [simulated(), simulated("--accuracy=60%")])
        output(*SENTINEL, "check", "--upstream", good.url, "--trials=0", "--save-baseline", baseline, env=variables)
        pods = {
            "good": sentinel_run(good.url, "--baseline", baseline, env=variables),
            "bad": sentinel_run(bad.url, "--baseline", baseline, env=variables),
            "self-learnt": sentinel_run(bad.url, env=variables),
        }
        sentinels = dict(zip(pods, pool.map(stack.enter_context, pods.values()), strict=True))
        deaf = stack.enter_context(socket.socket())
        deaf.bind(("127.0.0.1", 0))
        addresses = {name: it.admin.removeprefix("http://") for name, it in sentinels.items()}
        config = scraping(addresses | {"unscraped": "{}:{}".format(*deaf.getsockname())})
        yield stack.enter_context(prometheus(folder, config)), good


def measure(url, tool, canary):
    """The gate's result, at a moment when every pod has been tried and Prometheus sees each comparison ended."""
    pods, _ = CANARIES[canary]
    pods = pods if "good" in pods else [*pods, "good"]
    ended = Counter(OPERATORS[pod] for pod in pods if pod in OPERATORS)
    counts = {f'sentinel_comparison_state{{namespace="{canary}", state="{it}"}}': n for it, n in ended.items()}
    counts[f'up{{namespace="{canary}"}}'] = len(pods)
    # In one query, since a scrape can time out on a busy machine.
    settled = "".join(f" and on () count({series}) == {count}" for series, count in counts.items())
    found = until(lambda: query(url, f"({GATES[tool].query(canary)}){settled}"), 180, f"the pods of {canary}")
    return [value for _, value in found]


@pytest.mark.parametrize("canary", CANARIES)
@pytest.mark.parametrize("tool", GATES)
def test_a_gate_passes_only_a_canary_whose_every_pod_has_proven_no_worse(cluster, tool, canary):
    gate, (_, expected) = GATES[tool], CANARIES[canary]
    result = measure(cluster[0], tool, canary)
    assert (result, gate.judge(result)) == ([expected], dict(gate.outcomes)[expected])


def test_the_pods_of_every_workload_get_their_revision(cluster):
    scraped = f'up{{namespace="kinds"}} and on () count(up{{namespace="kinds"}}) == {len(REVISIONS)}'
    found = {labels["pod"]: labels.get("revision") for labels, _ in until(lambda: query(cluster[0], scraped))}
    assert found == dict.fromkeys(REVISIONS, NEW)


def test_a_canary_that_had_passed_stops_passing_when_its_model_stops_answering(cluster):
    """It stops the good model, so it is the last to use the cluster."""
    url, good = cluster
    assert [measure(url, tool, "good") for tool in GATES] == [[NO_WORSE]] * 2
    good.process.kill()
    until(lambda: [measure(url, tool, "good") for tool in GATES] == [[NOT_KNOWN]] * 2, what="both gates to close")


@pytest.mark.parametrize("result", [[], [float("nan")], [0.0, 1.0]], ids=["empty", "nan", "several"])
def test_argo_draws_no_conclusion_from_anything_but_one_verdict(result):
    assert Argo().judge(result) == "Inconclusive"


def test_an_argo_run_ends_at_its_first_verdict_and_cannot_use_up_its_count_without_one():
    """Argo takes a run that reaches its count within its limits for a success."""
    assert (Argo.metric["consecutiveSuccessLimit"], Argo.metric["failureLimit"]) == (1, 0)
    assert Argo.metric["inconclusiveLimit"] == Argo.metric["count"] - 1


def test_argo_waits_for_a_prometheus_that_is_down_as_long_as_for_a_verdict():
    """Argo retries every 10 s, and aborts once the errors in a row pass the limit, which is 4 unless it is set."""
    seconds = 60 * int(Argo.metric["interval"].removesuffix("m")) * Argo.metric["count"]
    assert 10 * Argo.metric.get("consecutiveErrorLimit", 4) >= seconds


@pytest.mark.parametrize("gate", GATES.values(), ids=GATES)
def test_a_gate_weighs_every_pod_and_model_of_the_canary_and_nothing_else(gate, tmp_path):
    first, second = canary_pod(0), canary_pod(1)

    def series(name, values="1x10", pod=first, revision=NEW, namespace="models", **labels):
        labels |= {"namespace": namespace, "pod": pod, "revision": revision}
        return {"series": name + "{" + ",".join(f'{k}="{v}"' for k, v in labels.items()) + "}", "values": values}

    def state(name, values="1x10", model="m", **where):
        return series("sentinel_canary_state", values, model=model, state=name, **where)

    def ready(values, pod):
        return series("kube_pod_status_ready", values, pod, revision="", condition="true")

    up, stable = series("up"), {"pod": gate.stable_pod, "revision": OLD}
    good = [up, state("no_worse"), ready("1x10", first)]
    waiting = "running", "undecided", "cached", "not_pinned", "mismatched", "paused", "not_compared"
    cases = {
        "good": (good, NO_WORSE),
        "a warning": ([*good, series("sentinel_alert_firing", severity="warning")], NO_WORSE),
        "a page that is quiet": ([*good, series("sentinel_alert_firing", "0x10", severity="critical")], NO_WORSE),
        "a bad stable pod": ([*good, state("worse", **stable), ready("1x10", gate.stable_pod)], NO_WORSE),
        "a bad namesake elsewhere": ([*good, state("worse", namespace="other")], NO_WORSE),
        "a pod that serves nothing": ([*good, ready("0x10", second)], NO_WORSE),
        "another workload's pod": ([*good, ready("1x10", "vllm-exporter-x7k2p")], NO_WORSE),
        "a page by any rule": ([*good, series("sentinel_alert_firing", severity="critical")], WORSE),
        "one bad model of two": ([*good, state("worse", model="second")], WORSE),
        "an empty Prometheus": ([], NOT_KNOWN),
        "a monitor that died": ([up, state("no_worse", "1x8 stale")], NOT_KNOWN),
        "scrapes that stopped": ([series("up", "1x7"), state("no_worse", "1x7")], NOT_KNOWN),
        "a second pod with a dead monitor": ([*good, series("up", pod=second)], NOT_KNOWN),
        "a second pod that is no target": ([*good, ready("1x10", second)], NOT_KNOWN),
        "a second pod still comparing": ([*good, state("running", pod=second)], NOT_KNOWN),
        "a second model with no baseline": ([*good, state("not_pinned", model="second")], NOT_KNOWN),
    } | {name: ([up, state(name)], NOT_KNOWN) for name in waiting}
    check = {"expr": gate.query("models"), "eval_time": "10m"}
    tests = [
        {"name": name, "input_series": inputs, "promql_expr_test": [check | {"exp_samples": [{"value": value}]}]}
        for name, (inputs, value) in cases.items()
    ]
    (tmp_path / "cases.json").write_text(json.dumps({"tests": [{"interval": "1m"} | test for test in tests]}))
    output(program("promtool"), "test", "rules", tmp_path / "cases.json")
