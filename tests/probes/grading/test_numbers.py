import pytest

from sentinel.probes.grading.numbers import marked_numbers


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("Answer: 1,250\nWait, 3 + 4 = 7.\n**Final answer:** −8", ["1250", "-8"]),
        (r"The answer is \boxed{7}. Confidence: 90%", ["7"]),
        ("Answer: 7\nAnswer: 7", ["7", "7"]),
        ("Answer: 7 or 8\nAnswer: unknown", []),
        ("3 + 4 = 7", []),
    ],
)
def test_every_marked_number_is_given_once_and_in_order(text, numbers):
    assert marked_numbers(text) == numbers
