"""SmolLM2's replies to every family, model-labelled without sight of the grader's outcome.

`tests/data/smollm2_replies.jsonl` holds 247 replies to all 15 families at their easiest levels, from `sentinel check`
against llama.cpp: 235 by SmolLM2-360M (Q8_0) and 12 by 1.7B (Q4_0), cut at 200 tokens. Each got one of the first four
outcomes from its question, expected answer and reply.

The grader has rules drawn from these replies, so this guards against regressions, and overstates its agreement on new
ones. It must give the same outcome for 98%.
"""

import json
from pathlib import Path

from sentinel.core.chat import Reply, ToolCall
from sentinel.core.task import Expected
from sentinel.probes.grading import grade

LINES = (Path(__file__).parents[2] / "data" / "smollm2_replies.jsonl").read_text(encoding="utf-8").splitlines()
REPLIES = [json.loads(line) for line in LINES]


def outcome(row):
    expected = Expected(**row["expected"] | {"options": tuple(row["expected"]["options"])})
    calls = tuple(ToolCall(*call) for call in row["tool_calls"])
    return grade(expected, Reply(row["reply"], tool_calls=calls, finish=row["finish"])).outcome


def test_the_grader_agrees_with_at_least_98_percent_of_the_labels():
    disagreements = [row["reply"] for row in REPLIES if outcome(row) != row["model_label"]]
    assert len(REPLIES) >= 200
    assert len(disagreements) <= 0.02 * len(REPLIES), disagreements


def test_no_disagreement_is_about_whether_a_reply_is_right():
    assert [row["reply"] for row in REPLIES if (outcome(row) == "correct") != (row["model_label"] == "correct")] == []
