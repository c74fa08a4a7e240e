import json

import pytest

from sentinel.core.chat import Message, Prompt, Reply, ToolCall
from sentinel.core.observation import Outcome
from sentinel.probes.grading import grade
from sentinel.probes.grading.infer import closed_form, infer_expected

PROMPT = Prompt((Message("user", "Sum up the ticket as JSON, and route it to Customer Care or Sales."),))
LIVE = {
    "summary": "The customer wants a refund for a late parcel.",
    "problem": "Late parcel",
    "keywords": ["refund", "late"],
    "confidenceScore": 0.92,
    "sentiment": "negative",
    "team": "Customer Care",
    "order": {"items": 1, "urgent": True},
}


def replayed(live, again):
    return grade(closed_form(PROMPT, live), again).outcome


def ticket(**changes):
    return Reply(json.dumps(LIVE | changes))


def call(name, **arguments):
    return Reply(tool_calls=(ToolCall(name, json.dumps(arguments)),), finish="tool_calls")


@pytest.mark.parametrize(
    "changes",
    [
        {"summary": "A refund is wanted."},
        {"problem": "Delayed delivery"},
        {"keywords": ["parcel"]},
        {"confidenceScore": 0.9},
        {"sentiment": "Negative"},
        {"extra": 1},
    ],
    ids=str,
)
def test_a_replay_may_reword_free_text(changes):
    assert replayed(ticket(), ticket(**changes)) is Outcome.CORRECT


@pytest.mark.parametrize(
    "changes",
    [
        {"sentiment": "positive"},
        {"team": "Sales"},
        {"order": {"items": 2, "urgent": True}},
        {"order": {"items": 1, "urgent": 1}},
        {"order": "none"},
    ],
    ids=str,
)
def test_a_replay_must_keep_numbers_booleans_and_labels(changes):
    assert replayed(ticket(), ticket(**changes)) is Outcome.WRONG


def test_a_list_of_closed_values_is_compared_whole():
    assert replayed(Reply("[1, 2]"), Reply("[1,2]")) is Outcome.CORRECT
    assert replayed(Reply("[1, 2]"), Reply("[1, 2, 3]")) is Outcome.WRONG


def test_a_replayed_call_must_keep_its_tool_and_closed_arguments():
    live = call("search", query="cheap flights Oslo to Lima", limit=5)
    assert replayed(live, call("search", query="Oslo Lima low fares", limit=5)) is Outcome.CORRECT
    assert replayed(live, call("search", query="cheap flights Oslo to Lima", limit=6)) is Outcome.WRONG
    assert replayed(live, call("book", query="cheap flights Oslo to Lima", limit=5)) is Outcome.WRONG
    assert replayed(live, Reply("I can't search.")) is Outcome.WRONG


def test_an_operators_json_is_compared_exactly():
    expected = infer_expected(json.dumps(LIVE))
    assert grade(expected, ticket()).outcome is Outcome.CORRECT
    assert grade(expected, ticket(summary="A refund is wanted.")).outcome is Outcome.WRONG
