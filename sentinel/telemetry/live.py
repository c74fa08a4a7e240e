"""Metrics of live traffic."""

from prometheus_client import CollectorRegistry

from sentinel.core.live import Exchange, Inspection
from sentinel.telemetry.instruments import Histogram, Instruments, counter

_DURATIONS = (0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 40, 80, 160, 320, 640)
_FIRST_TOKENS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 40, 80)


class LiveMetrics(Instruments):
    def __init__(self, registry: CollectorRegistry) -> None:
        both = ("route", "model")
        self._requests = counter(
            registry,
            "sentinel_requests_total",
            "Live requests, once they have ended. The code is 499 if the client left before any reply",
            *both,
            "code",
        )
        self._errors = counter(
            registry,
            "sentinel_request_errors_total",
            "Live requests that failed: `status_4xx`, `status_5xx`, `error_in_reply` (under a 200), `client_left`, "
            "`upstream_broke` or `upstream_unreachable`",
            *both,
            "reason",
        )
        self._tokens = counter(
            registry,
            "sentinel_tokens_total",
            "Live `input` and `output` tokens, from replies that state their usage. A chat stream does so only with "
            "`stream_options.include_usage`",
            *both,
            "direction",
        )
        self._unobserved = counter(
            registry,
            "sentinel_requests_unobserved_total",
            "Live requests relayed but not read: `unknown_route`, `too_large`, `shed`, `failure`, or why the body was"
            " unreadable",
            "route",
            "reason",
        )
        self._samples = counter(registry, "sentinel_samples_total", "Live requests taken to shape a probe", "model")
        self._skipped = counter(
            registry,
            "sentinel_samples_skipped_total",
            "Live requests drawn as samples but not usable: `failed` (not answered well), `unknown_route`, "
            "`too_large`, `shed`, `no_model` or `other_model` (its label is `unknown` or `other`), `load_or_unload` "
            "(it has no prompt, or has Ollama unload the model), `failure` (in Sentinel's parser), or why the body "
            "was unreadable",
            "reason",
        )
        self._duration = Histogram(
            registry, "sentinel_request_duration_seconds", "Time to the end of the reply", both, _DURATIONS
        )
        self._first_token = Histogram(
            registry, "sentinel_time_to_first_token_seconds", "Time to a stream's first token", both, _FIRST_TOKENS
        )

    def record(self, exchange: Exchange, inspection: Inspection) -> None:
        route, model = both = inspection.route, inspection.model
        self._requests[route, model, str(exchange.status)] += 1
        self._duration.observe(both, exchange.duration)
        if inspection.error:
            self._errors[route, model, inspection.error] += 1
        if inspection.unobserved:
            self._unobserved[route, inspection.unobserved] += 1
        if inspection.first_token is not None:
            self._first_token.observe(both, inspection.first_token)
        if usage := inspection.usage:
            self._tokens[route, model, "input"] += usage.input
            self._tokens[route, model, "output"] += usage.output
        if inspection.sample:
            self._samples[model,] += 1
        if inspection.sample_skipped:
            self._skipped[inspection.sample_skipped,] += 1
