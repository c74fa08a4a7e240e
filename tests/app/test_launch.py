from dataclasses import replace
from random import Random
from xml.etree import ElementTree

import pytest

from sentinel.app.check import Check
from sentinel.app.launch import decide
from sentinel.client.endpoint import CallError
from sentinel.demo.completion import complete
from sentinel.demo.mind import Mind
from sentinel.report.junit import render_junit
from tests.simulation import SimulatedCaller, settings
from tests.virtual_time import clock, in_virtual_time

WARNING = "warning", "critical"


async def decided(families, *faults, trials=None, failing=WARNING, strict=False, respond=complete, **files):
    config = settings(probes={"enabled": families.split(), "seed": 1}, files=files)
    check = Check(config, SimulatedCaller(Mind(Random(1), set(faults), seed=1), respond), clock, trials)
    await check.run()
    report = check.report()
    decision = decide(check, report, failing, strict=strict)
    junit = render_junit(replace(report, launch=decision.launch), failing, status=decision.status, strict=strict)
    suite = ElementTree.fromstring(junit)[0]
    assert (suite[0][0].get("value"), suite.get("failures") != "0") == (decision.launch.verdict, decision.status != 0)
    assert f"exit status is {decision.status}" in decision.launch.reasons[-1]
    return decision.status, decision.launch.title


@pytest.mark.parametrize(
    ("families", "faults", "terms", "status", "title"),
    [
        ("composition logic arithmetic", [], {}, 0, "Launch: no fault was found"),
        ("composition logic", [], {"strict": True}, 3, "Not known: not every rule is settled"),
        ("composition", ["composition"], {}, 1, "Don't launch: CompositionRatioHigh is crossed"),
        ("composition", ["composition"], {"failing": ["critical"]}, 0, "Not known: no rule judges these answers"),
        (
            "composition arithmetic",
            ["arithmetic"],
            {},
            0,
            "Not known: 0 of 20 right in arithmetic, and no rule judges that",
        ),
        (
            "language",
            ["language_format"],
            {},
            0,
            "Not known: FormatGapHigh at prose_table looks crossed, but that is not proven",
        ),
        ("arithmetic", [], {}, 0, "Not known: no rule judges these answers"),
        ("logic", [], {}, 0, "Not known: too few trials to tell"),
        ("path_plain", [], {"trials": 5}, 0, "Not known: too few trials to tell"),
        ("path_plain logic", [], {"trials": 10}, 0, "Not known: too few trials to tell"),
    ],
)
@in_virtual_time
async def test_only_enough_good_answers_under_a_rule_are_a_launch(families, faults, terms, status, title):
    assert await decided(families, *faults, **terms) == (status, title)


@in_virtual_time
async def test_a_family_with_no_rule_and_no_answer_is_no_launch(tmp_path):
    def without_tools(prompt, mind):
        if prompt.tools:
            raise CallError("parameter", "the endpoint answered 400", status=400, parameter="tools")
        return complete(prompt, mind)

    (rules := tmp_path / "rules.yaml").write_text("rules: [{name: Hops, signal: composition_ratio, above: 1.5}]")
    found = await decided("composition tools", respond=without_tools, rules=rules)
    assert found == (0, "Not known: tools could not be measured")


@in_virtual_time
async def test_a_rule_of_ones_own_decides_what_share_of_sums_may_launch(tmp_path):
    (rules := tmp_path / "rules.yaml").write_text("rules: [{name: Sums, signal: arithmetic_accuracy, below: 50%}]")
    assert await decided("arithmetic", "arithmetic", trials=40, rules=rules) == (1, "Don't launch: Sums is crossed")
    assert await decided("arithmetic", trials=40, rules=rules) == (0, "Launch: no fault was found")
