import json
from random import Random
from xml.etree import ElementTree

import pytest

from sentinel.app.check import Check
from sentinel.app.verdict import LaunchPolicy
from sentinel.client.endpoint import CallError
from sentinel.demo.completion import complete
from sentinel.demo.mind import Mind
from sentinel.report.junit import render_junit
from tests.simulation import SimulatedCaller, compared, recorded, settings
from tests.virtual_time import clock, in_virtual_time

WARNING, CRITICAL = ("warning", "critical"), ("critical",)
RECORDED = "arithmetic path_stream"


def server(*faults, accuracy=1.0, seed=1, respond=complete):
    return SimulatedCaller(Mind(Random(seed), set(faults), accuracy, seed=seed), respond)


def probing(families, seed=1, **files):
    return settings(probes={"enabled": families.split(), "seed": seed}, files=files, baseline={"trials": 40})


async def checked(config, caller, *, trials=None, max_tokens=None, failing=WARNING, strict=False):
    """The check that has run, whose JSON and JUnit agree with its verdict."""
    check = Check(config, caller, clock, trials, max_tokens, LaunchPolicy(failing, strict))
    await check.run()
    report = check.report()
    suite, launch = ElementTree.fromstring(render_junit(report))[0], report.launch
    assert (suite[0][0].get("value"), suite.get("failures") != "0") == (launch.verdict, launch.exit_status != 0)
    assert json.loads(report.to_json())["launch"]["exit_status"] == launch.exit_status
    return check


async def decided(config, caller, **terms):
    launch = (await checked(config, caller, **terms)).report().launch
    return launch.exit_status, launch.title


def rules(folder, text):
    (path := folder / "rules.yaml").write_text(text)
    return path


def failing_streams(prompt, mind):
    if prompt.stream:
        raise CallError("other", "the endpoint answered 500", status=500)
    return complete(prompt, mind)


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    return in_virtual_time(recorded)(tmp_path_factory.mktemp("recorded") / "b.json", probing(RECORDED), server())


@pytest.mark.parametrize(
    ("families", "faults", "terms", "status", "title"),
    [
        ("composition logic arithmetic", [], {}, 0, "Launch: no fault was found"),
        ("composition logic", [], {"strict": True}, 3, "Not known: not every rule is settled"),
        ("composition", ["composition"], {}, 1, "Don't launch: CompositionRatioHigh is crossed"),
        ("composition", ["composition"], {"failing": CRITICAL}, 3, "Not known: no rule judges these answers"),
        (
            "composition arithmetic",
            ["arithmetic"],
            {},
            3,
            "Not known: 0 of 20 right in arithmetic, and no rule judges that",
        ),
        (
            "language",
            ["language_format"],
            {},
            3,
            "Not known: FormatGapHigh at prose_table looks crossed, but that is not proven",
        ),
        ("arithmetic", [], {}, 3, "Not known: no rule judges these answers"),
        ("logic", [], {}, 3, "Not known: too few trials to tell"),
        ("path_plain", [], {"trials": 5}, 3, "Not known: too few trials to tell"),
        ("path_plain logic", [], {"trials": 10}, 3, "Not known: too few trials to tell"),
        ("composition", [], {"max_tokens": 3000}, 3, "Not known: the tokens ran out"),
        ("composition", [], {"max_tokens": 1}, 3, "Not known: the tokens ran out"),
    ],
)
@in_virtual_time
async def test_only_enough_good_answers_under_a_rule_are_a_launch(families, faults, terms, status, title):
    assert await decided(probing(families), server(*faults), **terms) == (status, title)


@in_virtual_time
async def test_a_family_with_no_rule_and_no_answer_is_no_launch(tmp_path):
    def without_tools(prompt, mind):
        if prompt.tools:
            raise CallError("parameter", "the endpoint answered 400", status=400, parameter="tools")
        return complete(prompt, mind)

    own = rules(tmp_path, "rules: [{name: Hops, signal: composition_ratio, above: 1.5}]")
    found = await decided(probing("composition tools", rules=own), server(respond=without_tools))
    assert found == (3, "Not known: tools could not be measured")


@in_virtual_time
async def test_a_rule_of_ones_own_decides_what_share_of_sums_may_launch(tmp_path):
    own = rules(tmp_path, "rules: [{name: Sums, signal: arithmetic_accuracy, below: 50%}]")
    config = probing("arithmetic", rules=own)
    assert await decided(config, server("arithmetic"), trials=40) == (1, "Don't launch: Sums is crossed")
    assert await decided(config, server(), trials=40) == (0, "Launch: no fault was found")


@pytest.mark.parametrize("seed", range(8))
@in_virtual_time
async def test_bias_under_noise_gets_trials_whatever_the_seed(seed):
    report = (await checked(probing("noise", seed), server("noise_bias", accuracy=0.9, seed=seed))).report()
    (bias,) = [it for it in report.rules if it.rule == "NoiseBiasHigh"]
    assert (report.launch.exit_status, bias.state, bias.reading.trials >= 5) == (1, "crossed", True)


@in_virtual_time
async def test_a_rule_that_got_no_trial_is_listed_as_not_measured_unless_it_needs_live_traffic():
    probes = {"enabled": ["noise", "arithmetic", "perturbation"], "levels": {"noise": ["passages2"]}}
    report = (await checked(settings(probes=probes), server())).report()
    assert [it.rule for it in report.rules if not it.reading.trials] == ["RationaleAccuracyLow"]
    assert (report.launch.exit_status, report.launch.codes[0]) == (3, "rule_not_measured")


@pytest.mark.parametrize("failing", [WARNING, CRITICAL])
@pytest.mark.parametrize(
    ("terms", "status", "code"),
    [({}, 0, "no_worse"), ({"accuracy": 0.6}, 1, "worse"), ({"respond": failing_streams}, 3, "undecided")],
)
@in_virtual_time
async def test_check_and_compare_give_the_comparisons_verdict(terms, status, code, failing, baseline):
    check = await checked(probing(RECORDED, baseline=baseline), server(**terms), failing=failing)
    for launch in (check.report().launch, (await compared(baseline, probing(RECORDED), server(**terms))).launch):
        assert (launch.exit_status, launch.codes[0]) == (status, code)
    assert check.may_save_baseline() == (status == 0)


@in_virtual_time
async def test_a_baseline_that_no_rule_judges_is_said_to_be_so(baseline, tmp_path):
    own = rules(tmp_path, "extends: default\nrules: [{name: AccuracyDrop, enabled: false}]")
    check = await checked(probing(f"{RECORDED} composition", baseline=baseline, rules=own), server())
    launch = check.report().launch
    assert (launch.exit_status, launch.title) == (3, "Not known: no rule judges the baseline")
    assert not check.may_save_baseline()


@pytest.mark.parametrize(("failing", "status"), [(WARNING, 1), (CRITICAL, 0)])
@in_virtual_time
async def test_the_tighter_limit_of_a_rule_below_fail_on_stops_no_launch(failing, status, baseline, tmp_path):
    slight = "{name: Slight, signal: accuracy_drop, above: 5%, severity: warning}"
    own = rules(tmp_path, f"rules: [{slight}, {{name: Grave, signal: accuracy_drop, above: 60%, severity: critical}}]")
    config = probing("arithmetic", baseline=baseline, rules=own)
    assert (await decided(config, server(accuracy=0.85), failing=failing))[0] == status


@pytest.mark.parametrize(
    ("faults", "terms", "status", "may_save"),
    [([], {}, 3, True), ([], {"strict": True}, 3, False), (["logic"], {}, 1, False)],
)
@in_virtual_time
async def test_a_first_baseline_may_be_saved_unless_a_rule_fails_the_check(faults, terms, status, may_save):
    check = await checked(probing("logic"), server(*faults), **terms)
    assert (check.report().launch.exit_status, check.may_save_baseline()) == (status, may_save)
