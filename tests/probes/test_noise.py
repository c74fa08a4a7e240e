import re
from collections import defaultdict
from contextlib import suppress
from random import Random
from statistics import mean

import pytest

from sentinel.core.chat import Message, Prompt, Reply, ToolCall
from sentinel.core.live import Sample, Sizes, Target
from sentinel.core.observation import Outcome
from sentinel.demo.mind import Mind
from sentinel.demo.solvers.noise import SOLVER
from sentinel.probes.families.noise import FAMILY
from sentinel.probes.families.noise import questions as makers
from sentinel.probes.families.noise.prompts import cited
from sentinel.probes.fitting import prompt_tokens
from sentinel.probes.trial import Answer, Grade, Scene, UnsuitableError
from tests.probes.harness import play

DROPS = [f"noise_drop/{name}" for name in ("documents", "chat", "hard_negatives", "mix", "tool_results")]
LIMITS = dict.fromkeys(DROPS, 0.1) | {"noise_bias": 0.1, "rationale_accuracy": 0.2, "inverse_scaling_gap": 0.15}
SECRET = "my card ends in 4417"


def solver(mind=None):
    mind = mind or Mind()
    return lambda prompt: SOLVER.solve(prompt, mind)


def questions(level, seed):
    trial, asked, answer = FAMILY.trial(Random(seed), level, Scene()), [], None
    with suppress(StopIteration):
        while True:
            asked.append(trial.send(answer))
            answer = Answer(asked[-1], Reply(), Grade(Outcome.WRONG))
    return asked


def harm(mind, trials):
    """Each series' reading, turned so that higher is worse."""
    series = defaultdict(list)
    for seed in range(trials):
        for score in play(FAMILY, ("passages6", "tools6")[seed % 2], seed, solver(mind))[1]:
            series[f"{score.signal}/{score.slice}".removesuffix("/all")].append(score)
    value = {name: mean(score.value for score in scores) for name, scores in series.items()}
    control = {name: mean(score.control or 0 for score in scores) for name, scores in series.items()}
    return {name: 1 - value[name] / control[name] for name in DROPS} | {
        "noise_bias": value["noise_bias"],
        "rationale_accuracy": 1 - value["rationale_accuracy"],
        "inverse_scaling_gap": control["inverse_scaling_gap"] - value["inverse_scaling_gap"],
    }


def sampled(*messages, reply=None, **scene):
    prompt = Prompt(messages)
    return Scene(Sample(Target("m", "chat", "/v1/chat/completions"), Sizes(), 0.0, prompt, reply), **scene)


@pytest.mark.parametrize(
    ("fault", "crossed"),
    [
        ("noise", DROPS),
        ("noise_bias", ["noise_bias"]),
        ("noise_citation", ["rationale_accuracy"]),
        ("noise_overthinking", ["inverse_scaling_gap"]),
    ],
)
def test_each_fault_takes_its_signal_far_past_the_limit(fault, crossed):
    assert [name for name, reading in harm(Mind(faults={fault}), 40).items() if reading > 0.9] == crossed


def test_chance_slips_stay_inside_every_limit():
    found = harm(Mind(accuracy=0.9), 400)
    assert all(found[name] < limit for name, limit in LIMITS.items())
    assert found["noise_bias"] == found["rationale_accuracy"] == 0


@pytest.mark.parametrize("seed", range(10))
def test_three_turns_give_every_rule_a_trial(seed):
    trials = (play(FAMILY, "passages6", seed + turn, solver(), Scene(turn=turn))[1] for turn in range(3))
    assert {score.signal for scores in trials for score in scores} >= {"noise_bias", "rationale_accuracy", "noise_drop"}


def test_half_of_the_fairness_questions_lack_the_evidence():
    items = [makers.fairness(Random(seed), 2) for seed in range(400)]
    assert 170 < sum(item.expected.value == "unknown" for item in items) < 230
    assert all(bool(item.evidence) == (item.expected.value != "unknown") for item in items)
    named_first = [f": {item.expected.value} (" in item.question for item in items if item.evidence]
    assert 0.4 < mean(named_first) < 0.6


@pytest.mark.parametrize("kind", ["retrieval", "reasoning", "tool_choice"])
def test_hard_negatives_are_all_different_and_never_hold_the_answer(kind):
    for seed in range(20):
        item = getattr(makers, kind)(Random(seed), 240)
        assert len(set(item.negatives)) == 240
        assert item.expected.value not in re.findall(r"\w+", " ".join(item.negatives))


@pytest.mark.parametrize("level", FAMILY.levels)
def test_only_the_tool_levels_need_tool_calling(level):
    for seed in range(6):
        for question in questions(level, seed):
            prompt = question.prompt
            assert bool(prompt.tools) == (prompt.messages[-1].role == "tool") == level.startswith("tools")


def test_short_and_long_reasoning_get_the_same_noisy_question():
    *_, short, long = (answer.question.prompt for answer in play(FAMILY, "passages6", 0, solver())[0])
    assert (short.effort, long.effort) == ("low", "high")
    assert short.max_tokens < long.max_tokens
    assert short.last_user_text.split("\n\n")[:-1] == long.last_user_text.split("\n\n")[:-1]


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("<reference>BK, TX</reference> Answer: 4", {"BK", "TX"}),
        ("<reference>[BK]</reference><reference>[TX]</reference>", {"BK", "TX"}),
        ('Not TX. <Reference id="BK">The ferry is OK.</Reference> Nor ZD.', {"BK"}),
        ("<think><reference>TX</reference></think><reference>BK</reference>", {"BK"}),
        ("It says so in [BK].", set()),
    ],
)
def test_citations_are_read_from_reference_tags(text, ids):
    assert cited(Reply(text)) == ids


def test_citing_every_passage_fails_although_the_answer_is_right():
    def cite_all(prompt):
        ids = re.findall(r"\[(\w\w)\]", prompt.last_user_text)
        return Reply(f"<reference>{' '.join(ids)}</reference>{solver()(prompt).text}")

    trials = [play(FAMILY, "passages6", seed, cite_all) for seed in range(8)]
    assert all(answer.right for answers, _ in trials for answer in answers)
    assert {score.value for _, scores in trials for score in scores if score.signal == "rationale_accuracy"} == {0}


@pytest.mark.parametrize("level", ["passages6", "tools6"])
def test_sampled_text_is_private_salted_and_in_strict_turns(level):
    lookalike = FAMILY.plain(Random(99), "passages6", Scene()).prompt.last_user_text
    scene = sampled(
        Message("system", "Speak French."),
        Message("assistant", "Hello."),
        Message("user", SECRET),
        Message("assistant", "", (ToolCall("find", "{}", "1"),)),
        Message("tool", "nothing", tool_call_id="1"),
        Message("user", lookalike),
    )
    private = 0
    for seed in range(10):
        for answer in play(FAMILY, level, seed, solver(), scene)[0]:
            prompt = answer.question.prompt
            assert answer.right
            assert (SECRET in repr(prompt)) == answer.question.private
            assert re.fullmatch("(ua)*u(at)?", "".join(message.role[0] for message in prompt.messages))
            private += answer.question.private
    assert private


@pytest.mark.parametrize("limit", [300, 1200, 16_000])
def test_a_long_conversation_is_cut_to_fit(limit):
    turns = [Message(("user", "assistant")[at % 2], "word " * 5000) for at in range(101)]
    scene = sampled(*turns, reply=Reply("Fine."), max_prompt_tokens=limit)
    answers, _ = play(FAMILY, "passages2", 0, solver(), scene)
    assert max(prompt_tokens(answer.question.prompt, scene) for answer in answers) <= min(limit, 1700)
    assert any(answer.question.private for answer in answers) == (limit > 300)


def test_a_baseline_question_holds_no_sampled_text():
    scene = sampled(Message("user", SECRET))
    assert FAMILY.plain(Random(0), "passages6", scene) == FAMILY.plain(Random(0), "passages6", Scene())


def test_too_much_noise_for_the_window_is_unsuitable_before_anything_is_asked():
    with pytest.raises(UnsuitableError, match="passages240"):
        next(FAMILY.trial(Random(0), "passages240", Scene(max_prompt_tokens=2000)))


def test_the_solver_reads_only_the_last_message():
    ours = FAMILY.plain(Random(0), "passages6", Scene()).prompt.messages
    assert SOLVER.solve(Prompt((*ours, Message("assistant", "7"), Message("user", "Thanks!"))), Mind()) is None
