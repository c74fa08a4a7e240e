import re

import pytest

from sentinel.alerting.export.render import export_rules
from sentinel.core.settings import Settings
from tests.alerting.cases import default_rules, read_yaml
from tests.processes import ROOT

RUNBOOK = (ROOT / "docs/runbook.md").read_text()
ENTRIES = re.findall(r"^### (\w+)\n\n[^#]", RUNBOOK, re.MULTILINE)


@pytest.mark.parametrize("exported", ["prometheus", "grafana"])
def test_every_exported_alert_links_to_its_own_entry_and_no_entry_is_left_over(exported):
    groups = read_yaml(export_rules(default_rules(), exported))["groups"]
    links = {rule["annotations"]["runbook_url"] for group in groups for rule in group["rules"] if "record" not in rule}
    assert sorted({link.rpartition("/")[2] for link in links}) == sorted(f"runbook#{name.lower()}" for name in ENTRIES)


def test_the_settings_that_it_names_exist():
    sections = {name: field.annotation.model_fields for name, field in Settings.model_fields.items()}
    named = re.findall(r"`(\w+)\.(\w+)`", RUNBOOK)
    assert named
    assert [(section, key) for section, key in named if key not in sections.get(section, ())] == []
