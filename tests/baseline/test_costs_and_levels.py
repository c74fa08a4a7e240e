"""What `check` and a recording may spend, and the levels that they are told to ask."""

import json
import re
from dataclasses import replace
from random import Random

import pytest

from sentinel.app.check import Check
from sentinel.baseline.draft import Draft
from sentinel.core.chat import Usage
from sentinel.core.errors import InputError
from sentinel.demo.completion import complete
from sentinel.demo.mind import Mind
from tests.cli.commands import sentinel
from tests.endpoint import refusal, scripted
from tests.simulation import SimulatedCaller, compared, recorded, settings
from tests.virtual_time import clock, in_virtual_time

REMOTE = {"url": "https://models.example"}
SOME = {"enabled": ["arithmetic", "logic", "context", "path_stream", "path_long_system"]}


def thinking(prompt, mind):
    """For 2,000 tokens before each answer."""
    reply = replace(complete(prompt, mind), reasoning="Let me see.")
    read, written = reply.usage
    if prompt.max_tokens < written + 2000:
        return replace(reply, text="", tool_calls=(), finish="length", usage=Usage(read, prompt.max_tokens))
    return replace(reply, usage=Usage(read, written + 2000))


def server(respond=complete):
    return SimulatedCaller(Mind(Random(1), accuracy=0.95, seed=1), respond)


def counts(check):
    return {level.probe: level.trials for level in check.new_baseline().models[0].levels}


@pytest.mark.parametrize(("upstream", "cap"), [({"url": "http://127.0.0.1:1"}, 2_000_000), (REMOTE, 500_000)])
@in_virtual_time
async def test_a_check_of_a_model_that_thinks_stops_at_the_default_cap(upstream, cap):
    check = Check(settings(upstream=upstream), caller := server(thinking), clock)
    await check.run()
    assert 0.98 * cap < caller.tokens <= cap
    assert "--max-tokens" in check.unfinished


async def test_the_estimate_comes_before_any_answer_and_the_flag_sets_the_cap(tmp_path):
    async with scripted(lambda request: refusal(401, "no")) as closed, scripted() as endpoint:
        refused = await sentinel("check", "--upstream", closed.url)
        assert re.match(r"Estimate: about [\d,]+ tokens.* 2,000,000", refused.stderr)
        flags = "--probes", "composition", "--max-tokens", 3000, "--json", tmp_path / "check.json"
        done = await sentinel("check", "--upstream", endpoint.url, *flags)
    assert 2000 < json.loads((tmp_path / "check.json").read_text())["tokens_spent"] <= 3000
    assert (done.returncode, done.stdout.startswith("Not known"), "--max-tokens" in done.stdout) == (3, True, True)


@pytest.mark.parametrize("respond", [complete, thinking])
@pytest.mark.parametrize("trials", [5, 0], ids=["check", "recording"])
@in_virtual_time
async def test_the_estimate_is_within_half_of_the_cost_before_a_tenth_is_spent(respond, trials):
    check, told = Check(settings(probes={} if trials else SOME), caller := server(respond), clock, trials), []
    check.session.estimate.on_estimate = lambda tokens, _: told.append((tokens, caller.tokens))
    await check.run(learn=not trials)
    estimate, spent = told[-1]
    assert (caller.tokens / 1.5 < estimate < 1.5 * caller.tokens, spent < caller.tokens / 10) == (True, True)


@in_virtual_time
async def test_a_recording_that_would_not_fit_is_thinned_evenly_and_says_so():
    whole, thin = (Check(settings(probes=SOME), server(), clock, 0, cap) for cap in (None, 200_000))
    for check in (whole, thin):
        await check.run(learn=True)
    shares = [counts(thin)[name] / count for name, count in counts(whole).items()]
    assert (0.9 * 200_000 < thin.session.tokens <= 200_000, max(shares) < 1.5 * min(shares) < 0.8) == (True, True)
    assert (whole.warnings, ["thinned evenly" in it for it in thin.warnings]) == ([], [True])


@in_virtual_time
async def test_a_model_that_thinks_gets_every_family_within_the_default_for_a_remote_endpoint():
    check = Check(settings(upstream=REMOTE), caller := server(thinking), clock, 0)
    await check.run(learn=True)
    families, left_out = check.session.baselines.families, check.new_baseline().models[0].left_out
    assert (caller.tokens <= 500_000, {*counts(check), *left_out}) == (True, families.keys())
    assert all(families[name].is_shaped and "--max-tokens" in why for name, why in left_out.items())


@in_virtual_time
async def test_tasks_and_several_models_share_the_tokens(tmp_path):
    rows = "".join(f"What is {number} + 3?,{number + 3}\n" for number in range(1000))
    (tasks := tmp_path / "tasks.csv").write_text(f"prompt,expected\n{rows}")
    config = settings(probes={"enabled": ["arithmetic", "tasks"], "models": ["a", "b"]}, files={"tasks": tasks})
    check = Check(config, caller := server(), clock, 0, 30_000)
    await check.run(learn=True)
    sizes = [level.trials for model in check.new_baseline().models for level in model.levels]
    assert (caller.tokens <= 30_000, len(sizes), max(sizes) < 1.3 * min(sizes)) == (True, 4, True)


@in_virtual_time
async def test_a_recording_that_runs_out_of_tokens_goes_on_from_its_draft():
    draft, config = Draft(), settings(probes=SOME)
    first = Check(config, server(thinking), clock, 0, 60_000)
    await first.run(learn=True, draft=draft)
    assert ("--max-tokens" in first.unfinished, first.new_baseline()) == (True, None)
    second = Check(config, server(thinking), clock, 0, 60_000)
    await second.run(learn=True, draft=draft)
    assert list(counts(second)) == ["arithmetic", "logic", "path_stream", "context", "path_long_system"]


@in_virtual_time
async def test_a_cap_that_no_recording_fits_is_refused_at_once_and_the_one_that_it_names_will_do(tmp_path):
    config = settings(probes={"seed": 4})
    with pytest.raises(InputError, match=r"--max-tokens: .* [\d,]+ tokens") as refused:
        await Check(config, caller := server(), clock, 0, 10_000).run(learn=True)
    assert caller.tokens == 0
    named = int(re.search(r"([\d,]+) tokens", str(refused.value))[1].replace(",", ""))
    path = await recorded(tmp_path / "b.json", config, server(), named)
    assert (await compared(path, config, server())).verdict == "no_worse"


def long_context(**probes):
    return settings(probes={"enabled": ["context"], "levels": {"context": ["24k"]}} | probes, baseline={"trials": 20})


def blind_past_8000(prompt, mind):
    is_long = len(prompt.last_user_text) > 4 * 8000
    return complete(prompt, replace(mind, accuracy=0.0) if is_long else mind)


@pytest.mark.parametrize("is_live", [True, False], ids=["a live reference", "a baseline"])
@in_virtual_time
async def test_a_comparison_is_made_at_the_level_that_is_configured(is_live, tmp_path):
    config = long_context(max_context_tokens=30_000)
    reference = server() if is_live else await recorded(tmp_path / "b.json", config, server())
    found = await compared(reference, config, server(blind_past_8000), max_tokens=2_000_000)
    assert (found.verdict, [it.level for it in found.families]) == ("worse", ["24k"])


@in_virtual_time
async def test_a_level_that_cannot_be_honoured_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"context, level 24k .* probes\.max_context_tokens"):
        await recorded(tmp_path / "b.json", long_context(max_context_tokens=16_000), server())
    with pytest.raises(InputError, match=r"context, level 24k .* probes\.max_context_tokens"):
        await compared(server(), long_context(max_context_tokens=16_000), server())
    short = await recorded(tmp_path / "b.json", long_context(levels={}), server())
    with pytest.raises(InputError, match=r"it has context at 5k, and probes\.levels asks for 24k"):
        await compared(short, long_context(max_context_tokens=30_000), server())


@in_virtual_time
async def test_a_baseline_whose_level_the_settings_rule_out_passes_no_server(tmp_path):
    path = await recorded(tmp_path / "b.json", long_context(max_context_tokens=30_000), server())
    found = await compared(path, long_context(levels={}, max_context_tokens=16_000), server())
    assert (found.verdict != "no_worse", "probes.max_context_tokens" in " ".join(found.notices)) == (True, True)
