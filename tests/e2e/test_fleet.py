"""Three real Sentinels with the default rules, one Prometheus with the exported ones, and one Alertmanager."""

import asyncio
import contextlib
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import pytest

from sentinel.demo.mind import Mind
from sentinel.demo.server import SimulatedServer
from sentinel.demo.simulated import answer
from tests.e2e.monitoring import await_evaluation, held_alerts, query, watching
from tests.processes import ROOT, alertmanager, sentinel_run, until

RULE, SIGNAL, LIMIT = "CompositionRatioHigh", "composition_ratio", 1.5
SETTINGS = {
    "SENTINEL_PROBES__ENABLED": "composition",
    "SENTINEL_PROBES__LEVELS": '{"composition": ["hops2"]}',
    "SENTINEL_PROBES__INTERVAL": "10ms",
    "SENTINEL_PROBES__TOKENS_PER_HOUR": "100000000",
    "SENTINEL_PROBES__SEED": "1",
    "SENTINEL_BASELINE__LEARN": "false",
}


class Pod(NamedTuple):
    trials: int
    broken: bool = False
    revision: str = "stable"


@contextlib.contextmanager
def rationed_model(pod):
    """A simulated model that holds every probe after the pod's trials, as if its budget had run out.

    It yields its URL, and an event that is set once it holds one.
    """
    # A greeting, then two hops and the whole question for each trial.
    calls, spent, ended = iter(range(1 + 3 * pod.trials)), threading.Event(), threading.Event()

    def rationed(prompt, mind):
        if next(calls, None) is None:
            spent.set()
            ended.wait()
        return answer(prompt, mind)

    server = SimulatedServer(Mind(faults={"composition"} if pod.broken else set()), answer=rationed)
    loop = asyncio.new_event_loop()
    loop.run_until_complete(server.__aenter__())
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    try:
        yield server.url, spent
    finally:
        ended.set()
        asyncio.run_coroutine_threadsafe(server.__aexit__(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


class Fleet(NamedTuple):
    sentinels: list
    prometheus: str
    alertmanager: str

    def firing(self):
        """Every alert, by name, scope, revision and pod."""
        return {identity(labels) for labels, _ in query(self.prometheus, 'ALERTS{alertstate="firing"}')}

    def notified(self):
        """The summaries of those that Alertmanager doesn't inhibit."""

        def arrived():
            alerts = held_alerts(self.alertmanager)
            return {identity(alert["labels"]) for alert in alerts} == self.firing() and alerts

        # Prometheus sends an alert again a little later, if it had not yet found Alertmanager.
        alerts = until(arrived, 90, "the alerts to reach Alertmanager")
        return [alert["annotations"]["summary"] for alert in alerts if alert["status"]["state"] == "active"]


def identity(labels):
    return tuple(labels.get(name) for name in ("alertname", "scope", "revision", "pod"))


@pytest.fixture
def fleet(tmp_path):
    with contextlib.ExitStack() as stack:

        def start_pod(pod):
            model, spent = stack.enter_context(rationed_model(pod))
            sentinel = stack.enter_context(sentinel_run(model, env=os.environ | SETTINGS))
            assert spent.wait(120), sentinel.output()
            assert sentinel.total("sentinel_signal_trials_total", signal=SIGNAL) == pod.trials
            return sentinel

        def start(*pods):
            manager = stack.enter_context(alertmanager(tmp_path, ROOT / "rules/alertmanager.yaml"))
            with ThreadPoolExecutor() as pool:
                sentinels = list(pool.map(start_pod, pods))
            targets = {
                sentinel.admin.removeprefix("http://"): {"pod": f"pod-{number}", "revision": pod.revision}
                for number, (pod, sentinel) in enumerate(zip(pods, sentinels, strict=True), 1)
            }
            # Prometheus comes last, so every trial precedes the first scrape, where `increase` would see none.
            url = stack.enter_context(watching(tmp_path, targets, manager))
            counters = f'sentinel_signal_trials_total{{signal="{SIGNAL}"}}'
            until(lambda: len(query(url, counters)) == len(pods), what="every pod to be scraped")
            await_evaluation(url)
            return Fleet(sentinels, url, manager)

        yield start


def test_the_fleet_finds_a_shared_fault_that_no_pod_has_confirmed(fleet):
    pods = fleet(*[Pod(12, broken=True)] * 3)
    assert [each.total("sentinel_alert_state", rule=RULE, state="pending") for each in pods.sentinels] == [1, 1, 1]
    assert pods.firing() == {(RULE, "fleet", "stable", None)}
    (summary,) = pods.notified()
    assert "across sentinel, revision stable; the alert is for above 1.5" in summary


def test_one_bad_pod_is_named_by_its_own_alert(fleet):
    pods = fleet(Pod(25), Pod(25, broken=True), Pod(25))
    assert pods.firing() == {(RULE, "pod", "stable", "pod-2")}
    (summary,) = pods.notified()
    assert "crossed its limit (above 1.5) on pod-2" in summary


def test_healthy_pods_do_not_hide_a_bad_canary_and_its_fleet_alert_inhibits_its_pods(fleet):
    pods = fleet(Pod(40), Pod(40), Pod(32, broken=True, revision="canary"))
    controls, values = (f'sum(sentinel_signal_{part}_total{{signal="{SIGNAL}"}})' for part in ("control", "value"))
    ((_, diluted),) = query(pods.prometheus, f"{controls} / {values}")
    assert diluted < LIMIT
    assert pods.firing() == {(RULE, "fleet", "canary", None), (RULE, "pod", "canary", "pod-3")}
    (summary,) = pods.notified()
    assert "revision canary" in summary
