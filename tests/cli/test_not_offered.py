"""A feature that a server never had fails no launch. One that it has broken, or has lost since its baseline, does."""

from itertools import count

import pytest
from aiohttp import web

from sentinel.core.chat import Reply
from sentinel.demo import simulated
from tests.cli.checking import check, record, recorded
from tests.endpoint import refusal, scripted
from tests.simulation import over_http
from tests.virtual_time import in_virtual_time

JSON = "path_plain,path_json,path_json_object"


def wants_a_signature(request):
    if any("tool_calls" in message for message in request.body["messages"]):
        error = {"code": 400, "message": "Function call is missing a thought_signature", "status": "INVALID_ARGUMENT"}
        return web.json_response([{"error": error}], status=400)
    return None


def without_tools(request):
    return refusal(400, "This model does not support tools") if "tools" in request.body else None


def answering_json(write):
    """A model whose reply to a request for JSON is `write`, given the right one."""

    def answer(prompt, mind):
        reply = simulated.answer(prompt, mind)
        return Reply(write(reply.text, prompt, mind)) if prompt.wants_json else reply

    return answer


def in_its_own_way(right, prompt, mind):
    return f"Here it is:\n```json\n{right.replace('first_name', 'name')}\n```"


async def test_a_server_that_refuses_made_up_tool_calls_may_launch(tmp_path):
    async with scripted(wants_a_signature) as endpoint:
        done = await check(endpoint, tmp_path, "path_tools,path_tool_result,tools,composition")
    assert (done.status, done.verdict) == (0, "launch")
    assert "not offered: the endpoint refuses a conversation with earlier tool calls" in done.text


@pytest.mark.parametrize("answer", [simulated.answer, answering_json(in_its_own_way)], ids=["prose", "fenced"])
async def test_a_server_that_ignores_the_response_format_may_launch_even_strictly(answer, tmp_path):
    async with scripted(answer=answer) as endpoint:
        endpoint.mind.faults |= {"guided_json"} if answer is simulated.answer else set()
        done = await check(endpoint, tmp_path, f"{JSON},path_json_stream", "--strict")
    assert (done.status, done.verdict) == (0, "launch")
    assert "not offered: the endpoint ignores a JSON response format" in done.text


async def test_json_that_a_model_sometimes_writes_unbidden_does_not_show_the_format_to_be_offered(tmp_path):
    def write(right, prompt, mind):
        own = in_its_own_way(right, prompt, mind)
        return own.split("\n")[2] if mind.rng.random() < 0.2 else own

    async with scripted(answer=answering_json(write)) as endpoint:
        done = await check(endpoint, tmp_path, JSON)
    assert (done.status, done.verdict) == (0, "launch")


@pytest.mark.parametrize(
    ("script", "faults", "why"),
    [(without_tools, set(), "refuses tool calling"), (lambda _: None, {"tool_choice"}, "ignores a required tool call")],
    ids=["no tools", "no tool_choice"],
)
async def test_a_server_that_can_force_no_call_may_launch(script, faults, why, tmp_path):
    async with scripted(script) as endpoint:
        endpoint.mind.faults |= faults
        done = await check(endpoint, tmp_path, "path_plain,path_tools_forced")
    assert (done.status, done.verdict) == (0, "launch")
    assert f"not offered: the endpoint {why}" in done.text


@in_virtual_time
async def test_a_running_sentinel_raises_no_warning_for_what_is_not_offered():
    probes = {"enabled": ["path_plain", "path_json", "path_tool_result"], "tokens_per_hour": 100_000}
    async with scripted(wants_a_signature) as endpoint:
        endpoint.mind.faults.add("guided_json")
        async with over_http(endpoint, probes=probes) as running:
            await running.wait(900)
            assert (running.fired, running.said().count("not offered")) == ([], 2)


@pytest.mark.parametrize(
    ("write", "broken"),
    [
        (lambda right, prompt, mind: right[:-1], {"path_json", "path_json_object"}),
        (lambda right, prompt, mind: f"{right}<|im_end|>", {"path_json", "path_json_object"}),
        (lambda right, prompt, mind: "the of 0 0 ing", {"path_json", "path_json_object"}),
        (lambda right, prompt, mind: right.replace('"age": ', '"age": 1'), {"path_json"}),
        (lambda right, prompt, mind: right if prompt.json_schema else f"Here: {right}", {"path_json_object"}),
        (
            lambda right, prompt, mind: right if mind.rng.random() < 0.15 else in_its_own_way(right, prompt, mind),
            {"path_json", "path_json_object"},
        ),
    ],
    ids=["a lost brace", "markup", "garbage", "a wrong value", "only with a schema", "only now and then"],
)
async def test_json_that_is_offered_and_broken_stops_a_launch(write, broken, tmp_path):
    async with scripted(answer=answering_json(write)) as endpoint:
        done = await check(endpoint, tmp_path, JSON, "--trials", 40)
    assert (done.status, done.crossed("PathAccuracyLow")) == (1, broken)


async def test_a_format_that_is_first_honoured_late_is_judged_on_all_its_trials(tmp_path):
    with_schema = count(1)

    def write(right, prompt, mind):
        return right if prompt.json_schema and next(with_schema) == 38 else in_its_own_way(right, prompt, mind)

    async with scripted(answer=answering_json(write)) as endpoint:
        done = await check(endpoint, tmp_path, JSON, "--trials", 40)
    assert (done.status, done.crossed("PathAccuracyLow")) == (1, {"path_json", "path_json_object"})
    assert ("not offered" in done.text, "1 of 40" in done.text) == (False, True)


@pytest.mark.parametrize("form", ['<tool_call>{{"name": "{}", "arguments": {}}}</tool_call>', "{}({})", "{1}"])
async def test_a_required_call_that_is_left_in_the_text_stops_a_launch(form, tmp_path):
    def answer(prompt, mind):
        reply = simulated.answer(prompt, mind)
        return Reply(form.format(*reply.tool_calls[0])) if reply.tool_calls else reply

    async with scripted(answer=answer) as endpoint:
        done = await check(endpoint, tmp_path, "path_plain,path_tools_forced")
    assert (done.status, done.crossed("PathAccuracyLow")) == (1, {"path_tools_forced"})


async def test_a_baseline_notes_what_is_not_offered(tmp_path):
    async with scripted() as endpoint:
        endpoint.mind.faults.add("guided_json")
        path = await record(endpoint, tmp_path, "path_plain,path_json")
    assert recorded(path)["left_out"] == {"path_json": "not offered: the endpoint ignores a JSON response format"}


@pytest.mark.parametrize(
    ("script", "faults", "lost"),
    [(wants_a_signature, set(), "path_tool_result"), (lambda _: None, {"guided_json"}, "path_json")],
    ids=["refused", "ignored"],
)
async def test_a_feature_that_the_baseline_had_is_a_fall(script, faults, lost, tmp_path):
    async with scripted() as endpoint:
        path = await record(endpoint, tmp_path, f"arithmetic,{lost}")
        endpoint.script, endpoint.mind.faults = script, faults
        done = await check(endpoint, tmp_path, f"arithmetic,{lost}", "--baseline", path)
    assert (done.status, lost in done.crossed("AccuracyDrop")) == (1, True)
