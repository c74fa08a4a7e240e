import json

import pytest
from jsonschema import Draft202012Validator
from ruamel.yaml import YAML

from sentinel.store.schemas import config_schema, rules_schema
from tests.store.conftest import ROOT, example


def fits(schema, text):
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema).is_valid(YAML(typ="safe").load(text))


@pytest.mark.parametrize(("name", "schema"), [("rules", rules_schema), ("config", config_schema)])
def test_the_committed_schema_is_current(name, schema):
    file = f"rules/{name}.schema.json"
    assert json.loads((ROOT / file).read_text()) == schema(), f"run: sentinel schema {name} > {file}"


def test_real_files_fit():
    assert fits(rules_schema(), (ROOT / "rules/default.yaml").read_text())
    assert fits(rules_schema(), "extends: default\nlabels: {team: a}")
    assert fits(rules_schema(), "extends: default\nrules: [{name: A, slice: null, exclude_model: [a, b*]}]")
    assert fits(config_schema(), example("settings.md", "yaml"))
    assert fits(config_schema(), "upstream: {api_key: null}\nsampling:\nprobes: {interval: off, enabled: []}")


@pytest.mark.parametrize(
    ("schema", "text"),
    [
        (rules_schema, "version: 1"),
        (rules_schema, "extends: base.yaml"),
        (rules_schema, "rules: [{name: AccuracyDrop, above: 5%}]"),
        (rules_schema, "extends: default\nrules: [{name: AccuracyDrop, severity: page}]"),
        (rules_schema, "rules: [{name: A, signal: context_recal, below: 80%}]"),
        (rules_schema, "rules: [{name: A, signal: context_recall, bellow: 80%}]"),
        (config_schema, "probe: {}"),
        (config_schema, "probes: {intervall: 1m}"),
        (config_schema, "probes: {interval: soon}"),
        (config_schema, "sampling: {rate: 10}"),
    ],
)
def test_bad_files_do_not_fit(schema, text):
    assert not fits(schema(), text)
