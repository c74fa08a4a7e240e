"""`sentinel run` with no state folder named, as real processes."""

import asyncio
import contextlib
import json
import os

import pytest

from tests.endpoint import scripted
from tests.processes import SENTINEL, Running, fetch, free_port, started, until

pytestmark = pytest.mark.processes

QUICK = {"probes": {"enabled": ["spatial"], "interval": 0.01, "tokens_per_hour": 10**8}, "baseline": {"trials": 40}}


@pytest.fixture
def run(tmp_path):
    """Starts Sentinel on the same addresses each time, for a user whose home is empty."""
    listen, admin = f"127.0.0.1:{free_port()}", f"127.0.0.1:{free_port()}"
    environment = {name: value for name, value in os.environ.items() if name != "XDG_STATE_HOME"}

    @contextlib.contextmanager
    def start(url, settings=QUICK, home=tmp_path):
        (config := tmp_path / "config.yaml").write_text(json.dumps(settings))
        words = *SENTINEL, "run", "--upstream", url, "--listen", listen, "--admin", admin, "--config", config
        with started(words, f"http://{admin}/readyz", env=environment | {"HOME": str(home)}) as process:
            yield Running(process.process, process.log, admin=f"http://{admin}")
            process.process.terminate()
            process.process.wait()

    return start


def pages(running):
    return any((it["rule"], it["state"]) == ("AccuracyDrop", "firing") for it in running.status()["rules"])


async def test_a_page_and_its_self_learnt_baseline_outlast_a_restart_but_reach_no_other_endpoint(run):
    def story(endpoint, other):
        with run(endpoint.url) as running:
            learnt = until(lambda: running.status()["baselines"])
            endpoint.mind.accuracy = 0
            until(lambda: pages(running))
        with run(endpoint.url) as running:
            asked = len(endpoint.received)
            until(lambda: len(endpoint.received) > asked + 30)
            assert (pages(running), running.status()["baselines"]) == (True, learnt)
        with run(other.url) as running:
            assert not pages(running)

    async with scripted() as endpoint, scripted() as other:
        await asyncio.to_thread(story, endpoint, other)


async def test_the_cap_on_an_hours_tokens_holds_across_restarts(run):
    def spent_in_starts(url):
        # The spend counts what a request in flight has reserved, so the first start waits for tokens that were used.
        for metric in ("sentinel_probe_tokens_total", *["sentinel_probe_budget_spent_tokens"] * 2):
            with run(url, {"probes": {"enabled": ["spatial"], "interval": 0.01, "tokens_per_hour": 3000}}) as running:
                until(lambda metric=metric: running.total(metric) > 1200)
                yield running.total("sentinel_probe_tokens_total")

    async with scripted() as endpoint:
        assert 1200 < await asyncio.to_thread(sum, spent_in_starts(endpoint.url)) <= 3000


async def test_a_state_folder_that_cannot_be_written_is_on_the_page_with_what_will_be_lost(run, tmp_path):
    def story(url):
        with run(url, home=tmp_path / "a-file") as running:
            until(lambda: "A restart would lose the alerts" in fetch(running.admin), 20)

    (tmp_path / "a-file").touch()
    async with scripted() as endpoint:
        await asyncio.to_thread(story, endpoint.url)
