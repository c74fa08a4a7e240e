"""`sentinel simulate` as a process."""

import asyncio
import contextlib
import json
import os
import re
import signal
import socket

import pytest

from sentinel.demo.simulated import FAULTS
from sentinel.demo.solvers.perturbation import REVIEW_PROMPTS
from tests.cli.commands import running_sentinel, sentinel
from tests.endpoint import CHAT, chat, eventually
from tests.processes import SENTINEL, fetch, free_port, started

pytestmark = pytest.mark.processes

SUMS = [f"What is {number} * 7?" for number in range(40)]
TOOL = {"type": "function", "function": {"name": "get_weather", "parameters": {"type": "object"}}}


@contextlib.contextmanager
def simulating(*flags, **popen):
    address = f"127.0.0.1:{free_port()}"
    with started([*SENTINEL, "simulate", "--listen", address, *flags], f"http://{address}/v1/models", **popen) as model:
        model.url = f"http://{address}"
        yield model
        assert "Traceback" not in model.output()


@pytest.fixture(scope="module")
def healthy():
    with simulating() as model:
        yield model


def ask(model, text, **fields):
    return fetch(model.url + CHAT, {"messages": [{"role": "user", "content": text}], "temperature": 0, **fields})


def said(model, text, **fields):
    return json.loads(ask(model, text, **fields))["choices"][0]["message"]["content"]


def mistakes(model):
    return {text for number, text in enumerate(SUMS) if said(model, text) != f"The answer is {number * 7}."}


def test_greedy_replies_outlast_a_restart_another_order_and_another_hash_seed():
    requests = [(text, {}) for text in (*SUMS, "Which digit comes after 6?")]
    requests += [(text, {"tools": [TOOL]}) for text in REVIEW_PROMPTS]

    def replies(order, hash_seed):
        with simulating("--accuracy", "50%", "--seed", 3, env=os.environ | {"PYTHONHASHSEED": hash_seed}) as model:
            asked = (ask(model, text, logprobs=True, top_logprobs=5, **fields) for text, fields in order)
            return [json.loads(reply)["choices"] for reply in asked]

    first = replies(requests, "1")
    assert first == replies(requests[::-1], "2")[::-1]
    assert first[len(SUMS)][0]["logprobs"]


def test_a_streamed_or_cut_reply_is_the_same_reply(healthy):
    for text in SUMS:
        events = re.findall(r"^data: (\{.*)$", ask(healthy, text, stream=True), re.MULTILINE)
        streamed = "".join(json.loads(event)["choices"][0]["delta"].get("content", "") for event in events)
        assert streamed == said(healthy, text) == said(healthy, text, max_tokens=50)
        assert streamed.startswith(said(healthy, text, max_tokens=4))


def test_another_seed_errs_elsewhere(healthy):
    with simulating("--seed", 1, "--accuracy", "0.9") as other:
        here, there = mistakes(healthy), mistakes(other)
    assert here - there
    assert there - here
    assert len(here | there) < len(SUMS) / 2


async def test_a_check_passes_at_the_defaults_and_finds_each_fault_that_is_given(healthy, tmp_path):
    done = await sentinel("check", "--upstream", healthy.url, "--seed", 1)
    assert done.returncode == 0, done.stdout
    with simulating("--fault", "composition", "--fault", "calibration") as broken:
        flags = "--probes", "composition,calibration,logic", "--seed", 1, "--json", tmp_path / "check.json"
        done = await sentinel("check", "--upstream", broken.url, *flags)
        assert FAULTS["composition"] in broken.output()
    crossed = {
        r["rule"] for r in json.loads((tmp_path / "check.json").read_text())["rules"] if r["verdict"] == "crossed"
    }
    assert (done.returncode, crossed) == (1, {"CompositionRatioHigh", "CalibrationGapHigh"})


async def test_replays_of_greedy_traffic_raise_no_alert_at_the_defaults(healthy, tmp_path):
    probes = {"enabled": ["perturbation"], "interval": "off", "tokens_per_hour": 10**9, "seed": 1}
    config = tmp_path / "config.yaml"
    config.write_text(json.dumps({"probes": probes, "sampling": {"rate": 1}, "baseline": {"learn": False}}))
    async with running_sentinel(healthy.url, "--config", config) as running, asyncio.timeout(60):
        while running.total("sentinel_signal_trials_total", signal="replay_drop", slice="frame") < 30:
            for text in REVIEW_PROMPTS:
                await chat(running.url, text, temperature=0)
        assert running.total("sentinel_signal", signal="replay_drop") == 0
        assert running.total("sentinel_alert_firing") == 0


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
async def test_it_says_where_it_serves_and_stops_cleanly_on_a_signal(number):
    with simulating() as model:
        await eventually(model.output)
        model.process.send_signal(number)
        assert model.process.wait(30) == 0
        assert model.output() == f"Serving model 'simulated' at {model.url} (accuracy 90%, seed 0)\n"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--accuracy", "90"], "--accuracy: '90' is not a share from 0% to 100%; write it as 90% or 0.9"),
        (["--accuracy", "nan"], "--accuracy: 'nan' is not a share"),
        (["--accuracy", "high"], "--accuracy: 'high' is not a share"),
        (["--fault", "compositon"], "--fault: unknown fault 'compositon'; did you mean 'composition'?"),
        (["--listen", "8000"], "--listen: '8000' is not an address"),
        ([], "Address already in use"),
    ],
)
async def test_bad_usage_exits_2_with_one_plain_line(flags, message):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = await sentinel("simulate", "--listen", f"127.0.0.1:{taken.getsockname()[1]}", *flags)
    assert (done.returncode, message in done.stderr, done.stderr.count("\n")) == (2, True, 1), done.stderr


async def test_the_help_lists_every_fault():
    assert set(FAULTS) <= set(re.findall(r"\w+", (await sentinel("simulate", "--help")).stdout))
