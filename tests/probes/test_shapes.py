"""Shapes, the probes that they make, their shrinking and what they cover."""

import json
from dataclasses import replace
from itertools import combinations
from random import Random

import pytest

from sentinel.core.chat import Reply, Usage
from sentinel.core.shape import ARGUMENTS, BANDS, FEATURES, Shape, shape_named
from sentinel.demo.completion import complete
from sentinel.demo.mind import Mind
from sentinel.probes.lookup import family_named, is_learnt
from sentinel.probes.paths import paths
from sentinel.probes.shapes import built_in, possible_levels
from sentinel.probes.shapes.coverage import Coverage, pairs_of
from sentinel.probes.shapes.question import shaped
from sentinel.probes.shapes.shrinking import shrink
from sentinel.traffic.shapes import shape_of
from sentinel.wire.catalogue import DIALECTS
from sentinel.wire.codec import build_request, parse_request

BUILT_IN = {family.name: family for family in built_in()}
LARGEST = [family.path.shape for family in (*paths(), *built_in())]


def any_shape(rng):
    sizes = {size: rng.choice(bands[: 5 if size == "context" else 4]) for size, bands in BANDS.items()}
    return Shape().having(*(name for name in FEATURES if rng.random() < 0.25), **sizes)


def answered(name, *faults, seed=0):
    question = shaped(shape_named(name), Random(seed))
    return question, complete(question.prompt, Mind(faults=set(faults)))


@pytest.mark.parametrize("seed", range(4))
def test_a_probe_of_any_shape_has_that_shape_and_is_answered_from_the_request_alone(seed):
    rng, chat = Random(seed), DIALECTS["chat"]
    for shape in (any_shape(rng) for _ in range(60)):
        question = shaped(shape, rng)
        prompt = parse_request(chat, json.dumps(build_request(chat, question.prompt)).encode())
        reply = complete(prompt, Mind())
        assert (shape.name, question.judge(reply).fault) == (shape.name, "")
        assert shape_named(shape.name) == shape
        asks_nothing_back = shape.calls == 1 and "no_arguments" in shape.features
        unseen = [
            "cached",
            *ARGUMENTS,
            *["emoji", "cjk", "non_latin", "output"] * (asks_nothing_back or shape.calls > 1),
        ]
        assert shape_of(prompt, reply, reply.usage.input, reply.text).contains(shape.without(*unseen)), shape.name


@pytest.mark.parametrize("dialect", ["responses", "messages", "ollama_chat"])
def test_the_built_in_shapes_go_through_each_api(dialect):
    for family in built_in():
        question = shaped(family.path.shape, Random(1))
        prompt = parse_request(
            DIALECTS[dialect], json.dumps(build_request(DIALECTS[dialect], question.prompt)).encode()
        )
        assert (family.name, question.judge(complete(prompt, Mind())).fault) == (family.name, "")


@pytest.mark.parametrize("tokens", [2000, 8000, 32_000])
def test_a_probe_is_past_its_band_and_the_power_of_two_beside_it(tokens):
    _, reply = answered(f"in{tokens}-turns11-tools16-system-results")
    assert 1.024 * tokens < reply.usage.input < 1.1 * tokens


def test_each_kind_of_part_holds_a_fact_that_is_asked_back():
    question, _ = answered("turns11-tools1-system-results-preamble")
    for role in ("system", "user", "assistant", "tool"):
        kept = tuple(
            it._replace(text=it.text.replace("The code of", "")) if it.role == role else it
            for it in question.prompt.messages
        )
        assert "lacks" in question.judge(complete(replace(question.prompt, messages=kept), Mind())).fault


@pytest.mark.parametrize(
    ("name", "fault", "words"),
    [
        ("in8000", "long_prompt", "lacks 3 of the 3 codes"),
        ("turns11", "many_messages", "lacks 1 of"),
        ("tools1-calls2", "second_call", "has 1 tool call, and not 2"),
        ("tools1-calls2-stream", "call_index", "arguments are not a JSON object"),
        ("emoji", "split_characters", "stray character"),
        ("images1", "image", "doesn't name the image's colours"),
        ("out2000", "very_long_output", "of the passage's"),
    ],
)
def test_each_fault_spoils_the_smallest_shape_that_meets_it_and_no_plain_one(name, fault, words):
    for shape, said in ((name, words), ("plain", "")):
        question, reply = answered(shape, fault)
        grade = question.judge(reply)
        assert (said in grade.fault, grade.outcome) == (True, "wrong" if said else "correct")


@pytest.mark.parametrize(
    ("old", "new"), [('"urgent": false', '"urgent": 0'), ("null", '"null"'), ("    if", "if"), ("\\n", "\\\\n")]
)
def test_an_argument_of_another_type_or_with_broken_escapes_is_wrong(old, new):
    question, reply = next(
        it
        for seed in range(9)
        if old in (it := answered("tools1-calls1-nested-verbatim", seed=seed))[1].tool_calls[0].arguments
    )
    call = reply.tool_calls[0]
    assert (
        "wrong value"
        in question.judge(Reply(tool_calls=(call._replace(arguments=call.arguments.replace(old, new)),))).fault
    )


@pytest.mark.parametrize(
    ("cached", "outcome", "heeded"),
    [(None, "correct", None), (0, "correct", False), (2048, "correct", True), (9000, "wrong", None)],
)
def test_a_prefix_probe_checks_the_cached_tokens(cached, outcome, heeded):
    question, reply = answered(BUILT_IN["shape_long_prefix"].levels[-1])
    grade = question.judge(replace(reply, usage=Usage(2200, 20), cached=cached))
    assert (question.is_repeated, reply.usage.input > 2048, grade.outcome, grade.heeded) == (
        True,
        True,
        outcome,
        heeded,
    )


def test_the_built_in_shapes_reach_the_largest_sizes_and_every_pair_of_common_features():
    assert Coverage(LARGEST).covers(Shape(context=32_000, output=2000, turns=31, tools=16, calls=3, images=1))
    common = ["stream", "schema", "system", "results", "sampled", "stop", "strict", "emoji", "cjk"]
    everything = Shape(8000, 500, 11, 16, 3, 1, frozenset(common))
    assert len(pairs_of(everything)) == len([*combinations(range(15), 2)])
    # A reply is either calls or JSON.
    assert pairs_of(everything).difference(*map(pairs_of, LARGEST)) == {("calls", "schema")}


def test_a_request_is_uncovered_by_a_size_a_feature_or_a_pair_and_the_gap_names_only_that():
    coverage = Coverage(map(shape_named, ["in8000-system", "stream-system"]))
    gaps = {"in12000-system": "in12000", "stream-system-emoji": "emoji", "in8000-stream-system": "in8000-stream"}
    assert {name: coverage.gap(shape_named(name)).name for name in gaps} == gaps
    assert not any(coverage.covers(shape_named(name)) for name in gaps)
    assert coverage.covers(shape_named("in4000-stream-system"))


def test_what_a_model_cannot_do_is_taken_out_of_the_larger_shapes():
    unable = [shape_named("images1"), shape_named("tools4-calls2")]
    levels = {name: possible_levels(family, unable) for name, family in BUILT_IN.items()}
    assert levels["shape_image"] == levels["shape_parallel_calls_stream"] == ()
    hardest = shape_named(levels["shape_long_calls"][-1])
    assert (hardest.context, hardest.images, hardest.calls, hardest.turns) == (8000, 0, 1, 11)


def shrunk(failing, fault):
    search, tokens = shrink(failing), 0
    try:
        shape = next(search)
        while True:
            tokens, shape = tokens + shape.tokens, search.send(shape.contains(fault))
    except StopIteration as stop:
        return stop.value, tokens


def test_shrinking_finds_exactly_the_fault_in_any_shape_that_meets_it():
    rng = Random(0)
    for failing in (any_shape(rng) for _ in range(300)):
        fault = failing.without(*(part for part in failing.parts if rng.random() < 0.8))
        assert shrunk(failing, fault)[0].name == fault.name or not failing.contains(fault), failing.name


def test_shrinking_names_a_long_stream_for_the_price_of_a_few_probes():
    failing = BUILT_IN["shape_long_text"].path.shape
    found, tokens = shrunk(failing, shape_named("in8000-stream"))
    assert (found.words, tokens < 5 * failing.tokens) == ("streamed, and over 8,000 tokens", True)


@pytest.mark.parametrize("name", ["shape_", "shape_in7", "shape_stream-in8000", "shape_calls2", "shape_a b.c"])
def test_only_a_shapes_exact_name_is_one(name):
    assert family_named(name) is None


def test_no_built_in_name_is_also_a_shapes():
    assert [name for name in BUILT_IN if is_learnt(name) or shape_named(name.removeprefix("shape_"))] == []
