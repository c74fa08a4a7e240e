"""Every live check on real replies. Each accusation that is counted here was read, and model-labelled as true.

The replies are short, nearly all in English and mostly arithmetic, and none has a stream, a stop sequence or a
`tool_choice`. So they say little about code, fiction or other languages.

`tests/outside_data.py` credits the published sets.
"""

import json
from collections import Counter

import pytest

from sentinel.core.chat import Message, Prompt, Reply, Tool, ToolCall
from sentinel.probes.grading import visible_text
from sentinel.traffic.checks.catalogue import CHECKS
from sentinel.traffic.checks.finding import InspectedTurn
from tests.outside_data import llmdrift_rows
from tests.processes import ROOT


def asked(question, answer):
    return Prompt((Message("user", question),)), Reply(answer)


def json_lines(path):
    return map(json.loads, path.read_text(encoding="utf-8").splitlines())


def llmdrift(folder):
    return [asked(row.question, row.reply) for row in llmdrift_rows(folder)]


def gsm8k(folder):
    problems = json_lines(folder / "data/gsm8k/example_model_solutions.jsonl")
    return [asked(it["question"], by["solution"]) for it in problems for by in it.values() if isinstance(by, dict)]


def bbh(folder):
    tasks = (json.loads(path.read_bytes()) for path in (folder / "data/bbh").glob("*.json"))
    return [asked(it["input"], it["prediction"]) for task in tasks for it in task["outputs"]]


def accusations(pairs):
    turns = (
        InspectedTurn(prompt, reply, visible_text(reply), is_chat=True, has_template=True) for prompt, reply in pairs
    )
    return Counter(signal for turn in turns for signal, check in CHECKS.items() if (check(turn) or [0])[0])


@pytest.mark.parametrize(
    ("read", "replies", "faults"),
    [
        (llmdrift, 4000, {"reply_arithmetic_errors": 16}),
        (gsm8k, 5276, {"reply_arithmetic_errors": 22}),
        (bbh, 1250, {"reply_arithmetic_errors": 122, "reply_degenerate": 4}),
    ],
)
def test_published_replies_are_accused_only_of_the_faults_that_they_have(shared, read, replies, faults):
    pairs = read(shared)
    assert (len(pairs), accusations(pairs)) == (replies, faults)


def test_a_small_models_replies_are_accused_only_of_the_faults_that_they_have():
    pairs = [
        (
            Prompt(tuple(Message(*it) for it in row["messages"]), tools=tuple(Tool(it, "", {}) for it in row["tools"])),
            Reply(row["reply"], tool_calls=tuple(ToolCall(*it) for it in row["tool_calls"]), finish=row["finish"]),
        )
        for row in json_lines(ROOT / "tests/data/smollm2_replies.jsonl")
    ]
    assert accusations(pairs) == {
        "reply_arithmetic_errors": 4,
        "reply_degenerate": 1,
        "reply_repetition": 1,
        "reply_markup": 2,
        "reply_truncated": 13,
    }
