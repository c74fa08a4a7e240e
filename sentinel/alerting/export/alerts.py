"""Which alerts are exported for the rules, and for Sentinel's own health."""

from collections.abc import Sequence
from dataclasses import replace

from sentinel.alerting.export import fleet, page
from sentinel.alerting.export.alert import OWN, READING, REVISION, ExportedAlert, Group, Lookup, as_text, pod_of
from sentinel.alerting.rules import Rule
from sentinel.alerting.series import RECENT
from sentinel.core.duration import format_duration
from sentinel.core.observation import ALL, UNKNOWN
from sentinel.core.signals import EJECTED, SIGNALS

_PRESENT = '{__name__=~"sentinel_monitor_up|sentinel_config_reload_failed", file=~"rules|"}'
"""Every Sentinel exports one of these from its start. Older ones lack the first, and a relay alone the second."""


def exported_alerts(rules: Sequence[Rule]) -> list[ExportedAlert]:
    enabled = [rule for rule in rules if rule.enabled]
    return [
        *map(_pod_alert, enabled),
        *(_fleet_alert(rule) for rule in enabled if fleet.is_pooled(rule)),
        *(page.page_alert(rule) for rule in enabled if page.is_rolled_up(rule)),
        _catch_all(enabled),
        *_HEALTH,
    ]


def _pod_alert(rule: Rule) -> ExportedAlert:
    firing = f'sentinel_alert_firing{{rule="{rule.name}"}}'
    if rule.absent_for is not None:
        silence = f"{rule.signal} has had no trial for {format_duration(rule.absent_for)} on {_WHERE}"
        return _alert(rule, "pod", firing, silence)
    if SIGNALS[rule.signal].sliced_by_cause:
        change = f"the server{_FOR_MODEL} on {_WHERE} replies otherwise than it did; the likely cause is '{_SLICE}'"
        own = page.with_accept(f'sentinel_alert_firing{{rule="{rule.name}"{OWN}}}')
        accept = Lookup(own, ("namespace", "job", "instance", "model", "slice"))
        return replace(_alert(rule, "pod", firing, change), lookups={"accept": accept}, notes=page.ACCEPT_NOTE)
    if rule.signal == EJECTED:
        return _alert(rule, "pod", firing, f"{_WHERE}{REVISION} pages{_FOR_MODEL}, and has been ejected")
    # An unbounded reading has no series, and must not silence the alert.
    signal = f'sentinel_signal{{signal="{rule.signal}"}}'
    reading = f"{firing} * ignoring (rule, severity, signal) group_left () {signal}\nor {firing} * NaN"
    # A sudden fault is proven while the recent reading still looks fine, and a count's reading is a mean.
    recent = f"over up to {RECENT} recent " + ("requests it averages" if rule.kind == "count" else "trials it is")
    finding = f"{_subject(rule)} crossed its limit ({rule.limit_words}) on {_WHERE}; {recent} {READING}"
    return _alert(rule, "pod", firing, finding, reading)


def _fleet_alert(rule: Rule) -> ExportedAlert:
    where = f"over {fleet.WINDOW} across {{{{ $labels.job }}}}{REVISION}"
    finding = f"{_subject(rule)} is {READING} {where}; the alert is for {rule.limit_words}"
    judges = f'topk by ({fleet.KEYS}) (1, sentinel_alert_firing{{rule="{rule.name}"{OWN}}})'
    host = Lookup(judges, tuple(fleet.KEYS.split(", ")))
    return replace(_alert(rule, "fleet", fleet.condition(rule), finding, fleet.reading(rule)), lookups={"host": host})


def _subject(rule: Rule) -> str:
    return rule.signal + _OF_SLICE + _FOR_MODEL


def _alert(rule: Rule, scope: Group, condition: str, finding: str, reading: str = "") -> ExportedAlert:
    signal, own = SIGNALS[rule.signal], as_text(" ".join(rule.summary.split()).rstrip("."))
    description = f"{signal.meaning}. {signal.advice}".strip()
    if rule.absent_for is not None:
        description = "Nothing is being measured, so other alerts can't fire. The status page says why."
    labels = {"scope": scope} | {name: as_text(value) for name, value in rule.labels.items()}
    labels |= page.ROLLED_UP if page.is_rolled_up(rule) else {}
    summary = f"{own}: {finding}." if own else f"{finding}."
    is_share = rule.kind not in ("ratio", "count")
    return ExportedAlert(rule.name, scope, condition, summary, description, labels, reading, is_share, has_model=True)


def _catch_all(exported: Sequence[Rule]) -> ExportedAlert:
    return ExportedAlert(
        "SentinelRuleFiring",
        "health",
        f'sentinel_alert_firing{{rule!~"{"|".join(rule.name for rule in exported)}"}}',
        "Rule {{ $labels.rule }}" + f"{_OF_SLICE} fires{_FOR_MODEL} on {_WHERE}.",
        "This rule is newer than the exported alerts. The status page has its reading and limit. Export them again.",
        {"scope": "pod"},
        has_model=True,
    )


_WHERE, _SLICE = pod_of("$labels"), "{{ $labels.slice }}"
_OF_SLICE = f'{{{{ if and $labels.slice (ne $labels.slice "{ALL}") }}}} ({_SLICE}){{{{ end }}}}'
_FOR_MODEL = f'{{{{ if and $labels.model (ne $labels.model "{UNKNOWN}") }}}} for {{{{ $labels.model }}}}{{{{ end }}}}'
_ANOTHER = {"host": Lookup("topk(1, sentinel_monitor_up == 1)")}
"""The alert's own pod can't serve the runbook."""
_POD_WARNING = {"scope": "pod", "severity": "warning"}
_FAILURES = "sentinel_monitor_failures_total"

_HEALTH = (
    ExportedAlert(
        "SentinelReloadFailed",
        "health",
        "sentinel_config_reload_failed",
        "Sentinel on " + _WHERE + " can't use its {{ $labels.file }} file as it is now.",
        "Its log names the file, the line, the cause and what is in force meanwhile.",
        _POD_WARNING,
        hold="1m",
    ),
    ExportedAlert(
        "SentinelStoreWriteFailed",
        "health",
        "sentinel_store_write_failed",
        "Sentinel on " + _WHERE + " can't write its {{ $labels.file }} file.",
        "Requests are unharmed, but what it hasn't written is lost at a restart. Check the disk and its permissions.",
        _POD_WARNING,
        hold="5m",
    ),
    ExportedAlert(
        "SentinelBaselineMismatch",
        "health",
        "sentinel_baseline_mismatched_models",
        "The baseline pinned on " + _WHERE + " doesn't fit a model that is probed there.",
        "AccuracyDrop can't fire for what isn't compared. The status page says what differs, and gives the "
        "`sentinel baseline accept` that mends it.",
        _POD_WARNING,
        hold="15m",
    ),
    ExportedAlert(
        "SentinelCannotPage",
        "health",
        "sentinel_cannot_page",
        "Sentinel on " + _WHERE + " would not page if {{ $labels.model }} collapsed ({{ $labels.reason }}).",
        "For no_rule, make AccuracyDrop cover the model. For no_baseline, pin a baseline. For budget, raise "
        "probes.tokens_per_hour to the figure on the status page. For giving_way, the server has no room for probes, "
        "so add slots or replicas.",
        _POD_WARNING,
        hold="5m",
    ),
    ExportedAlert(
        "SentinelFleetFailing",
        "health",
        "sentinel_fleet_failing",
        "Sentinel on " + _WHERE + " can't use the API server or its fleet's ConfigMap.",
        "Requests and pages go on, with the last baseline that it had. The status page gives the cause.",
        _POD_WARNING,
        hold="10m",
    ),
    ExportedAlert(
        "SentinelMonitorFailing",
        "health",
        # A stage's counter first appears at 1, which `increase` alone would miss.
        f"({_FAILURES} unless {_FAILURES} offset 15m) or increase({_FAILURES}[15m])",
        "Sentinel on " + _WHERE + " failed in its {{ $labels.stage }} stage in the last 15m.",
        "Requests are unharmed, but some went unchecked. Its log has the place of the fault.",
        _POD_WARNING,
    ),
    ExportedAlert(
        "SentinelMonitorDown",
        "health",
        # One that keeps dying may be up at every scrape.
        "(1 - sentinel_monitor_up > 0) or increase(sentinel_monitor_restarts_total[5m])",
        "The monitor of Sentinel on " + _WHERE + " is down or frozen, or was restarted in the last 5m.",
        "Requests are still relayed, but this pod's alerts can't fire while it is down. Its log says how it ended.",
        _POD_WARNING,
        hold="1m",
        lookups=_ANOTHER,
    ),
    ExportedAlert(
        "SentinelRefusingConnections",
        "health",
        "increase(sentinel_connections_refused_total[5m])",
        "Sentinel on " + _WHERE + " turned callers away in the last 5m, at its limit on {{ $labels.reason }}.",
        "These requests never reached the model. Raise the limit, or add replicas.",
        _POD_WARNING,
    ),
    ExportedAlert(
        "SentinelDown",
        "health",
        # A pod that a rollout removes leaves service discovery, so its `up` ends and doesn't stay at 0.
        f"(1 - up) and on (job, instance) last_over_time({_PRESENT}[1d])",
        "Prometheus has not been able to scrape Sentinel on " + _WHERE + " for 5m.",
        "None of this pod's alerts can fire. If Sentinel itself is down, so is the traffic that it relays.",
        _POD_WARNING,
        hold="5m",
        lookups=_ANOTHER,
    ),
    ExportedAlert(
        "SentinelAbsent",
        "health",
        f"group by (namespace, job) (last_over_time({_PRESENT}[1d]))\n"
        f"unless group by (namespace, job) ({_PRESENT})\n"
        f"or group(absent_over_time({_PRESENT}[1d]))",
        "No Sentinel{{ if $labels.job }} of {{ $labels.job }}{{ end }} has been scraped for 10m.",
        "No alert about the model can fire. Check the pods, and that Prometheus still discovers them.",
        {"scope": "fleet", "severity": "warning"},
        hold="10m",
        lookups=_ANOTHER,
    ),
)
