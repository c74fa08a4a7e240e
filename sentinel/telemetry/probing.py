"""Metrics of probes."""

from collections.abc import Callable, Iterable, Mapping
from itertools import product

from prometheus_client import CollectorRegistry, Metric
from prometheus_client.core import GaugeMetricFamily

from sentinel.core.observation import Observation
from sentinel.core.signals import PLACES
from sentinel.telemetry.instruments import Collected, Instruments, counter, watch


class ProbeMetrics(Instruments):
    """Every label must come from a bounded set."""

    def __init__(self, registry: CollectorRegistry) -> None:
        self._registry = registry
        self._answers = counter(
            registry,
            "sentinel_probe_answers_total",
            "Probe requests: `correct`, `wrong`, `no_answer`, `truncated`, `error` or `skipped`. A fingerprint has no"
            " right answer, so it counts only if it fails",
            "probe",
            "model",
            "level",
            "outcome",
        )
        self._tokens = counter(
            registry,
            "sentinel_probe_tokens_total",
            "Tokens spent on probes, `input` and `output`. The probe is a family, a built-in shape, `shape` for any "
            "other, `ping`, or `requests` for mirrored ones",
            "probe",
            "model",
            "direction",
        )
        self._skipped = counter(
            registry, "sentinel_probe_skipped_total", "Trials that could not be run", "probe", "reason"
        )
        self._calibrated = counter(
            registry,
            "sentinel_calibration_answers_total",
            "Answers, `correct` or `wrong`, by the lower edge of their confidence's decile, `0.0` to `0.9`",
            "model",
            "confidence",
            "outcome",
        )
        self._confidence = counter(
            registry,
            "sentinel_calibration_confidence_total",
            "The sum of the confidences in each decile",
            "model",
            "confidence",
        )
        self._brier = counter(
            registry,
            "sentinel_calibration_brier_total",
            "The sum of squared errors of confidence. Divide by the answers for the Brier score",
            "model",
        )
        self._recalled = counter(
            registry,
            "sentinel_recall_answers_total",
            "Answers about a planted fact, `correct` or `wrong`, by its position and the prompt's length",
            "model",
            "position",
            "level",
            "outcome",
        )
        self._mirrored = counter(
            registry,
            "sentinel_mirror_requests_total",
            "Mirrored requests, by whether the reference's second reply and the candidate's each `agrees` with the "
            "live reply or `differs`",
            "model",
            "reference",
            "candidate",
        )

    def mirrored(self, model: str, before: bool, now: bool) -> None:
        for reference, candidate in product((True, False), repeat=2):
            labels = model, *("agrees" if it else "differs" for it in (reference, candidate))
            self._mirrored[labels] += (reference, candidate) == (before, now)

    def answered(self, probe: str, model: str, level: str, outcome: str, input_tokens: int, output_tokens: int) -> None:
        self._answers[probe, model, level, str(outcome)] += 1
        self.spent(probe, model, input_tokens, output_tokens)

    def spent(self, probe: str, model: str, input_tokens: int, output_tokens: int) -> None:
        self._tokens[probe, model, "input"] += input_tokens
        self._tokens[probe, model, "output"] += output_tokens

    def skipped(self, probe: str, reason_label: str) -> None:
        self._skipped[probe, reason_label] += 1

    def observed(self, seen: Observation) -> None:
        if seen.signal == "context_recall" and seen.slice in PLACES:
            level, position = PLACES[seen.slice]
            self.recalled(seen.model, position, level, bool(seen.value))
        elif seen.signal == "calibration_gap" and seen.control is not None:
            self.calibrated(seen.model, seen.control, bool(seen.value))

    def calibrated(self, model: str, confidence: float, right: bool) -> None:
        decile = f"0.{min(int(confidence * 10), 9)}"
        # Both outcomes always exist, so that a share of none reads as 0 and not as no data.
        self._calibrated[model, decile, "correct"] += right
        self._calibrated[model, decile, "wrong"] += not right
        self._confidence[model, decile] += confidence
        self._brier[model,] += (confidence - right) ** 2

    def recalled(self, model: str, position: str, level: str, right: bool) -> None:
        self._recalled[model, position, level, "correct"] += right
        self._recalled[model, position, level, "wrong"] += not right

    def watch_budget(self, limit: int | Callable[[], int], spent: Callable[[], int]) -> None:
        """Call it once. Pass the limit as a function if it can change."""
        read_limit = limit if callable(limit) else lambda: limit
        watch(self._registry, "sentinel_probe_budget_tokens", "The most that probes may spend in an hour", read_limit)
        watch(self._registry, "sentinel_probe_budget_spent_tokens", "What probes spent in the last hour", spent)

    def watch_paging(self, unpaged: Callable[[], Iterable[tuple[str, str]]]) -> None:
        """Takes the models that could not be paged for, each with the reason."""
        meaning = (
            "1 while a collapse of the model would not page within an hour, and absent otherwise: `no_rule` (no "
            "critical rule covers it), `no_baseline` (no level of one is in force), `budget` (too small to "
            "prove a collapse) or `giving_way` (the server has no room for probes)"
        )
        self._watch_states("sentinel_cannot_page", meaning, unpaged, "reason")

    def watch_comparisons(self, states: Callable[[], Mapping[str, str]]) -> None:
        meaning = (
            "1 for where the comparison with the baseline's bank stands: `running`, `no_worse`, `as_learnt` "
            "(the same, of a self-learnt baseline), `worse`, `uncovered` (no worse, but `CoverageLow` fires), "
            "`undecided` (the bank ran out) or `cached` (a cache answers repeats)"
        )
        self._watch_states("sentinel_comparison_state", meaning, lambda: states().items())

    def watch_canaries(self, states: Callable[[], Mapping[str, str]]) -> None:
        meaning = (
            "1 for what a rollout's gate may conclude about each probed model: the state of its comparison with a"
            " pinned baseline, or else `not_pinned`, `mismatched`, `paused`, `unanswered` or `not_compared`"
        )
        self._watch_states("sentinel_canary_state", meaning, lambda: states().items())

    def watch_accept(self, commands: Callable[[], Mapping[str, str]]) -> None:
        meaning = "1, with the command that makes a model's present server its baseline, for notifications to quote"
        self._watch_states("sentinel_baseline_accept_info", meaning, lambda: commands().items(), "accept")

    def watch_fleet(self, is_failing: Callable[[], bool]) -> None:
        meaning = "1 while a pod of a fleet can't use the API server or its ConfigMap"
        watch(self._registry, "sentinel_fleet_failing", meaning, is_failing)

    def watch_mirror(self, states: Callable[[], Mapping[str, str]]) -> None:
        meaning = (
            "With `--mirror`, 1 for the verdict on the candidate: `running`, `no_worse`, `worse`, `undecided`, "
            "`unanswered` (it or the reference gives no answer), `idle` (nothing was compared in the last hour) or "
            "`paused`"
        )
        self._watch_states("sentinel_mirror_state", meaning, lambda: states().items())

    def _watch_states(
        self, name: str, meaning: str, states: Callable[[], Iterable[tuple[str, str]]], label: str = "state"
    ) -> None:
        def collect() -> Iterable[Metric]:
            family = GaugeMetricFamily(name, meaning, labels=("model", label))
            for labels in states():
                family.add_metric(labels, 1)
            return [family]

        Collected(self._registry, collect)

    def watch_coverage(self, shares: Callable[[], Mapping[str, float]]) -> None:
        def collect() -> Iterable[Metric]:
            meaning = (
                "The share of recent live requests whose shape the baseline covers. Absent while there are under ten"
            )
            family = GaugeMetricFamily("sentinel_traffic_covered", meaning, labels=("model",))
            for model, share in shares().items():
                family.add_metric([model], share)
            return [family]

        Collected(self._registry, collect)

    def watch_limits(self, sizes: Callable[[], Iterable[tuple[str, str, int]]]) -> None:
        def collect() -> Iterable[Metric]:
            meaning = (
                "The largest size at which the model is 80% right, on the axis `digits`, `steps`, `hops` or `context` "
                "(tokens). It is 0 if there is none, and the largest size that was tried if the model never failed"
            )
            family = GaugeMetricFamily("sentinel_model_limit", meaning, labels=("model", "axis"))
            for *labels, size in sizes():
                family.add_metric([*map(str, labels)], size)
            return [family]

        Collected(self._registry, collect)

    def watch_baseline(self, mismatched: Callable[[], int]) -> None:
        meaning = (
            "Probed models whose pinned baseline is from other questions, or that the file lacks while "
            "`baseline.learn` is off"
        )
        watch(self._registry, "sentinel_baseline_mismatched_models", meaning, mismatched)
