"""Grafana's queries, put to a real Prometheus that scrapes the demo, and to promtool for what takes hours."""

import json
import math
import re
import subprocess

import pytest

from tests.alerting.cases import default_rules
from tests.e2e.monitoring import await_evaluation, query, watching
from tests.e2e.test_promtool import PRESENT, selector, series
from tests.processes import SENTINEL, free_port, program, started, until
from tests.test_grafana_files import DASHBOARD, alert_rules, dashboard_queries, panels

FALLBACK = "\nor on () vector(0)"
VARIABLES = json.loads(DASHBOARD.read_text())["templating"]["list"]
TARGETS = dashboard_queries()
FAULTY_TENANTS = "Faults in live replies", "B"
OWN_FAULTS = "Faults in Sentinel", "A"
MARKS = ("Pages", "mark"), ("Server changes", "mark")
PODS = "Each pod against its baseline"
# Prometheus runs these too, but their data comes from made-up series, below.
PAST_LIMIT = "How far the model can be trusted", "B"
MIRROR = ("The mirrored candidate", "A"), ("Agreement with the live reply", "A"), ("Agreement with the live reply", "B")
NOT_IN_THE_DEMO = {
    FAULTY_TENANTS: "a tenant has a line only while its replies are at fault",
    OWN_FAULTS: "Sentinel has none",
    PAST_LIMIT: "its model has no limit for the traffic to pass",
    **dict.fromkeys([*MARKS, ("Regressions", "A")], "the demo's regression may be over between two scrapes"),
    **{("Your own tasks", ref): "it has no tasks file" for ref in "ABCD"},
    **dict.fromkeys(MIRROR, "it has no mirror, so test_mirror_gate.py runs these"),
}


def filled(expr, **chosen):
    """The query as Grafana would send it, with each variable at its default unless it is chosen."""
    defaults = {each["name"]: each.get("allValue", each["current"]["value"]) for each in VARIABLES}
    values = defaults | {"__range": "86400s", "__rate_interval": "4m"} | chosen
    return re.sub(r"\$([a-z_]+)", lambda match: values[match[1]], expr)


def shown_as(title, word):
    """The number that this panel shows as the word."""
    (panel,) = (each for each in panels() if each["title"] == title)
    mapped = panel["fieldConfig"]["defaults"]["mappings"][0]["options"]
    return next(int(number) for number, shown in mapped.items() if shown["text"] == word)


def has_data(url, expr):
    return any(not math.isnan(value) for _, value in query(url, expr))


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """Prometheus's URL. The demo is a target with no pod, namespace or revision, as it is outside Kubernetes."""
    admin = f"127.0.0.1:{free_port()}"
    command = [*SENTINEL, "demo", "--listen", f"127.0.0.1:{free_port()}", "--admin", admin, "--duration", "10m"]
    with (
        started(command, f"http://{admin}/readyz"),
        watching(tmp_path_factory.mktemp("demo"), {admin: {}}) as url,
    ):
        yield url


def await_data(url, queries):
    """Wait until each query has returned a number."""
    waiting = dict(queries)

    def answered():
        while waiting and has_data(url, next(iter(waiting.values()))):
            del waiting[next(iter(waiting))]
        return not waiting

    # The message is made at the timeout, so it starts with the query that had no data.
    until(answered, 200, waiting.keys())


def test_every_panel_has_data_from_the_demo(demo):
    await_data(demo, {name: filled(expr) for name, expr in TARGETS.items() if name not in NOT_IN_THE_DEMO})
    answers = {name: query(demo, filled(TARGETS[name])) for name in NOT_IN_THE_DEMO}
    assert answers[OWN_FAULTS] == []
    assert has_data(demo, filled(TARGETS[PAST_LIMIT].replace("traffic_past_limit", "reply_truncated")))
    await_evaluation(demo)


def test_another_namespace_shows_nothing_of_the_demo(demo):
    await_data(demo, {"a trial": 'sentinel_signal_trials_total{model="simulated"}'})
    shown = {name for name, expr in TARGETS.items() if query(demo, filled(expr, namespace="another"))}
    # An alert with no namespace, such as the one for no Sentinel at all, bears on every namespace.
    assert shown <= {("Firing", "A")}


def test_the_variables_offer_what_the_demo_has(demo):
    await_data(demo, {"a trial": 'sentinel_signal_trials_total{model="simulated"}'})
    offered = {}
    for variable in VARIABLES:
        matcher, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
        offered[variable["name"]] = {labels[label] for labels, _ in query(demo, filled(matcher)) if label in labels}
    assert (offered["job"], offered["model"], len(offered["instance"])) == ({"sentinel"}, {"simulated"}, 1)
    assert offered["namespace"] == offered["pod"] == offered["revision"] == set()
    assert offered["rule"] == {rule.name for rule in default_rules() if rule.absent_for is None}


def test_every_alert_query_has_data_from_the_demo_or_needs_a_fault(demo):
    queries = {
        (group["name"], rule["title"], step["refId"]): step["model"]["expr"]
        for group, rule in alert_rules()
        for step in rule["data"][:-1]
    }
    assert all(expr.endswith(FALLBACK) and query(demo, expr) for expr in queries.values())
    # The fallback would pass any query, so from here on it is left out.
    bare = {name: expr.removesuffix(FALLBACK) for name, expr in queries.items()}
    need_a_fault = {"SentinelRuleFiring", "SentinelMonitorFailing", "SentinelCannotPage", "SentinelAbsent"}
    # The demo's users ask for no JSON, tool call, stop, worked sum or long prompt, and a bias question is rare.
    never_read = {"ReplyInvalidJsonHigh", "ReplyInvalidToolCallsHigh", "ReplyArithmeticErrorsHigh"}
    never_read |= {"ReplyStopIgnoredHigh", "ReplyToolChoiceIgnoredHigh", "PromptTruncatedHigh", "NoiseBiasHigh"}
    # It has no tasks file either, and a shape that works is on trial only for a moment.
    never_read |= {"TaskAccuracyLow", "ShapeFailing"}
    # Nor does its baseline have the codes that a reading of corruption needs.
    never_read |= {"RepliesCorrupted"}
    # Its model has no limit for the traffic to pass.
    never_read |= {"TrafficPastLimit"}
    expected = {
        (group, title, ref): expr
        for (group, title, ref), expr in bare.items()
        if title not in need_a_fault and (title not in never_read or (group, ref) == ("sentinel-pod", "A"))
    }
    # Its regression may be over between two scrapes, so test_promtool.py runs what a page looks up.
    expected = {name: expr for name, expr in expected.items() if name[0] != "sentinel-page" or name[2] == "A"}
    # Once the demo has broken the model this ratio may be unbounded, for which the query gives NaN.
    ratio = expected.pop(("sentinel-pod", "CompositionRatioHigh", "B"))
    await_data(demo, expected)
    assert [labels["model"] for labels, _ in query(demo, ratio)] == ["simulated"]
    assert not any(query(demo, expr) for (_, title, _), expr in bare.items() if title in need_a_fault)

    def raised(group):
        return any(value > 0 for _, value in query(demo, queries[group, "CompositionRatioHigh", "A"]))

    until(lambda: raised("sentinel-pod"), 120, "the demo's alert")
    assert not any(value for _, value in query(demo, queries["sentinel-pod", "ContextRecallLow", "A"]))


@pytest.fixture
def shows(tmp_path):
    def check(inputs, expected, at="1m", **chosen):
        """`expected` has, for each panel's query, its rows as pairs of labels and value."""
        checks = [
            {
                "expr": filled(TARGETS[name], **chosen),
                "eval_time": at,
                "exp_samples": [{"labels": selector("", labels), "value": value} for labels, value in rows],
            }
            for name, rows in expected.items()
        ]
        document = {"tests": [{"interval": "1m", "input_series": inputs, "promql_expr_test": checks}]}
        (tmp_path / "cases.json").write_text(json.dumps(document))
        done = subprocess.run([program("promtool"), "test", "rules", tmp_path / "cases.json"], capture_output=True)
        assert done.returncode == 0, (done.stdout + done.stderr).decode()[-3000:]

    return check


def test_with_no_sentinel_no_panel_shows_a_number(shows):
    shows([series("up", "1 1", job="db")], {name: [] for name in TARGETS})


def test_a_tenant_has_a_line_only_while_its_replies_are_at_fault(shows):
    labels = {"model": "m", "signal": "reply_markup"}
    inputs = [
        series(f"sentinel_signal_{name}_total", f"0+{step}x10", slice=tenant, **labels)
        for tenant, faults, replies in (("all", 60, 1200), ("small", 60, 120), ("large", 0, 1080))
        for name, step in (("value", faults), ("trials", replies))
    ]
    shows(inputs, {FAULTY_TENANTS: [(labels | {"slice": "small"}, 0.5)]}, at="10m")


def test_rare_trials_are_all_counted_and_only_within_the_time_range(shows):
    def recall(level, right, wrong, **where):
        labels = {"model": "m", "position": "middle", "level": level} | where
        outcomes = {"correct": right, "wrong": wrong}
        return [series("sentinel_recall_answers_total", n, outcome=name, **labels) for name, n in outcomes.items()]

    inputs = [
        *recall("256", "_x70 1x49", "_x70 0x49"),  # the only trial, which made the series
        *recall("1.5k", "9x80 10x39", "9x80 12x39"),  # 18 older trials
        *recall("5k", "_x70 0 1 stale", "_x70 1 1 stale"),  # a pod that has gone
        *recall("5k", "_x90 2x29", "_x90 0x29", pod="vllm-2"),
        *recall("8k", "5x120", "5x120"),  # none in the range
        *recall("16k", "7x80 0x9 3x29", "0x120"),  # a restart
    ]
    rows = {"256": (100, 1), "1500": (25, 4), "5000": (75, 4), "16000": (100, 3)}
    expected = {
        ("Recall by position and length", ref): [
            ({"model": "m", "position": "middle", "tokens": tokens}, row[column]) for tokens, row in rows.items()
        ]
        for column, ref in enumerate("AB")
    }
    shows(inputs, expected, at="120m", __range="1h")


def test_accuracy_pools_live_and_default_levels_by_their_size(shows):
    counts = {"mul4x2": (1, 3), "live_mul4x2": (0, 1), "add12": (0, 2), "chain3": (1, 2)}
    inputs = [
        series(f"sentinel_signal_{part}_total", f"{n} {n}", signal="arithmetic_accuracy", model="m", slice=level)
        for level, pair in counts.items()
        for part, n in zip(("value", "trials"), pair, strict=True)
    ]
    digits = [({"digits": "4", "level": "mul4x2"}, 25), ({"digits": "12", "level": "add12"}, 0)]
    expected = {
        ("Accuracy by digits", "A"): [(labels | {"model": "m"}, value) for labels, value in digits],
        ("Accuracy by steps", "A"): [({"model": "m", "steps": "3", "level": "chain3"}, 50)],
    }
    shows(inputs, expected)


def test_calibration_shows_confidence_beside_accuracy_and_the_brier_score(shows):
    """Four answers at 75% confidence, one of them right."""
    decile = {"model": "m", "confidence": "0.7"}
    inputs = [
        series("sentinel_calibration_answers_total", "1 1", outcome="correct", **decile),
        series("sentinel_calibration_answers_total", "3 3", outcome="wrong", **decile),
        series("sentinel_calibration_confidence_total", "3 3", **decile),
        series("sentinel_calibration_brier_total", "1.75 1.75", model="m"),
    ]
    row = {"model": "m", "decile": "70"}
    expected = {("Reliability", ref): [(row, value)] for ref, value in {"A": 75, "B": 25, "C": 4}.items()}
    shows(inputs, expected | {("Brier score", "A"): [({"model": "m"}, 0.4375)]})


def test_entropy_stands_beside_accuracy_for_each_number_of_hard_negatives(shows):
    inputs = [
        series(f"sentinel_signal_{part}_total", f"{n} {n}", signal=signal, model="m", slice="10")
        for signal, value in {"noise_entropy": 0.5, "noise_accuracy": 3}.items()
        for part, n in {"value": value, "trials": 4}.items()
    ]
    row, columns = {"model": "m", "negatives": "10"}, {"A": 12.5, "B": 75, "C": 4}
    shows(inputs, {("Entropy under noise", ref): [(row, value)] for ref, value in columns.items()})


def judged(number, state, reading=None, **labels):
    """One pod's series for one alert."""
    where = {"pod": f"vllm-{number}", "instance": f"10.0.0.{number}:9464"}
    alert = {"rule": "Low", "severity": "warning", "model": "m", "slice": "end"} | where | labels
    signal = {"signal": "context_recall"} | where
    return [
        series(PRESENT, "0 0", file="rules", **where),
        series("sentinel_rule_limit", "0.8 0.8", rule=alert["rule"], comparison="below", **signal),
        series("sentinel_alert_firing", f"0 {state == 'firing':d}", **alert),
        *(
            series("sentinel_alert_state", f"0 {each == state:d}", state=each, **alert)
            for each in ("no_data", "ok", "pending", "firing")
        ),
        *([series("sentinel_signal", f"0 {reading}", model="m", slice="end", **signal)] if reading else []),
    ]


@pytest.mark.parametrize(
    ("pods", "lowest", "state"), [("vllm-1", 0.9, "ok"), ("vllm-1|vllm-2", 0.9, "no data"), (".*", 0.5, "firing")]
)
def test_a_limits_state_is_that_of_the_worst_pod_chosen(shows, pods, lowest, state):
    inputs = [*judged(1, "ok", 0.9), *judged(2, "no_data"), *judged(3, "firing", 0.5)]
    row = {"rule": "Low", "model": "m", "slice": "end", "comparison": "below"}
    columns = zip("ABCD", (0.8, lowest, 0.9, shown_as("Limits on shares", state)), strict=True)
    shows(inputs, {("Limits on shares", ref): [(row, value)] for ref, value in columns}, pod=pods)


def test_choosing_a_model_and_pod_keeps_the_alerts_that_have_neither(shows):
    def evaluated(**labels):
        return {"series": selector("ALERTS", {"alertstate": "firing"} | labels), "values": "1 1"}

    inputs = [
        *judged(1, "firing", rule="ProbesAbsent", model="", slice=""),
        *judged(2, "firing"),
        evaluated(alertname="Drop", rule="Drop", scope="fleet", severity="critical", model="m"),
        evaluated(alertname="Drop", rule="Drop", scope="fleet", severity="critical", model="another"),
        evaluated(alertname="SentinelAbsent", scope="fleet", severity="warning"),
    ]
    warning, critical = (shown_as("Firing", word) for word in ("warning", "critical"))
    pod = {"namespace": "inference", "pod": "vllm-1", "instance": "10.0.0.1:9464", "revision": "a"}
    rows = [
        ({"rule": "ProbesAbsent", "scope": "pod"} | pod, warning),
        ({"rule": "Drop", "scope": "fleet", "model": "m"}, critical),
        ({"rule": "SentinelAbsent", "scope": "fleet"}, warning),
    ]
    shows(inputs, {("Firing", "A"): rows}, model="m", pod="vllm-1")


def test_choosing_a_namespace_leaves_out_the_alerts_of_the_others(shows):
    fleet = {"alertstate": "firing", "alertname": "Drop", "rule": "Drop", "scope": "fleet", "severity": "critical"}
    inputs = [
        *judged(1, "firing", namespace="live"),
        *judged(2, "firing", namespace="staging"),
        series("ALERTS", "1 1", namespace="staging", **fleet),
    ]
    row = {"rule": "Low", "scope": "pod", "model": "m", "slice": "end", "namespace": "live", "revision": "a"}
    rows = [(row | {"pod": "vllm-1", "instance": "10.0.0.1:9464"}, shown_as("Firing", "warning"))]
    shows(inputs, {("Firing", "A"): rows, ("Warnings", "A"): [({}, 1)]}, namespace="live")


def test_a_bad_revisions_last_hour_stands_beside_its_baseline_and_apart_from_the_good_one(shows):
    """Four trials a minute. Revision b gets one of them right from the second hour."""
    signal = {"signal": "accuracy_drop", "model": "m", "slice": "all"}
    inputs = [
        series(f"sentinel_signal_{part}_total", values, revision=revision, **signal)
        for revision, right in {"a": "0+4x125", "b": "0+4x60 241+1x64"}.items()
        for part, values in {"value": right, "control": "0+3x125", "trials": "0+4x125"}.items()
    ]

    def rows(good, bad):
        return [({"model": "m", "revision": name}, value) for name, value in (("a", good), ("b", bad))]

    expected = {("Right answers over time", "A"): rows(1, 0.25), ("Right answers over time", "B"): rows(0.75, 0.75)}
    shows(inputs, expected, at="125m")


def test_a_slice_that_has_fallen_shows_its_shares_its_cause_and_its_command(shows):
    title, finding = "Right answers before and now", {"path": "plain", "cause": "template", "command": "sentinel ask q"}
    slices = {"all": (75, 50, "ok"), "arithmetic": (100, 25, "firing"), "spatial": (75, 75, "ok")}
    pod = {"model": "m", "pod": "vllm-1", "instance": "10.0.0.1:9464"}
    alert, fallen = pod | {"rule": "Drop", "severity": "critical"}, {"slice": "arithmetic"}
    inputs = [series("sentinel_regression_since_seconds", "120x5", state="firing", **alert, **fallen, **finding)]
    for name, (before, now, state) in slices.items():
        inputs.append(series("sentinel_alert_state", "1x5", slice=name, state=state, **alert))
        for when, share in {"before": before, "now": now}.items():
            inputs.append(series("sentinel_accuracy", f"{share / 100}x5", slice=name, when=when, **alert))
    expected = {(title, ref): [] for ref in "ABC"} | {("Regressions", "A"): [(pod | fallen | finding, 3)]}
    for name in ("all", "arithmetic"):
        before, now, state = slices[name]
        for ref, value in zip("ABC", (before, now, shown_as(title, state)), strict=True):
            expected[title, ref].append((pod | {"namespace": "inference", "revision": "a", "slice": name}, value))
    shows(inputs, expected, at="5m")


def test_a_pass_is_not_shown_for_a_pod_that_gets_no_answers(shows):
    pod = {"namespace": "inference", "model": "m", "revision": "a", "pod": "vllm-1", "instance": "10.0.0.1:9464"}
    states = {"sentinel_comparison_state": "no_worse", "sentinel_canary_state": "unanswered"}
    inputs = [series(metric, "1 1", state=state, **pod) for metric, state in states.items()]
    shows(inputs, {(PODS, "A"): [(pod, shown_as(PODS, "unanswered"))]})


def test_each_pod_shows_its_comparison_its_servers_change_and_why_it_cannot_page(shows):
    def pod(number, comparison=None, cause=None, unpaged=None):
        where = {"pod": f"vllm-{number}", "instance": f"10.0.0.{number}:9464"}
        model = where | {"model": "m"}
        yield series(PRESENT, "0 0", file="rules", **where)
        yield series("sentinel_signal_trials_total", "1 1", signal="probe_errors", slice="all", **model)
        yield series("sentinel_rule_limit", "0 0", rule="Renamed", signal="server_change", comparison="above", **where)
        page = {"rule": "Drop", "severity": "critical", "slice": "all", "state": "firing"}
        yield series("sentinel_alert_state", f"0 {comparison == 'worse':d}", **page, **model)
        if unpaged:
            yield series("sentinel_cannot_page", "1 1", reason=unpaged, **model)
            return
        yield series("sentinel_comparison_state", "1 1", state=comparison, **model)
        for each in ("template", "numerics"):
            for state, holds in {"firing": each == cause, "ok": each != cause}.items():
                yield series("sentinel_alert_state", f"0 {holds:d}", rule="Renamed", slice=each, state=state, **model)

    def column(*words):
        labels = {"namespace": "inference", "model": "m", "revision": "a"}
        return [
            (labels | {"pod": f"vllm-{number}", "instance": f"10.0.0.{number}:9464"}, shown_as(PODS, word))
            for number, word in enumerate(words, 1)
        ]

    inputs = [*pod(1, "no_worse"), *pod(2, "worse", "template"), *pod(3, unpaged="budget"), *pod(4, unpaged="other")]
    expected = {
        (PODS, "A"): column("no worse", "worse"),
        (PODS, "B"): column("no alert", "template"),
        (PODS, "C"): column("-", "-", "budget", "see its status page"),
        ("Changed", "A"): [({}, 1)],
        ("Cannot page", "A"): [({}, 2)],
        ("Pods with a changed server", "A"): [({"slice": "template"}, 1), ({"slice": "numerics"}, 0)],
        MARKS[0]: [({"rule": "Drop", "model": "m", "revision": "a"}, 1)],
        MARKS[1]: [({"slice": "template", "model": "m", "revision": "a"}, 1)],
    }
    shows(inputs, expected)


def test_a_path_or_task_that_has_just_broken_stands_out_from_its_day(shows):
    """Each was right 30 times, and in the last hour wrong 10 times. A path's failed requests aren't its answers."""
    path, task = {"model": "m", "probe": "path_tools"}, {"model": "m", "signal": "task_accuracy", "slice": "billing"}
    answers = {"correct": "30x120", "wrong": "_x100 10x20", "error": "_x100 7x20"}
    inputs = [
        *(series("sentinel_probe_answers_total", n, outcome=outcome, **path) for outcome, n in answers.items()),
        series("sentinel_probe_answers_total", "5x120", outcome="wrong", model="m", probe="arithmetic"),
        series("sentinel_signal_value_total", "30x120", **task),
        series("sentinel_signal_trials_total", "30x100 40x19", **task),
    ]
    rows = {"Shapes": path, "Your own tasks": {"model": "m", "slice": "billing"}}
    columns = {"A": 0, "B": 10, "C": 75, "D": 40}
    expected = {
        (title, ref): [(row | {"revision": "a"}, value)]
        for title, row in rows.items()
        for ref, value in columns.items()
    }
    shows(inputs, expected, at="120m")


def test_each_fault_in_sentinel_is_named_with_its_pod(shows):
    where = {"namespace": "inference", "pod": "vllm-1", "instance": "10.0.0.1:9464"}
    faults = {
        "Can't be scraped": ("up", "1 0", {}, 1),
        "The monitor is down": ("sentinel_monitor_up", "1 0", {}, 1),
        "The rules file is refused": (PRESENT, "0 1", {"file": "rules"}, 1),
        "The state file can't be written": ("sentinel_store_write_failed", "0 1", {"file": "state"}, 1),
        "Models that the baseline doesn't fit": ("sentinel_baseline_mismatched_models", "0 2", {}, 2),
        "Restarts of the monitor": ("sentinel_monitor_restarts_total", "0 3", {}, 3),
        "Failures in the inspect stage": ("sentinel_monitor_failures_total", "_ 1", {"stage": "inspect"}, 1),
        "Callers turned away: files": ("sentinel_connections_refused_total", "0 4", {"reason": "files"}, 4),
        "Requests that no monitor saw": ("sentinel_requests_uncounted_total", "0 5", {}, 5),
        "Log lines dropped": ("sentinel_log_lines_dropped_total", "0 6", {}, 6),
    }
    inputs = [series(metric, values, **labels, **where) for metric, values, labels, _ in faults.values()]
    inputs.append(series(PRESENT, "0 0", file="config", **where))
    shows(inputs, {OWN_FAULTS: [(where | {"fault": fault}, count) for fault, (*_, count) in faults.items()]})
