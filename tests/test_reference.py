"""The generated pages are current, and leave nothing out or unexplained."""

import json
import re
from dataclasses import is_dataclass, replace
from enum import EnumType
from typing import Literal, get_args, get_origin, get_type_hints

import pytest

from sentinel.alerting.event import AlertEvent
from sentinel.alerting.rules import Rule, RuleFile
from sentinel.alerting.views import Alert, LikelyCause
from sentinel.core.settings import Probes
from sentinel.core.signals import SIGNALS
from sentinel.demo.simulated import FAULTS
from sentinel.probes.catalogue import FAMILIES
from sentinel.probes.enabled import by_name
from sentinel.report.view import Report
from sentinel.store.config import load_settings
from sentinel.store.environment import FIELDS
from sentinel.tasks.fields import KINDS, NAMES, known_names
from sentinel.traffic.checks.catalogue import CHECKS
from tests.processes import ROOT
from tools.docgen.docstrings import of_constant
from tools.docgen.documents import names_in, schemas
from tools.docgen.markdown import table
from tools.docgen.pages import FOLDER, pages

URL = {"upstream.url": "http://127.0.0.1:8000"}
PATHS = [family.name for family in by_name(Probes())["paths"]]
TELEMETRY = "".join(path.read_text() for path in (ROOT / "sentinel/telemetry").glob("*.py"))


def column(page, heading):
    """The cells under a heading in any of the page's tables, by the first cell of their row."""
    found = {}
    for block in re.findall(r"(?:^\|.*\n)+", (FOLDER / page).read_text(), re.MULTILINE):
        header, _, *rows = ([cell.strip() for cell in re.split(r"(?<!\\)\|", it)[1:-1]] for it in block.splitlines())
        if heading in header:
            found |= {row[0].removesuffix(" (costly)").strip("`"): row[header.index(heading)] for row in rows}
    return found


def test_the_pages_are_current():
    assert {path.name: path.read_text() for path in FOLDER.iterdir()} == pages(), "run make exports"


@pytest.mark.parametrize(
    ("page", "heading", "names"),
    [
        ("settings.md", "Meaning", FIELDS),
        ("metrics.md", "Meaning", re.findall(r'"(sentinel_\w+)"', TELEMETRY)),
        ("signals.md", "Meaning", SIGNALS),
        ("signals.md", "Slices", SIGNALS),
        ("signals.md", "Fault", CHECKS),
        ("probes.md", "The question", PATHS),
        ("rules.md", "Meaning", [*Rule.model_fields, *RuleFile.model_fields]),
        ("tasks.md", "Meaning", NAMES),
        ("tasks.md", "A right reply", KINDS),
    ],
)
def test_everything_has_a_meaning(page, heading, names):
    meanings = column(page, heading)
    assert names
    assert [name for name in names if not meanings.get(name)] == []


def test_no_setting_is_explained_only_by_its_bounds():
    assert [name for name, field in FIELDS.items() if not field.description] == []


def test_every_family_says_what_it_asks():
    asks = dict(re.findall(r"^### `(\w+)`\n\n(\w.+)\.\n\n[^|]", (FOLDER / "probes.md").read_text(), re.MULTILINE))
    assert asks == {name: family.summary for name, family in FAMILIES.items()}


def test_every_fault_says_what_it_does():
    assert column("simulate.md", "The model") | column("simulate.md", "The server") == FAULTS
    assert all(FAULTS.values())


def test_every_limit_says_what_happens_past_it():
    outcomes = column("limits.md", "Past it")
    assert [what for what, outcome in outcomes.items() if not outcome] == []
    assert column("limits.md", "Limit")["The config file"] == "256 KiB"


def test_every_name_that_a_tasks_file_may_use_is_listed():
    others = column("tasks.md", "Other names")
    assert [name for name, it in known_names() if name != it.field and f"`{name}`" not in others[it.field]] == []


def test_the_defaults_shown_are_the_real_ones_as_an_operator_would_write_them():
    defaults = column("settings.md", "Default")
    stated = {name: default.strip("`") for name, default in defaults.items() if re.fullmatch("`[^`]+`", default)}
    assert load_settings(None, URL | stated) == load_settings(None, URL)
    unstated = [FIELDS[name] for name in defaults.keys() - stated]
    assert all(field.is_required() or field.default in (None, (), {}) for field in unstated)
    assert re.findall(r"\d{2,}", defaults["probes.tokens_per_hour"]) == [
        str(load_settings(None, {"upstream.url": url}).tokens_per_hour) for url in ("http://[::1]", "http://a.example")
    ]


def test_a_flag_is_shown_only_beside_the_setting_that_it_fills():
    flags = column("settings.md", "Flag")
    assert flags["files.tasks_read_as"].startswith("`--read-as` (run, check, compare")
    assert "ask" in flags["upstream.url"]
    assert flags["server.admin"] == "`--admin` (run)"
    assert flags["baseline.trials"] == ""


def test_a_metric_with_no_series_yet_has_its_type_and_labels():
    assert column("metrics.md", "Type")["sentinel_requests_total"] == "counter"
    assert column("metrics.md", "Labels")["sentinel_requests_total"] == "`route`, `model`, `code`"


def filled(kind, **given):
    """A value of that type, with something in every list and optional field. All text names a real signal."""
    if kind is LikelyCause:
        return kind()
    if is_dataclass(kind) or kind is Report:
        hints = (
            {name: it.annotation for name, it in Report.model_fields.items()}
            if kind is Report
            else get_type_hints(kind)
        )
        return kind(**{name: filled(inner) for name, inner in hints.items()} | given)
    if isinstance(kind, EnumType):
        return next(iter(kind))
    if not get_args(kind):
        return "accuracy_drop" if kind is str else kind(1)
    first = get_args(kind)[0]
    if get_origin(kind) is dict:
        return {filled(first): filled(get_args(kind)[1])}
    if get_origin(kind) is Literal:
        return first
    return (filled(first),) if get_origin(kind) is tuple else filled(first)


def written(record, value, records):
    """The names in a document, each with the record that the page puts it under."""
    if isinstance(value, list):
        return set().union(*(written(record, it, records) for it in value))
    if not isinstance(value, dict):
        return set()
    fields = records[record]["properties"]
    held = {name: [*it.values()] if "additionalProperties" in fields[name] else it for name, it in value.items()}
    inner = (written(next(names_in(fields[name]), ""), it, records) for name, it in held.items())
    return {(record, name) for name in value}.union(*inner)


def test_the_json_fields_listed_are_those_that_are_written():
    records, alert = schemas(), filled(Alert)
    report = filled(Report, rules=(alert, replace(alert, state="crossed")))
    documents = {"Report": report.to_json(), "AlertEvent": filled(AlertEvent).line()}
    found = {pair for record, text in documents.items() for pair in written(record, json.loads(text), records)}
    assert found == {(record, name) for record, it in records.items() for name in it.get("properties", ())}
    assert {name for _, name in found} == set(column("json.md", "Type"))


def test_a_constant_that_has_gone_is_named():
    with pytest.raises(LookupError, match=r"sentinel\.store\.config has no MAX_GONE"):
        of_constant("sentinel.store.config", "MAX_GONE")


def test_a_bar_or_a_line_break_stays_in_its_cell():
    assert table(["a"], [["x | y\nz"]]).splitlines()[2:] == [r"| x \| y z |"]
