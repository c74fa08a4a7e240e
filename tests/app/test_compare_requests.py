"""`compare --requests` in virtual time. tests/bench/own_requests.py has the rates."""

from dataclasses import replace
from random import Random

import pytest

from sentinel.client.endpoint import CallError
from sentinel.core.chat import Reply
from sentinel.demo.mind import Mind
from tests import shop
from tests.bench.own_requests import mixed
from tests.shop import Clerk
from tests.simulation import compared_requests, settings
from tests.virtual_time import in_virtual_time


@pytest.fixture
def compare(tmp_path):
    def run(bodies, candidate=None, reference=None, **terms):
        sides = (it if hasattr(it, "ask") else (it or Clerk()).caller() for it in (reference, candidate))
        return compared_requests(shop.write(tmp_path / "requests.jsonl", bodies), *sides, **terms)

    return run


def failing(error, past=0):
    caller = Clerk().caller()
    respond = caller.respond

    def refuse(prompt, mind):
        if len(prompt.messages[0].text) >= 4 * past:
            raise error
        return respond(prompt, mind)

    caller.respond = refuse
    return caller


@in_virtual_time
async def test_a_candidate_that_only_words_things_otherwise_launches(compare):
    report = await compare(mixed(0), Clerk(style=1))
    assert (report.launch.exit_status, report.requests.differences) == (0, ())
    assert report.requests.speaks_for + report.requests.prose == pytest.approx(1, abs=1e-3)
    assert report.requests.speaks_for == pytest.approx(0.75, abs=0.12)
    assert f"{report.requests.speaks_for:.0%} of the requests" in report.launch.title
    assert report.requests.compared < 120
    assert any(it.probe.startswith("shape_") and it.now for it in report.families)


@pytest.mark.parametrize("noise", [0.1, 0.5])
@in_virtual_time
async def test_a_noisy_reference_launches_its_twin(compare, noise):
    for seed in range(5):
        assert (await compare(mixed(seed), Clerk(seed, noise), Clerk(seed + 9, noise))).verdict == "no_worse"


@pytest.mark.parametrize("seed", range(5))
@in_virtual_time
async def test_a_quarter_of_the_arguments_changed_fails_within_100_requests(compare, seed):
    candidate = Clerk(seed, changes=0.25).caller()
    report = await compare(shop.requests(1000, seed=seed), candidate)
    assert (report.launch.title, report.launch.exit_status) == ("Don't launch: it differs from the reference", 1)
    assert len({request.prompt.messages for _, request in candidate.requests}) == len(candidate.requests) <= 100
    (found,) = report.requests.differences
    counts = f"{found.differs} of {found.compared}"
    assert found.words == f"`refund.amount` differs in {counts} calls; the reference differs from itself in 0."
    assert all(int(it.now) == int(it.before) + 1000 and it.now in it.reply for it in found.examples)


@pytest.mark.parametrize(("seed", "long"), [(0, 0.1), (1, 0.1), (2, 0.5), (3, 0.9)])
@in_virtual_time
async def test_one_that_does_so_only_past_8000_tokens_is_named_by_that(compare, seed, long):
    report = await compare(mixed(seed, long), Clerk(seed, changes=0.25, past=8000))
    assert report.launch.title == "Don't launch: it differs from the reference on requests over 8,000 tokens"


@in_virtual_time
async def test_prose_does_not_water_down_a_few_tool_calls(compare):
    report = await compare(shop.requests(3000, "tools", *["prose"] * 40), Clerk(changes=0.5))
    assert report.verdict == "worse"


@in_virtual_time
async def test_a_few_long_requests_that_all_differ_prevent_a_pass(compare):
    report = await compare([*shop.requests(200), *shop.requests(3, seed=1, tokens=9000)], Clerk(changes=1, past=8000))
    assert report.launch.exit_status == 3
    assert "over 8,000 tokens" in report.summary


@in_virtual_time
async def test_traffic_in_prose_is_judged_by_probes_in_its_shape(compare):
    bodies = shop.requests(100, "prose", tokens=12_000)
    sound = await compare(bodies)
    assert (sound.verdict, sound.requests.speaks_for, sound.requests.prose) == ("no_worse", 0, 1)
    clerk, caller = Clerk(), Clerk().caller()
    sound_reply = caller.respond
    caller.respond = lambda prompt, mind: sound_reply(
        prompt, mind if "shop" in prompt.messages[0].text else Mind(faults={"long_prompt"})
    )
    broken = await compare(bodies, caller, clerk)
    assert (broken.verdict, broken.requests.differences) == ("worse", ())
    assert "probes in the requests' shape" in broken.launch.title
    assert broken.lost[0].expected


@in_virtual_time
async def test_prose_that_no_probe_can_judge_is_not_known(compare):
    def dull():
        return replace(Clerk().caller(), respond=lambda prompt, mind: Reply("Keep it dry, and dust it."))

    report = await compare(shop.requests(100, "prose"), dull(), dull())
    assert report.launch.exit_status == 3
    assert "could answer no probe" in report.summary


@pytest.mark.parametrize("changes", [0, 1])
@in_virtual_time
async def test_the_turns_of_a_few_conversations_settle_nothing(compare, changes):
    rng = Random(0)
    report = await compare([it for _ in range(4) for it in shop.conversation(rng, 40)], Clerk(changes=changes))
    assert report.launch.exit_status == 3
    assert next(it.trials for it in report.families if it.probe == "closed parts") == 4
    assert max(it.trials for it in report.requests.strata) == 4


@in_virtual_time
async def test_a_candidate_that_refuses_long_requests_differs(compare):
    report = await compare(mixed(0, 0.1), failing(CallError("overflow", "it answered 400", "too long", 400), 8000))
    assert (report.verdict, report.requests.feature) == ("worse", "over 8,000 tokens")
    assert report.requests.differences[0].examples[0].reply == "it answered 400: too long"


@pytest.mark.parametrize(
    ("error", "past", "status"),
    [
        (CallError("other", "it answered 500", status=500), 8000, 3),
        (CallError("other", "it answered 500", status=500), 0, 2),
        (CallError("billing", "it answered 400", status=400), 0, 2),
        (CallError("unreachable", "can't connect"), 8000, 2),
    ],
)
@in_virtual_time
async def test_an_error_is_no_difference_and_no_pass(compare, error, past, status):
    report = await compare(mixed(0, 0.05), failing(error, past))
    assert (report.launch.exit_status, report.requests.differences) == (status, ())
    assert any(error.cause in it for it in report.notices)


@in_virtual_time
async def test_what_the_reference_refuses_is_not_spoken_for(compare):
    rng, refusal = Random(0), CallError("overflow", "it answered 400", status=400)
    report = await compare(
        [shop.request(rng, tokens=9000 * (n % 2)) for n in range(400)], reference=failing(refusal, 8000)
    )
    assert (report.verdict, report.requests.speaks_for) == ("no_worse", pytest.approx(0.5, abs=0.12))


@in_virtual_time
async def test_a_cache_before_a_noisy_reference_fails_nobody(compare):
    cached, stored = Clerk(1, 0.2).caller(), {}
    respond = cached.respond
    cached.respond = lambda prompt, mind: stored.setdefault(
        prompt.messages, replace(respond(prompt, mind), id=f"r{len(stored)}")
    )
    report = await compare(shop.requests(300), Clerk(2, 0.2), cached)
    assert report.launch.exit_status == 2
    assert "a cache" in report.launch.reasons[0]


@in_virtual_time
async def test_the_tokens_are_capped_and_running_out_is_no_pass(compare):
    sides = Clerk().caller(), Clerk().caller()
    report = await compare(shop.requests(300), *sides, max_tokens=9000)
    assert (report.launch.exit_status, "--max-tokens" in report.summary) == (3, True)
    assert 4000 < sum(it.tokens for it in sides) == report.tokens <= 9000


@in_virtual_time
async def test_many_are_in_flight_and_the_limit_is_the_users(compare):
    assert (await compare(shop.requests(300))).covered.load >= 16
    alone = await compare(shop.requests(300), config=settings(probes={"concurrency": 1}), limit=0.05)
    assert (alone.verdict, alone.covered.load, alone.requests.compared > 100) == ("no_worse", 1, True)


@pytest.mark.parametrize("noise", [0.2, 0.5])
@in_virtual_time
async def test_a_number_that_the_reference_often_changes_still_counts_if_the_candidate_always_does(compare, noise):
    for seed in range(5):
        report = await compare(shop.requests(500, seed=seed), Clerk(seed, changes=1), Clerk(seed, noise))
        (found,) = report.requests.differences
        assert (report.verdict, found.name, found.is_wording) == ("worse", "refund.amount", False)


@in_virtual_time
async def test_errors_on_one_kind_of_request_are_named_by_it(compare):
    report = await compare(mixed(0, 0.05), failing(CallError("other", "it answered 500", status=500), 8000))
    assert report.launch.title == "Not known: the candidate gave no answer to too many requests"
    assert "over 8,000 tokens" in report.summary


@pytest.mark.parametrize("kind", ["broken", "timeout"])
@in_virtual_time
async def test_a_server_that_dies_midway_is_given_up(compare, kind):
    candidate = Clerk().caller()
    ask = candidate.ask

    async def dying(request):
        if len(candidate.requests) >= 20:
            raise CallError(kind, "it is gone")
        return await ask(request)

    candidate.ask = dying
    report = await compare(shop.requests(1000), candidate)
    assert (report.launch.exit_status, report.launch.reasons[0].endswith("it is gone.")) == (2, True)
