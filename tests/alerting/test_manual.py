import re

from sentinel.alerting.export.alerts import exported_alerts
from sentinel.alerting.rules import RuleFile
from tests.alerting.cases import RULES, read_yaml

MANUAL = (RULES.parent / "docs/rules.md").read_text()


def test_the_manuals_examples_are_valid_rules():
    examples = re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)
    assert examples
    assert all(RuleFile.model_validate(read_yaml(example)).rules for example in examples)


def test_the_manual_has_a_row_for_every_health_alert():
    rows = set(re.findall(r"`(\w+)`", " ".join(re.findall(r"^\|([^|]*)", MANUAL, re.MULTILINE))))
    assert {alert.name for alert in exported_alerts([])} <= rows
