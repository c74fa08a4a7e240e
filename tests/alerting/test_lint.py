import pytest

from sentinel.alerting.lint import misspelt_override, rule_warnings
from sentinel.alerting.rules import Rule
from tests.alerting.cases import default_rules, read_yaml, rule

DROP = "signal: accuracy_drop, above: 10%"
BUILT_IN = default_rules()


def found(fields):
    return list(rule_warnings(Rule.model_validate({"name": "R"} | read_yaml(f"{{{fields}}}"))))


@pytest.mark.parametrize(
    ("fields", "where", "advice"),
    [
        (f"{DROP}, model: [a, '!draft-*']", ("model", 1), "write `exclude_model: 'draft-*'`"),
        (f"{DROP}, exclude_model: '!big'", ("exclude_model", 0), "write `model: 'big'`"),
        (f"{DROP}, slice: '!tools'", ("slice", 0), "list the slices to judge"),
        (f"{DROP}, model: llama-.*", ("model", 0), "write 'llama-*', or 'llama-.?*' if the dot"),
        (f"{DROP}, model: '^gpt-4\\.1.+$'", ("model", 0), "write 'gpt-4.1*'"),
        (f"{DROP}, model: 'llama-(8b|70b)'", ("model", 0), "write ['llama-8b', 'llama-70b']"),
        (f"{DROP}, model: 'v{{1,2}}'", ("model", 0), "write ['v1', 'v2']"),
        (f"{DROP}, model: 'a, b'", ("model", 0), "write ['a', 'b']"),
        (f"{DROP}, model: 'v[0-9]'", ("model", 0), "write 'v?'"),
        (f"{DROP}, model: '^(?!draft).*'", ("model", 0), "write a list of names or globs"),
        (f"{DROP}, model: '${{MODEL}}'", ("model", 0), "variables aren't expanded"),
        (f"{DROP}, slice: arithmatic", ("slice", 0), "did you mean 'arithmetic'?"),
        (f"{DROP}, slice: stream", ("slice", 0), "did you mean 'path_stream'?"),
        (f"{DROP}, slice: calibration", ("slice", 0), "choose from all, arithmetic, "),
        (f"{DROP}, slice: path_callers_settings", ("slice", 0), "never has the slice"),
        (f"{DROP}, slice: 'code, tools'", ("slice", 0), "write ['code', 'tools']"),
        ("signal: probe_errors, absent_for: 1h, slice: tool", ("slice", 0), "did you mean 'tools'?"),
        ("signal: tool_accuracy, below: 50%, slice: tools5", ("slice", 0), "it has no slices"),
        ("signal: arithmetic_accuracy, below: 50%, slice: all", ("slice", 0), "to judge every slice"),
        (f"{DROP}, exclude_model: '*'", ("exclude_model",), "leaves no model"),
        (f"{DROP}, model: [a-1, a-2*], exclude_model: a-*", ("exclude_model",), "leaves no model"),
        ("signal: context_recall, above: 80%", ("above",), "write `below`"),
        ("signal: accuracy_drop, at_most: 10%", ("at_most",), "write `at_least`"),
        ("signal: calibration_gap, below: 15%", ("below",), "write `beyond: 15%`"),
        ("signal: composition_ratio, above: 0.5", ("above",), "write a limit over 1"),
        ("signal: noise_drop, at_least: 0%", ("at_least",), "write a limit over 0%"),
        ("signal: accuracy_drop, beyond: 10%", ("beyond",), "write `above`"),
        (f"{DROP}, evidence: 1e6", ("evidence",), "leave the field out"),
        (f"{DROP}, summary: '{{{{ $labels.model }}}} fell'", ("summary",), "never a template"),
        (f"{DROP}, labels: {{rolled_up: x}}", ("labels", "rolled_up"), "choose another name"),
    ],
)
def test_a_rule_that_misleads_gets_one_warning_with_what_to_write(fields, where, advice):
    [(place, cause)] = found(fields)
    assert place == where
    assert advice in cause


@pytest.mark.parametrize(
    "fields",
    [
        f"{DROP}, model: [llama-3.*, 'big[1m]', us.anthropic.*, 'C:\\models\\small.gguf', ~/m.gguf, 'a:b@c+d', x.?*]",
        f"{DROP}, slice: [all, tasks, path_*, path_sampled_1.25, path_sampled_2*]",
        f"{DROP}, model: a-*, exclude_model: [a-1, 'a-?']",
        f"{DROP}, evidence: none",
        "signal: task_accuracy, below: 100%, slice: ['Billing, refunds', C++]",
        "signal: reply_markup, above: 0%, slice: [acme, all (header)]",
        "signal: probe_errors, above: 0%, slice: [calibration, path_callers_settings]",
        "signal: perturbation_drop, beyond: 10%, slice: distractor",
        "signal: calibration_gap, below: -15%, slice: [logprob, sampled]",
        "signal: composition_ratio, above: 1",
        "signal: prompt_tokens, below: 10, severity: info",
        "signal: context_recall, above: 80%, enabled: false",
    ],
)
def test_a_sound_rule_gets_none(fields):
    assert found(fields) == []


@pytest.mark.parametrize(
    ("name", "is_doubted"),
    [("AcuracyDrop", True), ("accuracy_drop", True), ("AccuracyDrop2", False), ("AccuracyFell", False)],
)
def test_a_whole_rule_whose_name_just_misses_a_built_in_one_is_doubted(name, is_doubted):
    assert bool(list(misspelt_override(rule("accuracy_drop", name, above=0.05), BUILT_IN))) == is_doubted
