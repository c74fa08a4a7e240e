"""The dashboard's PromQL. It needs no recording rule."""

from collections.abc import Sequence

PODS = 'namespace=~"$namespace", job=~"$job", revision=~"$revision", pod=~"$pod", instance=~"$instance"'
MODELS = PODS + ', model=~"$model"'
PRESENT = 'sentinel_config_reload_failed{file="rules", ' + PODS + "}"
FAILING_SCRAPES = f"(1 - up) and on (job, instance) last_over_time({PRESENT}[1d])"
POD = "namespace, job, instance"
RANGE = "$__range"
STATES = ("ok", "no_data", "pending", "firing")
"""From best to worst: a pod that has measured nothing is not outvoted by one that is fine."""

# An alert such as ProbesAbsent has no model, and bears on every model.
_ALERTS = PODS + ', model=~"$model|"'


def select(metric: str, *matchers: str, scope: str = MODELS) -> str:
    return f"sentinel_{metric}{{{', '.join([*matchers, scope])}}}"


def counted(counter: str, by: str, window: str = RANGE) -> str:
    """What a counter gained in the window, on pods that have gone too.

    A series is born with its first trial, which `increase` misses, and that may be its only trial of the day. So
    `increase` serves only for a counter that has restarted.
    """
    most = f"max_over_time({counter}[{window}])"
    restarted = f"increase({counter}[{window}]) and resets({counter}[{window}]) > 0"
    older = f"{most} - last_over_time({counter}[15m] offset {window}) >= 0"
    return f"sum by ({by}) (\n  {restarted}\n  or {older}\n  or {most}\n)"


def share(part: str, whole: str) -> str:
    """No row, rather than NaN, where there was no trial."""
    return f"{part}\n/ ({whole} > 0)"


def percent(part: str, whole: str) -> str:
    return f"100 * {share(part, whole)}"


def relabel(query: str, source: str, target: str, *patterns: tuple[str, str]) -> str:
    """Of the patterns that match, the last one wins."""
    for pattern, replacement in patterns:
        query = f'label_replace({query}, "{target}", "{replacement}", "{source}", "{pattern}")'
    return query


def rate(counter: str, by: str = "") -> str:
    return f"sum by ({by}) (rate({counter}[$__rate_interval]))"


def p95(histogram: str) -> str:
    return f"histogram_quantile(0.95, {rate(select(histogram + '_bucket'), 'le, model')})"


def share_of_requests(metric: str) -> str:
    """Zero only while there are requests. It covers every model, since a failed request may have none."""
    part, whole = (rate(select(name, scope=PODS)) for name in (metric, "requests_total"))
    return share(f"({part} or 0 * {whole})", whole)


def unreachable() -> str:
    return f"sum((1 - sentinel_monitor_up{{{PODS}}} > 0) or ({FAILING_SCRAPES}))"


def in_state(state: str, *matchers: str) -> str:
    return select("alert_state", f'state="{state}"', *matchers, scope=_ALERTS)


def firing(labels: Sequence[str], severities: Sequence[str]) -> str:
    """Each alert's index in `severities`. Only Prometheus knows the fleet's alerts, and those on Sentinel itself."""
    wide = ", ".join(f'{name}=~"${name}|"' for name in ("namespace", "job", "revision", "pod", "instance", "model"))
    ranked = []
    for rank, severity in enumerate(severities):
        alerts = f'ALERTS{{alertstate="firing", severity="{severity}", {wide}, '
        evaluated = f'{alerts}scope="fleet"}}\n  or {alerts}alertname=~"Sentinel.*", rule=""}}'
        own = relabel(in_state("firing", f'severity="{severity}"') + " == 1", "rule", "scope", (".*", "pod"))
        ranked.append(f"{rank} * ({relabel(evaluated, 'alertname', 'rule', ('(.*)', '$1'))}\n  or {own})")
    return f"max by ({', '.join(labels)}) (\n" + "\nor ".join(ranked) + "\n)"


def limit(*matchers: str) -> str:
    return select("rule_limit", 'comparison!="absent_for"', *matchers, scope=PODS)


def on_signal(signal: str) -> str:
    """Follows a query of alerts, and keeps those whose rule is on this signal."""
    return f"and on ({POD}, rule) " + limit(f'signal="{signal}"')


def last_of(queries: Sequence[str], labels: Sequence[str], first: int) -> str:
    """Numbers the queries from `first`, and gives for each set of labels the number of the last one that has it."""
    numbered = [f"{number} * group by ({', '.join(labels)}) ({query})" for number, query in enumerate(queries, first)]
    return "\nor ".join(reversed(numbered))


def limits(matcher: str) -> str:
    """The limit of each series that a matching rule judges."""
    judged = select("alert_firing", scope=_ALERTS)
    return f"(0 * {judged}\n  + on ({POD}, rule) group_left (signal, comparison) {limit(matcher)})"


def readings(matcher: str) -> str:
    return f"(0 * {limits(matcher)}\n  + on ({POD}, signal, model, slice) group_left () {select('signal')})"


def states(matcher: str) -> str:
    """Each series' index in STATES."""
    code = " + ignoring (state) ".join(f"{index} * {in_state(state)}" for index, state in enumerate(STATES))
    return f"(0 * {limits(matcher)}\n  + ignoring (signal, comparison) group_left () ({code}))"
