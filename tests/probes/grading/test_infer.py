import pytest

from sentinel.core.chat import Message, Prompt, Reply, ToolCall
from sentinel.core.observation import Outcome
from sentinel.core.task import Expected
from sentinel.probes.grading import grade
from sentinel.probes.grading.infer import closed_form, infer_expected

QUIZ = "Which is a fruit?\nA) hammer\nB) apple\nAnswer briefly."
OPTIONS = ("hammer", "apple")
REVIEW = Prompt((Message("system", "Label it positive or negative."), Message("user", "I loved it")))


@pytest.mark.parametrize(
    ("cell", "kind", "prompt", "expected"),
    [
        (" $1,250 ", None, "", Expected("number", "1250")),
        ("2.50", None, "", Expected("number", "2.50")),
        ("1/3", None, "", Expected("number", "0.3333")),
        ("TRUE", None, "", Expected("yes_no", "yes")),
        ("No.", None, "", Expected("yes_no", "no")),
        ("(b)", None, QUIZ, Expected("choice", "B", OPTIONS)),
        ("Apple", None, QUIZ, Expected("choice", "B", OPTIONS)),
        ("B", None, "Pick (A) hammer or (B) apple?", Expected("choice", "B", OPTIONS)),
        ("B", None, "Which vitamin?", Expected("text", "B")),
        ("B", "choice", "", Expected("choice", "B")),
        ('{"b": 1, "a": 2}', None, "", Expected("json", '{"a": 2, "b": 1}')),
        ("42", "text", "", Expected("text", "42")),
        ("01234", None, "", Expected("text", "01234")),
        ("2026-03-14", None, "", Expected("text", "2026-03-14")),
        ("1.22.4", None, "", Expected("text", "1.22.4")),
        ("No entry", None, "", Expected("text", "No entry")),
        ("Unknown", "number", "", Expected("number", "unknown", unknowable=True)),
    ],
)
def test_a_cell_is_read_as_its_kind(cell, kind, prompt, expected):
    assert infer_expected(cell, kind, prompt) == expected


@pytest.mark.parametrize(
    ("cell", "kind", "cause"),
    [
        (" ", None, "is empty"),
        ("many", "number", "must be a number"),
        ("perhaps", "yes_no", "must be yes, no"),
        ("C", "choice", "one of the prompt's options"),
        ("{a: 1}", "json", "valid JSON"),
        ("[1]", "tool_call", '"name" and "arguments"'),
        pytest.param("9" * 20_001, None, "longer than 20,000", id="long"),
    ],
)
def test_a_cell_that_does_not_fit_its_kind_is_refused_with_the_cause(cell, kind, cause):
    with pytest.raises(ValueError, match=cause):
        infer_expected(cell, kind, QUIZ)


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (Reply("**Positive**."), Expected("text", "Positive")),
        (Reply("<think>hm</think>Answer: 42"), Expected("number", "42")),
        (Reply("Yes."), Expected("yes_no", "yes")),
        (Reply('```json\n{"a": 1}\n```'), Expected("json", '{"a": 1}', ('["a"]',))),
        (Reply('{"summary": "The customer wants a refund.", "confidence": 0.9}'), None),
        (Reply('["Pack a warm coat first", "Go"]'), None),
        (Reply("{}"), None),
        (
            Reply(tool_calls=(ToolCall("f", '{"a":1}'),)),
            Expected("tool_call", '{"arguments": {"a": 1}, "name": "f"}', ('["arguments", "a"]', '["name"]')),
        ),
        (Reply(tool_calls=(ToolCall("f", '{"a":'),)), None),
        (Reply("Hello there!"), None),
        (Reply("The review is warm, and it runs to 3 words."), None),
        (Reply("42", finish="length"), None),
        (Reply(""), None),
    ],
)
def test_only_a_label_number_json_or_tool_call_is_closed_form(reply, expected):
    assert closed_form(REVIEW, reply) == expected


@pytest.mark.parametrize(
    "cell",
    [
        "C++",
        "a, b or c",
        "12%",
        "€5",
        "1/3",
        "1e3",
        "-0.50",
        "10:30",
        "2026-03-14",
        "o'clock",
        "東京",
        "null",
        "[1]",
        "a_b",
    ],
)
def test_a_reply_that_gives_the_cell_is_correct(cell):
    for text in (cell, f"Answer: {cell}"):
        assert grade(infer_expected(cell), Reply(text)).outcome is Outcome.CORRECT
