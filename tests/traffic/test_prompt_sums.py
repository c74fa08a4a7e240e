import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentinel.traffic.prompt_sums import measure_sums


@pytest.mark.parametrize(
    "prompt",
    [
        "What is 4821 * 37?",
        "4,821 × 37",
        "multiply 4821 by 37",
        "4821 times 37",
        "4821乘以37",
        "37*4821",
        "4821x37",
        "4821 *37",
        "4 821 × 37",
        "Tell me 4821 times 37 quickly",
        "4821 x 37",
        "what's 4821x37",
        "4821 X 37 = ?",
        "Calculate 4821·37",
        "**4821 * 37**",
        "Work out `4821 * 37` for me",
        "Compute this:\n```\n4821 * 37\n```",
        r"Evaluate $4{,}821 \times 37$.",
        r"\(4821 \cdot 37\)",
        "What is the product of 4821 and 37?",
        "Multiply 37 and 4,821.",
        "Multiply 4821 apples by 37",
        "4821 multiplied by 37",
        "What is 4821 squared?",
        "What is 15% of 4821?",
        "$4,821.00 * 37",
        "48.21 * 3.7",
        "4.821 € × 37",
        "4\u202f821 × 37",
        "-4821 * -37",
        "4821 kg × 37",
        "If x = 4821 * 37, what is x?",
        "Is 4821 * 37 = 178377 right?",
        "1. 4821 * 37\n2. 5 * 6",
        "* 4821 * 37\n* 5 * 6",
        "Question 2: 4821 * 37",
        "Take 4821 and multiply it by 37.",
        "Order 12345678 needs 4821 * 37 bolts",
        "4.821 × 10^23 × 37",
        "４８２１×３７は？",
        "4821かける37",
        "4821に37を掛けてください",
        "4821と37の積は？",
        "请计算4821*37等于多少",
        "4821和37的乘积是多少",
        "¿Cuánto es 4821 por 37?",
        "Multiplica 4.821 por 37",
        "el producto de 4821 y 37",
        "Was ist 4821 mal 37?",
        "Multipliziere 4821 mit 37",
        "Kannst du 4821 mit 37 multiplizieren?",
        "das Produkt aus 4821 und 37",
        "What is 1920 x 1080?",
        "What is four thousand eight hundred and twenty-one times thirty-seven?",
        "四千八百二十一乘以三十七等于多少",
    ],
)
def test_a_four_digit_multiplication_is_seen_however_it_is_worded(prompt):
    assert measure_sums(prompt) == (4, 1)


@pytest.mark.parametrize(
    ("prompt", "digits", "steps"),
    [
        ("(12 + 7) * 3 - 4 / 2", 2, 4),
        ("Take 5, add 3, double it, subtract 4, then divide by 2", 0, 4),
        ("Start with 120.\n1. Multiply by 3.\n2. Add 7.\n3. Halve it.\n4. Subtract 1.", 3, 4),
        ("Compute 12 * 3, then add 4, then divide the result by 5.", 2, 3),
        ("12 * 3 + 100000", 2, 2),
        ("3 * (100 + (4821 - 2))", 4, 3),
        ("((-5 + 9 * -4 - 0) * (4 + -7 + 0 * -5)) =", 1, 7),
        ("123456 + 654321", 0, 1),
        ("What is 100 - 7 - 3 - 2 - 1?", 0, 4),
        ("100 - 7 - 3 - 2 - 1", 0, 4),
        ("what is 100-7-3", 0, 2),
        ("What is 144/12?", 0, 1),
        ("the sum of 1, 2, 3, 4 and 5", 0, 4),
        ("5 plus 3 minus 2 times 14 divided by 7", 2, 4),
        ("What is 2 + 2? And 3 + 3? And 4 + 4? And 5 + 5?", 0, 1),
        ("0.0005 * 12.50", 3, 1),
        ("1000 * 5", 4, 1),
        ("1,234,567 × 89", 7, 1),
        (r"\frac{120}{4} + 2^{10}", 0, 3),
        ("Toma 5, suma 3, multiplica por 12, resta 4 y divide entre 2", 2, 4),
        ("Nimm 5, addiere 3, multipliziere mit 12, subtrahiere 4 und teile durch 2", 2, 4),
        ("从5开始，加上3，再乘以12，减去4，最后除以2", 2, 4),
        ("5に3を足して、12を掛けて、4を引いて、2で割ってください", 2, 4),
        ("9" * 1000 + " * 3", 1000, 1),
    ],
)
def test_digits_and_steps_are_those_of_the_hardest_calculation(prompt, digits, steps):
    assert measure_sums(prompt) == (digits, steps)


@pytest.mark.parametrize(
    "prompt",
    [
        "On 2026-03-14 call 555-010-2233 about order 88412, version 1.22.4",
        "Export at 1920x1080",
        "* 2024 was good\n* 2025 was better\n* 2026",
        "* 2024\n* 2025\n* 2026",
        "- 2024\n- 2025\n+ 2026",
        "Resize it to 1920 × 1080",
        "a 3000 × 2000 px photo",
        "分辨率是1920*1080",
        "The shelf is 1200 x 600 x 18 mm",
        "What is 1920x1080 called?",
        "What is 3/14/2026 in ISO format?",
        "What is 24/7 support?",
        "What is 9/11?",
        "Logged 2026-03-14T10:00:00+02:00 and 2026-03-14 10:00:00 +0200",
        "Call +1 (555) 310-2233 or +44 20 7946 1958 or +49-30-1234-5678",
        "Card 4111-1111-1111-1111, ISBN 978-3-16-148410-0",
        "id 550e8400-e29b-41d4-a716-446655440000, 0x1234, RTX4090*2",
        "10.1.0.0/16 and 192.168.1.1-192.168.1.20",
        "Upgrade 1.22.4+1 to 2.0.0-1",
        "https://example.com/2024/10/12?q=1234*56+7",
        "In 2023 *2024* was the future, and **2023**2024 is a typo",
        "**2024** **2025** and *1999* *2000*",
        "30 4 1 * 5 /usr/bin/backup",
        "*/15 9-17 * * 1-5",
        "0 0 12 1 * 2026",
        "Pages 1200-1350, years 1990 - 2020",
        "They won 6-4, 3-6, 7-5 in a 4-2-3-1",
        "Rated 4/5, open 9-5",
        "```python\ntotal = 4821 * 37 + 1 - 2 + 3\n```",
        "```js\nconst day = 86400 * 1000",
        "timeout = 60 * 60 * 1000",
        "setTimeout(run, 1000 * 60);",
        "Why does `sleep(3600 * 24)` hang?",
        "buffer = bytearray(1024 * 1024)",
        "Add 2 eggs, add 300 g flour, add 1 cup of milk, then add 2 spoons and fold 3 times.",
        "Add 1/2 cup of sugar and divide into 4",
        "Add 2 to 3 cups of water",
        "I tried 3 times 2024 was a bad year",
        "I called 1000 times, 5 of them today",
        "Do 3 sets, 4 times 1500 metres each",
        "About 45% of 2000 voters agreed",
        "Vendí 2000 por 15 euros",
        "Solve 3x + 4y = 1200",
        "C++11 and C++2020, ages 18+, UTC+2",
        "2024年3月14日参加2025年会",
        "Multiply your impact in 2026",
        "The times are changing, one plus side being that two of us left",
        "Windows 10 x64",
        "  timeout: 60 * 1000,",
        "Qty: 2 × 1500 ml bottles",
        "a 1000×1000 maze",
        "What is 5-10 years in prison like?",
        "Rated 4* 2024 winner",
        "2 x 1500 W heaters",
        "A 4×4 with a 2400 cc engine",
        "",
    ],
)
def test_what_only_looks_like_a_calculation_counts_for_nothing(prompt):
    assert measure_sums(prompt) == (0, 0)


@pytest.mark.parametrize("place", [0, 0.5, 1])
def test_a_calculation_is_found_anywhere_in_long_prose(place):
    lines = ["The quarter went well for the team. "] * 30_000
    lines.insert(int(place * len(lines)), "What is 4821 * 37? ")
    assert measure_sums("".join(lines)) == (4, 1)


def test_a_question_after_a_long_table_of_figures_is_found():
    assert measure_sums("2026-03-14,88412,17.5\n" * 20_000 + "What is 4821 * 37?") == (4, 1)


def test_a_code_block_that_spans_slices_stays_code():
    assert measure_sums("```\n" + "print( 4821 * 37 )\n" * 1000 + "```\nAnd 12 * 3?") == (2, 1)


@pytest.mark.parametrize("unit", [" ", "9", "(", "1,", "`a", "\\frac{", "add ", "一"])
def test_hostile_text_does_not_hide_the_question(unit):
    assert measure_sums(unit * (240_000 // len(unit)) + "\n\nWhat is 4821 * 37?") == (4, 1)


@given(
    st.lists(st.sampled_from([*"0159٣.,()[]*x×+-/^%$= \n`²乘十万", "times", "add ", "million ", "\ud800"])).map("".join)
)
def test_no_text_raises_or_counts_more_than_it_holds(text):
    assert measure_sums(text)[1] <= len(text)
