"""The little of Kubernetes that a fleet needs. `kube.py` provides it."""

import os
import socket
from collections.abc import AsyncGenerator, Mapping
from typing import Literal, NamedTuple, Protocol, Self

from sentinel.core.settings import Fleet

Kind = Literal["ConfigMap", "Lease"]
Fields = Mapping[str, str | bytes]
"""A ConfigMap's keys, or a Lease's `holder` and whether it is `offered`."""
TERM = 15
"""The seconds for which a Lease holds after each renewal."""


class ApiError(Exception):
    """The API server is down, slow, or refuses."""


class Resource(NamedTuple):
    version: str
    fields: Fields


class Api(Protocol):
    """Each call raises ApiError."""

    async def read(self, kind: Kind, name: str) -> Resource | None: ...

    async def ensure(self, kind: Kind, name: str) -> Resource:
        """Make an empty one, unless it exists."""

    async def write(self, kind: Kind, name: str, old: Resource, fields: Fields) -> Resource | None:
        """None if it is no longer the `old` one."""

    def watch(self, name: str) -> AsyncGenerator[Resource | None]:
        """The ConfigMap as it is, and after each change. It ends when the connection does."""


class Identity(NamedTuple):
    pod: str
    revision: str

    @classmethod
    def of(cls, settings: Fleet) -> Self:
        """A Deployment's pods are named for their revision."""
        pod = (os.environ.get("HOSTNAME") or socket.gethostname())[:253]
        return cls(pod, settings.revision or pod.rpartition("-")[0] or "unknown")
