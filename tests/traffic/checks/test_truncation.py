import pytest

from tests.traffic.exchanges import chat, observed, value

LONG = "The quarter went well for the team. " * 1000


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"finish": "length", "max_tokens": 256}, 1),
        ({"finish": "length"}, 1),
        ({"finish": "stop", "max_tokens": 256}, 0),
        ({"finish": "length", "max_tokens": 1}, None),
        ({"finish": "stop", "max_tokens": 1}, None),
        ({"finish": None}, None),
    ],
)
def test_a_cut_reply_counts_unless_the_caller_meant_it(settings, expected):
    assert value("reply_truncated", chat(**settings)) == expected


def test_a_silently_cut_prompt_is_shown_with_both_counts():
    note = observed("prompt_truncated", chat(LONG, usage=(2048, 5))).example.note
    assert note.startswith("The endpoint counted 2048 tokens in a prompt of at least 700")


@pytest.mark.parametrize(
    ("prompt", "counted", "expected"),
    [
        (LONG, 8010, 0),
        (LONG, None, None),
        ("Hello there", 1, None),
        ("这个季度团队的表现很好。" * 1000, 2048, 1),
        ("这个季度团队的表现很好。" * 1000, 6000, 0),
        ("यह तिमाही टीम के लिए अच्छी रही। " * 500, 4500, 0),
        ("Heading" + " " * 50_000 + "-" * 50_000, 1200, None),
    ],
    ids=range(7),
)
def test_a_prompt_is_called_cut_only_when_no_tokenizer_could_count_so_few(prompt, counted, expected):
    assert value("prompt_truncated", chat(prompt, usage=counted and (counted, 5))) == expected


def test_earlier_reasoning_that_a_template_drops_is_not_truncation():
    messages = [{"role": "assistant", "content": f"<think>{LONG}</think>Yes."}, {"role": "user", "content": "Why?"}]
    assert value("prompt_truncated", chat(messages=messages, usage=(20, 5))) is None
