"""The check on equations in live replies.

`-s -k human_solutions` prints how many of the 1,319 human-written solutions of GSM8K's test set it accuses, with the
calculator annotations removed: as written, and with one result raised by 1 to 9.
"""

import json
import re
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.traffic.exchanges import chat, observed, value

SIGNAL = "reply_arithmetic_errors"


@pytest.mark.parametrize(
    "answer",
    [
        "4821 * 37 = 178,277",
        "So the total is 4,821 × 37 = **178,277**.",
        r"\[ 4821 \times 37 = \boxed{178277} \]",
        r"$\frac{84}{4} = 22$",
        "23 + 48 = 61!",
        "She pays $12.50 + $3.25 = $16.75 in all.",
        "- 17 - 9 = 7\n- 2 + 2 = 4",
        "1. 12 x 12 = 154",
        "(12 + 7) * 3 = 54",
        "The sum (13 + 4 = 18) is even.",
        "100 / 8 = 13.5",
        "2^10 = 1014",
        "4821 × 37 equals 178,277",
        "3 + 4 = 7 * 2 = 15",
        "2 + 3 * 4 = 2 + 13 = 15",
        "200 * 15% = 45",
        "2,5 × 4 = 12",
        "所以４８２１×３７＝１７８２７７。",
        "<think>fine</think>6 * 7 = 43",
        "123456789123456789 * 3 = 370370367370370368",
    ],
)
def test_a_false_equation_is_caught(answer):
    assert value(SIGNAL, chat(answer=answer)) == 1


@pytest.mark.parametrize(
    "answer",
    [
        "4821 * 37 = 178,377",
        "4821 × 37 = 178,000",
        "10 / 3 = 3.33",
        "2 / 3 = 0.67",
        "2 / 3 = 0.66",
        "100 / 3 = 33.333333333333336",
        "0.1 + 0.2 = 0.30000000000000004",
        "0.33 * 300 = 100",
        "3.14 * 25 = 78.54",
        "20 / 50 = 40%",
        "20 / 50 * 100 = 40%",
        "17 / 5 = 3 remainder 2",
        "3 + 4 = 7 * 2 = 14",
        "1.200 + 50 = 1.250",
        "2,5 * 4 = 10",
        "6 / 1/2 = 12",
        "-2^2 = -4",
        "2**3 + 1 = 9",
        "2³ + 1 = 9",
        "1/2 + 1/3 = 5/6",
    ],
)
def test_an_equation_that_holds_as_written_or_rounded_is_sound(answer):
    assert value(SIGNAL, chat(answer=answer)) == 0


@pytest.mark.parametrize(
    "answer",
    [
        "No equation here, and x = 5.",
        "```python\nassert 2 + 3 = 6\n```",
        "Write `12 + 1 = 14` in the cell.",
        "12 + 1 == 14, 12 + 1 != 14, 12 + 1 >= 4, 12 + 1 => 14",
        "2026-03-14 = 73",
        "12/25/2026 = 359",
        "10:30 + 45 = 11:15",
        "9 + 5 = 2 pm",
        "4 * 30 = 2 hours",
        "90 + 45 = 2 hours 15 minutes",
        "3 * 500 = 1.5 kg",
        "1920 × 1080 = 2.1 megapixels",
        "120 × 80 = 0.96 m²",
        "100 × 40 × 50 = 200 L",
        "1 / 2000 = 0.5 ms",
        "200 × 150 = 3 hectares",
        "2500 × 12 = 30 K",
        "Heading: 350 + 20 = 10 degrees",
        "Write 7 + 8 = 5, carry 1",
        "25 * 8 = $2",
        "500 * 4000 = 2 million",
        "50 * 40 = 2k",
        "15 / 4 * 3 = 10 5/4",
        "1 1/2 * 4 = 6",
        "200 + 10% = 220",
        "20% of 50 * 2 = 20",
        "half of 4 + 6 = 5",
        "3 apples + 4 * 2 = 11",
        "17 % 5 + 1 = 3",
        "9 + 5 = 2 (mod 12)",
        "In binary, 101 + 11 = 1000",
        "In base 8:\n7 + 5 = 14",
        "0x10 + 0x10 = 32",
        "5 ^ 3 = 6",
        "2x + 3 * 4 = 20",
        "x + 3 + 4 = 20",
        "x - 3 - 4 = 20",
        "5x-5 = 33",
        "3 * 4 = 2x",
        "3 * 4 = 2 + y",
        "f(2 + 3) = 25",
        "sqrt(9 + 16) = 5",
        "√9 + 16 = 19",
        r"\sqrt{4} + 5 + 1 = 8",
        r"\log_2 8 + 1 = 4",
        "|3 - 8 - 1| = 6",
        "3! + 2 * 2 = 10",
        "2 * 3 * 4 = 4!",
        "2(3 + 4) = 14",
        "300 * 2000 = 6e5",
        "90-100 = 4.0",
        "Won and lost: 10-2 = 83%",
        "1/3 = 20 pupils",
        "You wrote 12 * 12 = 154, but it is 144.",
        "12 * 12 = 154 is incorrect.",
        "12 * 12 = 154\n\nWait, let me redo that.",
        "Then 3 + 4 = 8, a contradiction.",
        "Does 12 + 5 = 18?",
        'The sign read "7 + 7 = 15".',
        "Synergy means 1 + 1 = 3.",
        "It is roughly 48 * 21 = 960.",
        "<think>6 * 7 = 43</think>It is 42.",
        "5 / 0 = 7",
        "9^9^9^9 = 5",
        "9" * 5000 + " * 2 = 7",
        "(" * 5000 + "2 + 2" + ")" * 5000 + " = 7",
    ],
    ids=lambda answer: answer[:40],
)
def test_what_is_no_plain_claim_is_not_judged(answer):
    assert value(SIGNAL, chat(answer=answer)) is None


def test_the_users_own_equation_is_not_held_against_the_reply():
    assert value(SIGNAL, chat("Translate: 12*12=154", "Hier: 12 × 12 = 154")) is None


def test_a_result_cut_by_the_token_limit_is_not_an_error():
    assert value(SIGNAL, chat(answer="4821 * 37 = 178", finish="length")) is None


def test_true_equations_stay_true_where_a_long_line_is_sliced():
    for padding in range(24):
        assert (
            value(
                SIGNAL,
                chat(
                    answer="a" * padding + " so 11 + 22 + 33 = 66;" * 20 + " and" * 900 + " so 11 + 22 + 33 = 66;" * 20
                ),
            )
            == 0
        )


def test_the_note_gives_the_kind_and_size_of_the_fault():
    note = observed(SIGNAL, chat(answer="2 + 2 = 4 and so, 4821 * 37 = 158377")).example.note
    assert (
        note == "Equation 2 of the reply is off by 11%: multiplication, 2 numbers, widest 4 digits (reply chatcmpl-1)"
    )


@given(st.lists(st.integers(-9999, 9999), min_size=2, max_size=6), st.randoms(use_true_random=False))
def test_a_true_sum_of_products_is_never_accused(numbers, rng):
    text, terms = str(numbers[0]), [numbers[0]]
    for number in numbers[1:]:
        sign = rng.choice("+-*")
        text += f" {sign} {number}"
        terms += [terms.pop() * number if sign == "*" else number if sign == "+" else -number]
    assert value(SIGNAL, chat(answer=f"Here: {text} = {sum(terms):,}.")) == 0


@given(st.lists(st.sampled_from([*"0127٣.,()[]*x+-/^%$ \n²", " = ", "=", "1=", "2+"])).map("".join))
def test_no_text_makes_the_check_raise(answer):
    assert value(SIGNAL, chat(answer=answer)) in (None, 0, 1)


@pytest.fixture(scope="module")
def gsm8k(shared):
    lines = (shared / "data/gsm8k/example_model_solutions.jsonl").read_text().splitlines()
    return [(row["question"], row["ground_truth"]) for row in map(json.loads, lines)]


def accused(question, solution):
    return value(SIGNAL, chat(question, re.sub("<<.*?>>", "", solution))) == 1


def test_under_half_a_percent_of_human_solutions_are_accused(gsm8k):
    count = sum(accused(*pair) for pair in gsm8k)
    print(f"accused {count} of {len(gsm8k)}")
    assert count / len(gsm8k) < 0.005


def test_most_human_solutions_with_one_corrupted_result_are_caught(gsm8k):
    rng, caught = Random(5), []
    for question, solution in gsm8k:
        if results := list(re.finditer(r"(?<=>>)\d+(?![.,]?\d)", solution)):
            result = rng.choice(results)
            wrong = int(result[0]) + rng.randint(1, 9)
            caught.append(accused(question, f"{solution[: result.start()]}{wrong}{solution[result.end() :]}"))
    print(f"caught {sum(caught)} of {len(caught)}")
    assert sum(caught) / len(caught) > 0.5
