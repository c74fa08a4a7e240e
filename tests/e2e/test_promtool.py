"""The exported alerts, run by promtool. The cases are made from the rules, so a new default rule is tested too."""

import json
import re
import shutil
import subprocess
from urllib.parse import quote_plus

import pytest

from sentinel.alerting.export.links import Links
from sentinel.alerting.export.render import export_rules
from sentinel.core.signals import SIGNALS
from tests.alerting.cases import RULES, default_rules, read_yaml, rule
from tests.conftest import missing

JOB = {"namespace": "inference", "job": "vllm"}
POD = JOB | {"instance": "10.0.0.1:9464", "pod": "vllm-1", "revision": "a"}
SERIES = {"model": "m", "slice": "middle"}
PRESENT = "sentinel_config_reload_failed"
RECALL = rule(name="ContextRecallLow", below="80%")


@pytest.fixture
def promtool(tmp_path):
    program = shutil.which("promtool") or missing("promtool, from Prometheus")

    def run(*arguments):
        done = subprocess.run([program, *map(str, arguments)], capture_output=True, text=True, cwd=tmp_path)
        assert done.returncode == 0, (done.stdout + done.stderr)[:4000]

    return run


@pytest.fixture
def play(promtool, tmp_path):
    def run(exported, cases):
        (tmp_path / "rules.yaml").write_text(exported)
        order = [group["name"] for group in read_yaml(exported)["groups"]]
        document = {"rule_files": ["rules.yaml"], "evaluation_interval": "1m", "tests": cases}
        document["group_eval_order"] = order
        (tmp_path / "cases.json").write_text(json.dumps(document))
        promtool("test", "rules", "cases.json")

    return run


@pytest.fixture(params=["prometheus", "grafana"])
def export(request):
    return (lambda rules: export_rules(rules, "prometheus")) if request.param == "prometheus" else grafana_as_prometheus


def asking(text, steps):
    """Grafana hands a template each step's series, where Prometheus has it ask. It suits one alert at a time."""

    def ask(found):
        labelled = f"({steps[found[1]]}) unless vector(0)"
        return f"{{{{ range query {json.dumps(labelled)} }}}}"

    return re.sub(r"\{\{ with and \$values\.(\w+)\.Labels \S+ \}\}", ask, text).replace("$values.B.Value", "$value")


def grafana_as_prometheus(rules, annotated=False):
    """Grafana's queries, each with its threshold, as rules that promtool can run."""
    groups = read_yaml(export_rules(rules, "grafana"))["groups"]
    for group in groups:
        for alert in group["rules"]:
            steps = {step["refId"]: step["model"]["expr"] for step in alert["data"][:-1]}
            expr = (f"({steps['B']}) and " if "B" in steps else "") + f"({steps['A']}) > 0"
            alert["as"] = {"alert": alert["title"], "expr": expr, "for": alert["for"], "labels": alert["labels"]}
            if annotated:
                alert["as"]["annotations"] = {key: asking(text, steps) for key, text in alert["annotations"].items()}
    return json.dumps({"groups": [{"name": g["name"], "rules": [a["as"] for a in g["rules"]]} for g in groups]})


def selector(name, labels):
    return name + "{" + ",".join(f"{key}={json.dumps(value)}" for key, value in labels.items()) + "}"


def series(name, values, **labels):
    return {"series": selector(name, POD | labels), "values": values}


def case(name, inputs, expected, at="1m"):
    """Exactly the expected alerts fire, each given by its labels."""
    samples = [{"labels": selector("", labels | {"alertstate": "firing"}), "value": 1} for labels in expected]
    check = {"expr": 'ALERTS{alertstate="firing"} + 0', "eval_time": at, "exp_samples": samples}
    return {"name": name, "interval": "1m", "input_series": inputs, "promql_expr_test": [check]}


def side_by_side(cases):
    """The cases as one, each in a namespace of its own, since promtool is slow to set a case up."""
    moved = [json.loads(json.dumps(each).replace(JOB["namespace"], f"case{n}")) for n, each in enumerate(cases)]
    whole = case("side by side", [item for each in moved for item in each["input_series"]], [])
    whole["promql_expr_test"][0]["exp_samples"] = [
        sample for each in moved for sample in each["promql_expr_test"][0]["exp_samples"]
    ]
    return [whole]


def alive(minutes=200, **labels):
    return series(PRESENT, f"0x{minutes}", file="rules", **labels)


def identity(each):
    return SERIES | {"rule": each.name, "severity": each.severity}


def rolled_up(each):
    return {"rolled_up": "true"} if each.signal in ("accuracy_drop", "probe_corruption") else {}


def page_alerts(each):
    labels = {"alertname": each.name, "rule": each.name, "severity": each.severity, "scope": "revision"}
    return [JOB | labels | {"revision": "a", "model": "m"}] if rolled_up(each) else []


def pod_alert(each):
    return POD | identity(each) | {"alertname": each.name, "scope": "pod"} | rolled_up(each)


def fleet_alert(each, revision="a"):
    return JOB | identity(each) | {"alertname": each.name, "scope": "fleet", "revision": revision} | rolled_up(each)


def pod(each, number, trials, values, controls="0x200", revision="a", minutes=200):
    """A pod that has not itself confirmed anything."""
    where = {"pod": f"vllm-{number}", "instance": f"10.0.0.{number}:9464", "revision": revision}
    counters = {"trials": trials, "value": values, "control": controls}
    return [
        alive(minutes, **where),
        series("sentinel_alert_firing", f"0x{minutes}", **identity(each), **where),
        *(
            series(f"sentinel_signal_{part}_total", counted, signal=each.signal, **SERIES, **where)
            for part, counted in counters.items()
        ),
    ]


def fleet_reading(each, reading):
    """Three pods of 400 trials whose pooled reading is the one given."""
    control = 0.5 if each.kind == "gap" else 0.9
    value = {
        "rate": reading,
        "ratio": control / reading,
        "drop": control * (1 - reading),
        "gap": control - reading,
    }[each.kind]
    counts = [f"0 {400 * mean:.3f}" for mean in (1, value, control * SIGNALS[each.signal].has_control)]
    return [item for number in (1, 2, 3) for item in pod(each, number, *counts, minutes=1)]


def names(group):
    (found,) = (g for g in read_yaml((RULES / "prometheus.yaml").read_text())["groups"] if g["name"] == group)
    return {alert["alert"] for alert in found["rules"] if "alert" in alert}


def test_the_committed_export_is_valid(promtool):
    promtool("check", "rules", "--lint-fatal", RULES / "prometheus.yaml")


def test_each_pod_alert_fires_and_is_silent_with_its_rule(play, export):
    assert names("sentinel-pod") == {each.name for each in default_rules()}
    cases = []
    for each in default_rules():
        reading = series("sentinel_signal", "0.5 0.5", signal=each.signal, **SERIES)
        for name, firing, more in [("firing", 1, [reading]), ("unbounded", 1, []), ("silent", 0, [reading])]:
            inputs = [alive(1), series("sentinel_alert_firing", f"0 {firing}", **identity(each)), *more]
            cases.append(case(f"{each.name} {name}", inputs, [pod_alert(each), *page_alerts(each)] * firing))
    play(export(default_rules()), side_by_side(cases))


def test_each_fleet_alert_fires_well_past_its_limit_and_not_just_past_it(play, export):
    pooled = [each for each in default_rules() if each.name in names("sentinel-fleet")]
    assert {"AccuracyDrop", "ContextRecallLow", "ProbeErrorsHigh"} <= {each.name for each in pooled}
    cases = []
    for each in pooled:
        step = (-1 if each.comparison == "below" else 1) * (4 if each.kind == "ratio" else 1)
        for sign in (1, -1) if each.comparison == "beyond" else (1,):
            far, near = (sign * (each.limit + step * distance) for distance in (0.25, 0.01))
            cases.append(case(f"{each.name} far", fleet_reading(each, far), [fleet_alert(each), *page_alerts(each)]))
            cases.append(case(f"{each.name} near", fleet_reading(each, near), []))
    play(export(default_rules()), side_by_side(cases))


def test_fleet_alerts_pool_the_right_trials(play, export):
    drop = rule("noise_drop", "Drop", above="10%")
    healthy = [item for number in range(2, 6) for item in pod(RECALL, number, "0+500x5", "0+500x5")]
    fired = [fleet_alert(RECALL)]
    gap = "100x30 stale _x9 100x60"
    cases = [
        case("too few trials", pod(RECALL, 1, "0 20", "0 0"), []),
        case("counted before the first scrape", pod(RECALL, 1, "40 40", "4 4"), fired),
        case("a canary", healthy + pod(RECALL, 1, "0 50", "0 9", revision="b"), [fleet_alert(RECALL, "b")]),
        case("too hard", pod(drop, 1, "0 5000", "0 0", "0 900"), []),
        case("an old fault", pod(RECALL, 1, "0 100x100", "0x101"), [], at="70m"),
        case("an old fault and a gap in scrapes", pod(RECALL, 1, gap, gap.replace("100", "0")), [], at="95m"),
        case("a long healthy past", pod(RECALL, 1, "9000x69 9050", "9000x69 9010"), fired, at="70m"),
        case("a healthy restart", pod(RECALL, 1, "100x65 0 500x5", "100x65 0 440x5"), [], at="70m"),
        case("a bad restart", pod(RECALL, 1, "9000x65 0 50x5", "9000x65 0 9x5"), fired, at="70m"),
        case("rolled back", pod(RECALL, 1, "0 50 stale", "0 9 stale", "0 0 stale"), [], at="3m"),
    ]
    play(export([RECALL, drop]), cases)


def test_each_alert_on_sentinels_own_health_fires_and_is_silent(play, export):
    def warning(name, **labels):
        return [POD | labels | {"alertname": name, "scope": "pod", "severity": "warning"}]

    def failures(values):
        return [alive(), series("sentinel_monitor_failures_total", values, stage="inspect")]

    added, failing = rule(name="Added", below=0.5, severity="info"), warning("SentinelMonitorFailing", stage="inspect")
    reload = [alive(), series(PRESENT, "0 1 1 0", file="tasks")]
    write = [alive(), series("sentinel_store_write_failed", "1x10", file="state")]
    mismatch = [alive(), series("sentinel_baseline_mismatched_models", "1x17 0x5")]
    gone, successor = series(PRESENT, "0 0 stale", file="rules"), {"pod": "vllm-2", "instance": "10.0.0.2:9464"}
    rollout = [gone, series("up", "1 1 0 stale"), series(PRESENT, "_x3 0x30", file="rules", **successor)]
    absent = {"alertname": "SentinelAbsent", "scope": "fleet", "severity": "warning"}

    def monitor(up, restarts):
        return [series("sentinel_monitor_up", up), series("sentinel_monitor_restarts_total", restarts)]

    down = warning("SentinelMonitorDown")
    refusals = [alive(), series("sentinel_connections_refused_total", "0 0 3x20", reason="max_connections")]
    unpaged = [alive(), series("sentinel_cannot_page", "1x7 stale", model="m", reason="no_baseline")]
    outage = [alive(), series("sentinel_fleet_failing", "1x12 0x5")]
    new_rule = [alive(), series("sentinel_alert_firing", "1 0", **identity(added))]
    cases = [
        case("a new rule", new_rule, [pod_alert(added) | {"alertname": "SentinelRuleFiring"}], at="0m"),
        case("a new rule, resolved", new_rule, []),
        case("a bad edit", reload, warning("SentinelReloadFailed", file="tasks"), at="2m"),
        case("a mended edit", reload, [], at="3m"),
        case("a brief write failure", write, [], at="2m"),
        case("a full disk", write, warning("SentinelStoreWriteFailed", file="state"), at="6m"),
        case("a baseline that doesn't fit", mismatch, warning("SentinelBaselineMismatch"), at="16m"),
        case("a baseline that was replaced", mismatch, [], at="19m"),
        case("a baseline on its way", unpaged, [], at="4m"),
        case("no baseline", unpaged, warning("SentinelCannotPage", model="m", reason="no_baseline"), at="6m"),
        case("a baseline at last", unpaged, [], at="9m"),
        case("a brief outage of the API server", outage, [], at="9m"),
        case("a long one", outage, warning("SentinelFleetFailing"), at="11m"),
        case("its end", outage, [], at="14m"),
        case("a first failure", failures("_ 1x40"), failing, at="2m"),
        case("an old failure", failures("_ 1x40"), [], at="20m"),
        case("another failure", failures("1x20 2x5"), failing, at="23m"),
        case("a monitor that is down, behind a relay that is scraped", monitor("0x30", "0x30"), down, at="25m"),
        case("a monitor that dies between scrapes", monitor("1x10", "0+1x10"), down, at="5m"),
        case("one slow scrape", monitor("1 0 1x5", "0x7"), [], at="2m"),
        case("an old restart", monitor("1x20", "0 1x19"), [], at="10m"),
        case("refusals", refusals, warning("SentinelRefusingConnections", reason="max_connections"), at="3m"),
        case("old refusals", refusals, [], at="10m"),
        case("down", [gone, series("up", "1 1 0x10")], warning("SentinelDown"), at="8m"),
        case("someone else is down", [alive(), series("up", "0x10", job="db")], [], at="8m"),
        case("a rollout", rollout, [], at="15m"),
        case("vanished", [gone], [JOB | absent], at="15m"),
        case("never scraped", [], [absent], at="15m"),
    ]
    tested = " ".join(sample["labels"] for each in cases for sample in each["promql_expr_test"][0]["exp_samples"])
    assert all(name in tested for name in names("sentinel-health"))
    play(export([RECALL]), cases)


def test_summaries_give_the_reading_and_keep_the_operators_text_and_live_severity(play):
    text = """{{ $value }} {{{ "a' }} \\ $x {{ reading }} 日本: #"""
    own = rule(name="No", below="80%", summary=text, labels={"on": "yes", "note": text})
    edited = own.model_copy(update={"severity": "critical"})
    inputs = pod(edited, 1, "0 50", "0 9")
    inputs[1]["values"] = "0 1 1"
    inputs.append(series("sentinel_signal", "0 0.425 stale", signal="context_recall", **SERIES))
    signal = SIGNALS["context_recall"]

    def expected(labels, finding):
        annotations = {
            "summary": f"{text}: context_recall (middle) for m {finding}.",
            "description": f"{signal.meaning}. {signal.advice}",
            "runbook_url": "http://10.0.0.1:9464/runbook#no",
            "evidence_url": "http://10.0.0.1:9464/?model=m#alert-No",
        }
        return {"exp_labels": labels | own.labels, "exp_annotations": annotations}

    fleet = expected(fleet_alert(edited), "is 18% over 1h across vllm, revision a; the alert is for below 80%")
    crossed = "crossed its limit (below 80%) on vllm-1; over up to 100 recent trials it is"
    checks = [
        {"eval_time": at, "alertname": "No", "exp_alerts": [expected(pod_alert(edited), f"{crossed} {shown}"), fleet]}
        for at, shown in [("1m", "42.5%"), ("2m", "past the limit")]
    ]
    play(export_rules([own], "prometheus"), [{"interval": "1m", "input_series": inputs, "alert_rule_test": checks}])


DROP = rule("accuracy_drop", "AccuracyDrop", above="10%", severity="critical")
ODD_MODEL = 'org/m "1" & 100%d'


def regressed(number, state, since, now, slice_="arithmetic", **more):
    where = {"pod": f"vllm-{number}", "instance": f"10.0.0.{number}:9464", "rule": DROP.name, "severity": "critical"}
    where |= {"model": ODD_MODEL, "slice": slice_} | more
    finding = {"path": "plain", "cause": "template", "advice": "It is the template.", "command": f"ask {number}"}
    pod = {name: it for name, it in where.items() if name not in ("rule", "severity", "slice")}
    return [
        *[series("sentinel_baseline_accept_info", "1x2", accept=f"accept {number}", **pod)] * (slice_ != "all"),
        series("sentinel_alert_firing", f"{int(state == 'firing')}x2", **where),
        series("sentinel_regression_since_seconds", f"{since}x2", state=state, **finding, **where),
        series("sentinel_accuracy", "0.92x2", when="before", **where),
        series("sentinel_accuracy", f"{now}x2", when="now", **where),
    ]


@pytest.mark.parametrize("exported", ["prometheus", "grafana"])
def test_a_page_tells_of_the_first_pod_to_prove_it_or_else_of_one_that_is_near(play, exported):
    def check(inputs, where, since, number, more=""):
        admin = f"http://10.0.0.{number}:9464"
        annotations = {
            "summary": f"{ODD_MODEL} has got worse on {where}, revision a: 92% right before, "
            f"71% now on arithmetic questions, since {since}.",
            "description": f"Path: plain. It is the template.{more}",
            "command": f"ask {number}",
            "accept": f"accept {number}",
            "runbook_url": f"{admin}/runbook#accuracydrop",
            "evidence_url": f"{admin}/?model={quote_plus(ODD_MODEL)}#alert-AccuracyDrop",
        }
        if exported == "prometheus":
            graph = f'sentinel_accuracy{{rule="AccuracyDrop", job="vllm", revision="a", model={json.dumps(ODD_MODEL)}}}'
            annotations["history_url"] = f"/graph?g0.tab=0&g0.range_input=1d&g0.expr={quote_plus(graph)}"
        expected = [{"exp_labels": page_alerts(DROP)[0] | {"model": ODD_MODEL}, "exp_annotations": annotations}]
        test = {"eval_time": "1m", "alertname": "AccuracyDrop", "exp_alerts": expected}
        return {"interval": "1m", "input_series": inputs, "alert_rule_test": [test]}

    text = export_rules([DROP], exported) if exported == "prometheus" else grafana_as_prometheus([DROP], annotated=True)
    groups = read_yaml(text)["groups"]
    for group in groups:
        group["rules"] = [each for each in group["rules"] if "record" in each or group["name"] == "sentinel-page"]
    stable = regressed(9, "pending", 1, 0.5, revision="b") if exported == "prometheus" else []
    proven = [*regressed(1, "firing", 180, 0.1), *regressed(2, "firing", 60, 0.71), *regressed(3, "pending", 1, 0.8)]
    proven += regressed(2, "firing", 120, 0.2, "all")
    counts = {"trials": "0 900", "value": "0 600", "control": "0 820"}
    pooled = [*regressed(1, "pending", 60, 0.71)] + [
        series(f"sentinel_signal_{part}_total", counted, signal=DROP.signal, model=ODD_MODEL, slice="arithmetic")
        for part, counted in counts.items()
    ]
    minute, alone = "1970-01-01 00:01:00 +0000 UTC", " No pod has proven it alone, but their last hour together does."
    third = {"pod": "vllm-3", "instance": "10.0.0.3:9464"}
    failed = [series("sentinel_canary_state", "1x2", model=ODD_MODEL, state="worse", **third)]
    forty = [series("up", "1x2", pod=f"vllm-{it}", instance=f"10.0.0.{it}:9464") for it in range(1, 41)]
    cases = [
        check(proven + stable, "vllm-2 (2 of 3 pods of this revision)", minute, 2),
        check(proven + failed, "vllm-2 (3 pods of this revision: all of them)", minute, 2),
        check(regressed(2, "firing", 60, 0.71) + forty, "vllm-2 (1 of 40 pods of this revision)", minute, 2),
        check(regressed(2, "firing", 60, 0.71), "vllm-2 (the only pod of this revision)", minute, 2),
        check(pooled, "vllm-1", minute, 1, alone),
    ]
    play(json.dumps({"groups": groups}), cases)


def test_a_page_ends_when_its_pods_recover_though_the_fleets_hour_still_holds_the_fault(play, export):
    inputs = pod(DROP, 1, "0 900x9", "0 300x9", "0 820x9")
    inputs[1]["values"] = "0 1 1 0x7"
    fleet = fleet_alert(DROP)
    during = case("during", inputs, [pod_alert(DROP), fleet, *page_alerts(DROP)], at="2m")
    play(export([DROP]), [during, case("after", inputs, [fleet], at="3m")])


def test_links_lead_to_where_people_reach_the_pods_and_never_to_one_that_is_down(play):
    other = {"pod": "vllm-2", "instance": "10.0.0.2:9464"}
    inputs = [series("sentinel_monitor_up", "0x3"), series("sentinel_monitor_up", "1x3", **other)]
    exported = export_rules([RECALL], "prometheus", Links("https://{pod}.{namespace}.example.test/"))
    alerts = {each.get("alert"): each for group in read_yaml(exported)["groups"] for each in group["rules"]}
    down = alerts["SentinelMonitorDown"]
    annotations = down["annotations"] | {
        "runbook_url": "https://vllm-2.inference.example.test/runbook#sentinelmonitordown"
    }
    annotations["summary"] = "The monitor of Sentinel on vllm-1 is down or frozen, or was restarted in the last 5m."
    expected = [{"exp_labels": POD | down["labels"], "exp_annotations": annotations}]
    check = {"eval_time": "2m", "alertname": "SentinelMonitorDown", "exp_alerts": expected}
    play(exported, [{"interval": "1m", "input_series": inputs, "alert_rule_test": [check]}])
