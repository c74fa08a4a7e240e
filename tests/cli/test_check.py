import asyncio
import json
import re
import signal
from xml.etree import ElementTree

import pytest

from tests.cli.commands import sentinel
from tests.endpoint import completion, eventually, refusal, scripted
from tests.processes import SENTINEL


def check(endpoint, *flags):
    return sentinel("check", "--upstream", endpoint.url, "--seed", 1, *flags)


def verdicts(path):
    return {(row["rule"], row["slice"]): row["verdict"] for row in json.loads(path.read_text())["rules"]}


async def test_a_crossed_limit_exits_1_and_is_in_every_output(tmp_path):
    outputs = {name: tmp_path / name for name in ("json", "junit", "html", "observations")}
    flags = [word for name, path in outputs.items() for word in (f"--{name}", path)]
    async with scripted() as endpoint:
        endpoint.mind.faults.add("composition")
        done = await check(endpoint, "--probes", "composition,calibration", "--trials", 40, *flags)
    assert done.returncode == 1
    assert all(word in done.stdout for word in ("CompositionRatioHigh", "crossed", "within", "Expected:", "curl"))

    document = json.loads(outputs["json"].read_text())
    assert document["version"] == 1
    assert {"probe", "level", "id", "outcome"} <= document["answers"][0].keys()
    gap = next(row for row in document["signals"] if row["signal"] == "calibration_gap")
    assert (gap["model"], gap["slice"], gap["trials"]) == ("simulated", "stated", 40)
    assert gap["low"] < gap["reading"] < gap["high"]
    assert verdicts(outputs["json"])["CompositionRatioHigh", "all"] == "crossed"
    assert verdicts(outputs["json"])["CalibrationGapHigh", "stated"] == "within"

    suite = ElementTree.parse(outputs["junit"]).find("testsuite")
    assert suite.get("failures") == "1"
    assert "Expected:" in suite.find("testcase[@name='CompositionRatioHigh [all]']/failure").text
    assert "CompositionRatioHigh" in outputs["html"].read_text()
    assert '"firing"' in (await sentinel("rules", "replay", outputs["observations"])).stdout


@pytest.mark.parametrize(
    ("faults", "flags", "status"),
    [
        ({"composition"}, ["--trials", 40, "--fail-on", "critical"], 3),
        (set(), ["--trials", 2], 3),
        (set(), ["--trials", 20], 0),
        (set(), ["--trials", 2, "--strict"], 3),
        (set(), ["--trials", 40, "--strict"], 0),
    ],
)
async def test_the_exit_status_follows_severity_and_strictness(faults, flags, status):
    async with scripted() as endpoint:
        endpoint.mind.faults |= faults
        assert (await check(endpoint, "--probes", "composition,fingerprint", *flags)).returncode == status


async def test_the_same_seed_asks_the_same_questions():
    async with scripted() as first, scripted() as second:
        await asyncio.gather(check(first, "--trials", 1), check(second, "--trials", 1))
    assert len({probe.probe for probe in first.probes()}) == 13 + 19
    assert sorted(str(probe.body) for probe in first.probes()) == sorted(str(probe.body) for probe in second.probes())


async def test_tasks_are_each_sent_once_unchanged(tmp_path):
    tasks, result = tmp_path / "tasks.csv", tmp_path / "result.json"
    tasks.write_text("id,prompt,expected\nsum,What is 2 + 3?,5\nodd,What is 2 * 3?,7\n")
    async with scripted() as endpoint:
        await check(endpoint, "--probes", "tasks", "--tasks", tasks, "--json", result)
    assert [probe.text for probe in endpoint.probes()] == ["What is 2 + 3?", "What is 2 * 3?"]
    answers = json.loads(result.read_text())["answers"]
    assert [(answer["id"], answer["outcome"]) for answer in answers] == [("sum", "correct"), ("odd", "wrong")]


async def test_a_saved_baseline_gates_a_worse_model_and_refuses_another(tmp_path):
    baseline = tmp_path / "baseline.json"
    compare = "--probes", "arithmetic", "--baseline", baseline, "--fail-on", "critical"
    async with scripted() as endpoint:
        saved = await check(endpoint, "--probes", "arithmetic", "--trials", 0, "--save-baseline", baseline)
        assert (saved.returncode, "1000 of 1000 right" in saved.stdout) == (0, True)
        assert saved.stdout.startswith("Baseline recorded")
        # Half the limit, under each wording's bound at three standard errors: 1 - 0.95 * 200 / 209.
        assert "effective limit 9%" in saved.stdout
        same = await check(endpoint, *compare)
        assert (same.returncode, same.stdout.splitlines()[0]) == (0, "Launch: no worse than the baseline")
        endpoint.mind.accuracy = 0.6
        worse = await check(endpoint, *compare)
        assert worse.returncode == 1
        assert re.match(r"Don't launch: worse than the baseline.*, 100% before, \d\d?% now\n", worse.stdout)
        other = await check(endpoint, *compare, "--model", "newer")
        assert (other.returncode, "is for 'simulated'" in other.stderr) == (2, True)

        before, endpoint.mind.accuracy = baseline.read_text(), 0.0
        failed = await check(endpoint, "--probes", "arithmetic", "--trials", 0, "--save-baseline", baseline)
        assert (failed.returncode, baseline.read_text()) == (2, before)
        failed = await check(endpoint, *compare, "--save-baseline", baseline)
        assert (failed.returncode, "no baseline was saved" in failed.stderr, baseline.read_text()) == (1, True, before)


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (lambda: refusal(401, "no"), "upstream.api_key"),
        (lambda: refusal(500, "boom"), "500: boom"),
        (lambda: completion("", "length"), "no reply could be scored"),
    ],
)
async def test_when_nothing_can_be_measured_it_exits_2_and_says_why(reply, said):
    async with scripted(lambda request: reply()) as endpoint:
        done = await check(endpoint, "--probes", "composition", "--trials", 2)
    assert (done.returncode, said in done.stderr) == (2, True), done.stderr


async def test_an_endpoint_that_dies_halfway_does_not_pass():
    async with scripted(lambda request: refusal(500, "boom") if len(endpoint.received) > 100 else None) as endpoint:
        assert (await check(endpoint, "--probes", "arithmetic", "--trials", 200)).returncode == 2


async def test_a_family_that_is_skipped_is_inconclusive_with_its_reason(tmp_path):
    config, result = tmp_path / "config.yaml", tmp_path / "result.json"
    config.write_text("probes: {levels: {context: [64k]}}")
    async with scripted() as endpoint:
        flags = "--probes", "context,composition", "--trials", 40, "--config", config, "--json", result, "--strict"
        done = await check(endpoint, *flags)
    assert (done.returncode, verdicts(result)["ContextRecallLow", "all"]) == (3, "inconclusive")
    assert "probes.max_context_tokens" in done.stdout


async def test_a_budget_that_is_set_stops_the_check(tmp_path):
    config, result = tmp_path / "config.yaml", tmp_path / "result.json"
    config.write_text("probes: {tokens_per_hour: 3000}")
    async with scripted() as endpoint:
        done = await check(endpoint, "--probes", "composition", "--config", config, "--json", result)
    assert 2000 < json.loads(result.read_text())["tokens_spent"] <= 3000
    assert (done.returncode, "probes.tokens_per_hour" in done.stdout) == (3, True)


async def test_a_first_baseline_is_saved_though_the_verdict_is_not_known_but_not_if_the_tokens_run_out(tmp_path):
    (config := tmp_path / "config.yaml").write_text("baseline: {trials: 20}")
    flags = "--probes", "arithmetic", "--config", config, "--save-baseline"
    async with scripted() as endpoint:
        done = await check(endpoint, *flags, tmp_path / "b.json")
        assert (done.returncode, done.stdout.startswith("Not known: no rule judges")) == (3, True)
        config.write_text("{baseline: {trials: 20}, probes: {tokens_per_hour: 300}}")
        done = await check(endpoint, *flags, tmp_path / "c.json")
    assert (done.returncode, "no baseline was saved" in done.stderr) == (2, True)
    assert [(tmp_path / name).exists() for name in ("b.json", "c.json")] == [True, False]


async def test_ctrl_c_reports_what_was_measured(tmp_path):
    async with scripted() as endpoint:
        words = "check", "--upstream", endpoint.url, "--trials", "5000", "--json", tmp_path / "result.json"
        process = await asyncio.create_subprocess_exec(*SENTINEL, *words, stdout=asyncio.subprocess.PIPE)
        await eventually(lambda: len(endpoint.received) > 40)
        process.send_signal(signal.SIGINT)
        printed, _ = await process.communicate()
    assert (process.returncode, b"it was interrupted" in printed) == (2, True)
    assert len(json.loads((tmp_path / "result.json").read_text())["answers"]) > 20


async def test_a_reply_cannot_steer_the_terminal_or_break_the_xml(tmp_path):
    junit = tmp_path / "junit.xml"
    async with scripted(lambda request: completion("\x1b[2J[/bold]</failure>\x00 1")) as endpoint:
        done = await check(endpoint, "--probes", "context", "--trials", 30, "--junit", junit)
    assert ("\x1b" in done.stdout, "\\x1b[2J[/bold]" in done.stdout) == (False, True)
    assert "</failure>" in ElementTree.parse(junit).find(".//failure").text


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--json", "nowhere/result.json"], "its folder doesn't exist"),
        (["--json", "{tasks}", "--tasks", "{tasks}"], "already an input"),
        (["--probes", "contxt"], "did you mean 'context'"),
        (["--probes", "tasks"], "--tasks"),
        (["--trials", "0"], "--save-baseline"),
        (["--baseline", "{tasks}"], "tasks.csv:1"),
    ],
)
async def test_bad_usage_is_refused_before_a_token_is_spent(flags, said, tmp_path):
    (tasks := tmp_path / "tasks.csv").write_text("prompt,expected\nWhat is 2 + 3?,5\n")
    async with scripted() as endpoint:
        done = await check(endpoint, *(flag.format(tasks=tasks) for flag in flags))
    assert (done.returncode, said in done.stderr, endpoint.received) == (2, True, []), done.stderr
