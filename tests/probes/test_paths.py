"""The paths' questions, and how a whole reply is judged."""

import json
import re
from dataclasses import replace
from random import Random

import pytest

from sentinel.core.chat import Message, Prompt, Reply, Tool, ToolCall
from sentinel.core.live import Sizes
from sentinel.demo.completion import complete
from sentinel.demo.mind import Mind
from sentinel.probes.lookup import is_path
from sentinel.probes.paths import paths
from sentinel.probes.trial import Answer, Scene, UnsuitableError
from sentinel.traffic.shapes import shape_of
from tests.serving_faults import PATH_OF, REPORTED

PATHS = {family.name: family for family in paths()}
RECORDED = [name for name, family in PATHS.items() if family.plain]


def ask(name, seed=0, level="strict"):
    return PATHS[name].plain(Random(seed), level, Scene())


def answered(question, mind, respond=complete):
    replies = [respond(question.prompt, mind) for _ in range(1 + question.is_repeated)]
    return Answer(question, replies[-1], question.judge(replies[-1]))


def failing(mind, respond=complete):
    return {name for name in RECORDED if sum(answered(ask(name, n), mind, respond).right for n in range(8)) < 7}


def test_a_sound_server_is_right_on_every_path_however_weak_its_model():
    assert failing(Mind(accuracy=0)) == set()


@pytest.mark.parametrize("fault", PATH_OF)
def test_each_simulated_fault_spoils_its_path_and_none_that_is_simpler(fault):
    failed, path = failing(Mind(faults={fault})), PATHS[PATH_OF[fault]]
    assert path.name in failed
    assert failed.isdisjoint(path.path.bases)


@pytest.mark.parametrize("report", REPORTED)
def test_each_publicly_reported_fault_spoils_its_path(report):
    respond, path = REPORTED[report]
    assert path in failing(Mind(), respond)


SENTENCE = ask("path_stream").expected.value


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        (Reply(SENTENCE), ""),
        (Reply(f'Sure! Here is the sentence:\n\n"{SENTENCE}"\n'), ""),
        (Reply(SENTENCE.replace(" on ", ", on "), finish="unknown"), ""),
        (Reply(SENTENCE + "<|im_end|>"), "markup '<|im_end|>'"),
        (Reply(SENTENCE + "</s>"), "markup '</s>'"),
        (Reply(SENTENCE + " [/INST]"), "markup '[/INST]'"),
        (Reply(f"assistant\n\n{SENTENCE}"), "markup 'assistant'"),
        (Reply(f"<think>Easy.</think>{SENTENCE}"), "markup '<think>'"),
        (Reply(SENTENCE.replace(" ", "Ġ")), "stray character 'Ġ'"),
        (Reply(re.sub(r"[^ -~]", "\ufffd", SENTENCE)), "stray character"),
        (Reply(SENTENCE.replace(" ", "")), "lost or gained spaces"),
        (Reply(SENTENCE[:-1]), "lacks the passage"),
        (Reply(SENTENCE.removeprefix("The ")), "lacks the passage"),
        (Reply(f"The {SENTENCE}"), "twice"),
        (Reply(SENTENCE + " And so on." * 20), "runs on"),
        (Reply(SENTENCE + " And", finish="length"), "cut off"),
        (Reply(SENTENCE, finish="unknown", unfinished=True), "no finish"),
        (Reply(""), "lacks the passage"),
    ],
)
def test_a_copy_is_judged_whole(reply, fault):
    grade = ask("path_stream").judge(reply)
    assert (grade.outcome, fault in grade.fault) == ("wrong" if fault else "correct", True)


def test_the_lenient_level_takes_think_blocks_and_calls_with_no_id():
    assert ask("path_stream", level="lenient").judge(Reply(f"<think>Easy.</think>{SENTENCE}")).outcome == "correct"
    call = ToolCall("save_person", json.dumps(json.loads(ask("path_tools").expected.value)["arguments"]))
    assert ask("path_tools", level="lenient").judge(Reply(tool_calls=(call,))).outcome == "correct"
    assert "no id" in ask("path_tools").judge(Reply(tool_calls=(call,))).fault
    assert "2 tool calls" in ask("path_tools").judge(Reply(tool_calls=(call, call))).fault


@pytest.mark.parametrize("reply", [Reply("", "Let me see", finish="length"), Reply("<think>Let", finish="length")])
def test_a_reply_that_is_cut_while_it_reasons_is_only_truncated(reply):
    assert ask("path_plain", level="lenient").judge(reply).outcome == "truncated"


def test_a_count_may_lack_its_last_number_and_no_other():
    question = ask("path_long_output")
    numbers = complete(question.prompt, Mind()).text.split(", ")
    assert question.judge(Reply("\n".join(numbers[:-1]))).outcome == "correct"
    assert f"where the count has {numbers[60]}" in question.judge(Reply(", ".join(numbers[:60] + numbers[61:]))).fault


def scores(name, mind, scene=Scene()):  # noqa: B008
    trial = PATHS[name].trial(Random(0), "lenient", scene)
    try:
        question = next(trial)
        while True:
            question = trial.send(answered(question, mind))
    except StopIteration as stop:
        return stop.value


def test_a_trial_blames_a_path_only_if_the_question_gets_through_without_it():
    (score,) = scores("path_stream", Mind(faults={"stream_spaces"}))
    assert (score.signal, score.slice, score.value) == ("path_accuracy", "path_stream", 0)
    assert score.note.endswith("spaces. The same question got a sound reply when it was not asked streamed.")
    assert scores("path_stream", Mind(faults={"end_token"})) == []
    assert [score.value for score in scores("path_plain", Mind(faults={"end_token"}))] == [0]


def test_callers_settings_come_from_a_sample_and_have_no_baseline():
    family, scene = (
        PATHS["path_callers_settings"],
        Scene(sizes=[Sizes(), Sizes(temperature=1.9, sampler={"top_p": 1})]),
    )
    prompt = next(family.trial(Random(0), "lenient", scene)).prompt
    assert (prompt.temperature, prompt.sampler, family.plain) == (1.9, {"top_p": 1}, None)
    with pytest.raises(UnsuitableError):
        family.trial(Random(0), "lenient", Scene(sizes=[Sizes(temperature=0)]))


def test_the_operator_names_the_temperatures():
    sampled = {it.name: it for it in paths([1.25, 0, 1.0, 1]) if "sampled" in it.name}
    temperatures = {name: it.plain(Random(0), "strict", Scene()).prompt.temperature for name, it in sampled.items()}
    assert temperatures == {"path_sampled_1.25": 1.25, "path_sampled_1": 1}
    assert all(map(is_path, sampled))
    assert not is_path("path_sampled_hot")


ASK = Prompt((Message("user", "Hi"),), temperature=0)
TOOLS = (Tool("f", "", {}),)


@pytest.mark.parametrize(
    ("fields", "taken"),
    [
        ({}, ""),
        ({"stream": True, "stop": ("x",)}, "stream stop stop_stream"),
        ({"temperature": 0.7, "wants_json": True}, "sampled_0.7 sampled_default json_object"),
        ({"stream": True, "tools": TOOLS, "tool_choice": "required"}, "stream tools tools_stream tools_forced"),
        ({"messages": (Message("system", "x" * 2000), *ASK.messages)}, "long_system cached_prefix"),
        ({"messages": (*ASK.messages, Message("assistant", ""), Message("tool", "1")), "tools": TOOLS}, "tool_result"),
        ({"messages": (*ASK.messages, Message("assistant", "")) * 2 + ASK.messages}, "later_turn"),
    ],
)
def test_a_live_request_is_counted_on_the_paths_that_it_takes(fields, taken):
    prompt = replace(ASK, **fields)
    reply = Reply(tool_calls=(ToolCall("f", '{"a": 1}'),)) if prompt.tool_choice == "required" else Reply("Hello")
    shape = shape_of(prompt, reply, len(prompt.messages[0].text) // 4, reply.text)
    found = [name for name, it in PATHS.items() if it.plain and not it.path.has_code and shape.contains(it.path.shape)]
    assert found == [f"path_{name}" for name in f"plain {taken}".split()]
