"""The one alert that stands for a regression, however many pods and slices show it, and says all that is known."""

from sentinel.alerting.export import fleet
from sentinel.alerting.export.alert import OWN, REVISION, ExportedAlert, Lookup, as_text, pod_of, quoting
from sentinel.alerting.rules import Rule
from sentinel.core.signals import CORRUPTION, SIGNALS

ROLLED_UP = {"rolled_up": "true"}
"""Marks the alerts that it stands for."""
_KEYS = ("namespace", "job", "revision", "model")
_BY = f"by ({', '.join(_KEYS)}, rule, severity)"
_OR = f" or on ({', '.join(_KEYS)}) "
_POD = "namespace, job, instance, model"
_SERIES = f"{_POD}, slice"
ACCEPT_NOTE = {"accept": quoting("accept", "{{ .Labels.accept }}")}
_OF_REVISION = "{{ if $labels.revision }} of this revision{{ end }}"
_HOW_MANY = quoting(
    "all",
    "{{ if gt .Value 1.0 }} ({{ .Value }} pods" + _OF_REVISION + ": all of them)"
    "{{ else if $labels.revision }} (the only pod of this revision){{ end }}",
    quoting("pods", " ({{ .Value }} of " + quoting("total", "{{ .Value }}") + f" pods{_OF_REVISION})"),
)
_PERCENT = '{{ .Value | printf "%.0f" }}%'


def is_rolled_up(rule: Rule) -> bool:
    return SIGNALS[rule.signal].against_baseline and rule.absent_for is None


def with_accept(query: str) -> str:
    """Its series, each with its pod's command for accepting a change."""
    return f"({query}) * on ({_POD}) group_left (accept) topk by ({_POD}) (1, sentinel_baseline_accept_info)"


def page_alert(rule: Rule) -> ExportedAlert:
    own = as_text(" ".join(rule.summary.split()).rstrip("."))
    where = quoting("first", f" on {pod_of('.Labels')}", " across {{ $labels.job }}")
    where += _HOW_MANY + REVISION
    shares = quoting("before", f": {_PERCENT} right before") + quoting(
        "now", f", {_PERCENT} now on {{{{ .Labels.slice }}}} questions"
    )
    since = quoting("first", ", since {{ .Value | humanizeTimestamp }}")
    cause = '{{ or .Labels.advice "The cause is not known." }}'
    finding = "Path: {{ .Labels.path }}. " + cause
    pooled = "No pod has proven it alone, but their last hour together does."
    finding += '{{ if eq .Labels.state "pending" }} ' + pooled + "{{ end }}"
    return ExportedAlert(
        rule.name,
        "page",
        _condition(rule),
        f"{own and own + ': '}{{{{ $labels.model }}}} has got worse{where}{shares}{since}.",
        quoting("first", finding, pooled),
        {"scope": "revision"} | {name: as_text(value) for name, value in rule.labels.items()},
        lookups=_lookups(rule),
        notes={
            "command": quoting("first", "{{ .Labels.command }}"),
            **(ACCEPT_NOTE if rule.signal != CORRUPTION else {}),
        },
        has_model=True,
    )


def _condition(rule: Rule) -> str:
    firing = f'sentinel_alert_firing{{rule="{rule.name}"}}'
    if not fleet.is_pooled(rule):
        return f"max {_BY} ({firing})"
    # The fleet's hour still holds the trials of a fault that a pod has seen come and go.
    recovered = f"{firing} == 0 and max_over_time({firing}[{fleet.WINDOW}]) > 0"
    pooled = f"({fleet.condition(rule)})\nunless on ({', '.join(_KEYS)}) ({recovered})"
    return f"max {_BY} (\n{firing}\nor ({pooled})\n)"


def _lookups(rule: Rule) -> dict[str, Lookup]:
    """All tell of the first series to be proven, which stays the same as others join, or else of one that is near."""

    def own(metric: str, more: str = "") -> str:
        return f'{metric}{{rule="{rule.name}"{more}{OWN}}}'

    states = (own("sentinel_regression_since_seconds", f', state="{state}"') for state in ("firing", "pending"))
    first, firing = _OR.join(f"bottomk {_BY} (1, {state})" for state in states), own("sentinel_alert_firing")
    # A pod fails the gate some minutes before it pages, and a bad rollout must not look like one bad pod meanwhile.
    worse = f'{firing} and on ({_POD}) sentinel_canary_state{{state="worse"{OWN}}}'
    pods, judged = (f"count {_BY} (group without (slice) ({it}))" for it in (f"{firing} == 1 or ({worse})", firing))
    # With the pods that are down, or whose model is still loading.
    revision = ", ".join(_KEYS[:-1])
    total = f"(0 * {judged} + on ({revision}) group_left () count by ({revision}) (up) or {judged})"
    queries = {
        "first": first,
        "pods": pods,
        "total": total,
        "all": f"{pods} == {total}",
        "accept": with_accept(first),
        "host": f"{first}{_OR}topk {_BY} (1, {firing})",
    }
    for when in ("before", "now"):
        shares = own("sentinel_accuracy", f', when="{when}"')
        queries[when] = f"100 * {shares} and on ({_SERIES}) ({first})"
    return {name: Lookup(query, _KEYS) for name, query in queries.items()}
