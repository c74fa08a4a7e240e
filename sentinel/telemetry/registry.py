"""The registry that `/metrics` serves."""

from prometheus_client import CollectorRegistry, ProcessCollector


def new_registry() -> CollectorRegistry:
    """A registry with the process's CPU, memory and file descriptors, where the system has /proc."""
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    return registry
