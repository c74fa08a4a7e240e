"""The page of signals."""

from collections.abc import Iterator, Sequence

from sentinel.alerting.limits import show
from sentinel.alerting.rules import Rule
from sentinel.baseline.change import MEANINGS
from sentinel.core.duration import format_duration
from sentinel.core.signals import EVERY_FAMILY, LIVE, READINGS, SIGNALS, Signal
from sentinel.probes.slices import slices_of
from sentinel.store.rules import load_rules
from sentinel.traffic.checks.catalogue import CHECKS
from tools.docgen.docstrings import paragraphs
from tools.docgen.markdown import code, table

_HEADER = ("Signal", "Kind", "Worse", "Meaning", "Slices", "Default rule")
_MAX_LISTED = 12
_TITLES = {EVERY_FAMILY: "From all probes", "": "From one family, or the shapes", LIVE: "From live traffic"}


def blocks() -> Iterator[str]:
    rules = load_rules(None)
    yield table(("Kind", "Reading"), READINGS.items())
    for source, title in _TITLES.items():
        signals = (it for it in SIGNALS.values() if source == (it.source if it.source in _TITLES else ""))
        yield f"## {title}"
        yield table(_HEADER, (_row(signal, rules) for signal in signals))
    yield "## What the live checks judge"
    yield table(("Signal", "Scope", "Fault"), ((code(name), *paragraphs(it)) for name, it in CHECKS.items()))
    yield "## Causes of a changed server"
    causes = [*MEANINGS.items(), ("adapter", "a LoRA adapter that is not applied")]
    yield table(("Slice of `server_change`", "Likely cause"), ((code(name), it) for name, it in causes))


def _row(signal: Signal, rules: Sequence[Rule]) -> tuple[str, ...]:
    names = slices_of(signal.name) or ()
    slices = ": ".join(filter(None, [signal.sliced_by, code(*names) if len(names) <= _MAX_LISTED else ""]))
    watching = "; ".join(_worded(rule) for rule in rules if rule.signal == signal.name)
    return code(signal.name), signal.kind, signal.worse, signal.meaning, slices, watching or "none"


def _worded(rule: Rule) -> str:
    if rule.limit is None:
        words = f"no trial for {format_duration(rule.absent_for or 0)}"
    else:
        words = f"{rule.comparison} {show(rule.kind, rule.limit)}".replace("_", " ")
    words += f" in {format_duration(rule.window)}" if rule.window else ""
    words += f" on {code(*rule.slice)}" if rule.slice else ""
    return f"{code(rule.name)} ({rule.severity}): {words}"
