from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentinel.core.task import Expected
from sentinel.probes.variants import VARIANTS, reorder_options, reword
from tests.probes.playing import sample

YES = Expected("yes_no", "yes")
SECOND = Expected("choice", "B", ("Rome", "Oslo", "Lima"))


def rewordings(text, system="", expected=YES):
    prompt = sample(text, system=system).prompt
    return [reword(Random(seed), variant, prompt, expected) for variant in VARIANTS for seed in range(8)]


@pytest.mark.parametrize(
    "kept",
    ['"what does this mean to me"', "`which does this`", "```\nwhat = this or that\n```", ": 1,250.75 about this one"],
)
def test_code_quotations_and_numbers_are_never_altered(kept):
    for prompt in rewordings(f"What does this say about 4821 and {kept}"):
        assert prompt.last_user_text.endswith(f" 4821 and {kept}")


@given(st.text(min_size=1), st.text())
def test_any_text_is_reworded_and_loses_nothing(text, system):
    original = sample(text, system=system).prompt
    for variant in VARIANTS:
        prompt = reword(Random(0), variant, original, YES)
        assert prompt != original
        assert sorted(prompt.last_user_text[-len(text) :]) == sorted(text)


@pytest.mark.parametrize(
    ("system", "text"),
    [
        ("", "How many words are in this sentence?"),
        ("", "Is there a spelling mistake in what I wrote?"),
        ("", "这句话有几个字？"),
        ("Label the sentiment.", "Why is this so slow?"),
        ("You work for a bank.", "The card that you sent is broken"),
    ],
)
def test_a_message_that_is_itself_the_subject_is_sent_as_it_is(system, text):
    for prompt in rewordings(text, system):
        assert [message.role for message in prompt.messages] == ["system", "user"]
        assert prompt.last_user_text == text
        assert prompt.messages[0].text != system


def test_a_word_that_the_answer_copies_keeps_its_spelling():
    expected = Expected("json", '{"query": "what does rain"}')
    assert all("what does rain" in p.last_user_text for p in rewordings("Look up what does rain is", expected=expected))


def test_the_answer_moves_with_its_option():
    original = sample("Which is in Norway?\nA) Rome\nB) Oslo\nC) Lima\n").prompt
    for seed in range(8):
        prompt, expected = reorder_options(Random(seed), original, SECOND)
        assert expected.value != "B"
        assert f"{expected.value}) Oslo" in prompt.last_user_text
        assert expected.options["ABC".index(expected.value)] == "Oslo"


@pytest.mark.parametrize(
    "text",
    [
        "Which is in Norway?\nA) Rome\nB) Oslo\nC) None of the above",
        "Which is in Norway?\nA) Rome\nB) Oslo\nC) A and B",
        "Which comes second?\nA) Rome\nB) Oslo\nC) Lima",
        "Which is north of option A?\nA) Rome\nB) Oslo\nC) Lima",
        "Which is in Norway?\nA) Rome,\nin Italy\nB) Oslo\nC) Lima",
        "Which is in Norway? A) Rome B) Oslo C) Lima",
        "Cuál está en Noruega?\nA) Roma\nB) Oslo\nC) Ninguna de las anteriores",
    ],
)
def test_options_whose_order_might_matter_stay_in_order(text):
    assert reorder_options(Random(0), sample(text).prompt, SECOND) is None
