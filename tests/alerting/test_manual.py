import re

from sentinel.store.rules import load_rules
from tests.alerting.cases import RULES, default_rules


def test_the_manuals_example_changes_and_adds_to_the_built_in_rules(tmp_path):
    (example,) = re.findall(r"```yaml\n(.*?)```", (RULES.parent / "docs/rules.md").read_text(), re.DOTALL)
    (tmp_path / "rules.yaml").write_text(example)
    rules = {rule.name: rule for rule in load_rules(tmp_path / "rules.yaml")}
    assert rules.keys() - {rule.name for rule in default_rules()} == {"ToolsLow", "ToolsFailing"}
    assert (rules["AccuracyDrop"].severity, rules["AccuracyDrop"].labels) == ("critical", {"team": "search"})
    assert rules["ToolsLow"].labels == {"team": "agents"}
