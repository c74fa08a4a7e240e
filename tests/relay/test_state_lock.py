"""A state folder has one owner."""

import pytest

from tests.cli.commands import running_sentinel
from tests.endpoint import chat, eventually, metric, scripted, sidecar, trials
from tests.relay.test_isolation import monitor_of, reads

pytestmark = pytest.mark.processes

FAILED = "sentinel_store_write_failed"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


async def restart_monitor(running):
    monitor_of(running).kill()
    await reads(running, "sentinel_monitor_restarts_total", bool)
    await reads(running, "sentinel_monitor_up", bool)


async def test_a_second_sentinel_says_so_goes_on_and_never_touches_the_folder(tmp_path):
    flags, notice = ("--state-dir", tmp_path), f"Another Sentinel is using the state folder {tmp_path},"
    async with scripted() as endpoint, running_sentinel(endpoint.url, *flags) as first:
        # With its monitor frozen, any change to the folder is the second's.
        monitor_of(first).suspend()
        (tmp_path / "budget.json").write_text("damaged")
        (tmp_path / ".evidence.json.1234abcd.tmp").write_text("a draft")
        before = contents(tmp_path)
        async with running_sentinel(endpoint.url, *flags) as second:
            await eventually(lambda: notice in second.output())
            first.process.kill()
            await restart_monitor(second)
            assert (await chat(second.url, "Hello"))[0] == 200
            await reads(second, "sentinel_signal_trials_total", bool, signal="prompt_tokens")
            assert second.total(FAILED, file="state") == 1
            assert any(notice in shown for shown in second.status()["notices"])
            second.process.terminate()
            await eventually(lambda: second.process.poll() == 0)
    assert contents(tmp_path) == before


async def test_the_owner_keeps_the_folder_between_monitors_and_loses_it_to_kill_9(tmp_path):
    files = {"state_dir": tmp_path}
    async with scripted() as endpoint, running_sentinel(endpoint.url, "--state-dir", tmp_path) as owner:
        monitor_of(owner).kill()
        async with sidecar(endpoint.url, files=files) as other:
            assert await metric(other, FAILED, file="state") == 1
            (tmp_path / "budget.json").unlink(missing_ok=True)
            await eventually((tmp_path / "budget.json").exists)
        assert owner.total(FAILED) == 0
        owner.process.kill()
        await eventually(owner.process.poll)
        async with sidecar(endpoint.url, files=files) as heir:
            assert await metric(heir, FAILED) == 0


async def test_a_new_folder_is_locked_from_the_start_and_gains_no_lock_file(tmp_path):
    files = {"state_dir": tmp_path / "new/state"}
    async with (
        scripted() as endpoint,
        sidecar(endpoint.url, files=files) as first,
        sidecar(endpoint.url, files=files) as second,
    ):
        await eventually(lambda: trials(second, "arithmetic_accuracy"))
        assert [await metric(running, FAILED) for running in (first, second)] == [0, 1]
    assert {path.suffix for path in files["state_dir"].iterdir()} == {".json"}
