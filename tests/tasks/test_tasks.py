import csv
import io
import json

import pytest

from sentinel.core.task import Expected, Task
from sentinel.tasks.file import load_tasks
from tests.store.conftest import example, refusal, write

CLEAN = 'prompt,expected,group\n"Café, ""5/2""?",2.5,a\n"Two\nlines; ok?",no,\n'
TASKS = (
    Task("task-1", 'Café, "5/2"?', Expected("number", "2.5"), group="a"),
    Task("task-2", "Two\nlines; ok?", Expected("yes_no", "no")),
)
RECORDS = [{"prompt": TASKS[0].prompt, "expected": 2.5, "group": "a"}, {"Prompt": TASKS[1].prompt, "expected": False}]


def load(name, content):
    return tuple(load_tasks(write(name, content)).tasks)


def separated(delimiter):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows(csv.reader(io.StringIO(CLEAN)))
    return out.getvalue()


VARIANTS = {
    "clean.csv": CLEAN,
    "bom.csv": CLEAN.encode("utf-8-sig"),
    "german.csv": separated(";").replace("2.5", "2,5").encode("cp1252"),
    "unicode.txt": separated("\t").encode("utf-16"),
    "sep.csv": "sep=:\r\n" + separated(":"),
    "header.csv": CLEAN.replace("prompt,expected,group", ' PROMPT , "Expected",Group ,,'),
    "title.csv": 'Our "prompt" set, v2\n,,\n\n' + CLEAN,
    "blank-rows.csv": CLEAN.replace(",a\n", ",a\n\n , ,\n") + ",,\n",
    "joined.csv": CLEAN.replace(",a\n", ",a\n\ufeffprompt,expected,group\n"),
    "notes.csv": CLEAN.replace("group", "group,notes").replace(",a\n", ",a,checked\n"),
    "lines.jsonl": "\n\n".join(map(json.dumps, RECORDS)),
    "array.json": json.dumps(RECORDS, indent=2),
    "wrapped.json": json.dumps({"tasks": RECORDS}),
    "json.yaml": json.dumps({"tasks": RECORDS}),
    "no-extension": json.dumps(RECORDS),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_file_as_people_save_it_gives_the_same_tasks(name):
    assert load(name, VARIANTS[name]) == TASKS


def test_the_three_examples_in_the_docs_hold_the_same_tasks():
    first, *others = (load(f"t.{language}", example("tasks.md", language)) for language in ("yaml", "jsonl", "csv"))
    assert others == [first, first]
    assert [task.expected for task in first] == [
        Expected("number", "30"),
        Expected("yes_no", "no"),
        Expected("text", "007"),
    ]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("t.yaml", "- {prompt: q, expected: NO, kind: text}", Expected("text", "NO")),
        ("t.yaml", "- {prompt: q, expected: 007}", Expected("text", "007")),
        ("t.yaml", "- {prompt: q, expected: 1.10, kind: Text}", Expected("text", "1.10")),
        ("t.yaml", "- {prompt: q, expected: {a: [1, x]}}", Expected("json", '{"a": [1, "x"]}')),
        ("t.jsonl", '{"prompt": "q", "expected": 2.50}', Expected("number", "2.50")),
        ("t.jsonl", '{"prompt": "q", "expected": 0.00000012}', Expected("number", "0.00000012")),
        ("t.jsonl", '{"prompt": "q", "expected": 0}', Expected("number", "0")),
        ("t.csv", "prompt;expected\nq;1.234,5", Expected("number", "1234.5")),
        ("t.csv", "prompt;expected\nq;0,125", Expected("number", "0.125")),
        ("t.csv", "prompt;expected\nq;1\u00a0234", Expected("number", "1234")),
        ("t.csv", "prompt;expected;kind\nq;1,234;text", Expected("text", "1,234")),
        ("t.csv", 'prompt,expected\nq,"1,234"', Expected("number", "1234")),
        ("t.csv", 'prompt,expected,kind\nq,"2,5",number', Expected("number", "2.5")),
        ("t.csv", "prompt,expected,kind\nq,TRUE,Yes/No", Expected("yes_no", "yes")),
    ],
)
def test_an_expected_answer_keeps_its_meaning(name, content, expected):
    assert load(name, content)[0].expected == expected


def test_spellings_of_one_group_are_one_series():
    tasks = load("t.csv", "prompt,expected,group\nq,1,Cafe\u0301\nq,1,CAFÉ\nq,1, ｃａｆé\n")
    assert {task.group for task in tasks} == {"Café"}


def test_a_long_prompt_fits_in_a_cell():
    assert len(load("t.csv", f"prompt,expected\n{'x' * 200_000},1")[0].prompt) == 200_000


HEAD = "prompt,expected\n"
BAD = [
    ("t.csv", "", " the file has no tasks"),
    ("t.csv", HEAD, " the file has no tasks"),
    (
        "t.csv",
        "q,1\n",
        "1: found no header row with the columns 'prompt' and 'expected'; add one, or pass --read-as NAME=prompt",
    ),
    ("t.csv", "title\npromt,expected\n", "2: the header has no 'prompt' column; is 'promt' meant to be it?"),
    ("t.csv", "prompt,expected,sytem\nq,1,s", "1: unknown field 'sytem'; did you mean 'system'?"),
    ("t.csv", "prompt,expected,Expected\nq,1,2", "1: 'expected' appears twice"),
    ("t.csv", HEAD + '"a\nb",1\nq,\n', "4: the task has no 'expected'"),
    (
        "t.csv",
        HEAD + "Hi, what is 1+1?,2",
        "2: the row has more cells than the header; put double quotes around a cell that holds ','",
    ),
    (
        "t.csv",
        HEAD + '"open,1\nq,2\n',
        '2: a quoted cell is not closed, or has text after its closing quote; inside quotes, write " as ""',
    ),
    ("t.csv", "prompt;expected\nq;1,234", "2: expected: '1,234' could be 1234 or a decimal; write 1234 or 1.2340"),
    ("t.csv", "prompt;expected\nq;1.234", "2: expected: '1.234' could be 1234 or a decimal; write 1234 or 1.2340"),
    ("t.csv", HEAD + 'q,"2,5"', "2: expected: '2,5' could be the number 2.5 or text; set kind to number or text"),
    ("t.csv", HEAD + "q,#N/A", "2: expected: '#N/A' is a spreadsheet's error, not an answer"),
    (
        "t.csv",
        HEAD + "q,1.23457E+11",
        "2: expected: '1.23457E+11' looks rounded by a spreadsheet; format the column as text and type every digit",
    ),
    ("t.csv", "id,prompt,expected\na,q,1\na,r,2", "3: the id 'a' is already used on line 2"),
    (
        "t.csv",
        "prompt,expected,group\n" + "".join(f"q,1,g{n}\n" for n in range(51)),
        "52: the file has more than the limit of 50 groups; name single tasks with 'id'",
    ),
    (
        "t.yaml",
        "- prompt: q\n  expected: 1\n  group: other",
        "3: the group 'other' is reserved and never judged; choose another name, such as 'misc'",
    ),
    (
        "t.yaml",
        "- prompt: q\n  expected: 1\n  kind: numbr",
        "3: unknown kind 'numbr'; did you mean 'number'? (if it is only a note, pass --read-as kind=notes)",
    ),
    ("t.yaml", "- prompt: [a]\n  expected: 1", "1: prompt must be text, not a list or an object; put it in quotes"),
    ("t.yaml", "prompt: q\nexpected: 1", "1: expected a list of tasks, each starting with '- prompt:'"),
    ("t.yaml", "#" * 1_100_000, " a YAML tasks file can be at most 1 MiB; use JSON Lines or CSV for more"),
    ("t.jsonl", '{"prompt": "q", "expected": 1}\n{"prompt": "q", ', "2: the JSON ends too early"),
    ("t.jsonl", "\n{“prompt”: 1}", '2: JSON needs straight double quotes (")'),
    ("t.jsonl", '{"prompt": "a", "prompt": "b"}', "1: 'prompt' is set twice in one object"),
    ("t.jsonl", '{"prompt": "\\ud83d", "expected": 1}', "1: a \\u escape here is half of a character"),
    ("t.jsonl", '{"prompt": "q", "expected": NaN}', "1: the task has no 'expected'"),
    ("t.jsonl", '{"prompt": "q", "expected": ' + "9" * 5000 + "}", "1: a number here is too long"),
    ("t.jsonl", '{"prompt": "q", }', "1: JSON allows no comma after the last item"),
    ("t.csv", f"```\n{HEAD}q,1\n```", "4: remove the ``` lines that were copied with the text"),
    ("t.json", "// mine\n[]", "1: JSON can't hold comments"),
    ("t.json", "```json\n[]\n```", "1: remove the ``` lines that were copied with the text"),
    ("t.json", "[" * 100_000, "1: the JSON is nested too deeply"),
    ("t.json", '[\n{"prompt": "q", "expected": 1},\n', "3: the list of tasks is not closed, or something follows it"),
]


@pytest.mark.parametrize(("name", "content", "message"), BAD, ids=range(len(BAD)))
def test_a_bad_file_is_refused_with_its_line(name, content, message):
    assert refusal(load, name, content) == f"{name}:{message}"
