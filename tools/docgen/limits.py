"""The page of limits. A constant's docstring says in one sentence what it bounds, and then what happens past it."""

from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any

from sentinel.core.duration import format_duration as _seconds
from sentinel.store.text import format_size as _bytes
from tools.docgen.docstrings import of_constant
from tools.docgen.markdown import table

_count = "{:,}".format

_LIMITS: dict[str, list[tuple[str, str, Callable[[Any], str]]]] = {
    "Files": [
        ("store.config", "MAX_CONFIG_BYTES", _bytes),
        ("store.rule_file", "MAX_RULES_BYTES", _bytes),
        ("alerting.rules", "MAX_RULES", _count),
        ("store.rules", "MAX_WARNINGS", _count),
        ("store.folders", "MAX_FILES", _count),
        ("store.documents", "MAX_DOCUMENT_BYTES", _bytes),
        ("store.baselines", "MAX_MODEL_BYTES", _bytes),
        ("fleet.record", "MAX_RECORD_BYTES", _bytes),
        ("store.credentials", "MAX_KEY_BYTES", _bytes),
        ("store.state", "MAX_STATE_BYTES", _bytes),
        ("store.observations", "MAX_LINE", _bytes),
        ("store.observations", "MAX_PENDING", _count),
        ("store.events", "MAX_RECORD", _bytes),
        ("store.yaml_tree", "MAX_DEPTH", _count),
        ("store.yaml_tree", "MAX_ALIAS_GROWTH", _count),
    ],
    "Tasks": [
        ("tasks.rows", "MAX_TASKS_BYTES", _bytes),
        ("tasks.rows", "MAX_YAML_BYTES", _bytes),
        ("tasks.shared", "MAX_WRITTEN_OUT", _bytes),
        ("tasks.templates", "MAX_PLACES", _count),
        ("tasks.file", "MAX_TASKS", _count),
        ("tasks.file", "MAX_GROUPS", _count),
        ("tasks.file", "MAX_LABEL", _count),
        ("store.table", "MAX_TITLE_LINES", _count),
        ("tasks.answers", "MAX_VALUES", _count),
        ("probes.grading.infer", "MAX_EXPECTED_CHARS", _count),
        ("probes.demands", "MAX_PATTERN", _count),
        ("probes.demands", "MATCH_SECONDS", _seconds),
    ],
    "Your own requests": [
        ("tasks.request_file", "MAX_LINE", _bytes),
        ("tasks.request_file", "MAX_FAIR MAX_OF_A_KIND", _count),
        ("tasks.request_file", "MAX_NAMED", _count),
        ("traffic.differences", "MAX_PARTS", _count),
        ("traffic.differences", "MAX_EXAMPLES", _count),
        ("store.capture", "MAX_WAITING", _bytes),
    ],
    "What is relayed": [
        ("relay.proxy.endpoint", "MAX_LINE_BYTES", _bytes),
        ("relay.proxy.endpoint", "MAX_HEADERS", _count),
        ("relay.proxy.endpoint", "KEEP_ALIVE", _seconds),
        ("relay.proxy.connections", "SPARE_DESCRIPTORS", _count),
    ],
    "What is observed": [
        ("relay.proxy.copies", "MAX_BODY_BYTES", _bytes),
        ("wire.limits", "MAX_INFLATED_BYTES", _bytes),
        ("wire.limits", "MAX_CONTAINERS", _count),
        ("relay.proxy.copies", "MAX_TOTAL_BYTES", _bytes),
        ("relay.proxy.copies", "CHUNK_OVERHEAD", _bytes),
        ("relay.link", "RECORD_ROOM", _bytes),
        ("relay.proxy.record", "TIMED_CHUNKS", _count),
        ("traffic.shapes", "MAX_SHAPES", _count),
        ("experiments.shapes", "MAX_LEARNT", _count),
    ],
    "The monitor and the log": [
        ("relay.link", "PATIENCE", _seconds),
        ("relay.supervisor", "FROZEN_AFTER", _seconds),
        ("relay.supervisor", "FIRST_BACKOFF LONGEST_BACKOFF", _seconds),
        ("relay.log", "MAX_WAITING_BYTES", _bytes),
        ("alerting.event", "MAX_EVENT_BYTES", _bytes),
        ("store.events", "MAX_RECORD", _bytes),
    ],
    "Labels and series": [
        ("traffic.labels", "MAX_MODELS", _count),
        ("traffic.labels", "MAX_MODEL_LENGTH", _count),
        ("traffic.tenants", "MAX_PLACES", _count),
        ("core.live", "MAX_SLICE_LENGTH", _count),
        ("alerting.engine", "MAX_SERIES", _count),
        ("alerting.engine", "RETIRED_AFTER", _seconds),
    ],
    "Live checks": [
        ("traffic.slices", "SLICE", _count),
        ("traffic.slices", "BLOCK", _count),
        ("traffic.prompt_sums", "SLICES_AT_EACH_END", _count),
        ("traffic.expressions", "CANDIDATES_AT_EACH_END", _count),
        ("traffic.checks.reply_arithmetic", "MAX_SLICES", _count),
        ("traffic.checks.reply_arithmetic", "CPU_SECONDS", _seconds),
        ("traffic.checks.reply_degenerate", "_SLICES_READ", _count),
        ("traffic.checks.reply_debris", "_READ", _count),
        ("traffic.checks.reply_tool_calls", "MAX_CALLS", _count),
        ("traffic.json_text", "MAX_JSON_CHARACTERS", _count),
        ("traffic.schema", "CPU_SECONDS", _seconds),
        ("traffic.schema", "MAX_NODES", _count),
        ("traffic.schema", "MAX_PATTERN_TEXT", _count),
    ],
    "Samples and probes": [
        ("traffic.lending", "MAX_SAMPLE_CHARACTERS", _count),
        ("client.registry", "WAITING_SAMPLES", _count),
        ("client.registry", "MAX_MODELS", _count),
        ("client.endpoint", "MAX_REPLY_BYTES", _bytes),
        ("probes.grading.dressing", "HEAD_CHARS TAIL_CHARS", _count),
        ("client.call", "_LONGEST_CURL", _count),
    ],
}


def blocks() -> Iterator[str]:
    yield "These are fixed. The limits that you can change are [settings](settings.md)."
    for title, limits in _LIMITS.items():
        yield f"## {title}"
        rows = (_row(f"sentinel.{module}", names.split(), unit) for module, names, unit in limits)
        yield table(("What", "Limit", "Past it"), rows)


def _row(module: str, names: list[str], unit: Callable[[Any], str]) -> tuple[str, str, str]:
    what, _, past = of_constant(module, names[0]).partition(". ")
    return what, " and ".join(unit(getattr(import_module(module), name)) for name in names), past
