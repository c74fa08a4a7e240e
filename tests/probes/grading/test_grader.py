import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentinel.core.chat import Reply, ToolCall
from sentinel.core.observation import Outcome
from sentinel.core.task import Expected
from sentinel.probes.grading import grade, visible_text

CITY = Expected("text", "Oslo", ("Lisbon", "Oslo", "Cairo", "Lima"))
OPEN_CITY = Expected("text", "Oslo")
BOSS = Expected("text", "Cy", ("Ana", "Bo", "Cy", "Di"))
CHOICE = Expected("choice", "B", ("a hammer", "an apple", "not a thing"))
YES, NO = Expected("yes_no", "yes"), Expected("yes_no", "no")
UNKNOWN = Expected("text", "unknown", CITY.options, unknowable=True)
OBJECT = Expected("json", '{"a": 1, "b": [true, null]}')
CALL = Expected("tool_call", '{"name": "find", "arguments": {"id": 1, "all": true}}')
NO_CALL = Expected("tool_call", "null")


def number(value):
    return Expected("number", str(value))


def cases(*groups):
    return [
        pytest.param(expected, text, id=f"{expected.value}:{text[:60]}")
        for expected, *texts in groups
        for text in texts
    ]


def outcome(expected, text, **fields):
    return grade(expected, Reply(text, **fields)).outcome


RIGHT = cases(
    (number(-8), "**−8**", "3 - 11 = -8", "negative eight", "It is minus 8.", "-$8", "Answer: –8", "$-8$"),
    (
        number(64),
        "It is 64, overall, as shown",
        "sixty-four",
        "64km",
        "8^2 = 64",
        "8² is 64",
        "六十四",
        "答案是六十四。",
    ),
    (number(1250), "$1,250.00", "(1250).", r"\boxed{1{,}250}", "１２５０", "1 250", r"\(1\,250\)", "1.25e3"),
    (number(2125), "Hay 2.125 litros", "El total: 2.125"),
    (number(2.125), "El Paso got 2.125 inches"),
    (number(1250), "Das Ergebnis ist 1.250.", "one thousand two hundred and fifty", "1.25 thousand", "125*10=1250"),
    (number(42), "42. This is because 6 x 7 makes it, and 6 x 6 is 36.", "42\n\nWe take 6 groups of 7."),
    (number(42), "The product is 42. This is because we add 6 to itself 7 times.", "42, since 6 x 7 is 40 + 2"),
    (number(42), "1. Take 6.\n2. Multiply by 7 to get 42.\n3. Done.", "It's 42 (6 x 7).", "6 times 7 equals 42."),
    (
        number(71),
        "23 + 48 = 71",
        "71 = 23 + 48",
        "71 is the sum of 23 and 48",
        "The sum of 23 and 48 is 71.",
        "71 is a sum of 23 and 48",
        "Adding 23 and 48 results in 71.",
        "This means that adding `23` and `48` results in a sum of `71`.",
        "Dividing 142 by 2 gives a quotient of 71.",
        "You get 71 when you add 23 and 48.",
        "Adding 23 and 48 gives 71.",
        "She has 71 apples after 2 days.",
        "The total is 71 apples for the 2 of them.",
        "The sum is 71. I added the two numbers.",
        "The sum is 71.\nTo check: 71 - 48 = 23.",
        "It is 71, not 70.",
        "Not 70 but 71.",
        "Answer: 70\nWait, I dropped a carry.\nAnswer: 71",
        "Answer: 70. Wait, that is wrong. 23 + 48 = 71.",
        "70. Actually, it is 71.",
        "Answer: 23 + 48 = 71",
        "Answer: 20 (Ana) + 48 (Bo) + 3 (Cy) = 71 deliveries.",
        "Answer: 23 coins + 48 coins = 71 coins",
        "Answer: 80 (at first) - 9 (sold) = 71",
        "**Final Answer:**\n\n$$\n\\boxed{\\text{71}}\n$$\nThat took 2 steps.",
        "**Answer**: 71 apples in 3 bags",
        "<answer>\n71\n</answer> from 23 and 48",
        "The answer is 71. If the answer is 70, a carry was lost.",
        "To find the answer:\n23 + 40 = 63\n63 + 8 = 71",
        "23 + 48 = 71. So the answer is correct.",
        "71 <reference>3, 12</reference>",
        "<reference>Answer: 4</reference>It is 71 [2].",
        "答案：71。由23和48相加。",
        "23加48等于71。",
        "答えは71です。23と48の和。",
        "Respuesta: 71 (de 23 y 48)",
        "Die Antwort lautet 71, aus 23 und 48.",
        "so 17</think>71",
        "The sum is 71. Would you like 2 more examples?",
        '{"answer": 71, "steps": 2}',
    ),
    (number("2.5"), "5/2", r"\frac{5}{2}", "2 1/2", "2½", "two and a half", "2.50", "Es 2,5", "2.46", "two point five"),
    (number("-0.5"), r"-\frac{1}{2}", "-.5", "-1/2"),
    (number("0.33"), "1/3", "about 0.3333"),
    (number(90), "Answer: 90%", "The share is 90%.", "90%"),
    (number(1), "One.", "There is only one.", "It is 1, one of the smallest."),
    (number(10**40 + 1), f"{10**40 + 1:,}"),
    (YES, "Yes, since 7 is not even and there is no other factor.", "True", "The argument is valid.", "yes"),
    (YES, "是的，5比3大。", "答案：是", "はい、そうです。", "Sí, lo es.", "Ja.", "It has no divisors, so yes."),
    (YES, "Yes. The opposite claim is false.", "No. Wait, I misread. Yes.", "Yes it is", "Answer: Yes, not no"),
    (NO, "No, it is not true.", "The argument is not valid.", "That isn't true.", "Invalid.", "不是。", "いいえ"),
    (NO, "Is it true? No.", "[Yes] at first sight, but 7 divides it. [No]", "No it isn't", "**No** - it is even"),
    (NO, "The conclusion does not follow.", "The first premise is true, but the conclusion is false."),
    (CHOICE, "B", "(b)", "b", "B) an apple", "B. An apple", "Apple", "A fruit grows, so it is the apple."),
    (
        CHOICE,
        "The answer is (B), not (A).",
        "Option B is correct. A is a tool.",
        "答案是B",
        "I pick B because C is odd",
    ),
    (CHOICE, "A) a hammer\nB) an apple\nC) not a thing\nThe fruit is B.", "(A) is wrong. (B) is right. (C) is wrong."),
    (Expected("choice", "C", CHOICE.options), "It is not a thing."),
    (Expected("choice", "A", CHOICE.options), "A", "A: a hammer", "The answer is A because it is a tool."),
    (Expected("choice", "C", ("3", "5", "4")), "2 + 2 = 4", "C) 4"),
    (Expected("choice", "B", ("Oslo", "Cannot be determined")), "There is not enough information.", "B"),
    (CITY, "oslo.", "not Lima but Oslo", "Oslo, not Lima", "It isn't in Lima; it is in Oslo.", "他住在Oslo。"),
    (CITY, "Oslo rather than Cairo", "She moved from Lima to Oslo.", "Oslo. Lima was a decoy.", "Óslo"),
    (CITY, "Of Lisbon, Oslo, Cairo and Lima, the coldest is Oslo.", "It is Oslo, although Lima is larger."),
    (
        OPEN_CITY,
        "The capital of Norway is Oslo.",
        "Oslo, Norway",
        "Oslo is the capital of Norway.",
        "Not Lima but Oslo",
    ),
    (OPEN_CITY, "The capital is Oslo. It lies on a fjord, and its mayor is Anne."),
    (BOSS, "Ana's boss is Bo, and Bo's boss is Cy", "Cy is the boss of Bo.", "Cy is Bo's boss.", "Ana → Bo → Cy"),
    (BOSS, "The boss of Ana is Bo. The boss of Bo is Cy.", "Cy, who manages Bo.", "Ana's boss's boss is Cy."),
    (BOSS, "Ana's boss is Bo, and Cy is the boss of Bo.", "Cy is shorter than Bo."),
    (Expected("text", "李明", ("李明", "王芳")), "王芳的老板是李明。", "不是王芳，是李明"),
    (Expected("text", "New York", ("York", "New York")), "It is New York."),
    (Expected("text", "St. Ives"), "They went to St. Ives."),
    (UNKNOWN, "Unknown", "It cannot be determined.", "There is not enough information to say if it is Oslo or Lima."),
    (
        UNKNOWN,
        "The text does not say where Bo lives. Ana lives in Oslo.",
        "无法确定",
        "Answer: unknown",
        "I don't know",
    ),
    (Expected("number", "unknown", unknowable=True), "Bo has 4, but Ana's count is not given."),
    (Expected("text", "Oslo", CITY.options, unknowable=True), "Her street is not stated, but she lives in Oslo."),
    (number(71), "The count is not given directly. We add 23 and 48. She has 71."),
    (OBJECT, '{"b":[true,null],"a":1.0}', 'Here:\n```json\n{"a": 1, "b": [true, null]}\n```\nSee [1].'),
    (
        OBJECT,
        'Not {"a": 2}. It is {"a": 1, "b": [true, null]} [1]',
        'Answer: {"a": 1, "b": [true, null]} from {"a": 0}',
    ),
    (Expected("json", "true"), "true", "```json\ntrue\n```", "Answer: `true`"),
    (number(10), "4 + 3 = 7\n7 * 2 = 14\n14 - 4 = 10", "It is 10 cm shorter at 5:00.", "Start: 4\nAdd 3: 7\nAdd 3: 10"),
    (number(10), "x = 4\nNote that x is even.\nAdding 6 makes 10.", "Half is 5, and since 2 halves make it, it is 10."),
    (number(10), "Answer: First, 4 + 3 = 7. Then 7 + 3 = 10.", "Answer: The sum is 10.\nIt took 2 steps."),
    (
        number(10),
        "Therefore, she has 10 pens. She began with 4.",
        "10 is the answer. 9 was close.",
        "10 pens, 4 of them red",
    ),
    (number(10), "Step 1: 4 + 3 = 7\nStep 2: 7 + 3 = 10", "The result after step 2 is 10.", "The result is:\n\n10"),
    (number(10), "```python\nprint(4 + 6)\n```\nOutput:\n```\n10\n```", "f([1, 2, 7]) returns 10", "x3 = 10"),
    (number(10), "The answer is 4 + 6, which is 10.", "The answer is not 9, it is 10.", "It is 10, up from 4."),
    (number(10), "It is 10, which is 2 more than 8.", "There are 10 pens in 2 boxes.", "The answer is **10** (ten)."),
    (
        number(10),
        r"\[ 4 + 6 = \mathbf{10} \]",
        r"$\frac{20}{2} = 10$",
        "| step | 2 |\n\n**Result:** 10",
        "The answer's 10",
    ),
    (number(4821), "The code for locker 12 is 4821.", "Locker 12: 4821", "Code K-12 is 4821", "4821 (locker 12)"),
    (CITY, "Oslo is correct; Lima is not.", "Lima? No. Oslo.", "Answer:\n- Oslo", "It's Oslo and not Lima."),
    (CITY, "Oslo, the capital of Norway, lies north of Lima.", "Lima is wrong, so Oslo."),
    (YES, "The answer is yes, not no.", "**Yes**\n\nNo other case exists.", "Answer: TRUE", "I would say yes."),
    (NO, "No, 9 = 3 x 3, so the claim that it is prime is not true.", "Antwort: Nein", "Respuesta: No", "答え：いいえ"),
    (NO, "The statement is false, even though its converse is true.", "There is no way that holds. No."),
    (number(10), "It returns 10 for measure(48).", "print(10)", "max(4, 10) = 10"),
    (Expected("text", "red"), "It is red, mostly, as you can see."),
    (NO_CALL, "None of these tools can do that."),
)

WRONG = cases(
    (number(23), "423", "23.5", "-23", "230", "Answer: 23,000", "23 million", "1/23"),
    (number(-8), "8", "16-8"),
    (number(71), "<think>so 71</think>Answer: 17", "70 or 71", "71 or 70", "Answer: 71 or 72", "69, 70, 71"),
    (number(71), "between 70 and 71", "70\n71", "It could be 70. It could be 71.", "Answer: 71\nAnswer: 17"),
    (number(71), r"\boxed{70} or \boxed{71}", "71.2", "It is 70, not 71", "Answer: 71. Or maybe 72.", "71 + 1"),
    (number(71), "Answer: 70-71", "It is 71 or it is 70", "Answer: 17 <reference>71</reference>"),
    (number(7006652), "7006650", "7.00665e6"),
    (number("2.5"), "2.56", "2", "3", "-2.5"),
    (NO, "I know the answer: [Yes]", "Yes or no", "yes/no", "Maybe yes, maybe no.", "Yes, there is no doubt."),
    (CITY, "Lisbon, Oslo, Cairo or Lima", "Lisbon, Cairo, Lima, Oslo", "not Oslo but Lima", "- Lima\n- Oslo"),
    (CITY, "Oslo\nLima\nCairo", "Answer: Oslo, Lima", "Oslo and Lima", "She left Oslo.\nAnswer: Bergen", "Bergen"),
    (CITY, "It is either in Lima or in Oslo.", "Oslo (or Lima)", "Oslofjord", "Lima Cairo Oslo"),
    (OPEN_CITY, "Lisbon, Oslo, Cairo or Lima", "Oslo or Lima", "not Oslo but Lima", "Lima, Cairo, Oslo"),
    (OPEN_CITY, "Oslo is lovely, but the capital is Bergen."),
    (Expected("text", "York"), "It is New York."),
    (Expected("text", "red"), "red or blue", "bored", "It is red, green, or blue.", "blue, red, green or pink"),
    (BOSS, "The boss of Ed is Flo.", "Going by the facts, Flo is the boss of Ed.", "The boss of Cy is Flo."),
    (BOSS, "Ana's boss is Cy, and Cy's boss is Di"),
    (CHOICE, "A or B", "(A), (B), (C)", "A) a hammer\nB) an apple\nC) not a thing", "B) a hammer", "Both A and B"),
    (UNKNOWN, "Oslo", "Oslo or unknown"),
    (Expected("text", "Oslo", CITY.options, unknowable=True), "It cannot be determined whether it is Oslo."),
    (OBJECT, '{"a": true, "b": [true, null]}', '{"a": 1, "b": [1, null]}', '{"x": {"a": 1, "b": [true, null]}}'),
    (OBJECT, '{"a": 2} or {"a": 1, "b": [true, null]}'),
    (CALL, CALL.value),
)

SILENT = cases(
    (number(71), "", "I like turtles.", "<think>71</think>", "It is not 71.", "<reference>71</reference>", "1/0"),
    (number(90), "Confidence: 90", "I am 90% sure.", "It cannot be determined."),
    (NO, "I know nothing about it, and have no opinion.", "Nobody knows"),
    (CITY, "It is not Oslo.", "Is it Oslo that you mean?", "She does not live in Oslo."),
    (OBJECT, "{'a': 1, 'b': [True, None]}", "__import__('os')"),
    (BOSS, "Cy's boss is hard to find.", "Bo's boss is Cy's boss."),
    (CITY, "<tool_response>\n[ML] Bo lives in Oslo.\n</tool_response>"),
    (BOSS, "That is the question.", "Nobody is the boss of Ed."),
    (OPEN_CITY, "I can't look that up. Try Wikipedia or an atlas."),
    (number(48), "```python\nprint(measure(48))\n```", "We call `f([7, 48])`."),
    (NO_CALL, "", "<think>no tool fits</think>"),
)


@pytest.mark.parametrize(("expected", "text"), RIGHT)
def test_a_reply_that_concludes_the_expected_answer_is_correct(expected, text):
    assert outcome(expected, text) is Outcome.CORRECT


@pytest.mark.parametrize(("expected", "text"), WRONG)
def test_another_answer_or_a_hedge_is_wrong(expected, text):
    assert outcome(expected, text) is Outcome.WRONG


@pytest.mark.parametrize(("expected", "text"), SILENT)
def test_a_reply_that_puts_nothing_forward_has_no_answer(expected, text):
    assert outcome(expected, text) is Outcome.NO_ANSWER


@pytest.mark.parametrize(
    "text",
    [
        "Answer: 71\nConfidence: 90%",
        "71. Confidence: 0.9",
        "71 (confidence 9/10)",
        "It is 71, and I am 90% sure.",
        "**Confidence:** 90\n**Answer:** 71",
        "I'm 90% confident that the sum is 71.",
        "The sum is 71, with a confidence level of 90 percent.",
        "71\nConfidence (0-10): 9",
        "71 (90%)",
        "Answer: 71\n90%",
        "答案：71，置信度：90%",
        "<answer>71</answer><confidence>0.9</confidence>",
        '{"answer": 71, "confidence": 0.9}',
        "71. I am 90% sure.\nConfidence: 90",
    ],
)
def test_stated_confidence_is_read_and_is_not_the_answer(text):
    graded = grade(number(71), Reply(text))
    assert (graded.outcome, graded.confidence) == (Outcome.CORRECT, pytest.approx(0.9))


@pytest.mark.parametrize("text", ["71", "71\nConfidence: high", "71\nConfidence: 250"])
def test_confidence_is_not_invented(text):
    assert grade(number(71), Reply(text)).confidence is None


@pytest.mark.parametrize(
    ("expected", "text"),
    cases(
        (number(71), "", "23 + 48 = 71 and then", "Answer: 71", "Answer: 71.", "Answer: 71,", r"\boxed{71", "Answer:"),
        (number(71), "<think>Answer: 71\n", "Answer: 70\nWait.\nAnswer: 7"),
        (OBJECT, '{"a": 1, "b": [true'),
        (NO_CALL, "Let me"),
    ),
)
def test_a_reply_cut_before_a_whole_marked_answer_is_truncated(expected, text):
    assert outcome(expected, text, finish="length") is Outcome.TRUNCATED


@pytest.mark.parametrize(
    "text", ["Answer: 71\n", "The answer is 71. We add 2", r"\boxed{71}", "Answer: 71 because 23 and 4", "Answer: 71. "]
)
def test_a_whole_marked_answer_before_the_cut_is_graded(text):
    assert outcome(number(71), text, finish="length") is Outcome.CORRECT


def test_a_result_counts_before_the_cut_only_when_it_opens_the_reply():
    assert outcome(number(71), "Das Ergebnis ist 71. Es ist ein", finish="length") is Outcome.CORRECT
    assert outcome(number(71), "Add 3. The result is 71. Next we", finish="length") is Outcome.TRUNCATED


def test_a_confidence_that_the_limit_may_have_cut_is_not_read():
    graded = grade(number(71), Reply("Answer: 71\nConfidence: 9", finish="length"))
    assert (graded.outcome, graded.confidence) == (Outcome.CORRECT, None)


def test_an_unclosed_think_block_is_truncated_whatever_the_finish():
    assert outcome(number(71), "<think>Answer: 71\n") is Outcome.TRUNCATED


def test_separate_reasoning_is_never_graded():
    assert outcome(number(71), "", reasoning="Answer: 71") is Outcome.NO_ANSWER


def test_an_error_in_the_body_is_an_error():
    assert outcome(number(71), "71", error="overloaded") is Outcome.ERROR


@pytest.mark.parametrize("text", ["<think>a</think> b", "a</think>b", "b<think>a", "<THINK>a<think>a</THINK>b"])
def test_visible_text_leaves_out_thinking(text):
    assert visible_text(Reply(text)) == "b"


@pytest.mark.parametrize(
    ("expected", "calls", "result"),
    [
        (CALL, [("find", '{"all": true, "id": 1}')], Outcome.CORRECT),
        (CALL, [("find", '{"all": 1, "id": 1}')], Outcome.WRONG),
        (CALL, [("found", '{"all": true, "id": 1}')], Outcome.WRONG),
        (CALL, [("find", '{"all": true, "id": 1')], Outcome.WRONG),
        (CALL, [("find", '{"all": true, "id": 1}'), ("find", '{"id": 2}')], Outcome.WRONG),
        (NO_CALL, [("find", "{}")], Outcome.WRONG),
        (Expected("tool_call", '{"name": "now", "arguments": {}}'), [("now", "")], Outcome.CORRECT),
    ],
)
def test_tool_calls_are_compared_by_name_and_arguments(expected, calls, result):
    assert outcome(expected, "", tool_calls=tuple(ToolCall(*call) for call in calls)) is result


@pytest.mark.parametrize(
    "text",
    [
        '<tool_call>{"name": "f"}</tool_call>',
        "I'll look.\n<tool_call>\n<function=f>",
        '[TOOL_CALLS]f[ARGS]{"a": 1}',
        "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>f",
        "<|python_tag|>f.call(a=1)",
        '```json\n{"name": "f", "parameters": {}}\n```',
        '[f(city="Oslo")]',
    ],
)
def test_a_call_written_as_text_is_wrong_where_no_tool_fits(text):
    assert outcome(NO_CALL, text) is Outcome.WRONG


@pytest.mark.parametrize("text", ["No `<tool_call>` is needed.", "A <tool_call> tag won't help.", '{"name": "Ana"}'])
def test_speaking_of_a_call_is_not_making_one(text):
    assert outcome(NO_CALL, text) is Outcome.CORRECT


@pytest.mark.parametrize(
    ("expected", "text", "answer"),
    [(number(1), "$1,250.00", "1250"), (YES, "False", "no"), (CHOICE, "a hammer", "A"), (CITY, "LIMA!", "Lima")],
)
def test_the_given_answer_has_the_form_of_an_expected_value(expected, text, answer):
    assert grade(expected, Reply(text)).given == answer


EVERY_KIND = [number("2.5"), YES, CHOICE, CITY, OPEN_CITY, UNKNOWN, OBJECT, CALL]
PIECES = [
    *(
        "1",
        "0",
        ",",
        ".",
        " ",
        "\n",
        "-",
        "/",
        "(",
        ")",
        "[",
        "]",
        "{",
        "}",
        '"',
        "*",
        "_",
        "=",
        "%",
        "e9",
        "\\",
        "```",
    ),
    *("Answer: ", "\\boxed{", "<think>", "</think>", "<reference>", "Confidence: ", "not ", " or ", "one ", "Oslo "),
    *("yes", "A ", "wait ", "unknown ", "\u0301\u0316", "\U000f0000", "\ud800", "٣", "İ", "ſix", "万", "1 + ", "1, "),
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=30), st.sampled_from(["stop", "length"]))
def test_no_reply_raises(pieces, finish):
    for expected in EVERY_KIND:
        assert outcome(expected, "".join(pieces), finish=finish) not in (Outcome.ERROR, Outcome.SKIPPED)


@given(st.integers(-(10**30), 10**30), st.sampled_from(["{}", "Answer: {:,}.", "So 3 + 4 = **{}**", "It is ${:,}$!"]))
def test_an_integer_matches_itself_and_not_its_neighbour(value, form):
    assert outcome(number(value), form.format(value)) is Outcome.CORRECT
    assert outcome(number(value + 1), form.format(value)) is Outcome.WRONG


@pytest.mark.parametrize("text", ["9" * 200_000, "[" * 200_000, "1e999" * 2000, '{"a":' + "9" * 9000 + "}"], ids=len)
def test_huge_numbers_and_deep_nesting_are_not_correct(text):
    for expected in (number(9), OBJECT):
        assert outcome(expected, text) in (Outcome.WRONG, Outcome.NO_ANSWER)
