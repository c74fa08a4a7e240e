"""The OpenTelemetry SDK, exporting over OTLP/HTTP from its own thread and bounded queue."""

import asyncio
import logging
from collections.abc import Callable, Mapping, Sequence
from threading import Thread

from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.logs import SeverityNumber
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import BatchLogRecordProcessor
from opentelemetry.sdk.resources import SERVICE_NAME, OTELResourceDetector, Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.trace import Link, SpanContext, SpanKind, StatusCode
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator
from yarl import URL

from sentinel.telemetry import genai

_PROPAGATOR = TraceContextTextMapPropagator()


class Spans:
    def __init__(self, upstream_url: str) -> None:
        # This logger quotes a caller's malformed `tracestate`, once for every request.
        logging.getLogger("opentelemetry.trace.span").disabled = True
        url = URL(upstream_url)
        self._server: genai.Attributes = {"server.address": url.host or "", "server.port": url.port or 0}
        # The SDK's exit hook would wait half a minute for a dead collector.
        self._provider = TracerProvider(resource=_resource(), shutdown_on_exit=False)
        self._provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
        self._tracer = self._provider.get_tracer("sentinel")

    def span(
        self,
        name: str,
        times: tuple[float, float],
        attributes: genai.Attributes,
        evaluations: Sequence[genai.Attributes],
        error: str,
        *,
        parent: Mapping[str, str] | None = None,
        link: object = None,
    ) -> SpanContext:
        """`parent` holds the caller's W3C trace headers."""
        started, ended = (int(time * 1e9) for time in times)
        span = self._tracer.start_span(
            name,
            _PROPAGATOR.extract(parent, Context()) if parent else Context(),
            SpanKind.CLIENT,
            attributes | self._server,
            [Link(link)] if isinstance(link, SpanContext) else None,
            started,
        )
        for evaluation in evaluations:
            span.add_event(genai.EVALUATION_EVENT, evaluation, ended)
        if error:
            span.set_attribute(genai.ERROR_TYPE, error)
            span.set_status(StatusCode.ERROR)
        span.end(ended)
        return span.get_span_context()

    async def close(self, seconds: float) -> None:
        await _flush(self._provider.shutdown, seconds)


class Events:
    def __init__(self) -> None:
        self._provider = LoggerProvider(_resource(), shutdown_on_exit=False)
        self._provider.add_log_record_processor(BatchLogRecordProcessor(OTLPLogExporter()))
        self._logger = self._provider.get_logger("sentinel")

    def emit(self, name: str, time: float, level: str, body: str, attributes: genai.Attributes) -> None:
        self._logger.emit(
            event_name=name,
            timestamp=int(time * 1e9),
            severity_number=SeverityNumber[level],
            severity_text=level,
            body=body,
            attributes=attributes,
        )

    async def close(self, seconds: float) -> None:
        await _flush(self._provider.shutdown, seconds)


def _resource() -> Resource:
    named = SERVICE_NAME in OTELResourceDetector().detect().attributes
    return Resource.create({} if named else {SERVICE_NAME: "sentinel"})


async def _flush(shutdown: Callable[[], None], seconds: float) -> None:
    # A daemon, since Python would wait at exit for an executor's thread that is stuck on the collector.
    flush = Thread(target=shutdown, name="sentinel-otlp-flush", daemon=True)
    flush.start()
    await asyncio.to_thread(flush.join, seconds)
