"""Short ways to make rules and trials."""

from pathlib import Path

from ruamel.yaml import YAML

from sentinel.alerting.rules import Rule, RuleFile
from sentinel.core.observation import Observation

RULES = Path(__file__).parents[2] / "rules"


def read_yaml(text):
    return YAML(typ="safe").load(text)


def default_rules():
    return RuleFile.model_validate(read_yaml((RULES / "default.yaml").read_text())).rules


def rule(signal="context_recall", name="R", **fields):
    return Rule(name=name, signal=signal, **fields)


def trials(signal, scores, model="m", slice_="middle", **fields):
    """Each score is a value, or a value and its control."""
    pairs = (score if isinstance(score, tuple) else (score, None) for score in scores)
    return [Observation(signal, model, slice_, *pair, **fields) for pair in pairs]


def feed(engine, signal, scores, **fields):
    return [change for trial in trials(signal, scores, **fields) for change in engine.observe(trial)]


def only(engine):
    (alert,) = engine.alerts()
    return alert


def moves(transitions):
    return [(change.previous, change.alert.state) for change in transitions]
