"""Sentinel as a user installs it, run from outside the checkout."""

import asyncio
import os
import subprocess
import venv

import pytest

from tests.endpoint import chat, get, scripted
from tests.processes import ROOT, free_port, sentinel_run


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """pip clones the repository, builds its wheel and installs that."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    venv.create(tmp_path / "venv", with_pip=True)
    pip = [tmp_path / "venv/bin/pip", "install", "--quiet", "--no-compile", f"git+file://{ROOT}"]
    subprocess.run(pip, check=True, env=os.environ | {"PIP_CONSTRAINT": str(ROOT / "constraints.txt")})
    return tmp_path / "venv/bin/sentinel"


async def test_the_demo_and_the_sidecar_run(installed):
    admin = f"127.0.0.1:{free_port()}"
    demo = await asyncio.create_subprocess_exec(
        installed, "demo", "--admin", admin, "--listen", "127.0.0.1:0", "--duration", "5m", stdout=subprocess.PIPE
    )
    try:
        told = (await demo.stdout.readuntil(b"Still serving")).decode()
        assert "CompositionRatioHigh" in await get(f"http://{admin}/")
    finally:
        demo.terminate()
    assert await demo.wait() == 0
    story = ["simulated model", admin, "All is well", "Breaking", "An alert is firing", "Expected:", "Reply:", "curl"]
    story += ["Worse", "AccuracyDrop (critical)", "% before, ", "recovered", "A weakness only warns"]
    assert [told.index(part) for part in story] == sorted(told.index(part) for part in story)

    async with scripted() as endpoint:
        with sentinel_run(endpoint.url, command=[installed]) as running:
            assert (await chat(running.url, "What is 2 + 3?"))[0] == 200
            assert '<h3 id="accuracydrop">' in await get(f"{running.admin}/runbook")
            assert "ContextRecallLow" in await get(f"{running.admin}/metrics")
