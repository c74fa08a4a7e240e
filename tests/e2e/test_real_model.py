"""Official clients, Sentinel and SmolLM2 on llama.cpp, all real."""

import asyncio
import json
import subprocess

import anthropic
import openai
import pytest

from sentinel.core.observation import Outcome
from tests import taped
from tests.processes import SENTINEL, fetch, real_model, samples, sentinel_run, until

pytestmark = pytest.mark.real_model

# Two threads stall each other on a core that other tests share, and read a prompt no faster.
ONE_THREAD = ("--threads", "1")
CORE = ["arithmetic", "composition", "perturbation", "calibration", "context"]
QUESTION = "What is the capital of France?"
ASK = {"model": "smollm2", "messages": [{"role": "user", "content": QUESTION}], "max_tokens": 16}


@pytest.fixture(scope="module")
def model():
    with real_model(*ONE_THREAD) as url:
        yield url


def watching(model, folder, *flags, **probes):
    config = {
        "sampling": {"rate": 1},
        "probes": {"max_answer_tokens": 96, "seed": 1, "tokens_per_hour": 10**7} | probes,
        "baseline": {"learn": False},
    }
    (folder / "config.json").write_text(json.dumps(config))
    return sentinel_run(model, "--config", folder / "config.json", *flags)


def graded(sentinel):
    answers = samples(fetch(f"{sentinel.admin}/metrics"), "sentinel_probe_answers_total", model="smollm2")
    return {answer.labels["probe"] for answer in answers if Outcome(answer.labels["outcome"]).scored}


def test_the_openai_client_works_and_all_five_families_are_graded(model, tmp_path):
    levels = {"composition": ["hops2_few"], "perturbation": ["lookup"], "calibration": ["easy"], "context": ["512"]}
    with watching(model, tmp_path, enabled=CORE, levels=levels, interval="1s") as sentinel:
        client = openai.OpenAI(base_url=f"{sentinel.url}/v1", api_key="none", max_retries=0)
        whole = client.chat.completions.create(**ASK, temperature=0).choices[0].message.content
        chunks = list(client.chat.completions.create(**ASK, temperature=0, stream=True))
        assert "Paris" in whole
        assert len(chunks) > 3
        assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks if chunk.choices) == whole
        until(lambda: graded(sentinel) == set(CORE), 300, "a graded answer from each family")
        assert sentinel.total("sentinel_requests_total", model="smollm2", code="200") == 2
        assert sentinel.total("sentinel_time_to_first_token_seconds_count") == 1
        assert sentinel.total("sentinel_probe_answers_total", outcome="correct") > 0
        assert sentinel.total("sentinel_probe_answers_total", outcome="error") == 0


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    """From the tape of this model, which takes ten minutes to record."""
    path = tmp_path_factory.mktemp("taped") / "baseline.json"
    return asyncio.run(taped.record(path, taped.config(""), taped.tapes("smollm2", "", reference=True)))


def test_the_server_is_the_one_that_was_taped_although_its_kernels_differ(model, baseline, tmp_path):
    flags = ["--seed", "1", "--max-tokens", "900", "--json", tmp_path / "result.json"]
    assert subprocess.run([*SENTINEL, "compare", baseline, model, *flags], check=False).returncode == 3
    assert json.loads((tmp_path / "result.json").read_text())["changed"] is False


def test_a_wrong_chat_template_is_named_and_pages_while_live_traffic_flows(baseline, tmp_path):
    with (
        real_model(*ONE_THREAD, "--chat-template", "llama2", "--no-jinja") as broken,
        watching(broken, tmp_path, "--baseline", baseline, enabled=["arithmetic"]) as sentinel,
    ):

        def ask_until_it_pages():
            assert json.loads(fetch(f"{sentinel.url}/v1/chat/completions", ASK | {"max_tokens": 2}, 120))["choices"]
            return sentinel.total("sentinel_alert_firing", rule="AccuracyDrop", severity="critical")

        until(ask_until_it_pages, 400, "a page")
        assert next(row for row in sentinel.status()["rules"] if row["severity"] == "critical")["examples"][0]["curl"]
        assert sentinel.total("sentinel_alert_firing", rule="ServerChanged", slice="template") == 1


def completions(url, stream):
    client = openai.OpenAI(base_url=f"{url}/v1", api_key="none", max_retries=0)
    prompt = "The capital of France is"
    reply = client.completions.create(model="smollm2", prompt=prompt, max_tokens=8, temperature=0, stream=stream)
    return "".join(choice.text for part in (reply if stream else [reply]) for choice in part.choices)


def responses(url, stream):
    client = openai.OpenAI(base_url=f"{url}/v1", api_key="none", max_retries=0)
    reply = client.responses.create(model="smollm2", input=QUESTION, max_output_tokens=16, temperature=0, stream=stream)
    if stream:
        return "".join(event.delta for event in reply if event.type == "response.output_text.delta")
    return reply.output_text


def messages(url, stream):
    client = anthropic.Anthropic(base_url=url, api_key="none", max_retries=0)
    reply = client.messages.create(**ASK, stream=stream, extra_body={"temperature": 0})
    if stream:
        return "".join(event.delta.text for event in reply if event.type == "content_block_delta")
    return reply.content[0].text


@pytest.mark.parametrize("ask", [completions, responses, messages])
def test_each_other_api_is_relayed_observed_and_probed(ask, model, tmp_path):
    route = f"/v1/{ask.__name__}"
    with watching(model, tmp_path, enabled=["arithmetic"], levels={"arithmetic": ["add2"]}, interval="off") as sentinel:
        until(lambda: "first probe" in sentinel.output())
        assert all("Paris" in ask(sentinel.url, stream) for stream in (False, True))
        until(lambda: sentinel.total("sentinel_requests_total", route=route, model="smollm2", code="200") == 2)

        def sample_until_graded():
            """A reply that runs on is cut off and gets no grade, so one sample may not be enough."""
            ask(sentinel.url, False)
            return sentinel.total("sentinel_signal_trials_total", signal="arithmetic_accuracy")

        until(sample_until_graded, 200, "a graded probe")
        assert sentinel.total("sentinel_tokens_total", route=route, direction="output") > 0
        assert sentinel.total("sentinel_requests_unobserved_total") == 0
        assert sentinel.total("sentinel_probe_answers_total", outcome="error") == 0
