"""SmolLM2 on a real Ollama, with a window small enough to overflow quickly."""

import json
import subprocess
import time

import pytest

from tests.e2e.walkthrough import steps, terminal
from tests.processes import (
    OLLAMA,
    ROOT,
    SENTINEL,
    alertmanager,
    fetch,
    prometheus,
    real_ollama,
    samples,
    sentinel_run,
    until,
)

pytestmark = pytest.mark.real_model

WINDOW = 512
ASK = {"messages": [{"role": "user", "content": "What is the capital of France?"}], "stream": False}
LIMIT = {"options": {"num_predict": 16, "temperature": 0}}


@pytest.fixture(scope="module")
def server():
    with real_ollama(OLLAMA_CONTEXT_LENGTH=str(WINDOW)) as running:
        yield running


def watching(url, folder, **sections):
    probes = {"enabled": ["arithmetic"], "levels": {"arithmetic": ["add2"]}, "interval": "200ms", "seed": 1}
    config = sections | {"probes": probes | sections.get("probes", {}), "baseline": {"learn": False}}
    (folder / "config.json").write_text(json.dumps(config))
    return sentinel_run(url, "--config", folder / "config.json")


def graded(sentinel):
    return sum(sentinel.total("sentinel_probe_answers_total", outcome=each) for each in ("correct", "wrong"))


def loaded(url):
    return [model["name"] for model in json.loads(fetch(f"{url}/api/ps"))["models"]]


def test_with_no_settings_answers_are_graded(server, monkeypatch):
    """Seeded, since after a first reply that is cut off, the next grade waits for a minute of fingerprints."""
    monkeypatch.setenv("SENTINEL_PROBES__SEED", "3")
    with sentinel_run(server[0]) as sentinel:
        until(lambda: graded(sentinel), 300, "a graded answer")
        assert sentinel.status()["models"] == ["smol:latest"]


@pytest.mark.parametrize("through", ["Ollama", "Sentinel"])
def test_ollama_stop_leaves_the_model_unloaded_until_a_request_loads_it(through, server, tmp_path):
    url, ollama = server
    with watching(url, tmp_path, sampling={"rate": 1}) as sentinel:
        until(lambda: graded(sentinel) >= 2, 120)
        ollama("stop", "smol", host=url if through == "Ollama" else sentinel.url)
        until(lambda: not loaded(url) and "has unloaded the model" in str(sentinel.status()["notices"]))
        before = graded(sentinel)
        time.sleep(3)
        assert (loaded(url), graded(sentinel)) == ([], before)
        fetch(f"{url}/api/chat", ASK | LIMIT | {"model": "smol"}, 60)
        until(lambda: graded(sentinel) > before, 120)


@pytest.mark.parametrize("path", ["/v1/chat/completions", "/api/chat", "/api/generate"])
def test_each_api_is_relayed_and_probed_and_both_names_are_one_model(path, server, tmp_path):
    with watching(server[0], tmp_path, upstream={"probe_path": path}) as sentinel:
        until(lambda: graded(sentinel) >= 2, 120)
        asked = {"prompt": ASK["messages"][0]["content"], "stream": False} if path == "/api/generate" else ASK
        for name in ("smol", "smol:latest"):
            limit = {"max_tokens": 16, "temperature": 0} if path.startswith("/v1") else LIMIT
            assert "Paris" in fetch(sentinel.url + path, asked | limit | {"model": name}, 60)
        until(lambda: sentinel.total("sentinel_requests_total", route=path, model="smol:latest", code="200") == 2)
        assert sentinel.status()["models"] == ["smol:latest"]
        assert sentinel.total("sentinel_probe_answers_total", outcome="error") == 0


def test_a_silent_cut_is_reported_as_the_servers_and_scores_no_recall(server, tmp_path):
    url, ollama = server
    ollama("stop", "smol")
    until(lambda: not loaded(url))
    with watching(url, tmp_path, probes={"enabled": ["context"], "levels": {"context": ["1k"]}}) as sentinel:
        (problem,) = until(lambda: sentinel.status()["problems"], 120)
        assert (problem["probe"], "window" in problem["reason"]) == ("context", True)
        assert samples(fetch(f"{sentinel.admin}/metrics"), "sentinel_recall_answers_total") == []


def test_a_check_whose_first_question_is_cut_blames_the_server(server, tmp_path):
    url, ollama = server
    ollama("stop", "smol")
    until(lambda: not loaded(url))
    (config := tmp_path / "config.json").write_text(json.dumps({"probes": {"levels": {"context": ["768"]}}}))
    flags = ["--probes", "context", "--trials", "1", "--config", config]
    done = subprocess.run([*SENTINEL, "check", "--upstream", url, *flags], capture_output=True, text=True, check=False)
    assert (done.returncode, f"cuts prompts silently, to {WINDOW} tokens" in done.stderr) == (2, True), done.stderr


def test_the_walk_throughs_commands_break_the_template_and_mend_it(server, tmp_path):
    """Its other steps are the same on every route, and take minutes on a real model."""
    url, ollama = server
    page = steps("Ollama")
    moves = {"ollama pull": "ollama show", "smollm2:360m": "smol", "http://127.0.0.1:11434": url}
    moves |= {"ollama ": f"{OLLAMA} "}
    templates = []
    try:
        with terminal(tmp_path, moves, OLLAMA_HOST=url) as shell:
            for blocks in (page[1], page[4], page[6][:1]):
                assert [shell.type(block)[0] for block in blocks] == [0] * len(blocks)
                templates.append(json.loads(fetch(f"{url}/api/show", {"model": "demo"}))["template"])
    finally:
        ollama("rm", "demo")
    healthy, broken, mended = templates
    assert ("<|im_start|>" in healthy, broken, mended) == (True, "[INST] {{ .Prompt }} [/INST]", healthy)


def test_the_models_own_wrong_answers_reach_alertmanager_under_the_default_rules(server, tmp_path):
    (tmp_path / "alertmanager.json").write_text(json.dumps({"route": {"receiver": "r"}, "receivers": [{"name": "r"}]}))
    probes = {"levels": {}, "interval": "off", "max_answer_tokens": 96, "tokens_per_hour": 10**7}
    with (
        watching(server[0], tmp_path, sampling={"rate": 1}, probes=probes) as sentinel,
        alertmanager(tmp_path, tmp_path / "alertmanager.json") as manager,
    ):
        config = {
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "rule_files": [str(ROOT / "rules/prometheus.yaml")],
            "alerting": {"alertmanagers": [{"static_configs": [{"targets": [manager]}]}]},
            "scrape_configs": [
                {"job_name": "sentinel", "static_configs": [{"targets": [sentinel.admin.removeprefix("http://")]}]}
            ],
        }

        def arrived():
            alerts = json.loads(fetch(f"http://{manager}/api/v2/alerts"))
            return [alert for alert in alerts if alert["labels"]["alertname"] == "ArithmeticAccuracyLow"]

        def ask_for_a_product_until_it_fires():
            asked = {"model": "smol", "messages": [{"role": "user", "content": "What is 48213 * 37?"}]}
            fetch(f"{sentinel.url}/v1/chat/completions", asked | {"max_tokens": 16}, 120)
            return sentinel.total("sentinel_alert_firing", rule="ArithmeticAccuracyLow")

        with prometheus(tmp_path, config):
            until(ask_for_a_product_until_it_fires, 400, "the alert to fire")
            alert = until(arrived, 150, "the alert to reach Alertmanager")[0]
        assert (alert["labels"]["model"], alert["labels"]["slice"]) == ("smol:latest", "live_mul5x2")
        assert "below 80%" in alert["annotations"]["summary"]
        firing = next(row for row in sentinel.status()["rules"] if row["rule"] == "ArithmeticAccuracyLow")
        example = firing["examples"][0]
        assert example["reply"]
        assert example["expected"] not in example["reply"].replace(",", "")
