"""The wall clock is set while the real processes run."""

import asyncio
import json
import os
import time

import pytest

from tests.cli.commands import running_sentinel
from tests.compatibility.surface import write_config
from tests.endpoint import chat, eventually, scripted

pytestmark = pytest.mark.processes

# Python runs this at start, in both processes.
SETTABLE = """
import pathlib, time
real, step = time.time, pathlib.Path(__file__).with_name("step")
time.time = lambda: real() + (float(step.read_text() or 0) if step.exists() else 0)
"""


@pytest.mark.parametrize("step", [-3600, 3600])
async def test_probes_go_on_the_spend_stands_and_times_are_shown_by_the_new_clock(step, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(SETTABLE)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    config = write_config(tmp_path, probes={"enabled": ["arithmetic"], "interval": "50ms"}, baseline={"learn": False})
    flags = "--config", config, "--observations", tmp_path / "log"
    async with scripted() as endpoint, running_sentinel(endpoint.url, *flags) as running:
        await eventually(lambda: len(endpoint.probes()) > 20)
        spent, before = running.status()["tokens_spent"], len(endpoint.probes())
        (tmp_path / "step").write_text(str(step))
        await chat(running.url, "What is 48213 * 37?")
        await eventually(
            lambda: len(endpoint.probes()) > before + 15 and "prompt_digits" in (tmp_path / "log").read_text()
        )
        status = await asyncio.to_thread(running.status)
    firing = {row["rule"]: row for row in status["rules"] if row["state"] == "firing"}
    assert (firing.keys(), status["tokens_spent"] > spent) == ({"PromptDigitsHigh"}, True)
    logged = json.loads((tmp_path / "log").read_text().splitlines()[-2])["time"]
    shown = [
        status["time"],
        logged,
        firing["PromptDigitsHigh"]["since"],
        firing["PromptDigitsHigh"]["examples"][0]["time"],
    ]
    assert shown == pytest.approx([time.time() + step] * 4, abs=600)
