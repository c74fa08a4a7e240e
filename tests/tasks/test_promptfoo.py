"""promptfoo's configs, whose tests are whole only with the prompts and defaults beside them."""

import json

import pytest

from sentinel.tasks.file import load_tasks
from tests.store.conftest import refusal, write
from tests.tasks.test_golden_sets import outcome, sent

CONFIG = """\
description: Ours
prompts:
  - "Translate to {{language}}: {{ input }}"
tests:
  - vars: {language: French, input: Hello, context: Unused, category: greetings}
    assert: [{type: icontains, value: bonjour}]
"""
TEST = {"vars": {"input": "Hello"}, "assert": [{"type": "contains", "value": "a"}]}


def load(**config):
    return load_tasks(write("t.json", json.dumps({"tests": [TEST]} | config)))


def test_a_prompt_template_is_filled_with_each_tests_variables():
    file = load_tasks(write("promptfooconfig.yaml", CONFIG))
    assert sent(file.tasks[0])["messages"] == [{"role": "user", "content": "Translate to French: Hello"}]
    assert (file.tasks[0].group, outcome(file.tasks[0], "Bonjour !"), file.notices()) == ("greetings", "correct", [])


def test_each_prompt_makes_a_task_of_each_test():
    file = load(prompts=["Say {{input}}", {"label": "loud", "raw": "Shout {{input}}"}], tests=[TEST, TEST])
    assert [task.prompt for task in file.tasks] == ["Say Hello", "Shout Hello"] * 2


def test_a_template_that_is_only_the_question_changes_no_task():
    assert load(prompts=["{{input}}"]).tasks == load().tasks


def test_a_template_of_turns_takes_a_variable_with_quotes():
    turns = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "{{input}}"}]
    (task,) = load(prompts=[json.dumps(turns)], tests=[TEST | {"vars": {"input": 'Say "a"'}}]).tasks
    assert (task.system, task.prompt) == ("Be brief.", 'Say "a"')


def test_the_default_test_adds_its_variables_tests_and_options_to_each():
    default = {
        "vars": {"input": "Bye", "word": "sorry"},
        "assert": [{"type": "not-contains", "value": "{{word}}"}],
        "options": {"suffix": " Be brief."},
    }
    exempt = TEST | {"options": {"disableDefaultAsserts": True, "prefix": "Now: "}}
    held, free = load(defaultTest=default, prompts=["Say {{input}}."], tests=[TEST, exempt]).tasks
    assert (held.prompt, free.prompt) == ("Say Hello. Be brief.", "Now: Say Hello. Be brief.")
    assert [outcome(held, "a"), outcome(held, "a, sorry"), outcome(free, "a, sorry")] == ["correct", "wrong", "correct"]


def test_a_tables_prefix_is_sent():
    (task,) = load_tasks(write("t.csv", 'input,__prefix,__expected\nHello,"In French: ",Bonjour\n')).tasks
    assert task.prompt == "In French: Hello"


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ({"vars": {"input": ["Hi", "Bye"]}}, "its variable 'input' is a list"),
        ({"vars": {"input": "file://a.txt"}}, "Sentinel doesn't read 'file://a.txt'"),
        ({"vars": {"text": "Hi"}}, "a template holds {{input}}, which names no field"),
        ({"vars": {"input": "Hi {{name}}", "name": "Bo"}}, "its variable 'input' is itself a template"),
        ({"options": {"transform": "output.trim()"}}, "Sentinel has no option 'transform'"),
        ({"assert": TEST["assert"] * 2, "threshold": 0.5}, "its threshold lets some of its tests fail"),
        ({"assert": []}, "it has no test under 'assert'"),
    ],
)
def test_a_test_that_would_be_asked_or_graded_otherwise_is_left_out(change, why):
    file = load(prompts=["Say {{input}}"], tests=[TEST, TEST | change])
    assert (len(file.tasks), file.left_out[0][1][: len(why)]) == (1, why)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("prompts: [file://a.txt]", "1: prompts: Sentinel doesn't read 'file://a.txt'; put the prompt's own text here"),
        ("prompts: prompts.txt", "1: prompts: Sentinel doesn't read 'prompts.txt'"),
        ("prompts: ['Say {{input | upper}}']", "1: prompts: Sentinel fills in only plain variables"),
        ("prompts: ['{% if a %}Say{% endif %}']", "1: prompts: Sentinel fills in only plain variables"),
        ("defaultTest: file://d.yaml", "1: defaultTest: Sentinel doesn't read 'file://d.yaml'"),
        ("scenarios: [{config: []}]", "1: scenarios: Sentinel doesn't expand these"),
        ("providers: [{id: a, config: {tools: [{name: f}]}}]", "1: providers: its 'tools' would not be sent"),
        ("defaultTest: {vars: {language: French}}", "2: 'language' is an input that would not be sent"),
    ],
)
def test_a_config_that_would_be_misread_is_refused(config, message):
    path = write("t.yaml", f"{config}\ntests: [{json.dumps(TEST)}]")
    assert refusal(load_tasks, path).startswith(f"t.yaml:{message}")


@pytest.mark.parametrize("name", ["t.yaml", "t.json"])
@pytest.mark.parametrize("tests", ["file://tests.csv", ["file://tests.csv"]])
def test_tests_in_another_file_are_refused_for_that(name, tests):
    path = write(name, json.dumps({"prompts": ["Say {{input}}"], "tests": tests}))
    assert refusal(load_tasks, path).endswith("Sentinel doesn't read 'file://tests.csv'; put its rows here")


def test_a_fault_beside_the_tests_is_named_by_its_line_in_json():
    path = write("t.json", f'{{\n"tests": [\n{json.dumps(TEST)}\n],\n"prompts": ["file://a.txt"]\n}}')
    assert refusal(load_tasks, path).startswith("t.json:5: prompts:")


def test_a_long_prompt_over_many_tests_is_refused_before_it_fills_the_memory():
    config = {"prompts": ["{{input}} " + "x" * 2_000_000], "tests": [TEST] * 2000}
    assert "the tasks come to over 64 MiB" in refusal(load_tasks, write("t.json", json.dumps(config)))
