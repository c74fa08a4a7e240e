import pytest

from sentinel.core.chat import Message, Prompt, Reply
from sentinel.core.observation import Outcome
from sentinel.core.task import Expected
from sentinel.probes.grading import grade
from sentinel.probes.grading.infer import closed_form
from tests.traffic.exchanges import chat, value
from tests.wire.bodies import WHOLE, delta, reply, sse


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("chat", sse(delta(content="a a"), delta("repetition"), done=True)),
        ("completions", {"choices": [{"text": "a a", "finish_reason": "repetition"}]}),
        ("messages", WHOLE["messages"] | {"stop_reason": "repetition"}),
        ("responses", WHOLE["responses"] | {"status": "incomplete", "incomplete_details": {"reason": "repetition"}}),
    ],
)
def test_repetition_is_a_finish_reason_of_its_own(name, body):
    assert reply(name, body).finish == "repetition"


@pytest.mark.parametrize("answer", ["no no no", "", "So 12 * 12 = 14"])
def test_a_live_reply_ended_for_repetition_is_degenerate_and_not_truncated(answer):
    exchange = chat(answer=answer, finish="repetition")
    assert (value("reply_degenerate", exchange), value("reply_truncated", exchange)) == (1, 0)
    assert not value("reply_arithmetic_errors", exchange)


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("Answer: 42\nDone. Done. Done.", Outcome.CORRECT),
        ("Answer: 4444444", Outcome.WRONG),
        ("Well well well", Outcome.NO_ANSWER),
        ("<think>Wait, wait, wait", Outcome.NO_ANSWER),
    ],
)
def test_a_probes_reply_ended_for_repetition_is_graded_as_it_stands(text, outcome):
    assert grade(Expected("number", "42"), Reply(text, finish="repetition")).outcome is outcome


def test_a_reply_ended_for_repetition_is_not_what_a_replay_expects():
    prompt = Prompt((Message("user", "How many?"),))
    assert closed_form(prompt, Reply("4444"))
    assert closed_form(prompt, Reply("4444", finish="repetition")) is None
