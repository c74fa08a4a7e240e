"""A team's own questions, through the commands."""

import json

import pytest

from tests.cli.commands import sentinel
from tests.endpoint import completion, refusal, scripted

TOOLS = [{"type": "function", "function": {"name": "weather", "parameters": {"type": "object"}}}]
CALL = {"id": "c", "type": "function", "function": {"name": "weather", "arguments": '{"city": "Oslo"}'}}


def golden(folder, *rows):
    (folder / "golden.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return folder / "golden.jsonl"


async def check(endpoint, path, *flags):
    out = path.with_name("out.json")
    done = await sentinel(
        "check", "--upstream", endpoint.url, "--probes", "tasks", "--tasks", path, "--json", out, *flags
    )
    rules = json.loads(out.read_text())["rules"] if out.exists() else []
    return done, {it["slice"]: it["verdict"] for it in rules if it["signal"] == "task_accuracy"}


async def test_a_check_gates_on_each_groups_accuracy(tmp_path):
    lands = {"Norway": "Oslo", "Peru": "Lima"}
    rows = [{"question": f"What is the capital of {it}?", "answer": lands[it], "category": "cities"} for it in lands]
    sums = [{"question": f"What is {n} + 3?", "answer": n + 3, "category": "sums"} for n in range(8)]
    async with scripted() as endpoint:
        too_few, verdicts = await check(endpoint, golden(tmp_path, *rows, sums[0]))
        assert (too_few.returncode, verdicts) == (3, {"cities": "within", "sums": "within"})
        passed, verdicts = await check(endpoint, path := golden(tmp_path, *rows, *sums))
        assert (passed.returncode, verdicts) == (0, {"cities": "within", "sums": "within"})
        endpoint.mind.faults.add("tasks")
        failed, verdicts = await check(endpoint, path)
    assert (failed.returncode, verdicts) == (1, {"cities": "crossed", "sums": "within"})
    assert "TaskAccuracyLow (warning) at cities" in failed.stdout


async def test_what_was_not_graded_is_said_and_is_no_pass_for_its_group(tmp_path):
    def script(request):
        if "top_p" in request.body:
            return refusal(400, "Unsupported parameter: 'top_p'", param="top_p")
        return completion("a" * 40 + "!")

    path = golden(
        tmp_path,
        {"question": "q", "contains": "a", "group": "fine", "persona": "pirate"},
        {"question": "q", "contains": "a", "group": "refused", "top_p": 0.5},
        {"question": "q", "pattern": "^(a|a)+$", "group": "slow"},
        {"question": "q", "__expected": "llm-rubric: is kind"},
        {"question": "q", "contains": "b", "group": "elsewhere", "models": "llama*"},
    )
    async with scripted(script) as endpoint:
        done, verdicts = await check(endpoint, path)
    assert verdicts == {"fine": "within", "refused": "inconclusive", "slow": "inconclusive"}
    asked = [probe for probe in endpoint.probes() if probe.text == "q"]
    assert len(asked) == 3, "neither asked again without its setting, nor asked of another model"
    assert (done.returncode, "1 of the 4 tasks are not for 'simulated'" in done.stdout) == (3, True)
    assert done.stdout.startswith("Not known: the group 'refused' could not be measured")
    for said in ("golden.jsonl:4: left out", "neither sent nor graded: 'persona'", "task-3 among them: the pattern"):
        assert said in done.stdout


async def test_a_file_with_no_task_for_the_model_is_no_pass(tmp_path):
    path = golden(tmp_path, {"question": "q", "answer": 1, "models": ["llama*"]})
    async with scripted() as endpoint:
        done = await sentinel("check", "--upstream", endpoint.url, "--tasks", path)
    assert (done.returncode, "none has 'simulated' among its models" in done.stderr) == (2, True)


async def test_tool_calls_that_become_text_fail_a_comparison(tmp_path):
    rows = [{"text": f"Day {day}", "tools": TOOLS, "tool_call": CALL} for day in range(12)]
    flags = "--tasks", golden(tmp_path, *rows), "--read-as", "text=prompt"
    calls, writes = (lambda _: completion(None, "tool_calls", tool_calls=[CALL])), lambda _: completion(str(CALL))
    async with scripted(calls) as reference, scripted(writes) as candidate:
        done = await sentinel("compare", reference.url, candidate.url, *flags)
    assert (done.returncode, candidate.probes()[-1].body["tools"]) == (1, TOOLS)


async def test_a_file_is_explained_with_no_model(tmp_path):
    path = golden(
        tmp_path,
        {"input": "Where?\x1b[2J", "ideal": ["Oslo", "Christiania"], "max_tokens": 5},
        {"input": "Why?", "ideal": "It lies at the head of a fjord. Kings have had their seat there for very long."},
    )
    shown, listed = await sentinel("tasks", "check", path), await sentinel("tasks", "check", path, "--json", "--strict")
    for said in (
        "1 task, 1 left out",
        "input as prompt",
        '"Oslo" or "Christiania"',
        ":2: left out: its answer is a para",
    ):
        assert said in shown.stdout
    assert (shown.returncode, "\x1b" in shown.stdout) == (0, False)
    assert (listed.returncode, json.loads(listed.stdout)["request"]["max_tokens"]) == (2, 5)


@pytest.mark.parametrize(
    ("reply", "status", "said"),
    [
        (lambda: completion("6"), 1, "questions in the group 'refunds'"),
        (lambda: refusal(400, "No."), 3, "the candidate gave no answer to"),
    ],
)
async def test_many_right_answers_dont_hide_a_group_that_is_wrong_or_refused(tmp_path, reply, status, said):
    rows = [{"question": f"Sum {n}", "answer": 5, "group": "sums"} for n in range(40)]
    rows += [{"question": f"Refund {n}", "answer": 5, "group": "refunds"} for n in range(8)]
    flags = "--tasks", golden(tmp_path, *rows), "--limit", "50%", "--seed", 1

    def script(request):
        return reply() if "Refund" in request.text else completion("5")

    async with scripted(lambda _: completion("5")) as reference, scripted(script) as candidate:
        done = await sentinel("compare", reference.url, candidate.url, *flags)
    assert (done.returncode, said in done.stdout) == (status, True), done.stdout
