import json
from random import Random

import pytest

from sentinel.core.chat import Reply, ToolCall
from sentinel.traffic.closed import ClosedParts, Part
from sentinel.traffic.differences import MAX_PARTS, Differences
from sentinel.traffic.requests import Conversations, UserRequest, digest
from sentinel.wire.catalogue import DIALECTS
from tests import shop


def asked(body):
    return UserRequest(DIALECTS["chat"], body, DIALECTS["chat"].read_request(body), 100)


def say(*texts, system=None, **fields):
    turns = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(texts)]
    return asked({"messages": [{"role": "system", "content": system}] * bool(system) + turns, **fields})


def calls(*each):
    return Reply(tool_calls=tuple(ToolCall(name, json.dumps(it)) for name, it in each), finish="tool_calls")


def refund(**changes):
    return "refund", {"order": 7, "amount": 20, "note": "It came broken."} | changes


def rows(about="A few words about it", **column):
    ((name, values),) = column.items()
    return Reply(json.dumps({"items": [{name: it, "about": about} for it in values]}))


TOOLS, PLAIN = say("Refund me.", tools=shop.TOOLS), say("Is this review positive or negative? How many stars?")
CHOICE = say("Which purrs?\n(A) dog\n(B) cat")
REASONS = {"type": "object", "properties": {"reason": {"enum": ["late", "damaged"]}}}
ENUM = say("Why?", response_format={"type": "json_schema", "json_schema": {"schema": REASONS}})


@pytest.mark.parametrize(
    ("request_", "first", "other", "parts"),
    [
        (TOOLS, calls(refund()), calls(refund(note="Damaged, I am afraid.", amount=20.0)), []),
        (TOOLS, calls(refund(), refund(order=8, amount=5)), calls(refund(order=8, amount=5), refund()), []),
        (TOOLS, calls(refund()), calls(refund(amount=21)), ["refund.amount"]),
        (TOOLS, calls(refund()), calls(refund(force=True)), ["refund.force"]),
        (TOOLS, calls(refund(), refund(order=8, amount=5)), calls(refund(order=8), refund(amount=5)), ["refund.order"]),
        (TOOLS, calls(refund()), calls(("track", {"order": 9})), ["tools"]),
        (TOOLS, calls(refund()), calls(refund(), refund()), ["tools"]),
        (TOOLS, Reply("Which order was it?"), calls(refund()), ["tools"]),
        (TOOLS, calls(refund()), Reply(error="too long"), ["refusal"]),
        (PLAIN, Reply('{"a": {"b": 1}, "c": null}'), Reply('Here:\n```json\n{"a": {"b": 1}}\n```'), []),
        (PLAIN, Reply('{"a": {"b": 1}, "c": []}'), Reply('{"a": {"b": 2}, "c": [3]}'), ["a.b", "c"]),
        (PLAIN, Reply('{"a": 1}'), Reply("I would rather not."), ["json"]),
        (PLAIN, rows(qty=[2, 5]), rows(qty=[2, 5], about="Put in some other words"), []),
        (PLAIN, rows(qty=[2, 5]), rows(qty=[2, 6]), ["items.qty"]),
        (PLAIN, rows(qty=[2, 5]), rows(qty=[2]), ["items.qty"]),
        (PLAIN, rows(step=[1, 2]), rows(step=[1, 2, 3]), []),
        (ENUM, Reply('{"reason": "late"}'), Reply('{"reason": "damaged"}'), ["reason"]),
        (PLAIN, Reply("Positive."), Reply("I would say that it is positive."), []),
        (PLAIN, Reply("Positive."), Reply("Negative"), ["answer"]),
        (PLAIN, Reply("Two and two.\n\nAnswer: 4"), Reply("<think>3?</think>It has **four** stars."), []),
        (PLAIN, Reply("Two and two.\n\nAnswer: 4"), Reply("Answer: 5"), ["answer"]),
        (PLAIN, Reply("I add 2 and 2, so it has 4 stars."), Reply("Four."), []),
        (PLAIN, Reply("2 + 2 = 4"), Reply("2 + 2 = 5"), ["answer"]),
        (say("Write a slogan."), Reply("The price is 4 dollars."), Reply("Yours for a song."), []),
        (CHOICE, Reply("Cats purr, so I pick (B)."), Reply("The cat."), []),
        (say("Tag it."), Reply("billing"), Reply("shipping"), ["answer"]),
        (say("Tag it."), Reply("billing"), Reply("Billing."), []),
        (say("Hi there"), Reply("Hello!"), Reply("Hi!"), []),
        (say("May I?"), Reply("Yes, since you have paid for it."), Reply("No, since you are late."), ["answer"]),
        (say("May I?"), Reply("Yes, since you have paid for it."), Reply("Of course, as you have paid."), []),
        (CHOICE, Reply("Cats purr, so I pick (B)."), Reply("A"), ["answer"]),
        (PLAIN, Reply("It reads well to me."), Reply("A fine review, on the whole."), []),
        (PLAIN, Reply("It reads well to me."), Reply("It reads", finish="length"), ["finish"]),
        (PLAIN, Reply("It reads", finish="length"), Reply("It reads well to me."), []),
        (PLAIN, Reply("It reads well to me."), Reply("It reads well.<|im_end|>"), ["reply_markup"]),
    ],
)
def test_only_a_decision_is_a_difference(request_, first, other, parts):
    closed = ClosedParts(request_, first)
    assert [part.name or part.kind for part in closed.departures(other)] == parts
    assert closed.departures(first) == {}


def judge(differences, first, again, theirs):
    parts = ClosedParts(TOOLS, first)
    return differences.judge(parts, parts.departures(again), parts.departures(theirs), None)[0]


def test_a_value_that_the_reference_often_changes_becomes_wording_but_only_for_later_replies():
    differences, replies = Differences(), [calls(refund(amount=it)) for it in (1, 2, 3)]
    assert [judge(differences, *replies) for _ in range(6)] == [(False, False)] * 4 + [(True, True)] * 2
    assert judge(differences, replies[0], replies[1], calls(refund(order=8))) == (True, False)


def test_the_choice_of_a_tool_is_never_wording():
    differences, track = Differences(), calls(("track", {"order": 7}))
    assert {judge(differences, calls(refund()), track, track) for _ in range(20)} == {(False, False)}


def test_a_field_that_is_mostly_free_text_is_wording_when_it_is_one_word_too():
    differences = Differences()
    for _ in range(5):
        judge(differences, *[calls(refund(greeting="Good day to you, my friend"))] * 3)
    assert judge(differences, *(calls(refund(greeting=it)) for it in ("Hello", "Hello", "Hi"))) == (True, True)


def test_keys_without_end_take_bounded_memory():
    differences = Differences()
    for at in range(3):
        judge(differences, *[calls(refund(**{f"key{at}_{n}": n for n in range(MAX_PARTS)}))] * 3)
    assert len(differences.tallies) == MAX_PARTS + 1
    assert Part("argument", "…") in differences.tallies


def count(requests):
    conversations = Conversations()
    found = [conversations.of(digest(it), it.prompt) for it in requests]
    return len(set(map(id, found)))


@pytest.mark.parametrize("seed", range(5))
def test_turns_are_one_conversation_in_any_order(seed):
    rng = Random(seed)
    turns = [asked(body) for _ in range(10) for body in shop.conversation(rng, 12)] * 2
    rng.shuffle(turns)
    assert count(turns) == 10


def test_a_shared_opening_joins_nothing():
    assert count([say("An example.", "Its label.", f"Case {n}") for n in range(20)]) == 20
    assert count([say("Sum it up.", system=f"Document {n}") for n in range(20)]) == 20
    assert count([say("Hi"), *(say("Hi", "Hello!", f"Case {n}") for n in range(20))]) == 20


def test_a_system_prompt_that_changes_parts_only_the_first_turn():
    texts = ["One", "a", "Two", "b", "Three", "c", "Four"]
    assert count([say(*texts[:end], system=f"It is {end} o'clock.") for end in (1, 3, 5, 7)]) == 2
