"""Prints dashboards/sentinel.json. Run it from the top of the repository: python -m grafana.dashboard"""

import json

from grafana import health, mirror, regressions
from grafana import queries as q
from grafana.panels import (
    BAR,
    FIRST_WORD,
    PERCENT,
    WHOLE,
    WORD,
    Column,
    Json,
    graph,
    lay_out,
    stat,
    table,
    variable,
    words,
)
from sentinel.alerting.series import RECENT
from sentinel.core.signals import LIVE, LIVE_LEVEL, PAST_LIMIT, SIGNALS

_SEVERITY_COLOURS = {"info": "blue", "warning": "orange", "critical": "red"}
_IN_RANGE = "All trials in the time range. A row with few trials says little."


def _signals(names: list[str]) -> str:
    return f'signal=~"{"|".join(names)}"'


def _headlines() -> list[Json]:
    def count(title: str, about: str, state: str, *matchers: str, alarm: str = "") -> Json:
        return stat(title, about, f"sum({q.in_state(state, *matchers)})", WHOLE, alarm=alarm)

    def pods(title: str, about: str, query: str) -> Json:
        counted = f"count(group by ({q.POD}) ({query}))\nor 0 * count({q.PRESENT})"
        return stat(title, about, counted, WHOLE, alarm="orange")

    return [
        count("Critical", "Pods' alerts for a regression.", "firing", 'severity="critical"', alarm="red"),
        count("Warnings", "Pods' alerts for a weakness or lost sight.", "firing", 'severity="warning"', alarm="orange"),
        pods("Changed", "Pods with an alert for a changed server.", regressions.CHANGED),
        pods("Cannot page", "Pods that would not page if a model collapsed.", q.select("cannot_page")),
        count("Within limits", "Series with recent trials that are within their limit.", "ok"),
        count("Not judged", "Series or rules with no data. The pod's status page says why.", "no_data"),
        stat("Sentinels", "Those that Prometheus is scraping.", f"count({q.PRESENT})", WHOLE),
        stat(
            "Unreachable",
            "Sentinels whose scrapes fail, or whose monitor is down.",
            q.unreachable(),
            WHOLE,
            alarm="red",
        ),
    ]


def _firing() -> Json:
    labels = ("rule", "scope", "model", "slice", "namespace", "revision", "pod", "instance")
    severity = Column("Severity", f"{FIRST_WORD} + {q.firing(labels, list(_SEVERITY_COLOURS))}", WORD)
    about = "Alerts on the fleet, and on Sentinel itself, show only if Prometheus has the exported rules."
    style = words(_SEVERITY_COLOURS) | {"noValue": "Nothing is firing, or no Sentinel is scraped"}
    return table("Firing", about, labels, [severity], sort="Severity", style=style)


def _limits(title: str, about: str, kinds: tuple[str, ...], style: Json) -> Json:
    labels = ("rule", "model", "slice", "comparison")
    by, signals = ", ".join(labels), _signals([name for name, signal in SIGNALS.items() if signal.kind in kinds])
    columns = [
        Column("Limit", f"max by ({by}) {q.limits(signals)}"),
        Column("Lowest pod", f"min by ({by}) {q.readings(signals)}"),
        Column("Highest pod", f"max by ({by}) {q.readings(signals)}"),
        Column("State", f"{FIRST_WORD} + max by ({by}) {q.states(signals)}", WORD),
    ]
    about = f"The state is the worst pod's. Readings cover a pod's last {RECENT} trials, so they lag an alert. {about}"
    return table(title, about.strip(), labels, columns, sort="State", style=style | regressions.STATE_WORDS)


def _rule_over_time() -> Json:
    chosen = 'rule="$rule"'
    lines = {
        "{{model}} {{slice}} {{pod}} {{instance}}": f"max by (model, slice, pod, instance) {q.readings(chosen)}",
        "limit": f"max({q.limit(chosen)})",
    }
    return graph("$rule by pod", "Choose the rule at the top. A share is shown from 0 to 1.", "none", lines)


def _recall() -> Json:
    def answers(*matchers: str) -> str:
        counted = q.counted(q.select("recall_answers_total", *matchers), "model, position, level")
        sizes = ("([0-9]+)", "$1"), ("([0-9]+)k", "${1}000"), ("([0-9]+)[.]([0-9])k", "${1}${2}00")
        return f"sum without (level) ({q.relabel(counted, 'level', 'tokens', *sizes)})"

    right, trials = answers('outcome="correct"'), answers()
    columns = [Column("Recall %", q.percent(right, trials), BAR), Column("Trials", f"{trials} > 0")]
    return table("Recall by position and length", _IN_RANGE, ("model", "tokens", "position"), columns, sort="tokens")


def _accuracy(size: str, about: str, signals: list[str], levels: str) -> Json:
    """`levels` matches a kind of question and its size, as two groups."""
    slices = f"(?:{LIVE_LEVEL})?{levels}"

    def total(part: str) -> str:
        counter = q.select(f"signal_{part}_total", _signals(signals), f'slice=~"{slices}"')
        named = q.relabel(q.counted(counter, "model, slice"), "slice", "level", (f"(?:{LIVE_LEVEL})?(.*)", "$1"))
        return f"sum without (slice) ({q.relabel(named, 'slice', size, (slices, '$2'))})"

    right, trials = total("value"), total("trials")
    columns = [Column("Accuracy %", q.percent(right, trials), BAR), Column("Trials", f"{trials} > 0")]
    return table(f"Accuracy by {size}", f"{about} {_IN_RANGE}", ("model", size, "level"), columns, sort=size)


def _noise() -> Json:
    def total(part: str, signal: str) -> str:
        counted = q.counted(q.select(f"signal_{part}_total", f'signal="{signal}"'), "model, slice")
        return f"sum without (slice) ({q.relabel(counted, 'slice', 'negatives', ('(.*)', '$1'))})"

    def mean(signal: str) -> str:
        return q.percent(total("value", signal), total("trials", signal))

    columns = [
        Column("Entropy %", mean("noise_entropy"), BAR),
        Column("Accuracy %", mean("noise_accuracy"), BAR),
        Column("Trials", f"{total('trials', 'noise_entropy')} > 0"),
    ]
    about = "By number of hard negatives. Empty unless the endpoint gives the top ten log-probabilities."
    labels, style = ("model", "negatives"), PERCENT | {"decimals": 1}
    return table("Entropy under noise", f"{about} {_IN_RANGE}", labels, columns, sort="negatives", style=style)


def _calibration() -> list[Json]:
    def total(metric: str, *matchers: str) -> str:
        counted = q.counted(q.select(f"calibration_{metric}_total", *matchers), "model, confidence")
        return f"sum without (confidence) ({q.relabel(counted, 'confidence', 'decile', ('0[.]([0-9])', '${1}0'))})"

    trials = total("answers")
    columns = [
        Column("Mean confidence %", q.percent(total("confidence"), trials), BAR),
        Column("Accuracy %", q.percent(total("answers", 'outcome="correct"'), trials), BAR),
        Column("Trials", f"{trials} > 0"),
    ]
    about = f"By the lower edge of the confidence's decile. A calibrated model's two bars are equal. {_IN_RANGE}"
    brier = q.share(*(q.counted(q.select(f"calibration_{name}_total"), "model") for name in ("brier", "answers")))
    return [
        table("Reliability", about, ("model", "decile"), columns, sort="decile"),
        stat("Brier score", "0 is perfect; always saying 50% scores 0.25.", brier, {"decimals": 3}, legend="{{model}}"),
    ]


def _traffic() -> list[Json]:
    lost = {
        "failed": q.share_of_requests("request_errors_total"),
        "not read": q.share_of_requests("requests_unobserved_total"),
    }
    times = {
        "{{model}} whole reply": q.p95("request_duration_seconds"),
        "{{model}} first token": q.p95("time_to_first_token_seconds"),
    }
    requests = {"{{model}} {{code}}": q.rate(q.select("requests_total"), "model, code")}
    return [
        graph("Requests", "By status. Probes are not counted.", "reqps", requests),
        graph("Failed or not read", "Of all models' requests. One not read is still relayed.", "percentunit", lost),
        graph("Latency, 95th percentile", "The first token is timed for streams only.", "s", times),
    ]


def _live_checks() -> list[Json]:
    checks = _signals([name for name, signal in SIGNALS.items() if (signal.source, signal.kind) == (LIVE, "rate")])

    def share(slices: str, by: str) -> str:
        return q.share(*(q.rate(q.select(f"signal_{n}_total", checks, slices), by) for n in ("value", "trials")))

    found = {
        "{{model}} {{signal}}": share('slice="all"', "model, signal"),
        "{{model}} {{signal}} ({{slice}})": "(" + share('slice!="all"', "model, signal, slice") + ") > 0",
    }
    tokens, prompts = (q.rate(q.select(f"prompt_tokens_{part}"), "model") for part in ("sum", "count"))
    sizes = {"{{model}} mean": q.share(tokens, prompts), "{{model}} 95th percentile": q.p95("prompt_tokens")}
    return [
        graph(
            "Faults in live replies", "Of the replies that each check applies to, and by tenant.", "percentunit", found
        ),
        graph("Prompt tokens", "Compare with the lengths at which recall falls.", "short", sizes),
    ]


def _model_limits() -> list[Json]:
    def against_traffic(axis: str, title: str, histogram: str) -> Json:
        lines = {
            "{{model}} limit": "min by (model) (" + q.select("model_limit", f'axis="{axis}"') + ")",
            "{{model}} 95th percentile of requests": q.p95(histogram),
        }
        return graph(title, "The limit is the largest size that the model gets 80% right.", "short", lines)

    past = q.select("signal", f'signal="{PAST_LIMIT}"')
    columns = [
        Column("Reliable up to", f"min by (model, axis) ({q.select('model_limit')})"),
        Column(
            "Requests past it %", f"100 * max by (model, axis) ({q.relabel(past, 'slice', 'axis', ('(.*)', '$1'))})"
        ),
    ]
    about = "The lowest pod's. With no share past it, the model never failed, or there is too little traffic."
    return [
        table("How far the model can be trusted", about, ("model", "axis"), columns, sort="axis"),
        against_traffic("context", "Prompt tokens and the limit", "prompt_tokens"),
        against_traffic("digits", "Digits and the limit", "prompt_digits"),
        against_traffic("steps", "Steps and the limit", "prompt_steps"),
    ]


def _spend() -> list[Json]:
    def answers(*matchers: str) -> str:
        return q.counted(q.select("probe_answers_total", *matchers), "model, probe")

    spent, budget = (q.select(f"probe_budget_{name}", scope=q.PODS) for name in ("spent_tokens", "tokens"))
    hourly = {"spent": f"sum({spent})", "limit": f"sum({budget})"}
    calls, unscored = answers(), answers('outcome=~"error|truncated|skipped"')
    columns = [
        Column("Tokens", q.counted(q.select("probe_tokens_total"), "model, probe")),
        Column("Requests", calls),
        Column("Not scored", f"{unscored} or 0 * {calls}"),
    ]
    about = "In the time range. A request that failed, was cut off or was skipped is not scored."
    return [
        graph("Tokens in the last hour", "Against probes.tokens_per_hour, over all models and pods.", "short", hourly),
        table("Spend by family", about, ("model", "probe"), columns, sort="Tokens"),
    ]


def dashboard() -> Json:
    shares = _limits("Limits on shares", "", ("rate", "drop", "gap"), {"decimals": 1, "unit": "percentunit"})
    about_counts = "An unbounded ratio has no reading. A count's reading is a mean, but its limit is on each request."
    numbers = _limits("Limits on ratios and counts", about_counts, ("ratio", "count"), {"decimals": 2})
    digits = _accuracy("digits", "By the larger operand.", ["arithmetic_accuracy"], "(add|mul)([0-9]+).*")
    stepped = ["arithmetic_accuracy", "procedure_accuracy"]
    steps = _accuracy("steps", "`chain` is arithmetic and `steps` a program.", stepped, "(chain|steps)([0-9]+)")
    sections = {
        "Alerts": [(4, _headlines()), (7, [_firing()])],
        "Has it got worse, and why?": [
            (5, [regressions.findings()]),
            (7, [regressions.before_and_now()]),
            (8, [regressions.accuracy_over_time(), regressions.server_changes(), health.sight()]),
            (7, [regressions.pods()]),
            (9, [regressions.paths(), regressions.tasks()]),
        ],
        "Live traffic": [(8, _traffic()), (8, _live_checks()), (8, _model_limits())],
    }
    folded = {
        "Limits and readings": [(12, [shares]), (8, [numbers, _rule_over_time()])],
        "Where the model fails": [(9, [_recall(), digits, steps]), (8, _calibration()), (13, [_noise()])],
        "Mirror": [(8, [mirror.verdicts(), mirror.agreement()])],
        "Sentinel's health": [(7, [health.faults()]), (7, health.resources())],
        "Probe spend": [(9, _spend())],
    }
    namespaces = 'namespace=~"$namespace"'
    jobs = f'{namespaces}, job=~"$job"'
    variables = [
        variable("namespace", "sentinel_alert_firing"),
        variable("job", f"sentinel_alert_firing{{{namespaces}}}"),
        variable("model", f"sentinel_signal_trials_total{{{jobs}}}"),
        variable("revision", f"sentinel_alert_firing{{{jobs}}}"),
        variable("pod", f'sentinel_alert_firing{{{jobs}, revision=~"$revision"}}'),
        variable("instance", f'sentinel_alert_firing{{{jobs}, revision=~"$revision", pod=~"$pod"}}'),
        variable("rule", f'sentinel_rule_limit{{{jobs}, comparison!="absent_for"}}', only="AccuracyDrop"),
    ]
    return {
        "uid": "sentinel",
        "title": "Sentinel",
        "description": "Written by `python -m grafana.dashboard`.",
        "schemaVersion": 39,
        # Some series get only a few trials an hour.
        "time": {"from": "now-24h", "to": "now"},
        "refresh": "1m",
        "graphTooltip": 1,
        "annotations": {"list": regressions.marks()},
        "templating": {"list": variables},
        "panels": lay_out(sections | folded, folded),
    }


def render() -> str:
    return json.dumps(dashboard(), indent=2) + "\n"


if __name__ == "__main__":
    print(render(), end="")
