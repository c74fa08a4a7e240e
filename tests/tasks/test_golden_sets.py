"""Golden sets in the shapes that other tools keep them in."""

import csv
import io
import json

import pytest

from sentinel.core.chat import Message, Reply, ToolCall
from sentinel.core.errors import InputError
from sentinel.probes.demands import meet
from sentinel.probes.families.tasks import ask
from sentinel.probes.grading import grade
from sentinel.tasks.file import load_tasks
from sentinel.wire.codec import build_request
from sentinel.wire.dialects import chat
from tests.store.conftest import example, write

ASKED = 'Which city, "the Tiger", is the capital of Norway? Tromsø isn’t.'
USER = {"role": "user", "content": ASKED}
LISTED = f"{ASKED}\nA. Bergen\nB. Oslo\nC. Lima\nD. Rome"
CITIES = ["Bergen", "Oslo", "Lima", "Rome"]
WEATHER = {"name": "weather", "parameters": {"type": "object", "properties": {"city": {"type": "string"}}}}
TOOLS = [{"type": "function", "function": WEATHER}]
CALL = {"id": "c1", "type": "function", "function": {"name": "weather", "arguments": '{"city": "Oslo"}'}}
PARAGRAPH = "Oslo is the capital of Norway. It lies at the head of a fjord, and has been the seat of kings for long."

# Each row, what is sent for it, a right reply and a wrong one.
SHAPES = {
    "question": ({"question": ASKED, "answer": "Oslo"}, ASKED, "It is Oslo.", "Bergen"),
    "openai-evals": ({"input": [USER], "ideal": ["Oslo", "Christiania"]}, ASKED, "Christiania", "Bergen"),
    "deepeval": ({"input": ASKED, "actual_output": None, "expected_output": "Oslo"}, ASKED, "Oslo", "Bergen"),
    "langfuse": ({"input": {"question": ASKED}, "expectedOutput": "Oslo"}, ASKED, "Oslo", "Bergen"),
    "wrapped": ({"input": ASKED, "expectedOutput": {"answer": "Oslo"}}, ASKED, "Oslo", "Bergen"),
    "squad": ({"question": ASKED, "answers": {"text": ["Oslo", "O"], "answer_start": [0]}}, ASKED, "Oslo", "Bergen"),
    "inspect": ({"input": LISTED, "target": "(B)"}, LISTED, "B", "The answer is (A)"),
    "inspect-choices": ({"input": ASKED, "choices": CITIES, "target": "B"}, LISTED, "Oslo", "C"),
    "promptfoo": ({"question": ASKED, "__expected": "icontains: oslo"}, ASKED, "OSLO, I think", "Bergen"),
    "gsm8k": ({"question": ASKED, "answer": "6 * 7 = <<6*7=42>>42 in all.\n#### 42"}, ASKED, "So 42.", "6"),
    "mmlu": ({"question": ASKED, **dict(zip("ABCD", CITIES, strict=True)), "answer": "B"}, LISTED, "(B)", "A"),
    "fine-tuning": ({"messages": [USER, {"role": "assistant", "content": "Oslo"}]}, ASKED, "Oslo", "Bergen"),
    "marked": ({"problem": ASKED, "solution": r"Add them up, to get $\boxed{12}$."}, ASKED, "12", "13"),
    "yes": ({"Question": ASKED, "Expected Answer": "Y"}, ASKED, "Yes, it is.", "No."),
    "no": ({"Question": ASKED, "Expected Answer": "N"}, ASKED, "No, it isn't.", "Yes."),
}


def lines(*rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def table(row, delimiter):
    out = io.StringIO()
    cells = [it if isinstance(it, str | None) else json.dumps(it, ensure_ascii=False) for it in row.values()]
    csv.writer(out, delimiter=delimiter).writerows([row, cells])
    return out.getvalue()


def load(*rows, **read_as):
    return load_tasks(write("t.jsonl", lines(*rows)), read_as)


def only(row, **read_as):
    (task,) = load(row, **read_as).tasks
    return task


def sent(task):
    return build_request(chat.DIALECT, ask(task).prompt)


def outcome(task, reply):
    reply = Reply(reply) if isinstance(reply, str) else reply
    return (meet(task.demands, reply) if task.demands else grade(task.expected, reply)).outcome.value


def calling(*calls):
    return Reply(tool_calls=tuple(ToolCall(name, json.dumps(it)) for name, it in calls), finish="tool_calls")


@pytest.mark.parametrize("shape", SHAPES)
def test_a_usual_shape_loads_with_no_conversion(shape):
    row, asked, right, wrong = SHAPES[shape]
    file = load(row)
    assert sent(file.tasks[0])["messages"] == [{"role": "user", "content": asked}]
    assert (outcome(file.tasks[0], right), outcome(file.tasks[0], wrong), file.notices()) == ("correct", "wrong", [])


@pytest.mark.parametrize("shape", SHAPES)
def test_a_shape_gives_the_same_tasks_as_windows_and_spreadsheets_save_it(shape):
    row = SHAPES[shape][0]
    gap = ";" * (len(row) - 1) + "\r\n"
    saved = {
        "notepad.jsonl": lines(row).replace("\n", "\r\n").encode("utf-8-sig"),
        "powershell.json": json.dumps([row], indent=4).replace("\n", "\r\n").encode("utf-16"),
        "bbh.json": json.dumps({"canary": "x", "examples": [row]}, indent=1),
        "list.yaml": json.dumps([row], ensure_ascii=False),
        "excel.csv": table(row, ",").encode("utf-8-sig"),
        "german.csv": f"Our set{gap}{table(row, ';')}{gap}".encode("cp1252"),
        "unicode.txt": table(row, "\t").encode("utf-16"),
    }
    tasks = {name: load_tasks(write(name, content)).tasks for name, content in saved.items()}
    assert tasks == dict.fromkeys(saved, load(row).tasks)


@pytest.mark.parametrize(
    ("row", "why"),
    [
        ({"question": "q", "answer": PARAGRAPH}, "its answer is a paragraph"),
        ({"prompt": "q", "expected": PARAGRAPH}, "its answer is a paragraph"),
        ({"question": "q", "answer": "The capital of Norway is Oslo."}, "its answer is a sentence"),
        ({"question": "q", "__expected": "llm-rubric: is polite"}, "Sentinel has no 'llm-rubric' test"),
        ({"question": "q", "__expected": "similar(0.8): Oslo"}, "Sentinel has no 'similar' test"),
        ({"question": "q", "__expected": "not-contains: file://a"}, "Sentinel doesn't read 'file://a'"),
        ({"vars": {"question": "file://q"}, "__expected": "x"}, "Sentinel doesn't read 'file://q'"),
        ({"question": "q", "assert": [{"type": "equals", "transform": "f"}]}, "Sentinel has no test with a 'transf"),
        ({"messages": [USER, {"role": "assistant", "content": "a", "weight": 0}]}, "its last turn has the weight 0"),
        ({"question": "q", "tool_call": {"name": "weather"}}, "it expects a tool call, and offers no 'tools'"),
        ({"input": [{"role": "user", "content": [{"type": "image_url"}]}], "ideal": "x"}, "a turn holds an image"),
        ({"question": "What is this?", "images": ["a.png"], "answer": "x"}, "it has 'images', and Sentinel sends only"),
        ({"messages": [{"from": "human", "value": ""}], "answer": "x"}, "the user's last turn is empty"),
        ({"question": [[USER], [USER]], "answer": "x"}, "it has 2 rounds"),
        ({"question": "q", "tools": TOOLS, "answer": ["weather(city='Oslo')"]}, "its calls are written as code"),
        (
            {"question": "q", "tools": TOOLS, "answer": [{"weather": dict.fromkeys("abcdef", (1, 2))}]},
            "it accepts more",
        ),
    ],
)
def test_a_row_that_cannot_be_graded_is_named_by_its_line_and_not_asked(row, why):
    file = load({"question": "a", "answer": 1}, row, {"question": "b", "answer": 2})
    assert [task.id for task in file.tasks] == ["task-1", "task-3"]
    assert file.notices()[0].startswith(f"t.jsonl:2: left out: {why}")


@pytest.mark.parametrize(
    "row",
    [
        {"prompt": f"Repeat this: {PARAGRAPH}", "expected": PARAGRAPH},
        {"question": "q", "answer": PARAGRAPH, "kind": "text"},
        {"input": "Sort these", "target": " ".join(["word"] * 30)},
    ],
)
def test_a_long_answer_that_is_wanted_word_for_word_is_kept(row):
    assert only(row).expected.value in row.values()


def test_a_row_with_sentinels_own_names_keeps_its_meaning_beside_any_notes():
    own = {"prompt": "q", "expected": ["Oslo", "Lima"]}
    notes = {"question": "r", "answer": "x", "category": "c", "model": "m", "pattern": "(", "options": ["a", "b"]}
    file = load(own | notes | {"tools": "calculator", "temperature": 37.5, "notes": "fine"})
    assert file.tasks == load(own).tasks
    assert (file.tasks[0].expected.kind, file.tasks[0].extras) == ("json", "")
    assert file.unread.keys() == {*notes, "tools", "temperature"}
    assert "'tools' (line 1: expected a JSON list of functions" in file.notices()[0]


@pytest.mark.parametrize(
    ("asked", "rest"),
    [
        ("q", {"expected": {"answer": "Oslo"}}),
        ("q", {"expected": "The capital of Norway is Oslo."}),
        ("q", {"expected": "The answer is 12"}),
        ("q", {"expected": "x", "images": ["a.png"]}),
        (json.dumps([USER]), {"expected": "Oslo"}),
    ],
)
def test_a_row_is_read_alike_under_any_name_for_its_question(asked, rest):
    own, other = (load({name: asked} | rest) for name in ("prompt", "question"))
    assert (own.tasks, own.left_out) == (other.tasks, other.left_out)


def test_a_plain_task_keeps_the_name_under_which_evidence_is_stored():
    assert repr(only({"prompt": "q", "expected": 1})) == (
        "Task(id='task-1', prompt='q', expected=Expected(kind='number', value='1', options=(), unknowable=False), "
        "system='', group='all')"
    )


@pytest.mark.parametrize(
    ("row", "flag", "expected"),
    [
        ({"question": "q", "answer": "a", "ground_truth": "b"}, "ground_truth=expected", "b"),
        ({"instruction": "q", "input": "r", "output": "b"}, "instruction=prompt", "b"),
        ({"question": "q", "answer": ["a", "b"]}, "answer=any_of", '"a" or "b"'),
        ({"question": "q", "answer": ["a", "b"]}, "answer=json", '["a", "b"]'),
        ({"question": "q", "choices": CITIES, "answer": 1}, "answer=index_from_0", "B"),
        ({"question": "q", "choices": CITIES, "answer": 1}, "answer=index_from_1", "A"),
        ({"question": "q", "choices": [3, 2, 1], "answer": 1}, "answer=choice", "C"),
        ({"messages": [USER, {"role": "assistant", "content": "a"}], "ideal": "b"}, "ideal=notes", "a"),
        ({"question": "q", "answer": "b", "kind": "geography"}, "kind=notes", "b"),
        ({"question": "q", "expected": "contains: b"}, "expected=assert", 'contains "b"'),
        ({"prompt": "q", "expected": "contains: b"}, "expected=text", "contains: b"),
        ({"prompt": "Translate this.", "input": "Hello", "output": "b"}, "input=context", "b"),
        ({"input": {"question": "q", "language": "French"}, "answer": "b"}, "language=context", "b"),
        ({"input": "Hello", "language": "French", "__expected": "b"}, "language=notes", "b"),
        ({"prompt": "q", "expected": "b", "tools": [{"nme": "weather"}]}, "tools=notes", "b"),
    ],
)
def test_a_row_with_two_readings_is_refused_with_the_flag_that_settles_it(row, flag, expected):
    with pytest.raises(InputError, match=f"t.jsonl:1: .*--read-as {flag}"):
        load(row)
    assert only(row, **dict([flag.split("=")])).expected.value == expected


def test_a_row_may_be_inside_an_object_of_its_own():
    row = {"question": "q", "answer": 4}
    assert load({"item": row}).tasks == load(row).tasks


def test_one_zero_shows_that_a_files_answers_count_from_it():
    rows = ({"question": "q", "choices": CITIES, "answer": at} for at in (2, 0))
    assert [task.expected.value for task in load(*rows).tasks] == ["C", "A"]


def test_a_flag_that_changes_nothing_is_refused():
    with pytest.raises(InputError, match="--read-as names 'anser', which no row has"):
        load({"question": "q", "answer": 1}, anser="number")
    with pytest.raises(InputError, match="unknown field or kind 'promt'; did you mean 'prompt'"):
        load({"question": "q", "answer": 1}, question="promt")


def test_another_tools_categories_are_groups_unless_there_are_too_many():
    rows = [{"question": "q", "answer": 1, "subject": name} for name in ("law", "other", *map(str, range(55)))]
    assert [task.group for task in load(*rows[:2]).tasks] == ["law", "others"]
    many = load(*rows)
    assert ({task.group for task in many.tasks}, list(many.unread)) == ({"all"}, ["subject"])


def test_a_whole_request_is_sent_as_it_is_written():
    result = {"role": "tool", "tool_call_id": "c1", "content": "9 degrees"}
    request = {
        "messages": [USER | {"name": "ann"}, {"role": "assistant", "content": None, "tool_calls": [CALL]}, result],
        "tools": [{"type": "function", "function": WEATHER | {"strict": True}}],
        "tool_choice": {"type": "function", "function": {"name": "weather"}},
        "response_format": {"type": "json_schema", "json_schema": {"name": "w", "strict": True, "schema": {}}},
        "temperature": 0.5,
        "max_tokens": 20,
        "top_p": 0.9,
        "stop": ["\n"],
    }
    task = only(request | {"settings": {"seed": 7}, "expected": 9, "models": ["granite*"]})
    assert (sent(task), task.models) == (request | {"seed": 7}, ("granite*",))


def test_context_and_earlier_turns_come_before_the_question():
    earlier = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
    task = only({"system": "s", "messages": earlier, "context": ["One.", "Two."], "prompt": "q", "expected": 1})
    said = Message("user", "Hi"), Message("assistant", "Hello"), Message("user", "One.\n\nTwo.\n\nq")
    assert ask(task).prompt.messages == (Message("system", "s"), *said)


def test_what_the_question_already_holds_is_not_sent_twice():
    task = only({"question": LISTED, "context": "the Tiger", "choices": CITIES, "answer": "Oslo"})
    assert (task.prompt, task.expected.value) == (LISTED, "B")


def test_a_result_is_tied_to_its_call_where_the_file_has_no_ids():
    turns = [USER, {"role": "assistant", "tool_calls": [{"name": "weather"}]}, {"role": "tool", "content": {"c": 9}}]
    _, call, result = sent(only({"messages": turns, "answer": 9}))["messages"]
    assert call["tool_calls"][0]["id"] == result["tool_call_id"] != ""
    assert (call["tool_calls"][0]["function"]["arguments"], result["content"]) == ("{}", '{"c": 9}')


def test_what_is_not_sent_is_named():
    file = load({"input": [USER | {"mood": "sad"}], "ideal": "x", "model": "m", "__metric": "p", "metadata": {"a": 1}})
    assert file.unread == {"mood": "in a turn", "model": "", "__metric": ""}


def test_every_name_in_a_notice_can_be_marked_as_a_note():
    path = write("t.json", json.dumps({"owner": "Bo", "tasks": [{"input": [USER | {"mood": "sad"}], "ideal": "x"}]}))
    assert load_tasks(path, dict.fromkeys(load_tasks(path).unread, "notes")).notices() == []


def test_sharegpts_calls_and_observations_are_sent_as_tool_turns():
    call = {"from": "function_call", "value": json.dumps({"name": "weather", "arguments": {"city": "Oslo"}})}
    turns = [{"from": "human", "value": "q"}, call, {"from": "observation", "value": '{"c": 9}'}]
    rows = (
        {"conversations": it, "tools": json.dumps([WEATHER])}
        for it in ([*turns, {"from": "gpt", "value": "9"}], turns[:2])
    )
    answers, calls = load(*rows).tasks
    _, made, result = sent(answers)["messages"]
    assert made["tool_calls"][0]["function"] == CALL["function"]
    assert result == {"role": "tool", "content": '{"c": 9}', "tool_call_id": made["tool_calls"][0]["id"]}
    assert [outcome(answers, "9"), *(outcome(calls, calling(it)) for it in (OSLO, LIMA))] == ["correct"] * 2 + ["wrong"]


def test_calls_in_a_row_are_one_turn_with_a_result_for_each():
    calls = [{"role": "tool_call", "content": {"name": "weather", "arguments": {"city": it}}} for it in CITIES[:2]]
    results = [{"role": "tool_response", "content": it} for it in "79"]
    _, made, *answered = sent(only({"messages": [USER, *calls, *results], "answer": 16}))["messages"]
    ids = [it["id"] for it in made["tool_calls"]]
    assert (ids, len(set(ids))) == ([it["tool_call_id"] for it in answered], 2)


def test_alpacas_history_is_sent_as_turns():
    task = only({"instruction": "q", "input": "", "output": "9", "history": [["Hi", "Hello"]]})
    assert ask(task).prompt.messages == (Message("user", "Hi"), Message("assistant", "Hello"), Message("user", "q"))


def test_a_question_that_is_a_list_of_rounds_loads_with_the_calls_that_it_accepts():
    schema = {"type": "dict", "properties": {"type": {"type": "tuple", "items": {"type": "float"}}}}
    row = {"question": [[USER]], "function": [{"name": "weather", "parameters": schema}]}
    task = only(row | {"ground_truth": [{"weather": {"city": ["Oslo", "Lima"], "unit": ["", "C"]}}]})
    assert (sent(task)["messages"], sent(task)["tools"][0]["function"]["parameters"]) == (
        [USER],
        {"type": "object", "properties": {"type": {"type": "array", "items": {"type": "number"}}}},
    )
    replies = OSLO, LIMA, WITH_UNIT, ("weather", {"city": "Rome"}), ("weather", {"unit": "C"})
    assert [outcome(task, calling(it)) for it in replies] == ["correct"] * 3 + ["wrong"] * 2
    with pytest.raises(InputError, match="has no 'expected'; answers that are in a file of their own must be joined"):
        load(row)


def test_numbered_option_columns_are_sent():
    task = only({"question": "q", "option1": "Bergen", "option2": "Oslo", "answer": "2"})
    assert (task.prompt, task.expected.value) == ("q\nA. Bergen\nB. Oslo", "B")


def test_several_fields_can_be_sent_as_context():
    row = {"input": {"question": "q", "tone": "Be brief.", "language": "French"}, "answer": 1}
    assert only(row, tone="context", language="context").prompt == "Be brief.\n\nFrench\n\nq"


def test_a_note_under_a_name_that_bfcl_uses_stays_a_note():
    assert only({"question": "q", "answer": 1, "function": "billing"}) == only({"question": "q", "answer": 1})


def test_a_system_message_beside_the_tasks_is_not_lost():
    path = write("t.yaml", "name: Ours\nsystem: Be brief.\ntasks:\n- {prompt: q, expected: 1}\n")
    with pytest.raises(InputError, match=r"t.yaml:2: system: .*--read-as system=system.*--read-as system=notes"):
        load_tasks(path)
    assert [load_tasks(path, {"system": it}).tasks[0].system for it in ("system", "notes")] == ["Be brief.", ""]


OSLO, LIMA = ("weather", {"city": "Oslo"}), ("weather", {"city": "Lima"})
WITH_UNIT = ("weather", {"city": "Oslo", "unit": "C"})
BROKEN = ToolCall("weather", '{"city":')
WANTED = {"name": "weather", "arguments": {"city": "Oslo"}}


@pytest.mark.parametrize(
    ("row", "right", "wrong"),
    [
        ({"any_of": ["Oslo", "Christiania"]}, ["Oslo or Christiania", "It is Oslo."], ["Oslo or Bergen"]),
        ({"any_of": [2, 3]}, ["3", "1 + 1 = 2"], ["23"]),
        ({"contains": ["Oslo", "fjord"]}, ["Oslofjord"], ["Oslo", "oslo fjord", "<think>Oslo</think>fjord"]),
        ({"pattern": r"^[A-Z]{2}-\d{4}$"}, ["AB-1234\n"], ["AB-123", "It is AB-1234"]),
        ({"expected": "[1, 2]", "kind": "pattern"}, ["2"], ["3"]),
        (
            {"json_part": {"a": {"b": 1}, "c": [{"d": "x"}]}},
            ['```json\n{"a": {"b": 1.0, "z": 0}, "c": [{"d": "x", "e": 1}], "y": 2}\n```'],
            ['{"a": {"b": true}, "c": [{"d": "x"}]}', '{"a": {"b": 1}, "c": []}', '{"a": 1}', "b is 1"],
        ),
        ({"expected": WANTED}, [calling(OSLO)], [calling(LIMA), calling(WITH_UNIT), calling(OSLO, LIMA)]),
        ({"expected": WANTED, "kind": "tool_call_part"}, [calling(WITH_UNIT)], [calling(LIMA), json.dumps(WANTED)]),
        ({"tool_call": "weather"}, [calling(LIMA)], [calling(("time", {})), "weather", Reply(tool_calls=(BROKEN,))]),
        ({"json_part": {"a": 1}, "response_format": "json"}, ['{"a": 1, "b": 2}'], ['Sure! {"a": 1}']),
        ({"answer": {"text": 1}, "response_format": "json"}, ['{"text": 1}'], ['Sure! {"text": 1}', "1"]),
        ({"assert": [{"type": "equals", "value": "a", "weight": 0}, "contains: b"]}, ["b"], ["a"]),
        ({"tool_call": [CALL, {"name": "weather"}]}, [calling(LIMA, OSLO)], [calling(OSLO), calling(LIMA, WITH_UNIT)]),
        ({"tool_call": "none"}, ["I can't help."], [calling(OSLO)]),
        ({"__expected1": "contains-any: a, b", "__expected2": "not-icontains: x"}, ["b"], ["c", "a X"]),
        ({"__expected": "is-json"}, ["{}"], ["Here: {}"]),
        ({"__expected": "starts-with: {{city}}", "city": "Oslo"}, ["Oslo!"], ["In Oslo"]),
        ({"__expected": "Note: 7"}, ["Note: 7"], []),
        ({"assert": [{"type": "contains-all", "value": ["a, b", "c"]}]}, ["c a, b"], ["a b c"]),
    ],
)
def test_an_expectation_takes_right_replies_and_no_others(row, right, wrong):
    task = only({"question": "q", "tools": TOOLS} | row)
    assert [outcome(task, it) for it in (*right, *wrong)] == ["correct"] * len(right) + ["wrong"] * len(wrong)


def test_a_call_that_leaks_as_text_is_wrong_where_no_call_is_expected():
    task = only({"question": "q", "tools": TOOLS, "tool_call": "none"})
    assert outcome(task, '<tool_call>{"name": "f"}</tool_call>') == "wrong"


def test_a_fine_tuning_row_that_ends_in_a_call_expects_it():
    task = only({"messages": [USER, {"role": "assistant", "tool_calls": [CALL]}], "tools": TOOLS})
    assert [outcome(task, calling(it)) for it in (OSLO, LIMA)] == ["correct", "wrong"]
    assert sent(task)["messages"] == [USER]


@pytest.mark.parametrize(
    ("test", "reply", "wanted"),
    [
        ("contains: a", Reply("a b", finish="length"), "correct"),
        ("contains: a", Reply("b", finish="length"), "truncated"),
        ("not-contains: a", Reply("b", finish="length"), "truncated"),
        ("not-contains: a", Reply(""), "no_answer"),
    ],
)
def test_a_cut_or_empty_reply_meets_only_what_it_shows(test, reply, wanted):
    assert outcome(only({"question": "q", "__expected": test}), reply) == wanted


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"pattern": "(a"}, "pattern: the pattern is not valid: missing )"),
        ({"pattern": "((a{999}){999}){999}"}, "pattern: the pattern is longer than 10,000 characters"),
        ({"any_of": list(range(51))}, "any_of: a task can have at most 50 answers or tests"),
        ({"tools": TOOLS, "tool_call": {"name": "wether"}}, "tool_call: unknown tool 'wether'; did you mean 'weather'"),
        ({"tools": TOOLS, "tool_call": {"name": "weather", "city": "x"}}, "tool_call: a tool call has its arguments"),
        ({"answer": 1, "tools": [{"type": "web_search"}]}, "tools: expected a JSON list of functions"),
        ({"answer": 1, "response_format": "xml"}, "response_format: expected json_object, a JSON Schema"),
        ({"answer": 1, "max_tokens": 0}, "max_tokens: expected a whole number from 1 to"),
        ({"answer": 1, "settings": {"n": 50}}, "settings: a task can't set 'n'"),
        ({"answer": 1, "messages": [{"role": "robot"}]}, "messages: a turn's role must be system, user"),
        ({"question": ["a", "b"], "answer": 1}, "question must be text, or a list of turns"),
        ({"tools": TOOLS, "answer": [{"wether": {"city": ["Oslo"]}}]}, "answer: unknown tool 'wether'"),
        ({"answer": "E", "choices": CITIES}, "answer: 'E' is none of the row's 4 options"),
        ({"reply": 1}, "the task has no 'expected'; if one of 'reply' is, pass --read-as NAME=expected"),
    ],
)
def test_a_bad_row_is_refused_with_its_line_and_cause(row, message):
    with pytest.raises(InputError) as refused:
        load({"question": "q", "answer": 1}, {"question": "q"} | row)
    assert str(refused.value).startswith(f"t.jsonl:2: {message}")


def test_the_example_in_the_docs_loads():
    file = load_tasks(write("t.jsonl", example("tasks.md", "json")))
    assert ([task.demands[0].test for task in file.tasks], file.notices()) == (["tool_call", "json_part"], [])
