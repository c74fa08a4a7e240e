"""The panels on Sentinel itself."""

from grafana import queries as q
from grafana.panels import WHOLE, Column, Json, graph, table

_LABELS = ("fault", "namespace", "pod", "instance")


def _own(metric: str) -> str:
    return q.select(metric, scope=q.PODS)


def faults() -> Json:
    def named(fault: str, query: str, detail: str = "") -> str:
        return q.relabel(f"{query} > 0", detail or "instance", "fault", ("(.*)", fault))

    def counted(fault: str, counter: str, detail: str = "") -> str:
        return named(fault, q.counted(_own(counter), f"{q.POD}, pod, {detail}".rstrip(", ")), detail)

    found = [
        named("Can't be scraped", f"({q.FAILING_SCRAPES})"),
        named("The monitor is down", f"1 - {_own('monitor_up')}"),
        named("The $1 file is refused", _own("config_reload_failed"), "file"),
        named("The $1 file can't be written", _own("store_write_failed"), "file"),
        named("Models that the baseline doesn't fit", _own("baseline_mismatched_models")),
        counted("Restarts of the monitor", "monitor_restarts_total"),
        counted("Failures in the $1 stage", "monitor_failures_total", "stage"),
        counted("Callers turned away: $1", "connections_refused_total", "reason"),
        counted("Requests that no monitor saw", "requests_uncounted_total"),
        counted("Log lines dropped", "log_lines_dropped_total"),
    ]
    count = Column("Count", f"sum by ({', '.join(_LABELS)}) (\n" + "\nor ".join(found) + "\n)")
    about = "Files and the monitor as they are now, and counts over the time range."
    style = WHOLE | {"noValue": "No fault, or no Sentinel is scraped"}
    return table("Faults in Sentinel", about, _LABELS, [count], sort="Count", style=style)


def sight() -> Json:
    def share(signal: str) -> str:
        parts = (q.select(f"signal_{part}_total", f'signal="{signal}"', 'slice="all"') for part in ("value", "trials"))
        return q.share(*(f"sum by (model) (increase({counter}[15m]))" for counter in parts))

    names = {"failed": "probe_errors", "hung": "endpoint_unresponsive", "cut off": "probe_truncation"}
    lines = {"{{model}} " + name: share(signal) for name, signal in names.items()}
    about = "Over 15 minutes. These don't count against the model. A gap means that nothing was asked."
    return graph("Probes with no answer", about, "percentunit", lines)


def resources() -> list[Json]:
    def busiest(query: str) -> dict[str, str]:
        # Every other target has these metrics too.
        return {"highest pod": f"max({query} and on ({q.POD}) {_own('monitor_up')})"}

    cpu = f"rate(process_cpu_seconds_total{{{q.PODS}}}[$__rate_interval])"
    memory = f"process_resident_memory_bytes{{{q.PODS}}}"
    return [
        graph("CPU", "Cores, for the relay and the monitor together.", "short", busiest(cpu)),
        graph("Memory", "Resident, for the relay and the monitor together.", "bytes", busiest(memory)),
    ]
