"""An OTLP/HTTP receiver."""

from contextlib import asynccontextmanager

from aiohttp import web
from aiohttp.test_utils import TestServer
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest


class Receiver:
    def __init__(self):
        self.raw, self.spans, self.resource, self.headers = b"", [], {}, {}
        self.events = []

    async def receive_events(self, request):
        body = await request.read()
        self.raw += body
        for batch in ExportLogsServiceRequest.FromString(body).resource_logs:
            self.events += [record for scope in batch.scope_logs for record in scope.log_records]
        return web.Response(content_type="application/x-protobuf")

    async def receive(self, request):
        body = await request.read()
        self.raw += body
        self.headers = request.headers
        for batch in ExportTraceServiceRequest.FromString(body).resource_spans:
            self.resource = attributes(batch.resource)
            self.spans += [span for scope in batch.scope_spans for span in scope.spans]
        return web.Response(content_type="application/x-protobuf")


def attributes(holder):
    return {pair.key: _plain(pair.value) for pair in holder.attributes}


def _plain(value):
    held = getattr(value, value.WhichOneof("value"))
    return [_plain(item) for item in held.values] if value.HasField("array_value") else held


@asynccontextmanager
async def receiving(monkeypatch):
    receiver, app = Receiver(), web.Application()
    app.router.add_post("/v1/traces", receiver.receive)
    app.router.add_post("/v1/logs", receiver.receive_events)
    async with TestServer(app, host="127.0.0.1") as server:
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", f"http://127.0.0.1:{server.port}")
        yield receiver
