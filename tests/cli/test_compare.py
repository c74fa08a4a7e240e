import asyncio
import html
import json
import signal
from xml.etree import ElementTree

import pytest

from sentinel.app.compare import without_others_secrets
from sentinel.core.settings import Settings, Upstream
from tests.cli.commands import sentinel
from tests.compatibility.surface import V1
from tests.endpoint import completion, eventually, refusal, scripted
from tests.processes import SENTINEL

CANCELLED = "path_shared_prefix"
"""Every comparison under load sends a few of these, and hangs up."""
RECORD = "--probes", "arithmetic", "--trials", 0, "--seed", 1


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    async def record(folder):
        (folder / "config.yaml").write_text("baseline: {trials: 30}")
        async with scripted() as endpoint:
            flags = *RECORD, "--config", folder / "config.yaml", "--save-baseline", folder / "baseline.json"
            assert (await sentinel("check", "--upstream", endpoint.url, *flags)).returncode == 0
        return folder / "baseline.json"

    return asyncio.run(record(tmp_path_factory.mktemp("recorded")))


async def compare(folder, *words):
    done = await sentinel("compare", *words, "--seed", 1, "--json", folder / "result.json")
    return done, json.loads((folder / "result.json").read_text())


async def test_a_renamed_server_that_is_no_worse_exits_0_and_says_what_could_be_missed(baseline, tmp_path):
    async with scripted(model="renamed") as endpoint:
        done, found = await compare(tmp_path, baseline, endpoint.url)
    assert (done.returncode, "could have missed" in done.stdout) == (0, True)
    assert done.stdout.startswith("Launch: no worse than the reference, 100% before, 100% now\n  No worse: ")
    assert [found[key] for key in ("version", "verdict", "changed", "cause")] == [1, "no_worse", False, None]
    assert found["trials"] + 10 == sum(request.probe == "arithmetic" for request in endpoint.received) < 80
    assert 0.05 < found["could_have_missed"] <= 0.1


async def test_a_worse_server_exits_1_and_its_replies_stay_text_in_every_output(baseline, tmp_path):
    page, junit = tmp_path / "page.html", tmp_path / "junit.xml"
    async with scripted(lambda request: completion("\x1b[2J[/bold]<script>\x00")) as endpoint:
        done, found = await compare(tmp_path, baseline, endpoint.url, "--html", page, "--junit", junit)
    assert (done.returncode, found["verdict"], found["changed"]) == (1, "worse", True)
    # The one that is cancelled counts at its reservation, unless its answer came first.
    assert 0 < found["tokens"] - 30 * sum(request.probe != CANCELLED for request in endpoint.received) < 540
    title, summary, *_ = done.stdout.splitlines()
    assert title == "Don't launch: worse than the reference, 100% before, 0% now"
    assert (summary.startswith("  Worse: 100% right before and 0% now"), "\x1b" in done.stdout) == (True, False)
    assert all(title in text for text in (found["launch"]["title"], html.unescape(page.read_text()), junit.read_text()))
    assert (found["lost"][0]["curl"] != "", found["families"][0]["now"]) == (True, 0)
    assert ("<script>" in page.read_text(), "&lt;script&gt;" in page.read_text()) == (False, True)
    assert ElementTree.parse(junit).find(".//failure").get("type") == "worse"


async def test_it_exits_3_when_its_tokens_run_out_and_2_when_nothing_is_answered(baseline, tmp_path):
    async with scripted() as endpoint:
        done, found = await compare(tmp_path, baseline, endpoint.url, "--max-tokens", 600)
        assert (done.returncode, found["verdict"], 400 < found["tokens"] <= 600) == (3, "undecided", True)
        endpoint.script = lambda request: refusal(500, "boom")
        done, found = await compare(tmp_path, baseline, endpoint.url)
        assert (done.returncode, "500: boom" in done.stderr, found["changed"]) == (2, True, None)


@pytest.mark.parametrize(("accuracy", "status"), [(1, 0), (0.5, 1)])
async def test_a_live_reference_is_asked_the_same_questions_under_its_own_name_and_key(accuracy, status, tmp_path):
    (key := tmp_path / "key").write_text("old-key")
    async with scripted(model="old") as old, scripted(model="new") as new:
        new.mind.accuracy = accuracy
        done, found = await compare(tmp_path, old.url, new.url, "--probes", "arithmetic", "--reference-key-file", key)
    assert (done.returncode, found["reference"]["model"], found["candidate"]["model"]) == (status, "old", "new")
    asked = {request.text for request in new.received if request.probe not in (CANCELLED, "path_code")}
    assert asked < {request.text for request in old.received}
    assert [{it.headers.get("Authorization") for it in side.received} for side in (old, new)] == [
        {"Bearer old-key"},
        {None},
    ]


@pytest.mark.parametrize(("count", "accuracy", "status"), [(60, 1, 0), (10, 1, 3), (10, 0, 1)])
async def test_tasks_are_each_asked_once_and_few_of_them_prove_no_pass(count, accuracy, status, tmp_path):
    (tasks := tmp_path / "tasks.csv").write_text(
        "prompt,expected\n" + "".join(f"What is {n} + 2?,{n + 2}\n" for n in range(count))
    )
    async with scripted() as old, scripted() as new:
        new.mind.accuracy = accuracy
        done, found = await compare(tmp_path, old.url, new.url, "--tasks", tasks)
    asked = [request.text for request in new.received if request.probe not in ("fingerprint", CANCELLED)]
    assert (done.returncode, len(set(asked)), [row["probe"] for row in found["families"]]) == (
        status,
        len(asked) - (status == 1),  # One that was lost is asked again alone.
        ["tasks"],
    )


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["nowhere.json", "{url}"], "nowhere.json: no such file"),
        (["{baseline}", "localhost:8000"], "CANDIDATE: write the endpoint as a URL"),
        (["{baseline}", "{url}", "--limit", "10"], "--limit: '10' is not a share"),
        (["{baseline}", "{url}", "--limit", "0%"], "must be above 0%"),
        (["{baseline}", "{url}", "--json", "{baseline}"], "already an input"),
        (["{baseline}", "{url}", "--reference-model", "other"], "choose one of 'simulated'"),
        (["{baseline}", "{url}", "--probes", "code"], "nothing can be compared"),
        (["{baseline}", "{url}", "--tasks", str(V1 / "tasks.yaml")], "no task can be compared"),
        (["localhost:8000", "{url}"], "REFERENCE: write the endpoint as a URL"),
    ],
)
async def test_bad_usage_is_refused_before_a_token_is_spent(words, said, baseline):
    async with scripted() as endpoint:
        done = await sentinel("compare", *(word.format(url=endpoint.url, baseline=baseline) for word in words))
    assert (done.returncode, said in done.stderr, endpoint.received) == (2, True, []), done.stderr


async def test_a_reference_that_dies_is_the_one_that_is_named():
    async with (
        scripted(lambda request: refusal(500, "boom") if len(old.received) > 90 else None) as old,
        scripted() as new,
    ):
        done = await sentinel("compare", old.url, new.url, "--probes", "arithmetic")
    assert (done.returncode, done.stderr.splitlines()[-1].startswith(f"sentinel: {old.url}: ")) == (2, True)


async def test_a_family_that_a_baseline_keeps_or_lacks_is_named(baseline, tmp_path):
    (path := tmp_path / "baseline.json").write_bytes(baseline.read_bytes())
    async with scripted() as endpoint:
        saved = await sentinel(
            "check", "--upstream", endpoint.url, "--probes", "code", "--trials", 20, "--save-baseline", path
        )
        done = await sentinel("compare", path, endpoint.url, "--probes", "code,logic")
        folder = await sentinel("check", "--upstream", endpoint.url, *RECORD, "--save-baseline", f"{tmp_path}/new/")
    assert ("keeps its earlier arithmetic" in saved.stderr, "no questions of logic" in done.stdout) == (True, True)
    assert (folder.returncode, "no such folder" in folder.stderr) == (2, True)


async def test_a_check_pairs_too_and_a_change_alone_does_not_fail_it(baseline, tmp_path):
    flags = "--baseline", baseline, "--probes", "arithmetic", "--strict", "--json", tmp_path / "check.json"
    async with scripted() as endpoint:
        endpoint.mind.faults.add("fingerprint")
        done = await sentinel("check", "--upstream", endpoint.url, *flags)
    rules = {(row["rule"], row["slice"]): row for row in json.loads((tmp_path / "check.json").read_text())["rules"]}
    paired = rules["AccuracyDrop", "all"]
    assert (done.returncode, rules["ServerChanged", "numerics"]["verdict"]) == (0, "crossed")
    assert (paired["verdict"], paired["reading"], paired["trials"] < 80) == ("within", 0, True)


async def test_a_check_in_which_no_rule_had_data_exits_3(tmp_path):
    (rules := tmp_path / "rules.yaml").write_text("rules: [{name: Lost, signal: context_recall, below: 80%}]")
    async with scripted() as endpoint:
        done = await sentinel("check", "--upstream", endpoint.url, "--probes", "code", "--trials", 2, "--rules", rules)
    assert (done.returncode, "no rule judges these answers" in done.stdout) == (3, True)


async def test_a_file_that_is_no_baseline_is_not_saved_over(tmp_path):
    (path := tmp_path / "baseline.json").write_text('{"version": 3}')
    async with scripted() as endpoint:
        done = await sentinel("check", "--upstream", endpoint.url, *RECORD, "--save-baseline", path)
    assert (done.returncode, path.read_text(), endpoint.received) == (2, '{"version": 3}', [])


async def test_a_recording_shows_progress_in_a_log_and_resumes_after_ctrl_c(tmp_path):
    (config := tmp_path / "config.yaml").write_text("baseline: {trials: 30}\nprobes: {concurrency: 1}")
    async with scripted(lambda request: asyncio.sleep(60) if len(endpoint.received) == 180 else None) as endpoint:
        words = "check", "--upstream", endpoint.url, *RECORD, "--config", config, "--save-baseline", tmp_path
        process = await asyncio.create_subprocess_exec(*SENTINEL, *map(str, words), stderr=asyncio.subprocess.PIPE)
        await eventually(lambda: len(endpoint.received) == 180)
        process.send_signal(signal.SIGINT)
        logged = (await process.communicate())[1].decode()
        assert (process.returncode, "arithmetic mul2x2" in logged, "same command again" in logged) == (2, True, True)
        done = await sentinel(*words)
    assert (done.returncode, "Resumed" in done.stderr, len(endpoint.received) < 260) == (0, True, True)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["config.yaml", "simulated.json"]


@pytest.mark.parametrize(
    ("reference", "candidate", "is_shared"),
    [
        ("https://old.example", "https://new.example", False),
        ("https://models.example:8000", "https://models.example:8001", True),
        ("http://localhost:8000", "http://127.0.0.1:8001", True),
    ],
)
def test_the_candidates_secrets_go_to_a_reference_only_on_the_same_host(reference, candidate, is_shared):
    secrets = {"api_key": "k", "headers": {"X-Key": "h"}, "query": {"key": "q", "api-version": "1"}}
    given = Settings.model_validate({"upstream": {"url": reference, **secrets}})
    sent = without_others_secrets(given, Upstream(url=candidate), has_own_key=False).upstream
    assert [bool(sent.api_key), bool(sent.headers), "key" in sent.query] == [is_shared] * 3
    assert "api-version" in sent.query
