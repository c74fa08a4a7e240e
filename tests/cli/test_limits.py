"""`sentinel limits`, and the same from Python."""

import asyncio
import json
import re
from dataclasses import replace
from random import Random

import pytest

import sentinel as package
from sentinel.core.chat import Reply
from sentinel.demo import simulated
from sentinel.demo.mind import Mind
from sentinel.demo.server import SimulatedServer
from tests.cli.commands import sentinel


def three_digits(prompt, mind):
    is_hard = re.search(r"\d{4}", prompt.last_user_text) and len(prompt.last_user_text) < 100
    return Reply("The answer is 7.") if is_hard else simulated.answer(prompt, mind)


def serving(answer=three_digits, window=4096, **traits):
    return SimulatedServer(Mind(Random(0), seed=0, **traits), answer=answer, window=window)


async def test_it_prints_a_line_and_draws_a_curve_for_each_axis(tmp_path):
    paths = tmp_path / "limits.json", tmp_path / "limits.html"
    async with serving() as server:
        done = await sentinel("limits", "--upstream", server.url, "--seed", 1, "--json", paths[0], "--html", paths[1])
    assert (done.returncode, done.stdout.splitlines()[:4]) == (
        0,
        [
            "Multiplies reliably up to 3 digits; fails at 4.",
            "Calculates reliably up to at least 95 steps.",
            "Chains facts reliably up to at least 24 hops.",
            "Recalls reliably up to at least 3,000 tokens.",
        ],
    )
    assert re.search(r"\n +3 #{20} +\d+ of \d+ +<- limit\n +4 \.{20} +0 of", done.stdout)
    assert "The search on context was cut short: the model's window of 4,096 tokens" in done.stdout
    found = {name: (it["holds_to"], it["fails_at"]) for name, it in json.loads(paths[0].read_text())["limits"].items()}
    assert found == {"digits": (3, 4), "steps": (95, None), "hops": (24, None), "context": (3000, None)}
    page = paths[1].read_text()
    assert (page.count("<svg viewBox"), page.count('<path class="limit"')) == (4, 4)


async def test_too_few_tokens_leave_a_limit_unknown_and_are_not_overspent(tmp_path):
    async with serving() as server:
        flags = "--axes", " Context, digits", "--max-tokens", 600, "--json", tmp_path / "out.json"
        done = await sentinel("limits", "--upstream", server.url, *flags)
    report = json.loads((tmp_path / "out.json").read_text())
    assert (done.returncode, [*report["limits"]]) == (3, ["digits", "context"])
    assert "Recalls: the limit is not known." in done.stdout
    assert report["tokens_spent"] <= 600


async def test_a_ladder_that_the_tokens_cut_short_is_no_whole_answer():
    async with serving() as server:
        done = await sentinel("limits", "--upstream", server.url, "--axes", "steps", "--max-tokens", 6000)
    assert (done.returncode, "at least" in done.stdout, "too few tokens" in done.stdout) == (3, True, True)


async def test_a_failure_replaces_an_earlier_report(tmp_path):
    flags = "--axes", "digits", "--json", tmp_path / "out.json", "--html", tmp_path / "out.html"
    async with serving() as server:
        assert (await sentinel("limits", "--upstream", server.url, *flags)).returncode == 0
        bad = await sentinel("limits", "--upstream", server.url, *flags, "--axes", "digit")
    assert (bad.returncode, "'digits'" in bad.stderr) == (2, True)
    assert json.loads((tmp_path / "out.json").read_text())["limits"] == {}
    assert "Multiplies" not in (tmp_path / "out.html").read_text()
    down = await sentinel("limits", "--upstream", server.url, "--model", "simulated", *flags)
    assert (down.returncode, server.url in down.stderr) == (2, True)


async def test_a_model_that_loses_the_middle_is_never_said_to_recall():
    async with serving(faults={"context"}) as server:
        for seed in range(3):
            found = await asyncio.to_thread(package.limits, server.url, axes=["context"], seed=seed)
            assert found["context"].holds_to is None


async def test_python_gives_the_same():
    async with serving() as server:
        found = await asyncio.to_thread(package.limits, server.url, axes=["digits"], seed=1)
        with pytest.raises(ValueError, match=r"axes: .*'digits'"):
            await asyncio.to_thread(package.limits, server.url, axes=["digit"])
    assert [(name, it.holds_to, it.fails_at) for name, it in found.items()] == [("digits", 3, 4)]
    with pytest.raises(ConnectionError):
        await asyncio.to_thread(package.limits, server.url)


@pytest.mark.parametrize("takes_sheets", [True, False])
async def test_a_model_that_thinks_is_asked_several_questions_at_once_if_it_can_take_them(takes_sheets):
    prompts = []

    def answer(prompt, mind):
        prompts.append(prompt)
        reply = simulated.answer(prompt, mind)
        return reply if takes_sheets or "Answer 2" not in reply.text else replace(reply, text="All done.")

    async with serving(answer, 32_768, thinking=1000, ability=1.3) as server:
        (found,) = (await asyncio.to_thread(package.limits, server.url, axes=["digits"], seed=1)).values()
    assert found.holds_to in (3, 4, 5)
    assert (sum(it.trials for it in found.curve) > len(prompts)) is takes_sheets
