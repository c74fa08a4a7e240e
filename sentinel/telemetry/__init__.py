"""Prometheus metrics and OpenTelemetry."""
