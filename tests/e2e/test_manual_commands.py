"""Runs each `sentinel` command in the manual, page by page, against the simulated model."""

import re
import shlex

import pytest

from tests.cli.commands import running_sentinel, sentinel
from tests.endpoint import chat, eventually, scripted
from tests.store.conftest import example
from tests.test_manual_links import WRITTEN

# test_walkthrough.py types that page into a shell.
PAGES = [page for page in WRITTEN if page.name != "walkthrough.md"]


def commands(page):
    blocks = "".join(re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)).replace("\\\n", " ")
    return [line.partition(" > ")[0] for line in blocks.splitlines() if line.startswith("sentinel ")]


@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: page.name)
async def test_the_pages_commands_work(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rules.yaml").write_text(example("rules.md", "yaml"))
    (tmp_path / "tasks.yaml").write_text(
        "".join(f"- {{prompt: 'What is {n} + 3?', expected: {n + 3}}}\n" for n in range(10))
    )
    (tmp_path / "golden.csv").write_text(
        "prompt,expected\n" + "".join(f"What is {n} + 2?,{n + 2}\n" for n in range(60))
    )
    (tmp_path / "observations.jsonl").write_text(example("formats.md", "json"))
    async with scripted() as endpoint, scripted() as candidate:
        if page.name == "rollouts.md":
            flags = "--probes", "arithmetic", "--trials", 0, "--save-baseline", "baseline.json"
            assert (await sentinel("check", "--upstream", endpoint.url, *flags)).returncode == 0
        servers = {"http://127.0.0.1:8000": endpoint.url, "http://127.0.0.1:8001": candidate.url}
        for line in commands(page):
            words = [servers.get(word, word) for word in shlex.split(line, comments=True)[1:]]
            if words[:3] == ["run", "--upstream", endpoint.url]:
                async with running_sentinel(endpoint.url, *words[3:]) as running:
                    for number in range(70 if "--capture" in words else 1):
                        assert (await chat(running.url, f"What is {number} + 3?"))[0] == 200
                    if "--capture" in words:
                        await eventually(lambda: (tmp_path / "requests.jsonl").read_text().count("\n") == 70)
                    if "--mirror" in words:
                        await eventually(candidate.probes)
            else:
                done = await sentinel(*words)
                assert (done.returncode, bool(done.stdout)) == (0, True), f"{line}\n{done.stdout}{done.stderr}"
